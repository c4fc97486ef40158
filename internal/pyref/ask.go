package pyref

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/python"
)

// This file tells whether a reference may be a question to the host: is this name still there?

// Answers reports whether the code may run on when the reference's symbol is gone, and so can learn that it is.
func (c *Context) Answers(r Ref) bool {
	if r.Soft {
		return !insisted(r.Node)
	}
	// What a function fetches for nothing may be there to raise into its caller.
	return !c.Swallower(r).IsNil() || Function(r.Node).Kind() != python.Module && c.Idle(r)
}

// Idle reports whether this file does nothing with what the reference gets, but see whether it got something.
func (c *Context) Idle(r Ref) bool {
	switch n := r.Node; n.Kind() {
	case python.ImportFrom:
		return !slices.ContainsFunc(slices.Collect(n.Children()), func(alias python.Node) bool {
			return alias.Kind() == python.Alias && (alias.Name() == "*" || isUsed(alias))
		})
	case python.Alias:
		if !ImportsSubmodule(n) {
			return !isUsed(n)
		}
		return !slices.ContainsFunc(slices.Collect(n.Symbol().Uses()), func(root python.Node) bool {
			return !c.ModuleAt(root, pyflow.ImportedModule(n)).IsNil()
		})
	default:
		if name := n.First().Name(); n.Kind() == python.Compare || n.Kind() == python.Call && (name == "hasattr" || name == "find_spec") {
			return true
		}
		holder := n.Parent()
		return onlyTested(n) || (holder.Kind() == python.Assign || holder.Kind() == python.AnnAssign) &&
			holder.First().Kind() == python.Name && !isUsed(holder.First())
	}
}

// isUsed reports whether the variable of a binding is read for more than a test.
func isUsed(b python.Node) bool {
	for use := range b.Symbol().Uses() {
		if !onlyTested(use) {
			return true
		}
	}
	return false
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
