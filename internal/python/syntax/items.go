package syntax

import "strings"

// LiteralItems returns copies of the source of a tuple's items, or of one string or number. For any other expression it is nil.
func LiteralItems(n Node) (items []string) {
	switch n = Unparen(n); n.Kind() {
	case String, Number:
		return []string{strings.Clone(n.Text())}
	case Tuple:
		for item := range n.Children() {
			items = append(items, strings.Clone(item.Text()))
		}
	}
	return items
}
