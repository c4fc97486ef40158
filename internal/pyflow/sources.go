package pyflow

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/python"
)

// This file follows an expression back to the code that it depends on, whatever its value.

// Sources returns n and the expressions in this file that it may have its value from: what it is an attribute or
// a call of, what its variables were assigned, and what their functions return.
func (f *Flow) Sources(n python.Node) []python.Node {
	sources := []python.Node{n}
	add := func(n python.Node) {
		if n.Exists() && len(sources) < maxValues && !slices.Contains(sources, n) {
			sources = append(sources, n)
		}
	}
	for i := 0; i < len(sources); i++ {
		switch n := sources[i]; n.Kind() {
		case python.Attribute, python.Call, python.Paren, python.Await, python.Subscript:
			add(n.First())
		case python.IfExp, python.Or:
			add(n.First())
			add(n.Last())
		case python.Name:
			for _, b := range f.Reaching(n.Symbol(), n) {
				if b.Kind() == python.Name && (b.Parent().Kind() == python.Assign || b.Parent().Kind() == python.AnnAssign) {
					add(b.Parent().Last())
				} else if b.Kind() == python.FunctionDef {
					walkStatements(b.Last(), func(stmt python.Node) {
						if stmt.Kind() == python.Return {
							add(stmt.First())
						}
					})
				}
			}
		}
	}
	return sources
}

// Causes returns the given code and that in this file on which its outcome may depend: the statements that set what it
// reads, the tests and try bodies that those stand under, and the functions that it calls.
// It also returns the dotted paths of what that code takes from elsewhere.
func (f *Flow) Causes(code ...python.Node) (causes []python.Node, paths []string) {
	causes = slices.Clone(code)
	add := func(n python.Node) {
		if len(causes) < maxValues && !slices.Contains(causes, n) {
			causes = append(causes, n)
		}
	}
	addBinding := func(b python.Node) {
		for _, n := range Deciders(b) {
			add(n)
		}
	}
	for i := 0; i < len(causes); i++ {
		causes[i].Walk(func(n python.Node) bool {
			switch {
			case n.Has(python.FlagStore):
			case n.Kind() == python.Name:
				for _, b := range f.Reaching(n.Symbol(), n) {
					addBinding(b)
				}
				paths = append(paths, f.Spellings(n)...)
			case n.Kind() == python.Attribute:
				for _, v := range f.eval(n.First()) {
					if v.Kind == Instance {
						for _, b := range slices.Concat(v.Node.Inner().Local(n.Name()).Bindings(), f.membersOf(v.Node)[n.Name()]) {
							addBinding(b)
						}
					}
				}
				paths = append(paths, f.Spellings(n)...)
			}
			return true
		})
	}
	return causes, paths
}

// Deciders returns the code that decides what a binding gives its variable: its statement, and the
// tests and try bodies that this stands under in its function.
func Deciders(b python.Node) []python.Node {
	if b.Kind() == python.Param || b.Kind() == python.ClassDef {
		return nil
	}
	code := []python.Node{b.Statement()}
	for n := code[0].Parent(); !n.IsNil() && n.Kind() != python.FunctionDef; n = n.Parent() {
		if n.Kind() == python.Try || n.Kind() == python.If {
			code = append(code, n.First())
		}
	}
	return code
}
