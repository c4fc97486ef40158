package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file binds the arguments of a call to the parameters of the library's function.

// A Slip is a call that binds, and does something else than it did.
type Slip struct {
	Place
	Of manifest.Symbol
	// What ends the sentence that begins with the callee's name.
	What string
	// Raises says that it ends in an exception all the same.
	Raises bool
}

// callHost follows the call of one of the library's functions, classes or methods, and returns its result.
func (r *runner) callHost(n syntax.Node, t *thing, args arguments) value {
	if t.sym.Name == "" || t.answer.Module || n.Kind() != syntax.Call || !r.world.Describes(t.sym) {
		return anything
	}
	d := r.world.Describe(t.sym)
	call := signature.Call{Awaited: n.Parent().Kind() == syntax.Await, Positional: len(args.plain), Keywords: args.names, Open: args.open}
	passesSelf := n.Callee().Next().Name() == "self"
	if t.of != nil && t.self == nil && (d.Receiver == TakesReceiver || d.Receiver == MaybeReceiver && passesSelf) {
		call.Positional--
	}
	if d.Now != nil && call.Positional >= 0 && !r.oneOfSeveral && !r.inspects(n) {
		r.bindHost(n, t, d, call)
	}
	switch {
	case !r.live:
		return value{}
	case d.IsClass:
		return r.hostObject(t.sym, true)
	case d.Now == nil && !d.Function, d.Now != nil && d.Now.Async && !call.Awaited:
		return anything
	}
	return r.hostObject(d.Returns, false)
}

func (r *runner) bindHost(n syntax.Node, t *thing, d Description, call signature.Call) {
	a := access{node: n, raises: "TypeError"}
	answer := Answer{Object: t.answer.Object, Member: true, Listed: d.Was != nil, Refusal: d.Now.Refuses(call)}
	switch isNew := d.Was != nil && d.Was.Refuses(call) != ""; {
	case answer.Refusal != "":
		if answer.Differs, answer.Removed = true, true; !d.Old {
			answer.Presence = Absent
		}
	case isNew:
		if answer.Differs = true; d.Old {
			answer.Presence = Absent
		}
	default:
		r.expects(a)
		r.log = append(r.log, logged{&Site{Answer: answer}, &Reach{}}) // for an unknown test that chooses between two calls
		if what, raises := slip(n, d, call); what != "" && r.detour.skips() == 0 && !r.slipped[n] {
			r.slipped[n], r.Slips = true, append(r.Slips, Slip{r.place(n), t.sym, what, raises})
		}
		return
	}
	r.attempt(a, t.sym, &thing{kind: hosted, text: t.text, answer: answer, ghost: answer.Presence == Absent})
}

// inspects reports whether a call is under a test, in a function that looks at some signature.
func (r *runner) inspects(call syntax.Node) bool {
	if file := call.File(); !file.HasName("signature") && !file.HasName("co_varnames") && !file.HasName("getfullargspec") {
		return false
	}
	return call.Enclosing(syntax.If).Exists() || call.Enclosing(syntax.IfExp).Exists() || strings.Contains(call.Enclosing(syntax.FunctionDef).Text(), "signature(")
}

// slip says what a call that binds on both versions now does otherwise, or returns "".
func slip(n syntax.Node, d Description, call signature.Call) (what string, raises bool) {
	switch user := n.Parent(); {
	case d.Now.Async && user.Kind() == syntax.ExprStmt:
		return "is async, and this call is never awaited, so it does nothing", false
	case d.Was == nil:
		return "", false
	case d.Now.Async && !d.Was.Async && takesResult(n):
		return "is now async, so this gets a coroutine in place of its result", false
	case call.Awaited && d.Was.Async && !d.Now.Async:
		return "is no longer async, so the await raises TypeError", true
	}
	args := slices.Collect(n.Arguments())
	for i := range min(call.Positional, len(args)) {
		was, now := d.Was.At(i), d.Now.At(i)
		written := args[min(i+len(args)-len(call.Keywords)-call.Positional, len(args)-1)].Name()
		if was != now && was != "" && now != "" && written != now && (d.Now.Named(was) >= 0 || d.Was.Named(now) >= 0) {
			return fmt.Sprintf("now takes argument %d as %s, and no longer as %s", i+1, now, was), false
		}
	}
	return "", false
}

// takesResult reports whether code uses what a call gives, in a way that a coroutine does not allow.
func takesResult(call syntax.Node) bool {
	switch user := call.Parent(); user.Kind() {
	case syntax.Attribute, syntax.Subscript, syntax.If, syntax.Not, syntax.Compare, syntax.Binary, syntax.For:
		return true
	case syntax.Assign:
		sym := user.First().Symbol()
		return sym != nil && len(sym.Bindings()) == 1 && slices.ContainsFunc(slices.Collect(sym.Uses()), func(use syntax.Node) bool {
			return use.Parent().Kind() != syntax.Assign && takesResult(use)
		})
	}
	return false
}
