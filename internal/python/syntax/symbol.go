package syntax

import (
	"iter"
	"sort"
	"strings"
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
		f.resolveName(f.spelling(i))
	}
	if id := f.idents[i].symbol; id != 0 {
		return f.symbols.at(id)
	}
	return nil
}

// resolution holds what is known so far about a file's variables.
type resolution struct {
	scopes    arena[Scope]
	symbols   arena[Symbol]
	variables map[variable]int32 // the id of a Symbol, or a declaration
	mentions  []mention          // scratch space
	names     map[string]nameID  // of those that are resolved
	private   bool               // whether the names that mangling can affect are resolved
}

type variable struct {
	scope int32
	name  nameID
}

// A nameID stands for a name as it is after mangling.
type nameID int32

// Values of resolution.variables that send a name to another scope.
const (
	declaredGlobal   = -1
	declaredNonlocal = -2
)

// recycled returns an empty resolution in the same memory.
func (r *resolution) recycled() resolution {
	fresh := resolution{scopes: r.scopes.recycled(), symbols: r.symbols.recycled(), mentions: r.mentions}
	// Clearing takes as long as the map was ever large.
	if len(r.variables)+len(r.names) <= 512 {
		clear(r.variables)
		clear(r.names)
		fresh.variables, fresh.names = r.variables, r.names
	}
	return fresh
}

// role is what an identifier does to a variable.
type role uint8

const (
	unrelated role = iota
	reads
	binds
	declares
	annotates // as in "(x): int", which neither reads nor binds
)

// mention is an identifier that refers to a variable.
type mention struct {
	ident int32
	role  role
	node  Node
	scope *Scope
	name  string // mangled
	id    nameID
}

// role says what identifier i does, and which node does it.
func (f *File) role(i int32) (Node, role) {
	n := f.owner(i)
	switch n.Kind() {
	case Name:
		if !n.Has(FlagStore | FlagDelete) {
			return n, reads
		}
		if n.Parent().Kind() == Paren {
			if s := n.Statement(); s.Kind() == AnnAssign && !s.Last().Exists() && s.First().Contains(n) {
				return n, annotates
			}
		}
		return n, binds
	case Param, TypeParam:
		return n, binds
	case Ident:
		switch parent := n.Parent(); parent.Kind() {
		case FunctionDef, ClassDef, Alias:
			return parent, binds
		case Handler:
			return n, binds
		case Global, Nonlocal:
			return n, declares
		case Dotted:
			if alias := parent.Parent(); alias.Kind() == Alias && alias.identifier() == i {
				return alias, binds
			}
		}
	}
	return n, unrelated
}

// bindingScope is n.Scope, except that ":=" binds outside any comprehension.
func bindingScope(n Node) *Scope {
	s := n.Scope()
	if n.Has(FlagStore) && n.Parent().Kind() == NamedExpr {
		for s.Kind == ComprehensionScope {
			s = s.Parent
		}
	}
	return s
}

// mayBeMangled reports whether a name is private or looks like a mangled one.
func mayBeMangled(name string) bool {
	return strings.HasPrefix(name, "_") && strings.Contains(name, "__") && !strings.HasSuffix(name, "__")
}

// resolveName resolves every identifier that can mean a variable with this name.
// That is those of one spelling, but __x and _C__x may be the same variable, so
// all such names, which are rare, are resolved together.
func (f *File) resolveName(name string) {
	f.mentions = f.mentions[:0]
	if !mayBeMangled(name) {
		for i := f.firstSpelled(name); i >= 0 && !f.idents[i].resolved; i = f.nextSpelled(i, name) {
			f.mention(i, name)
		}
		f.placeMentions(name)
	} else if !f.private {
		f.private = true
		for i := range narrow(len(f.idents)) {
			if name := f.spelling(i); mayBeMangled(name) {
				f.mention(i, name)
			}
		}
		for i := range f.mentions {
			m := &f.mentions[i]
			m.scope = bindingScope(m.node)
			m.name = m.scope.mangle(m.name)
		}
	}
	if len(f.mentions) > 0 {
		f.enterVariables()
		f.linkMentions()
	}
}

