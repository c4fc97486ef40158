package flow

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// Sources returns n and the expressions in this file that it may have its value from: what it is an attribute or
// a call of, what its variables were assigned, and what their functions return.
func (f *Flow) Sources(n syntax.Node) []syntax.Node {
	sources := []syntax.Node{n}
	add := func(n syntax.Node) {
		if n.Exists() && len(sources) < maxValues && !slices.Contains(sources, n) {
			sources = append(sources, n)
		}
	}
	for i := 0; i < len(sources); i++ {
		switch n := sources[i]; n.Kind() {
		case syntax.Attribute, syntax.Call, syntax.Paren, syntax.Await, syntax.Subscript:
			add(n.First())
		case syntax.IfExp, syntax.Or:
			add(n.First())
			add(n.Last())
		case syntax.Name:
			for _, b := range f.Reaching(n.Symbol(), n) {
				if b.Kind() == syntax.Name && (b.Parent().Kind() == syntax.Assign || b.Parent().Kind() == syntax.AnnAssign) {
					add(b.Parent().Value())
				} else if b.Kind() == syntax.FunctionDef {
					walkStatements(b.Body(), func(stmt syntax.Node) {
						if stmt.Kind() == syntax.Return {
							add(stmt.Value())
						}
					})
				}
			}
		}
	}
	return sources
}
