package syntax

import (
	"iter"
	"sort"
)

// A Symbol is one variable of one scope. Its pointer identifies it. The methods
// of a nil Symbol return zero values.
type Symbol struct {
	name              string
	scope             *Scope
	bindings          []Node
	firstBinding      [1]Node // backs bindings, since most variables have one
	id                int32
	firstUse, lastUse int32 // 1 + an index into File.idents, or 0
}

// Name returns the variable's name; a private name is mangled, as in _Class__x.
func (s *Symbol) Name() string {
	if s == nil {
		return ""
	}
	return s.name
}

// Scope returns the scope that the variable belongs to.
func (s *Symbol) Scope() *Scope {
	if s == nil {
		return nil
	}
	return s.scope
}

// Bindings returns, in source order, the nodes that bind or delete the variable
// from any scope: a Name with FlagStore or FlagDelete, an Alias, Param, TypeParam,
// FunctionDef or ClassDef, or the Ident of a Handler. There is at least one. The
// caller must not change the result.
func (s *Symbol) Bindings() []Node {
	if s == nil {
		return nil
	}
	return s.bindings[:len(s.bindings):len(s.bindings)]
}

// BindingsIn returns those of [Symbol.Bindings] that start within n.
func (s *Symbol) BindingsIn(n Node) []Node {
	all := s.Bindings()
	from := func(offset int) int {
		return sort.Search(len(all), func(i int) bool { return all[i].Start() >= offset })
	}
	return all[from(n.Start()):from(n.End())]
}

// Uses yields the Name nodes that read the variable, in source order. The target
// of "x += 1" is a binding and not a use.
func (s *Symbol) Uses() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if s == nil {
			return
		}
		f := s.scope.Node.file
		f.linkUses(s.name)
		for i := s.firstUse; i != 0 && yield(f.owner(i-1)); {
			i = f.idents[i-1].nextUse
		}
	}
}

// Symbol returns the variable that n reads, binds or declares: n is a Name, one of
// the nodes that [Symbol.Bindings] lists, or an Ident of Global or Nonlocal. It is
// nil for other nodes, builtins and names that nothing binds.
func (n Node) Symbol() *Symbol {
	i := n.identifier()
	if i < 0 || n.Kind() == Attribute || n.Kind() == Keyword {
		return nil
	}
	f := n.file
	if !f.idents[i].resolved {
		f.resolve(i)
	}
	if id := f.idents[i].symbol; id != 0 {
		return f.symbols.at(id)
	}
	return nil
}