func (f *File) mention(i int32, name string) {
	f.idents[i].resolved = true
	if n, role := f.role(i); role != unrelated {
		f.mentions = append(f.mentions, mention{ident: i, role: role, node: n, name: name})
	}
}

// placeMentions gives a scope to the mentions of one name. If only the module binds it, as with
// most imports, a read finds the same variable from anywhere, and its own scope is not worked out.
func (f *File) placeMentions(name string) {
	module := f.Module()
	onlyGlobal := name != "__class__"
	for i := range f.mentions {
		if m := &f.mentions[i]; m.role != reads {
			m.scope = bindingScope(m.node)
			onlyGlobal = onlyGlobal && m.scope == module
		}
	}
	for i := range f.mentions {
		if m := &f.mentions[i]; m.role == reads {
			if m.scope = module; !onlyGlobal {
				m.scope = m.node.Scope()
			}
		}
	}
}

// enterVariables records the declarations among the mentions, and then makes a
// Symbol for each binding that no declaration sends to an enclosing function.
func (f *File) enterVariables() {
	if f.variables == nil {
		f.variables, f.names = map[variable]int32{}, map[string]nameID{}
	}
	var id nameID
	for i := range f.mentions {
		m := &f.mentions[i]
		if i == 0 || m.name != f.mentions[i-1].name {
			if id = f.names[m.name]; id == 0 {
				id = nameID(narrow(len(f.names) + 1))
				f.names[m.name] = id
			}
		}
		if m.id = id; m.role == declares && m.scope.Kind != ModuleScope {
			f.variables[variable{m.scope.id, m.id}] = declaredGlobal
			if m.node.Parent().Kind() == Nonlocal {
				f.variables[variable{m.scope.id, m.id}] = declaredNonlocal
			}
		}
	}
	for i := range f.mentions {
		m := &f.mentions[i]
		if m.role != binds {
			continue
		}
		s := m.scope
		known := f.variables[variable{s.id, m.id}]
		if known == declaredGlobal {
			s = f.Module()
			known = f.variables[variable{s.id, m.id}]
		}
		if known == 0 {
			sym, id := f.symbols.add()
			*sym = Symbol{name: m.name, scope: s, id: id}
			sym.bindings = sym.firstBinding[:0]
			f.variables[variable{s.id, m.id}] = id
		}
	}
}

// linkMentions ties each mention to its Symbol, and the Symbol to it.
func (f *File) linkMentions() {
	var sym *Symbol
	for i := range f.mentions {
		m := &f.mentions[i]
		if i == 0 || m.scope != f.mentions[i-1].scope || m.id != f.mentions[i-1].id {
			sym = m.scope.find(m.name, m.id)
		}
		if sym == nil {
			continue
		}
		f.idents[m.ident].symbol = sym.id
		switch m.role {
		case binds:
			sym.bindings = append(sym.bindings, m.node)
		case reads:
			if sym.lastUse == 0 {
				sym.firstUse = m.ident + 1
			} else {
				f.idents[sym.lastUse-1].nextUse = m.ident + 1
			}
			sym.lastUse = m.ident + 1
		}
	}
}

// arena hands out values that never move, numbered from 1.
type arena[T any] struct {
	chunks []*[arenaChunk]T
	count  int32
}

const arenaChunk = 8

func (a *arena[T]) at(id int32) *T { return &a.chunks[(id-1)/arenaChunk][(id-1)%arenaChunk] }

// add returns a value, which the caller must overwrite, and its id.
func (a *arena[T]) add() (*T, int32) {
	if int(a.count) == len(a.chunks)*arenaChunk {
		a.chunks = append(a.chunks, new([arenaChunk]T))
	}
	a.count++
	return a.at(a.count), a.count
}

// recycled returns an empty arena that no longer points into an earlier source.
func (a *arena[T]) recycled() arena[T] {
	for _, chunk := range a.chunks[:(a.count+arenaChunk-1)/arenaChunk] {
		clear(chunk[:])
	}
	return arena[T]{chunks: a.chunks}
}
