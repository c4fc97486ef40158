package refs

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file finds the patches that are made "where it is used": on the variable
// in which a file of the project holds a module of the host, or through it.

// SwapWatch is a Watch that also wants to know of such variables.
type SwapWatch interface {
	// Swapped is told that the code at n patches by way of variable, a global of the file at path that holds
	// held, something of the host, or returns it. A final dot says that the patch only reaches through it.
	Swapped(n syntax.Node, path, variable, held string)
}

// swappedMember reports the write to base.name, if base is a module of the project.
func (c *collector) swappedMember(n, base syntax.Node, name string) {
	switch {
	case base.Kind() == syntax.Name && base.Name() == "self":
	case base.Kind() == syntax.Subscript && base.Last().Text() == "__name__" && c.flow.Is(base.First(), "sys.modules"):
		c.swapped(n, c.flow.Itself(), name)
	case c.flow.ImportsProject():
		for _, module := range c.flow.Spellings(base) {
			c.swapped(n, module, name)
		}
	}
}

// ownTarget matches a patch target in the file's own module: __name__ + ".a.b" or f"{__name__}.a.b".
var ownTarget = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:__name__\s*\+\s*["']|[fF]["']\{__name__\})(\.[\pL\pN_.]+)["']$`)
})

// throughItself does what throughProject does, for a target that starts at __name__.
func (c *collector) throughItself(ref Ref) {
	if text := ref.Node.Text(); strings.Contains(text, "__name__") {
		if match := ownTarget().FindStringSubmatch(text); match != nil {
			c.throughProject(ref, c.flow.Itself()+match[1])
		}
	}
}

// swappedEntries reports the writes of patch.dict(m.__dict__, {"name": value}).
func (c *collector) swappedEntries(call syntax.Node) {
	base := flow.Argument(call, 0, "in_dict")
	switch {
	case base.Kind() == syntax.Attribute && base.Name() == "__dict__":
		base = base.First()
	case flow.IsBuiltinCall(base, "vars"):
		base = base.Last()
	default:
		return
	}
	for entry := range flow.Argument(call, 1, "values").Children() {
		if name, ok := entry.First().StringValue(); ok {
			c.swappedMember(call, base, name)
		}
	}
	c.swappedKeywords(call, base)
}

// swappedKeywords reports each keyword of a call as a write to that name in a module, which may be given as a string.
func (c *collector) swappedKeywords(call, base syntax.Node) {
	modules, _ := c.flow.Strings(base)
	for arg := range call.Children() {
		if arg.Kind() == syntax.Keyword {
			c.swappedMember(call, base, arg.Name())
			for _, module := range modules {
				c.swapped(call, module, arg.Name())
			}
		}
	}
}

func (c *collector) swapped(n syntax.Node, module, variable string) {
	watch, ok := c.watch.(SwapWatch)
	if file, steps := c.flow.Locate(module); ok && file != "" && len(steps) == 0 {
		ofHost := func(v flow.Value) bool { return v.Kind == flow.Path && c.owned(v.Text) }
		name := strings.TrimSuffix(variable, ".")
		values := c.flow.Follow(module, name)
		if !slices.ContainsFunc(values, ofHost) {
			values = c.flow.Returns(module, name)
		}
		if i := slices.IndexFunc(values, ofHost); i >= 0 {
			watch.Swapped(n, file, variable, values[i].Text)
		}
	}
}

// throughProject lists the steps of a patch target such as "plugin.kb.connect" that come after the project's variable.
func (c *collector) throughProject(ref Ref, path string) {
	file, steps := c.flow.Locate(path)
	if file == "" || len(steps) == 0 {
		return
	}
	module := strings.TrimSuffix(path, "."+strings.Join(steps, "."))
	c.swapped(ref.Node, module, strings.Join(steps, "."))
	if len(steps) > 1 {
		c.swapped(ref.Node, module, steps[0]+".")
	}
	if !slices.ContainsFunc(steps[1:], c.watch.Watches) {
		return
	}
	ref.Span, ref.Computed = LiteralSpan(ref.Node)
	ref.BaseSpan, ref.Indirect = ref.Span, true
	for _, v := range c.flow.Follow(module, steps[0]) {
		for i, name := range steps[1:] {
			if v.Kind == flow.Path && c.owned(v.Text) && c.watch.Watches(name) {
				ref.Symbol, ref.Rest = manifest.Symbol{Module: v.Text, Name: name}, strings.Join(append([]string{""}, steps[i+2:]...), ".")
				c.refs = append(c.refs, ref)
				c.swapped(ref.Node, module, strings.Join(steps[:i+2], "."))
			}
			v.Text += "." + name
		}
	}
}
