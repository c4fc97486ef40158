package refs

import (
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// Context answers questions about the code around the references of one file.
type Context struct{ flow *flow.Flow }

// NewContext returns the Context for a file.
func NewContext(flow *flow.Flow) *Context { return &Context{flow} }

// Raises returns the exception that the reference raises once its symbol is gone.
func (r Ref) Raises() string {
	switch {
	case r.quoted != nil:
		return r.quoted.Raises()
	case r.Node.Kind() == syntax.Subscript:
		return "KeyError"
	case r.Form == FromImport && !r.NoModule:
		return "ImportError"
	case r.Form == FromImport, r.Form == ImportModule, r.Form == NamedModule:
		return "ModuleNotFoundError"
	case r.Form == StarName && r.Node.Kind() == syntax.Name:
		return "NameError"
	}
	return "AttributeError"
}

// Catcher returns the Handler, or the With that suppresses, which first catches
// the exception if n raises it. It does not look beyond n's function.
func (c *Context) Catcher(n syntax.Node, exception string) syntax.Node {
	for child, parent := n, n.Parent(); !parent.IsNil() && !isBody(child); child, parent = parent, parent.Parent() {
		switch {
		case parent.Kind() == syntax.Try && parent.First() == child:
			for handler := child.Next(); handler.Kind() == syntax.Handler; handler = handler.Next() {
				if !handler.First().Exists() || c.catches(handler.First(), exception, 0) {
					return handler
				}
			}
		case parent.Kind() == syntax.With && parent.Last() == child:
			for item := parent.First(); item != child; item = item.Next() {
				if call := item.First(); call.Kind() == syntax.Call && call.First().Name() == "suppress" && c.catches(call, exception, 0) {
					return parent
				}
			}
		}
	}
	return syntax.Node{}
}

// isBody reports whether n is the body of a function, which runs apart from the code around it.
func isBody(n syntax.Node) bool {
	parent := n.Parent()
	return (parent.Kind() == syntax.FunctionDef || parent.Kind() == syntax.Lambda) && parent.Last() == n
}

// Function returns the body that n runs in: a function's, or the Module.
func Function(n syntax.Node) syntax.Node {
	for !n.Parent().IsNil() && (n.Kind() != syntax.Block || !isBody(n)) {
		n = n.Parent()
	}
	return n
}

// catches reports whether the exception types in the expression cover the named exception.
func (c *Context) catches(types syntax.Node, exception string, depth int) bool {
	const deepest = 4
	switch name := types.Name(); {
	case name == exception, name == "Exception", name == "BaseException",
		name == "ImportError" && exception == "ModuleNotFoundError",
		name == "LookupError" && exception == "KeyError":
		return true
	case depth == deepest:
	case types.Kind() == syntax.Name:
		for _, v := range c.flow.Of(types) {
			if v.Kind == flow.Sequence && c.catches(v.Node, exception, depth+1) {
				return true
			}
		}
	case types.Kind() != syntax.Attribute:
		for item := range types.Children() {
			if c.catches(item, exception, depth+1) {
				return true
			}
		}
	}
	return false
}

// Swallower returns the Catcher that keeps the reference's failure from being seen, if any.
func (c *Context) Swallower(r Ref) syntax.Node { return c.swallowerOf(r.Node, r.Raises()) }

func (c *Context) swallowerOf(n syntax.Node, exception string) syntax.Node {
	catcher := c.Catcher(n, exception)
	for catcher.Kind() == syntax.Handler && aborts(catcher.Last()) {
		catcher = c.Catcher(catcher.Parent(), exception)
	}
	return catcher
}

// aborts reports whether a block ends by raising or by exiting the process.
func aborts(block syntax.Node) bool {
	last := block.Last()
	return last.Kind() == syntax.Raise || last.Kind() == syntax.ExprStmt && last.First().First().Name() == "exit"
}

// Effect says how the reference shows that its symbol is gone, by the code around it alone.
func (c *Context) Effect(r Ref) finding.Effect {
	switch effect := When(r); {
	case effect == finding.Types, r.Form == InString:
		return effect
	case r.Form == StubName, r.Form == StubModule, r.Form == SourcePath, r.Defaulted, r.Soft, !c.Swallower(r).IsNil():
		return finding.Silent
	default:
		return effect
	}
}

// When says when the reference is evaluated: at load, when a function is called, or only by type checkers.
func When(r Ref) finding.Effect {
	effect := finding.Load
	switch {
	case r.Form == Annotation:
		return finding.Types
	case r.Form == InString, r.Form == StarName && r.Node.Kind() == syntax.String: // __all__ is read when another file imports this one
		return finding.Call
	}
	for child, parent := r.Node, r.Node.Parent(); !parent.IsNil(); child, parent = parent, parent.Parent() {
		switch {
		case child.IsAnnotation() && unevaluated(parent), syntax.IsTypeCheckingArm(child):
			return finding.Types
		case isBody(child), syntax.IsMainArm(child), child.Kind() == syntax.Decorators && r.Patch:
			effect = finding.Call
		}
	}
	return effect
}
