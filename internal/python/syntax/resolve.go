package syntax

import "strings"

// resolution holds what is known so far about a file's variables.
type resolution struct {
	scopes    arena[Scope]
	symbols   arena[Symbol]
	variables map[variable]int32   // the id of a Symbol, or a declaration
	mentions  []mention            // scratch space
	names     map[string]knownName // those whose bindings are entered
}

type variable struct {
	scope int32
	name  nameID
}

// A nameID stands for a name as it is after mangling.
type nameID int32

type knownName struct {
	id nameID
	// local says that something other than the module binds or declares it, and linked that its variables know their uses.
	local, linked bool
}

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

// mention is an identifier that binds or declares a variable.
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

// spellings yields the identifiers that can mean a variable with this name. That is those of one spelling,
// but __x and _C__x may be the same variable, so all such names, which are rare, go together.
func (f *File) spellings(name string, yield func(i int32, name string)) {
	if !mayBeMangled(name) {
		for i := f.firstSpelled(name); i >= 0; i = f.nextSpelled(i, name) {
			yield(i, name)
		}
		return
	}
	for i := range narrow(len(f.idents)) {
		if name := f.spelling(i); mayBeMangled(name) {
			yield(i, name)
		}
	}
}

// groupOf returns the name under which f.names notes what is done for all the spellings of one.
func groupOf(name string) string {
	if mayBeMangled(name) {
		return ""
	}
	return name
}

// known enters the bindings of a name, the first time that it is asked for.
func (f *File) known(name string) knownName {
	if f.names == nil {
		f.variables, f.names = map[variable]int32{}, map[string]knownName{}
	}
	group := groupOf(name)
	known, done := f.names[group]
	if !done {
		known = knownName{id: nameID(narrow(len(f.names) + 1)), local: name == "__class__"}
		f.names[group], f.mentions = known, f.mentions[:0]
		f.spellings(name, func(i int32, name string) {
			if n, role := f.role(i); role != unrelated && role != reads {
				m := mention{ident: i, role: role, node: n, scope: bindingScope(n), name: name, id: known.id}
				if group == "" {
					m.name = m.scope.mangle(name)
					m.id = f.known(m.name).id
				}
				f.mentions, known.local = append(f.mentions, m), known.local || m.scope.Kind != ModuleScope
			}
		})
		f.names[group] = known
		f.enterVariables()
		f.linkBindings()
	}
	if group != name {
		if known, done = f.names[name]; !done {
			known = knownName{id: nameID(narrow(len(f.names) + 1)), local: true}
			f.names[name] = known
		}
	}
	return known
}

// resolve finds the variable of an identifier. If only the module binds its name, as with
// most imports, a read finds the same variable from anywhere, and its own scope is not worked out.
func (f *File) resolve(i int32) {
	name := f.spelling(i)
	known := f.known(name)
	if n, role := f.role(i); role == reads {
		scope := f.Module()
		if known.local {
			scope = n.Scope()
		}
		if mangled := scope.mangle(name); mangled != name {
			name, known = mangled, f.known(mangled)
		}
		if sym := scope.find(name, known.id); sym != nil {
			f.idents[i].symbol = sym.id
		}
	}
	f.idents[i].resolved = true
}

// enterVariables records the declarations among the mentions, and then makes a
// Symbol for each binding that no declaration sends to an enclosing function.
func (f *File) enterVariables() {
	for i := range f.mentions {
		if m := &f.mentions[i]; m.role == declares && m.scope.Kind != ModuleScope {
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

// linkBindings ties each mention to its Symbol, and the Symbol to its bindings.
func (f *File) linkBindings() {
	for i := range f.mentions {
		m := &f.mentions[i]
		f.idents[m.ident].resolved = true
		if sym := m.scope.find(m.name, m.id); sym != nil {
			if f.idents[m.ident].symbol = sym.id; m.role == binds {
				sym.bindings = append(sym.bindings, m.node)
			}
		}
	}
}

// linkUses chains the reads of each variable with a name, the first time that it is asked for.
func (f *File) linkUses(name string) {
	group := groupOf(name)
	known := f.names[group]
	if known.linked {
		return
	}
	known.linked = true
	f.names[group] = known
	f.spellings(name, func(i int32, _ string) {
		n, role := f.role(i)
		if role != reads {
			return
		}
		if sym := n.Symbol(); sym != nil {
			if sym.lastUse == 0 {
				sym.firstUse = i + 1
			} else {
				f.idents[sym.lastUse-1].nextUse = i + 1
			}
			sym.lastUse = i + 1
		}
	})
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
