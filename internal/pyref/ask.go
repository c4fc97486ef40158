package pyref

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/python"
)

// This file tells whether a reference may be a question to the host: is this name still there?

// Answers reports whether the code may run on when the reference's symbol is gone, and so can learn that it is.
func (c *Context) Answers(r Ref) bool {
	if r.Soft {
		return !insisted(r.Node) || inFunction(r.Node)
	}
	// What a function fetches for nothing may be there to raise into its caller.
	return c.guarded(r) || inFunction(r.Node) && c.Idle(r)
}

// Attempt returns the code that ends early when the reference raises: the body of a try or with, or else of its function.
func (c *Context) Attempt(r Ref) python.Node {
	switch catcher := c.Swallower(r); catcher.Kind() {
	case python.Handler:
		return catcher.Parent().First()
	case python.With:
		return catcher.Last()
	}
	return Function(r.Node)
}

func inFunction(n python.Node) bool { return Function(n).Kind() != python.Module }

// guarded reports whether a reference's failure is swallowed, or is caught where this file calls its function.
func (c *Context) guarded(r Ref) bool {
	if !c.Swallower(r).IsNil() {
		return true
	}
	def := Function(r.Node).Parent()
	return def.Kind() == python.FunctionDef && c.someUse(def.Symbol(), "catches "+r.Raises(), func(use python.Node) bool {
		return !c.Catcher(use, r.Raises()).IsNil()
	})
}

// Idle reports whether this file does nothing with what the reference gets, but see whether it got something.
func (c *Context) Idle(r Ref) bool {
	// Where nothing stands in for a missing name, a test of its value is a use like any other.
	optional := r.Soft || c.guarded(r)
	switch n := r.Node; n.Kind() {
	case python.ImportFrom:
		return !slices.ContainsFunc(slices.Collect(n.Children()), func(alias python.Node) bool {
			return alias.Kind() == python.Alias && (alias.Name() == "*" || c.isUsed(alias, optional))
		})
	case python.Alias:
		if !ImportsSubmodule(n) {
			return !c.isUsed(n, optional)
		}
		module := pyflow.ImportedModule(n)
		return !c.someUse(n.Symbol(), "reaches "+module, func(root python.Node) bool { return !c.ModuleAt(root, module).IsNil() })
	default:
		if name := n.First().Name(); n.Kind() == python.Compare || n.Kind() == python.Call && (name == "hasattr" || name == "find_spec") {
			return true
		}
		holder := n.Parent()
		return holder.Kind() == python.ExprStmt || optional && onlyTested(n) ||
			(holder.Kind() == python.Assign || holder.Kind() == python.AnnAssign) &&
				holder.First().Kind() == python.Name && !c.isUsed(holder.First(), optional)
	}
}

// isUsed reports whether the variable of a binding is read: for more than a test, if its value is optional.
func (c *Context) isUsed(b python.Node, optional bool) bool {
	sym := b.Symbol()
	switch {
	case c.someUse(sym, "takes the value", func(use python.Node) bool { return !onlyTested(use) }), c.inQuotedType(sym.Name()):
		return true
	case c.someUse(sym, "is no statement", func(use python.Node) bool { return use.Parent().Kind() != python.ExprStmt }):
		return !optional || c.exported(sym)
	}
	// A global that has a stand-in, and that its own file never reads, is there for other files.
	return c.exported(sym) || b.Kind() == python.Alias && sym.Scope().Kind == python.ModuleScope && len(sym.Bindings()) > 1
}

// exported reports whether a variable is listed in __all__.
func (c *Context) exported(sym *python.Symbol) bool {
	if c.exports == nil {
		c.exports = map[string]bool{}
		for _, name := range pyflow.ExportStrings(c.flow.File) {
			c.exports[name] = true
		}
	}
	return sym.Scope().Kind == python.ModuleScope && c.exports[sym.Name()]
}

// inQuotedType reports whether a name occurs in a type that is written as a string.
func (c *Context) inQuotedType(name string) bool {
	if c.quotedNames == nil {
		c.quotedNames = map[string]bool{}
		parts := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
		for n := range c.flow.File.Nodes(python.String) {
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
	sym  *python.Symbol
	what string
}

// someUse reports whether a use of a variable satisfies is, and remembers the answer under the name what.
func (c *Context) someUse(sym *python.Symbol, what string, is func(python.Node) bool) bool {
	found, ok := c.used[useQuery{sym, what}]
	if !ok {
		found = slices.ContainsFunc(slices.Collect(sym.Uses()), is)
		c.used[useQuery{sym, what}] = found
	}
	return found
}

// onlyTested reports whether the value of an expression is dropped, or serves only as true or false.
func onlyTested(n python.Node) bool {
	switch parent := n.Parent(); parent.Kind() {
	case python.Paren, python.And, python.Or:
		return onlyTested(parent)
	case python.ExprStmt, python.Not:
		return true
	case python.Compare:
		return parent.Last().Text() == "None"
	default:
		return n == testOf(parent) || pyflow.IsBuiltinCall(parent, "bool") || pyflow.IsBuiltinCall(parent, "callable")
	}
}
