package pyref

import (
	"github.com/hermes-compat/hermes-compat/internal/finding"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/python"
)

// Context answers questions about the code around the references of one file.
type Context struct {
	// Gone, if set, reports whether a dotted path is known to fail on a new host.
	Gone func(path string) bool

	flow    *pyflow.Flow
	gotten  map[python.Node]map[string]bool
	exits   map[python.Node][]python.Node
	used    map[useQuery]bool
	choices map[branchOfMove]Choice
	relays  map[python.Node]bool
	// exports and quotedNames are filled when they are first needed.
	exports, quotedNames map[string]bool
}

// NewContext returns the Context for a file.
func NewContext(flow *pyflow.Flow) *Context {
	return &Context{
		flow: flow, gotten: map[python.Node]map[string]bool{}, exits: map[python.Node][]python.Node{},
		used: map[useQuery]bool{}, choices: map[branchOfMove]Choice{}, relays: map[python.Node]bool{},
	}
}

// Raises returns the exception that the reference raises once its symbol is gone.
func (r Ref) Raises() string {
	switch {
	case r.Node.Kind() == python.Subscript:
		return "KeyError"
	case r.Form == FromImport && !r.NoModule:
		return "ImportError"
	case r.Form == FromImport, r.Form == ImportModule, r.Form == NamedModule:
		return "ModuleNotFoundError"
	case r.Form == StarName && r.Node.Kind() == python.Name:
		return "NameError"
	}
	return "AttributeError"
}

// Catcher returns the Handler, or the With that suppresses, which first catches
// the exception if n raises it. It does not look beyond n's function.
func (c *Context) Catcher(n python.Node, exception string) python.Node {
	for child, parent := n, n.Parent(); !parent.IsNil() && !isBody(child); child, parent = parent, parent.Parent() {
		switch {
		case parent.Kind() == python.Try && parent.First() == child:
			for handler := child.Next(); handler.Kind() == python.Handler; handler = handler.Next() {
				if !handler.First().Exists() || c.catches(handler.First(), exception, 0) {
					return handler
				}
			}
		case parent.Kind() == python.With && parent.Last() == child:
			for item := parent.First(); item != child; item = item.Next() {
				if call := item.First(); call.Kind() == python.Call && call.First().Name() == "suppress" && c.catches(call, exception, 0) {
					return parent
				}
			}
		}
	}
	return python.Node{}
}

// isBody reports whether n is the body of a function, which runs apart from the code around it.
func isBody(n python.Node) bool {
	parent := n.Parent()
	return (parent.Kind() == python.FunctionDef || parent.Kind() == python.Lambda) && parent.Last() == n
}

// Function returns the body that n runs in: a function's, or the Module.
func Function(n python.Node) python.Node {
	for !n.Parent().IsNil() && (n.Kind() != python.Block || !isBody(n)) {
		n = n.Parent()
	}
	return n
}

// catches reports whether the exception types in the expression cover the named exception.
func (c *Context) catches(types python.Node, exception string, depth int) bool {
	const deepest = 4
	switch name := types.Name(); {
	case name == exception, name == "Exception", name == "BaseException",
		name == "ImportError" && exception == "ModuleNotFoundError",
		name == "LookupError" && exception == "KeyError":
		return true
	case depth == deepest:
	case types.Kind() == python.Name:
		for _, v := range c.flow.Of(types) {
			if v.Kind == pyflow.Sequence && c.catches(v.Node, exception, depth+1) {
				return true
			}
		}
	case types.Kind() != python.Attribute:
		for item := range types.Children() {
			if c.catches(item, exception, depth+1) {
				return true
			}
		}
	}
	return false
}

// Swallower returns the Catcher that keeps the reference's failure from being seen, if any.
func (c *Context) Swallower(r Ref) python.Node { return c.swallowerOf(r.Node, r.Raises()) }

func (c *Context) swallowerOf(n python.Node, exception string) python.Node {
	catcher := c.Catcher(n, exception)
	for catcher.Kind() == python.Handler && aborts(catcher.Last()) {
		catcher = c.Catcher(catcher.Parent(), exception)
	}
	return catcher
}

// aborts reports whether a block ends by raising or by exiting the process.
func aborts(block python.Node) bool {
	last := block.Last()
	return last.Kind() == python.Raise || last.Kind() == python.ExprStmt && last.First().First().Name() == "exit"
}

// insisted reports whether a probe that finds nothing leads straight to an exception.
func insisted(probe python.Node) bool {
	stmt := probe.Statement()
	test, negated := pyflow.Condition(stmt.First())
	return test == probe && (stmt.Kind() == python.Assert && !negated || stmt.Kind() == python.If && aborts(armOf(stmt, negated)))
}

// Effect says how the reference shows that its symbol is gone.
func (c *Context) Effect(r Ref) finding.Effect {
	effect := finding.Load
	switch r.Form {
	case Annotation:
		return finding.Types
	case StubName, StubModule, SourcePath:
		return finding.Silent
	case InString:
		return finding.Call
	case StarName:
		if r.Node.Kind() == python.String {
			return finding.Call // __all__ is read when another file imports this one
		}
	}
	for child, parent := r.Node, r.Node.Parent(); !parent.IsNil(); child, parent = parent, parent.Parent() {
		switch {
		case child.IsAnnotation() && unevaluated(parent), pyflow.IsTypeCheckingArm(child):
			return finding.Types
		case isBody(child), pyflow.IsMainArm(child), child.Kind() == python.Decorators && r.Patch:
			effect = finding.Call
		}
	}
	if r.Defaulted || r.Soft && !insisted(r.Node) || !c.Swallower(r).IsNil() {
		return finding.Silent
	}
	return effect
}
