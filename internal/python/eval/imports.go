package eval

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// An access is one attempt to get a name or module.
type access struct {
	node syntax.Node
	// raises is the exception if it is absent, or "" if the attempt only asks.
	raises string
	// named is the string that gives the name, if one does.
	named *thing
	why   Cause
	// amongOthers says that the object is only one of several that it may be.
	amongOthers bool
}

// get follows an access to the library. If it is absent and the attempt only asks, the value is no thing.
// An absence that nothing catches gives a ghost.
func (r *runner) get(a access, sym manifest.Symbol) value {
	t := r.hostThing(sym)
	if c := r.patched[t.text]; t.ghost && c != nil && len(r.cells.get(c.id).things) > 0 {
		return of(&thing{kind: hosted, text: t.text, answer: Answer{Differs: true, Object: t.answer.Object}, of: t})
	}
	if a.node.Kind() == syntax.Alias || a.raises == "" {
		t.node = a.node
	}
	if t.answer.Split {
		r.touches++
	}
	if !t.answer.Differs && !t.ghost {
		if sym.Name != "" {
			r.expects(a)
		}
		return of(t).because(a.why)
	}
	return r.attempt(a, sym, t)
}

// expects notes that the handler around an access which works on both versions is for some other version.
func (r *runner) expects(a access) {
	if a.raises == "" {
		return
	}
	if handler := r.catching(a.raises); handler != nil && handler.of.frame == r.frame && (a.node.Kind() == syntax.Alias || slices.Contains(handler.types, a.raises)) {
		handler.fallback = true
	}
}

// attempt follows an access to something that differs.
func (r *runner) attempt(a access, sym manifest.Symbol, t *thing) value {
	v := of(t).because(a.why)
	var named Place
	if a.named != nil && !a.node.Contains(a.named.node) {
		named = Place{a.named.frame.source, a.named.node}
	}
	site, handler := r.reach(Key{a.node, sym}, t.answer, a.raises, a.why, named)
	self := Cause{site}
	switch {
	case a.raises == "" && t.ghost:
		return value{why: a.why.with(self)}
	case a.raises == "":
		v = v.because(self)
	case handler == nil:
	case t.answer.Presence == Present:
		handler.pass(self)
	default:
		if r.send(handler, exception{lineage(a.raises), self}); t.ghost {
			if sym.Name == "" && a.node.Kind() == syntax.Alias {
				r.failed[sym.Module] = self
			}
			r.end(self)
			return value{}
		}
		handler.of.passed = handler.of.passed.with(self)
	}
	r.noteHeld(v.because(r.cause()))
	return v
}

func (r *runner) hostThing(sym manifest.Symbol) *thing {
	t := r.things[sym]
	if t == nil {
		t = &thing{kind: hosted, text: sym.String(), sym: sym, answer: r.world.Lookup(sym)}
		t.ghost = t.answer.Presence == Absent
		r.things[sym] = t
	}
	return t
}

// hostModule imports one of the library's modules, and the packages above it.
func (r *runner) hostModule(a access, path string) value {
	v := r.get(a, manifest.Symbol{Module: path})
	if a.raises != "" {
		r.noteImported(path)
	}
	return v
}

func (r *runner) noteImported(path string) {
	for ; path != "" && r.live && !r.isImported(path); path = dotted.Parent(path) {
		r.cells = r.cells.set(r.attr(&r.imported, path).id, yes)
	}
}

func (r *runner) isImported(path string) bool {
	c := r.imported[path]
	return c != nil && len(r.cells.get(c.id).things) > 0
}

// importModule imports a module of any kind, given with the dots of a relative import.
func (r *runner) importModule(a access, path string) value {
	rest := strings.TrimLeft(path, ".")
	level, root := len(path)-len(rest), dotted.Root(rest)
	if level == 0 && r.world.Owns(root) {
		return r.hostModule(a, path)
	}
	if level > 0 || !syntax.IsStandard(root) {
		if dir, ok := r.program.Base(r.frame.source, level, root); ok {
			return r.ownModule(a, dir, level, rest)
		}
		// A package may not be installed.
		if to := r.catching("ModuleNotFoundError"); to != nil && to.of.frame == r.frame && a.raises != "" {
			r.send(to, exception{class: lineage("ModuleNotFoundError")})
			r.decided = nil
		}
		if a.raises == "" {
			return anything
		}
	}
	return r.external(path)
}

func (r *runner) external(path string) value {
	v, ok := r.externals[path]
	if !ok {
		v = of(&thing{kind: external, text: path})
		r.externals[path] = v
	}
	return v
}

func (r *runner) ownModule(a access, dir string, level int, path string) value {
	v := anything
	if level > 0 {
		v = r.loadModule(a, dir)
	}
	for step := range strings.SplitSeq(path, ".") {
		if step != "" && r.live {
			dir = filepath.Join(dir, step)
			v = r.loadModule(a, dir)
		}
	}
	return v
}

// loaded is one of the program's modules.
type loaded struct {
	thing *thing
	// result is nil while it runs.
	*result
}

