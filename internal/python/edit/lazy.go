package edit

import "github.com/hermes-compat/hermes-compat/internal/python/syntax"

// lazy reports whether a site is a lazy import, or reads from a module that one has bound.
func lazy(s *Site) bool {
	if s.Node.Statement().Has(syntax.FlagLazy) {
		return true
	}
	root := s.Base
	for root.Kind() == syntax.Attribute {
		root = root.First()
	}
	if root.Kind() != syntax.Name || root.Symbol() == nil {
		return false
	}
	for _, b := range root.Symbol().Bindings() {
		if b.Statement().Has(syntax.FlagLazy) {
			return true
		}
	}
	return false
}
