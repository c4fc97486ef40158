package contract

import (
	"fmt"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/suggest"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

func (p *plugin) hooks(u *unit, known []string) {
	for _, call := range u.callsOf("register_hook") {
		nameArg, callback := flow.Argument(call, 0, "hook_name"), flow.Argument(call, 1, "callback")
		names, _ := u.Strings(nameArg)
		for _, name := range names {
			if slices.Contains(known, name) || askedFor(call, name) {
				continue
			}
			advice := "remove it, or check the name"
			if near, ok := suggest.Nearest(name, known); ok {
				advice = fmt.Sprintf("did you mean %q?", near)
			}
			p.warn(u, nameArg, hookName, name, fmt.Sprintf("Hermes has no hook %q, so the callback never runs", name), advice)
		}
		for _, f := range p.functions(u, callback) {
			def := f.def.AsDef()
			name := def.Name
			if f.def.Kind() == syntax.Lambda {
				name = f.def
			} else if !def.Decorators.First().IsNil() {
				continue // a decorator may give it another signature
			}
			if !def.Params.Last().Has(syntax.FlagDoubleStar) {
				p.warn(f.unit, name, HookKwargs, text(name), "this hook callback has no **kwargs, so it misses the fields that Hermes adds, and plugins doctor refuses it", "add **kwargs")
			}
		}
	}
}

// askedFor reports whether a registration is under a test that the host has the hook, as in: if "name" in VALID_HOOKS.
func askedFor(call syntax.Node, name string) (found bool) {
	for n := call; !n.IsNil(); n = n.Parent() {
		if n.Kind() == syntax.If {
			n.AsIf().Test.Walk(func(test syntax.Node) bool {
				value, _ := test.First().StringValue()
				found = found || test.Kind() == syntax.Compare && value == name
				return true
			})
		}
	}
	return found
}