func modulePath(source *Source) string {
	if filepath.Base(source.Path) == "__init__.py" {
		return filepath.Dir(source.Path)
	}
	return strings.TrimSuffix(source.Path, ".py")
}

// loadRoot loads a file that nothing has imported, after the package that it is in.
func (r *runner) loadRoot(path string, source *Source) {
	if parent, ok := r.program.Module(filepath.Dir(path)); ok && parent != nil && r.program.IsRoot(parent) {
		r.loadModule(access{node: source.File.Root()}, filepath.Dir(path))
	}
	if r.modules[path] == nil {
		r.runModule(path, source)
	}
}

func (r *runner) loadModule(a access, path string) value {
	m := r.modules[path]
	if m == nil || m.result != nil && m.touched && m.skips > r.detour.skips() {
		source, ok := r.program.Module(path)
		if !ok {
			return anything
		}
		m = r.runModule(path, source)
	} else if m.result != nil {
		r.replay(m.result)
	}
	if why := r.cause(); len(why) > 0 && r.live {
		r.note(loads, a.node, path, nil, why)
	}
	return of(m.thing)
}

func (r *runner) runModule(path string, source *Source) *loaded {
	m := &loaded{thing: &thing{kind: module, text: path}}
	r.modules[path] = m
	if source == nil {
		return m
	}
	f := &frame{source: source, scope: source.File.Module(), vars: map[string]*cell{}}
	m.thing.frame = f
	m.result = r.invoke(f, func() {
		r.block(source.File.Root())
		r.export(f)
	})
	return m
}

// export reads the names in a module's __all__, as any importer may.
func (r *runner) export(f *frame) {
	names, _ := r.sequence(r.load(f.vars["__all__"]))
	for _, name := range names {
		if t := name.only(); t != nil && t.kind == str && r.live {
			if v := r.load(f.vars[t.text]); v.is(unbound) {
				r.note(fails, t.node, "AttributeError: "+t.text+" is not set", nil, v.why)
			} else {
				r.use(v, t.node)
			}
		}
	}
}

func (r *runner) importStatement(n syntax.Node) {
	if n.Kind() == syntax.Import {
		for alias := range n.Aliases() {
			path := syntax.ImportedModule(alias)
			v := r.importModule(access{node: alias, raises: "ModuleNotFoundError"}, path)
			if root := dotted.Root(path); r.live && root != path && !alias.Last().Exists() {
				v = r.importModule(access{node: alias, raises: "ModuleNotFoundError"}, root)
			}
			r.store(r.variable(alias), v)
		}
		return
	}
	// Each name counts as reached, even if one before it fails.
	reached := r.state
	from := r.importModule(access{node: n, raises: "ModuleNotFoundError"}, syntax.ImportedModule(n))
	if path := syntax.ImportedModule(n); !r.live && r.world.Owns(dotted.Root(path)) {
		from = of(r.things[manifest.Symbol{Module: path}])
	}
	for alias := range n.Aliases() {
		name, failed, died := syntax.ImportedModule(alias), !r.live, r.died
		raises := "ImportError"
		if failed {
			r.state, raises = reached, "ModuleNotFoundError"
		}
		reached = r.state
		if name == "*" {
			r.importAll(from)
		} else if v := r.attribute(access{node: alias, raises: raises}, from, name); !failed {
			r.store(r.variable(alias), v)
		}
		if failed {
			r.end(died.with(r.died))
		}
	}
}

func (r *runner) importAll(from value) {
	t := from.only()
	if t == nil || t.kind != module || t.frame == nil {
		stars := r.attr(&r.frame.vars, "*")
		r.store(stars, withoutUnbound(r.load(stars)).or(from))
		return
	}
	for name, c := range sorted(t.frame.vars) {
		if v := withoutUnbound(r.load(c)); name == "*" {
			r.importAll(v)
		} else if name[0] != '_' && name[0] != ' ' {
			r.store(r.attr(&r.frame.vars, name), v)
		}
	}
}

// starred returns what the star imports of a module give a name, which is no thing if none does.
func (r *runner) starred(n syntax.Node, f *frame, name string) value {
	stars := withoutUnbound(r.load(f.vars["*"]))
	var found value
	var lacking []manifest.Symbol
	for _, t := range stars.things {
		sym := manifest.Symbol{Module: t.text, Name: name}
		switch {
		case t.kind != hosted || name[0] == '_':
			found = found.or(anything)
		case r.world.Lookup(sym).Presence == Absent:
			if r.world.Lookup(sym).Differs {
				lacking = append(lacking, sym)
			}
		case r.world.Lookup(sym).Differs:
			found = r.get(access{node: n, why: stars.why}, sym)
		case len(found.things) == 0:
			found = r.get(access{node: n, why: stars.why}, sym)
		}
	}
	for _, sym := range lacking {
		if t := found.only(); len(found.things) == 0 || t != nil && t.kind == hosted && !t.answer.Differs {
			return r.get(access{node: n, raises: "NameError", why: stars.why}, sym)
		}
		found = found.because(r.get(access{node: n, why: stars.why}, sym).why)
	}
	return found
}
