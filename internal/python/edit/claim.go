package edit

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// claim is a name that a plan binds to a module in a scope, for some uses.
type claim struct {
	name, module string
	// old is the module that it falls back on, if any.
	old   string
	scope *syntax.Scope
	uses  []use
	// nullable is set if the name is also set to None.
	nullable bool
}

// scopedName indexes claims, which can clash only where one's scope encloses the other's.
type scopedName struct {
	scope *syntax.Scope
	name  string
}

// take records a claim if its name captures nothing and is seen at every use.
func (p *planner) take(c claim) bool {
	if syntax.IsBuiltin(c.name) || c.scope.Lookup(c.name) != nil || c.scope.Kind == syntax.ModuleScope && (p.importsSibling(c.name) || p.flow.HasSubmodule(c.name)) {
		return false
	}
	if p.leaks && c.scope.Kind == syntax.ModuleScope && c.name != c.module && !strings.HasPrefix(c.name, "_") {
		return false // a module under its own full name is what any other file would mean by it
	}
	for n := range p.file.Occurrences(c.name) {
		if n.Symbol() == nil {
			return false // a star import, or something we cannot see, provides it
		}
	}
	return !slices.ContainsFunc(c.uses, func(u use) bool { return u.at.Scope().Lookup(c.name) != nil }) && p.record(c)
}

// takeAgain records a claim on a top-level module's name that already means that module.
// The new import stands at the alias, or if that is nil somewhere before the uses.
func (p *planner) takeAgain(c claim, alias syntax.Node) bool {
	sym := c.scope.Lookup(c.name)
	other := func(b syntax.Node) bool { return !p.flow.Bound(b).Only(c.name) }
	hidden := func(u use) bool { return u.at.Scope().Lookup(c.name) != sym }
	if sym == nil || c.nullable || slices.ContainsFunc(sym.Bindings(), other) || slices.ContainsFunc(c.uses, hidden) {
		return false
	}
	if sym.Scope() != c.scope {
		// The import makes the name local, so it must come before each read there.
		for n := range sym.Uses() {
			if encloses(c.scope, n.Scope()) && (alias.IsNil() || !precedes(alias, n)) {
				return false
			}
		}
	}
	return p.record(c)
}

// record keeps a claim unless it clashes with an earlier one.
func (p *planner) record(c claim) bool {
	here := scopedName{c.scope, c.name}
	if slices.ContainsFunc(p.claimsBelow[here], c.clashes) {
		return false
	}
	for s := c.scope; s != nil; s = s.Parent {
		if slices.ContainsFunc(p.claims[scopedName{s, c.name}], c.clashes) {
			return false
		}
	}
	p.claims[here] = append(p.claims[here], c)
	for s := c.scope.Parent; s != nil; s = s.Parent {
		outer := scopedName{s, c.name}
		p.claimsBelow[outer] = append(p.claimsBelow[outer], c)
	}
	return true
}

func (c claim) clashes(other claim) bool {
	if c.scope == other.scope {
		return c.module != other.module || c.old != other.old || c.nullable || other.nullable
	}
	return c.hides(other) || other.hides(c)
}

// hides reports whether c's variable would come between outer's and one of its uses.
func (c claim) hides(outer claim) bool {
	return encloses(outer.scope, c.scope) && slices.ContainsFunc(outer.uses, func(u use) bool { return encloses(c.scope, u.at.Scope()) })
}

// encloses reports whether inner is outer or lies within it.
func encloses(outer, inner *syntax.Scope) bool {
	for inner != nil && inner != outer {
		inner = inner.Parent
	}
	return inner != nil
}

// precedes reports whether the binding b is written before at, and has surely run when at does.
func precedes(b, at syntax.Node) bool { return b.End() < at.Start() && flow.Dominates(b, at) }

// importsSibling reports whether the file imports from a neighbour of that name.
// In an __init__.py doing so sets the global of the same name.
func (p *planner) importsSibling(name string) bool {
	for stmt := range p.file.Nodes(syntax.ImportFrom) {
		switch path, level := stmt.First().Path(); {
		case level != 1:
		case dotted.Root(path) == name:
			return true
		case path == "":
			for alias := stmt.First().Next(); !alias.IsNil(); alias = alias.Next() {
				if syntax.ImportedModule(alias) == name {
					return true
				}
			}
		}
	}
	return false
}
