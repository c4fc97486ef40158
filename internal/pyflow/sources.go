package pyflow

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/python"
)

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
