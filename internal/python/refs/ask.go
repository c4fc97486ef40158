package refs

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// This file tells whether a reference may be a question to the host: is this name still there?

// Answers reports whether the code may run on when the reference's symbol is gone, and so can learn that it is.
func (c *Context) Answers(r Ref) bool {
	if r.Soft {
		return !insisted(r.Node) || inFunction(r.Node)
	}
	// What a function only tests or hands on may be there to raise into its caller.
	return !c.Swallower(r).IsNil() || inFunction(r.Node) && (c.idle(r, true) || c.handsOn(r) && c.callerSwallows(r))
}

// Attempt returns the code that ends early when the reference raises: the body of a try or with, or else of its function.
func (c *Context) Attempt(r Ref) syntax.Node {
	switch catcher := c.Swallower(r); catcher.Kind() {
	case syntax.Handler:
		return catcher.Parent().First()
	case syntax.With:
		return catcher.Last()
	}
	return Function(r.Node)
}

func inFunction(n syntax.Node) bool { return Function(n).Kind() != syntax.Module }

// callerSwallows reports whether this file calls the reference's function under a guard that swallows its failure.
func (c *Context) callerSwallows(r Ref) bool {
	def, exception := Function(r.Node).Parent(), r.Raises()
	if r.Soft {
		exception = insistsWith(r.Node)
	}
	return def.Kind() == syntax.FunctionDef && c.someUse(def.Symbol(), "swallows "+exception, func(use syntax.Node) bool {
		return !c.swallowerOf(use, exception).IsNil()
	})
}

// insistsWith returns the name of the exception by which a probe is insisted on.
func insistsWith(probe syntax.Node) string {
	stmt := probe.Statement()
	if stmt.Kind() == syntax.Assert {
		return "AssertionError"
	}
	_, negated := syntax.Condition(stmt.First())
	raised := armOf(stmt, negated).Last().First()
	if raised.Kind() == syntax.Call {
		raised = raised.First()
	}
	return cmp.Or(raised.Name(), "Exception")
}

// handsOn reports whether a function returns what the reference gets.
func (c *Context) handsOn(r Ref) bool {
	returned := func(n syntax.Node) bool { return n.Parent().Kind() == syntax.Return }
	return returned(r.Node) || r.Node.Kind() == syntax.Alias && c.someUse(r.Node.Symbol(), "is returned", returned)
}

// Idle reports whether this file does nothing with what the reference gets, but see whether it got something.
// Where a missing name ends the run, a test of it is a use like any other.
func (c *Context) Idle(r Ref) bool {
	if r.Soft {
		return (!insisted(r.Node) || c.callerSwallows(r)) && c.idle(r, true)
	}
	return c.idle(r, !c.Swallower(r).IsNil() || c.callerSwallows(r))
}

// idle is Idle for a value that is optional, so that tests of it do not count, or for one that is not.
func (c *Context) idle(r Ref, optional bool) bool {
	switch n := r.Node; n.Kind() {
	case syntax.ImportFrom:
		return !slices.ContainsFunc(slices.Collect(n.Children()), func(alias syntax.Node) bool {
			return alias.Kind() == syntax.Alias && (alias.Name() == "*" || c.isUsed(alias, optional))
		})
	case syntax.Alias:
		if !ImportsSubmodule(n) {
			return !c.isUsed(n, optional)
		}
		module := syntax.ImportedModule(n)
		return !c.someUse(n.Symbol(), "reaches "+module, func(root syntax.Node) bool { return !c.ModuleAt(root, module).IsNil() })
	default:
		if name := n.First().Name(); n.Kind() == syntax.Compare || n.Kind() == syntax.Call && (name == "hasattr" || name == "find_spec") {
			return true
		}
		holder := n.Parent()
		return onlyTouched(n) || optional && onlyTested(n) ||
			(holder.Kind() == syntax.Assign || holder.Kind() == syntax.AnnAssign) &&
				holder.First().Kind() == syntax.Name && !c.isUsed(holder.First(), optional)
	}
}

