package pyref

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/dotted"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/python"
)

// This file tells whether the other arm of a fallback makes up for all that the failed one loses.

// bindsSame reports whether the other arm binds what the old import does, where the code after them needs it.
// If the reference is tried first, its failure loses all that the arm and its else bind from that statement on.
func (s search) bindsSame(r Ref, arm, other python.Node, triedFirst bool) bool {
	isImport := (r.Form == FromImport || r.Form == ImportModule) && (r.Node.Kind() == python.Alias || r.Node.Kind() == python.ImportFrom)
	if !isImport && !triedFirst {
		return true
	}
	// settled is the code that never runs after the other arm, or is part of an arm.
	settled := arm.Parent()
	if pyflow.Leaves(other) {
		if settled = loopLeftBy(other); settled.IsNil() {
			return true
		}
	}
	if slices.ContainsFunc(s.flow.Stars(), other.Contains) {
		return true // it may bind any name
	}
	success, lost := pyflow.TryElse(arm.Parent()), []python.Node{r.Node}
	if triedFirst {
		lost = []python.Node{arm, success}
	}
	from, onlyTests := r.Node.Statement().Start(), triedFirst && s.swapsModule(other)
	missed := func(b python.Node) bool {
		switch {
		case b.Start() < from:
			return false
		case b.Kind() == python.Attribute && b.Has(python.FlagStore):
			return !pyflow.Leaves(other) && !setsFlag(b) && !overridesDefault(b) &&
				!anyNode(other, func(n python.Node) bool { return n.Has(python.FlagStore) && n.Name() == b.Name() })
		case !isBinding(b):
			return false
		case ImportsSubmodule(b): // that the other arm binds the "a" of "a.b" is not enough
			return !s.attempts(other, pyflow.ImportedModule(b)) && s.neededAfter(settled, b)
		case binds(other, b.Symbol()), arm.Kind() == python.Handler && binds(success, b.Symbol()):
			return false
		case setsLiteral(b) && slices.ContainsFunc(b.Symbol().Bindings(), func(n python.Node) bool { return !settled.Contains(n) }):
			return false // its default says that the arm failed
		}
		return s.neededAfter(settled, b) || !pyflow.Leaves(other) && (b != r.Node || !onlyTests) && s.offered(b)
	}
	return !slices.ContainsFunc(lost, func(n python.Node) bool { return anyNode(n, missed) })
}

// isBinding reports whether n gives a variable a value.
func isBinding(n python.Node) bool {
	switch n.Kind() {
	case python.Alias, python.FunctionDef, python.ClassDef:
		return n.Symbol() != nil
	}
	return n.Kind() == python.Name && n.Has(python.FlagStore)
}

// setsLiteral reports whether a target is given a value that depends on no variable and no import.
func setsLiteral(target python.Node) bool {
	varies := func(n python.Node) bool {
		return n.Kind() == python.Name && (!pyflow.IsBuiltin(n.Name()) || n.Name() == "__import__")
	}
	return target.Has(python.FlagStore) && !anyNode(target.Statement().Last(), varies)
}

// setsFlag reports whether a target is given True, False or None.
func setsFlag(target python.Node) bool {
	return target.Has(python.FlagStore) && target.Statement().Last().Kind() == python.Constant
}

// overridesDefault reports whether an attribute of self is given a label, and has another in the body of its class.
func overridesDefault(attr python.Node) bool {
	class := Function(attr).Parent().Parent().Parent()
	setsLabel := func(target python.Node) bool {
		return setsLiteral(target) && target.Statement().Last().Kind() == python.String
	}
	return setsLabel(attr) && attr.First().Name() == "self" && class.Kind() == python.ClassDef &&
		slices.ContainsFunc(class.Inner().Local(attr.Name()).Bindings(), setsLabel)
}

// offered reports whether a binding is there for code out of sight: it is an
// attribute of a class, is listed in __all__, or is a public global that its own file never reads.
func (s search) offered(b python.Node) bool {
	sym := b.Symbol()
	if kind := sym.Scope().Kind; setsFlag(b) || kind != python.ModuleScope {
		return kind == python.ClassScope && b.Kind() == python.Alias
	}
	return !strings.HasPrefix(sym.Name(), "_") && len(slices.Collect(sym.Uses())) == 0 || s.exported(sym)
}

// loopLeftBy returns the body of the loop around a block, if the block holds a "break" or "continue".
func loopLeftBy(block python.Node) python.Node {
	if !anyNode(block, func(n python.Node) bool { return n.Kind() == python.Break || n.Kind() == python.Continue }) {
		return python.Node{}
	}
	for n := block; !n.IsNil() && !isBody(n); n = n.Parent() {
		if kind := n.Parent().Kind(); kind == python.For || kind == python.While {
			return n
		}
	}
	return python.Node{}
}

// neededAfter reports whether code outside settled, which runs on a new host too, depends on a binding in it.
func (s search) neededAfter(settled, lost python.Node) bool {
	path := ""
	if lost.Kind() == python.Alias {
		path = pyflow.ImportedModule(lost)
	}
	repeats := func(b python.Node) bool { // "import a.b" also does what "import a" does
		return b.Kind() == python.Alias && !settled.Contains(b) && dotted.Within(pyflow.ImportedModule(b), path) &&
			(pyflow.ImportedModule(b) == path || ImportsSubmodule(b))
	}
	for use := range lost.Symbol().Uses() {
		if settled.Contains(use) || ImportsSubmodule(lost) && s.ModuleAt(use, path).IsNil() {
			continue
		}
		reaching := s.flow.Reaching(lost.Symbol(), use)
		if slices.Contains(reaching, lost) && !slices.ContainsFunc(reaching, repeats) &&
			s.afterAttempt(Ref{Form: Attribute, Node: use}).Cover != Covered {
			return true
		}
	}
	return false
}
