package refs

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// This file tells whether the other arm of a fallback makes up for all that the failed one loses.

// bindsSame reports whether the other arm binds what the old import does, where the code after them needs it.
// If the reference is tried first, its failure loses all that the arm and its else bind from that statement on.
func (s search) bindsSame(r Ref, arm, other syntax.Node, triedFirst bool) bool {
	isImport := (r.Form == FromImport || r.Form == ImportModule) && (r.Node.Kind() == syntax.Alias || r.Node.Kind() == syntax.ImportFrom)
	if !isImport && !triedFirst {
		return true
	}
	// settled is the code that never runs after the other arm, or is part of an arm.
	settled := arm.Parent()
	if syntax.Leaves(other) {
		if settled = loopLeftBy(other); settled.IsNil() {
			return true
		}
	}
	if slices.ContainsFunc(s.flow.Stars(), other.Contains) {
		return true // it may bind any name
	}
	success, lost := syntax.TryElse(arm.Parent()), []syntax.Node{r.Node}
	if triedFirst {
		lost = []syntax.Node{arm, success}
	}
	from, onlyTests := r.Node.Statement().Start(), triedFirst && s.swapsModule(other)
	missed := func(b syntax.Node) bool {
		switch {
		case b.Start() < from:
			return false
		case b.Kind() == syntax.Attribute && b.Has(syntax.FlagStore):
			return !syntax.Leaves(other) && !setsFlag(b) && !overridesDefault(b) &&
				!anyNode(other, func(n syntax.Node) bool { return n.Has(syntax.FlagStore) && n.Name() == b.Name() })
		case !isBinding(b):
			return false
		case ImportsSubmodule(b): // that the other arm binds the "a" of "a.b" is not enough
			return !s.attempts(other, syntax.ImportedModule(b)) && s.neededAfter(settled, b)
		case binds(other, b.Symbol()), arm.Kind() == syntax.Handler && binds(success, b.Symbol()):
			return false
		case setsLiteral(b) && slices.ContainsFunc(b.Symbol().Bindings(), func(n syntax.Node) bool { return !settled.Contains(n) }):
			return false // its default says that the arm failed
		}
		return s.neededAfter(settled, b) || !syntax.Leaves(other) && (b != r.Node || !onlyTests) && s.offered(b)
	}
	return !slices.ContainsFunc(lost, func(n syntax.Node) bool { return anyNode(n, missed) })
}

// isBinding reports whether n gives a variable a value.
func isBinding(n syntax.Node) bool {
	switch n.Kind() {
	case syntax.Alias, syntax.FunctionDef, syntax.ClassDef:
		return n.Symbol() != nil
	}
	return n.Kind() == syntax.Name && n.Has(syntax.FlagStore)
}

// setsLiteral reports whether a target is given a value that depends on no variable and no import.
func setsLiteral(target syntax.Node) bool {
	varies := func(n syntax.Node) bool {
		return n.Kind() == syntax.Name && (!syntax.IsBuiltin(n.Name()) || n.Name() == "__import__")
	}
	return target.Has(syntax.FlagStore) && !anyNode(target.Statement().Last(), varies)
}

// setsFlag reports whether a target is given True, False or None.
func setsFlag(target syntax.Node) bool {
	return target.Has(syntax.FlagStore) && target.Statement().Last().Kind() == syntax.Constant
}

// overridesDefault reports whether an attribute of self is given a label, and has another in the body of its class.
func overridesDefault(attr syntax.Node) bool {
	class := Function(attr).Parent().Parent().Parent()
	setsLabel := func(target syntax.Node) bool {
		return setsLiteral(target) && target.Statement().Last().Kind() == syntax.String
	}
	return setsLabel(attr) && attr.First().Name() == "self" && class.Kind() == syntax.ClassDef &&
		slices.ContainsFunc(class.Inner().Local(attr.Name()).Bindings(), setsLabel)
}

// offered reports whether a binding is there for code out of sight: it is an
// attribute of a class, is listed in __all__, or is a public global that its own file never reads.
func (s search) offered(b syntax.Node) bool {
	sym := b.Symbol()
	if kind := sym.Scope().Kind; setsFlag(b) || kind != syntax.ModuleScope {
		return kind == syntax.ClassScope && b.Kind() == syntax.Alias
	}
	return !strings.HasPrefix(sym.Name(), "_") && len(slices.Collect(sym.Uses())) == 0 || s.exported(sym)
}

// loopLeftBy returns the body of the loop around a block, if the block holds a "break" or "continue".
func loopLeftBy(block syntax.Node) syntax.Node {
	if !anyNode(block, func(n syntax.Node) bool { return n.Kind() == syntax.Break || n.Kind() == syntax.Continue }) {
		return syntax.Node{}
	}
	for n := block; !n.IsNil() && !isBody(n); n = n.Parent() {
		if kind := n.Parent().Kind(); kind == syntax.For || kind == syntax.While {
			return n
		}
	}
	return syntax.Node{}
}

// neededAfter reports whether code outside settled, which runs on a new host too, depends on a binding in it.
func (s search) neededAfter(settled, lost syntax.Node) bool {
	path := ""
	if lost.Kind() == syntax.Alias {
		path = syntax.ImportedModule(lost)
	}
	repeats := func(b syntax.Node) bool { // "import a.b" also does what "import a" does
		return b.Kind() == syntax.Alias && !settled.Contains(b) && dotted.Within(syntax.ImportedModule(b), path) &&
			(syntax.ImportedModule(b) == path || ImportsSubmodule(b))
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