// isUsed reports whether the variable of a binding is read: for more than a test, if its value is optional.
func (c *Context) isUsed(b syntax.Node, optional bool) bool {
	sym := b.Symbol()
	switch {
	case c.someUse(sym, "takes the value", func(use syntax.Node) bool { return !onlyTested(use) }), c.inQuotedType(sym.Name()):
		return true
	case c.someUse(sym, "tests the value", func(use syntax.Node) bool { return !onlyTouched(use) }):
		return !optional || c.exported(sym) && c.onlyRelays(b)
	}
	// A public global that has a stand-in, and that its own file never reads, is there for other files.
	relayed := b.Kind() == syntax.Alias && sym.Scope().Kind == syntax.ModuleScope && !strings.HasPrefix(sym.Name(), "_") &&
		slices.ContainsFunc(sym.Bindings(), func(other syntax.Node) bool { return other.Kind() == syntax.FunctionDef || setsFlag(other) })
	return (relayed || c.exported(sym)) && c.onlyRelays(b)
}

// onlyRelays reports whether the guard around a binding, if it has one, binds nothing but names that come from outside
// the project. So it sets no flag, and chooses none of the project's files.
func (c *Context) onlyRelays(b syntax.Node) bool {
	guard := b.Statement().Parent().Parent()
	if guard.Kind() != syntax.Try && guard.Kind() != syntax.With {
		return true
	}
	relays, ok := c.relays[guard]
	if !ok {
		relays = !anyNode(guard, func(n syntax.Node) bool {
			if n.Kind() == syntax.Alias {
				return !c.fromOutside(n)
			}
			return isBinding(n) && !slices.ContainsFunc(n.Symbol().BindingsIn(guard), func(b syntax.Node) bool { return b.Kind() == syntax.Alias })
		})
		c.relays[guard] = relays
	}
	return relays
}

// exported reports whether a variable is listed in __all__.
func (c *Context) exported(sym *syntax.Symbol) bool {
	if c.exports == nil {
		c.exports = map[string]bool{}
		for _, name := range syntax.ExportStrings(c.flow.File) {
			c.exports[name] = true
		}
	}
	return sym.Scope().Kind == syntax.ModuleScope && c.exports[sym.Name()]
}

// inQuotedType reports whether a name occurs in a type that is written as a string.
func (c *Context) inQuotedType(name string) bool {
	if c.quotedNames == nil {
		c.quotedNames = map[string]bool{}
		parts := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
		for n := range c.flow.File.Nodes(syntax.String) {
			if IsQuotedType(n) {
				for word := range strings.FieldsFuncSeq(n.Text(), parts) {
					c.quotedNames[word] = true
				}
			}
		}
	}
	return c.quotedNames[name]
}

// useQuery is a question about the uses of a variable. A file may have thousands of both.
type useQuery struct {
	sym  *syntax.Symbol
	what string
}

// someUse reports whether a use of a variable satisfies is, and remembers the answer under the name what.
func (c *Context) someUse(sym *syntax.Symbol, what string, is func(syntax.Node) bool) bool {
	found, ok := c.used[useQuery{sym, what}]
	if !ok {
		found = slices.ContainsFunc(slices.Collect(sym.Uses()), is)
		c.used[useQuery{sym, what}] = found
	}
	return found
}

// onlyTouched reports whether the value of an expression is dropped, or only given to callable or compared with None.
func onlyTouched(n syntax.Node) bool {
	parent := n.Parent()
	return parent.Kind() == syntax.ExprStmt || flow.IsBuiltinCall(parent, "callable") ||
		parent.Kind() == syntax.Compare && parent.Last().Text() == "None"
}

// onlyTested reports whether the value of an expression is dropped, or serves only as true or false.
func onlyTested(n syntax.Node) bool {
	switch parent := n.Parent(); parent.Kind() {
	case syntax.Paren, syntax.And, syntax.Or:
		return onlyTested(parent)
	case syntax.Not:
		return true
	default:
		return onlyTouched(n) || n == testOf(parent) || flow.IsBuiltinCall(parent, "bool")
	}
}
