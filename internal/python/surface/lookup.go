package surface

import (
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Lookup says whether "from module import name" works, or without a name "import module".
func (t *Python) Lookup(sym manifest.Symbol) resolve.Answer { return t.follow(sym, trail{}) }

// A trail holds what one look-up has learnt of the modules that it was sent to by stars and forwards.
type trail map[manifest.Symbol]resolve.Answer

// follow looks a name up once on a trail. Modules may star-import each other, and what such a
// cycle gives depends on the order of imports.
func (t *Python) follow(sym manifest.Symbol, seen trail) resolve.Answer {
	answer, ok := seen[sym]
	if !ok {
		seen[sym] = resolve.Answer{Presence: resolve.Unknown}
		answer = t.lookup(sym, seen)
		seen[sym] = answer
	}
	return answer
}

func (t *Python) lookup(sym manifest.Symbol, seen trail) resolve.Answer {
	m := t.Module(sym.Module)
	switch {
	case m == nil:
		return t.absent(sym.Module)
	case sym.Name == "" && m.Stub:
		return resolve.Answer{Presence: resolve.Leaving}
	case sym.Name == "":
		return resolve.Answer{Presence: resolve.Present, Deprecated: m.warns}
	case isModuleAttribute(sym.Name), sym.Name == "__path__" && m.IsPackage:
		return resolve.Answer{Presence: resolve.Present}
	}
	best := resolve.Answer{}
	if name, ok := m.Names[sym.Name]; ok {
		best = resolve.Answer{Presence: name.Presence, From: name.From, Deprecated: m.deprecated[sym.Name]}
	}
	if best.Presence < resolve.Present && m.IsPackage && t.Module(m.Path+"."+sym.Name) != nil {
		return t.lookup(manifest.Symbol{Module: m.Path + "." + sym.Name}, seen)
	}
	for _, star := range m.Stars {
		if best.Presence == resolve.Present {
			break
		}
		if got := t.throughStar(star, sym.Name, seen); got.Presence > best.Presence || got.Presence == best.Presence && best.From.IsZero() {
			best = got
		}
	}
	if to := (manifest.Symbol{Module: m.movedTo, Name: sym.Name}); m.movedTo != "" && best.Presence == resolve.Absent {
		if got := t.follow(to, seen); got.Presence != resolve.Absent {
			best = resolve.Answer{Presence: min(got.Presence, resolve.Leaving), From: to}
		}
	}
	if best.Presence < resolve.Leaving && m.getter != nil {
		if got := t.throughGetter(m, m.getter, sym.Name, seen); got.Presence >= max(best.Presence, resolve.Unknown) && (best.From.IsZero() || got.Presence > best.Presence) {
			best = got
		}
	}
	if m.unknown != "" {
		best.Presence = max(best.Presence, resolve.Unknown)
	}
	if best.Presence < resolve.Leaving {
		best = t.byDeclaration(m, sym.Name, best)
	}
	best.Deprecated = best.Deprecated || m.warns && !best.From.IsZero()
	return best
}

// byDeclaration settles what a module's code leaves open by what the module says of itself, in __all__ and in its stub.
func (t *Python) byDeclaration(m *Module, name string, byCode resolve.Answer) resolve.Answer {
	stub, open := m.typed(), byCode.Presence == resolve.Unknown
	switch {
	case stub.all[name], open && (m.all[name] || stub.Names[name].Presence == resolve.Present):
		byCode.Presence = resolve.Present
	case open && stub.complete && m.Names[name].Presence == resolve.Absent && byCode.From.IsZero() && !strings.HasPrefix(name, "_") &&
		(m.getter == nil || !m.getter.open) && !t.compiledIn(m, name):
		return resolve.Answer{}
	}
	return byCode
}

// compiledIn reports whether a name is spelt in compiled code from which a module takes every name. Stubs leave some out.
func (t *Python) compiledIn(m *Module, name string) bool {
	spells := func(m *Module) bool { return m != nil && m.spelt != nil && m.spelt()[name] }
	return spells(m) || slices.ContainsFunc(m.Stars, func(star Name) bool { return spells(t.Module(star.From.Module)) })
}

func (t *Python) throughGetter(m *Module, g *getter, name string, seen trail) (best resolve.Answer) {
	for _, key := range [...]string{name, m.Path + ":" + name, m.Path + "." + name} {
		if s := g.served[key]; s != nil {
			return t.serve(m, s, name, seen)
		}
	}
	if g.open {
		best.Presence = resolve.Unknown
	}
	for _, forward := range g.forwards {
		from, got := manifest.Symbol{Module: t.symbolOf(forward.target).String(), Name: name}, resolve.Answer{Presence: resolve.Unknown}
		if t.Module(from.Module) != nil {
			got = resolve.Answer{Presence: t.follow(from, seen).Presence, From: from, Deprecated: forward.deprecated}
		}
		if got.Presence > best.Presence {
			best = got
		}
	}
	if !g.factory.IsZero() && best.Presence < resolve.Present {
		if got := t.throughGetter(m, t.made(g.factory), name, seen); got.Presence > best.Presence {
			best = got
		}
	}
	return best
}

// serve answers for a name in a getter's table. The table's strings count as its home only if the name is there.
func (t *Python) serve(m *Module, s *serving, name string, seen trail) resolve.Answer {
	homes, pkg := []manifest.Symbol{t.symbolOf(s.target)}, t.declarerOf(m).pkg
	for i, text := range s.texts {
		path := strings.TrimLeft(text, ".")
		module, attribute, _ := strings.Cut(dotted.Absolute(pkg, len(text)-len(path), path), ":")
		if attribute == "" && i+1 < len(s.texts) {
			attribute = s.texts[i+1]
		}
		if strings.HasPrefix(attribute, ".") {
			module, attribute = module+attribute, ""
		}
		for _, home := range [][2]string{{module, attribute}, {module, name}, {pkg + "." + module, name}, {dotted.Parent(module), dotted.Last(module)}} {
			if syntax.IsDottedName(home[0]) && home[1] != "" {
				homes = append(homes, manifest.Symbol{Module: home[0], Name: home[1]})
			}
		}
	}
	for _, home := range homes {
		if !home.IsZero() && t.follow(home, seen).Presence == resolve.Present {
			return resolve.Answer{Presence: resolve.Present, From: home, Deprecated: s.deprecated}
		}
	}
	if s.returned {
		return resolve.Answer{Presence: resolve.Present, Deprecated: s.deprecated}
	}
	return resolve.Answer{Presence: resolve.Unknown, Deprecated: s.deprecated}
}

// symbolOf follows the imports in a reference, until it is a module or a name that a module defines.
func (t *Python) symbolOf(ref reference) manifest.Symbol {
	for range maxSteps {
		m, name := t.Module(ref.Module), dotted.Root(ref.Name)
		if m == nil || name == "" {
			break
		}
		next := m.Names[name].From
		if next.IsZero() && m.Names[name].Presence < resolve.Present && t.Module(m.Path+"."+name) != nil {
			next = reference{Module: m.Path + "." + name}
		} else if next.IsZero() {
			break
		}
		ref = reference{Module: next.Module, Name: strings.TrimPrefix(next.Name+ref.Name[len(name):], ".")}
	}
	return ref
}

// bindingOf calls use with the one binding of a top-level name, where that is defined.
func (t *Python) bindingOf(ref reference, use func(*Module, syntax.Node)) {
	sym := t.symbolOf(ref)
	if m := t.Module(sym.Module); m != nil {
		parse(m.File, func(f *syntax.File) {
			if b := f.Module().Local(sym.Name).Bindings(); len(b) == 1 {
				use(m, b[0])
			}
		})
	}
}

// IsAttached implements [resolve.Tree].
func (t *Python) IsAttached(module string) bool {
	pkg, name := t.Module(dotted.Parent(module)), dotted.Last(module)
	if pkg == nil || t.Module(module) == nil {
		return false
	} else if bound, ok := pkg.Names[name]; ok {
		return bound == Name{resolve.Present, manifest.Symbol{Module: module}}
	} else if pkg.getter == nil {
		return false
	}
	s := pkg.getter.served[name]
	return s != nil && s.returned && !s.deprecated && t.symbolOf(s.target).String() == module
}

// Literal implements [resolve.Tree].
func (t *Python) Literal(sym manifest.Symbol) []string {
	sym = manifest.Symbol{Module: strings.Clone(sym.Module), Name: strings.Clone(sym.Name)}
	return t.literals.get(sym, func() (items []string) {
		t.bindingOf(sym, func(_ *Module, name syntax.Node) {
			if stmt := name.Parent(); stmt.Kind() == syntax.Assign || stmt.Kind() == syntax.AnnAssign {
				items = syntax.LiteralItems(stmt.Value())
			}
		})
		return items
	})
}

// made returns the getter that a function defines and returns.
func (t *Python) made(factory reference) *getter {
	return t.getters.get(factory, func() *getter {
		g := &getter{served: map[string]*serving{}, open: true}
		t.bindingOf(factory, func(m *Module, def syntax.Node) {
			returns := within(def, syntax.Return)
			if len(returns) != 1 {
				return
			}
			if b := returns[0].Value().Symbol().Bindings(); len(b) == 1 && b[0].Kind() == syntax.FunctionDef {
				g.open = false
				t.declarerOf(m).readGetter(g, b[0])
				g.open, g.factory = g.open || !g.factory.IsZero(), reference{}
			}
		})
		return g
	})
}

// Refusal returns the message that a module's __getattr__ has in a table for a name that it refuses, or "".
func (t *Python) Refusal(sym manifest.Symbol) string {
	m := t.Module(sym.Module)
	if m == nil || m.getter == nil {
		return ""
	}
	for _, table := range m.getter.refusals {
		messages := t.messages.get(table, func() map[string]string {
			messages := map[string]string{}
			t.bindingOf(table, func(_ *Module, name syntax.Node) {
				entries, _ := entriesOf(name, 0)
				for _, e := range entries {
					messages[e.key] = strings.Join(e.texts, " ")
				}
			})
			return messages
		})
		if message := messages[sym.Name]; message != "" {
			return message
		}
	}
	return ""
}

// Candidates lists, sorted, the names for which a module has some sign: in its code, its star imports, __all__ or its stub.
func (t *Python) Candidates(path string) []string {
	names, seen := map[string]bool{}, map[*Module]bool{}
	var add func(m *Module)
	add = func(m *Module) {
		if m == nil || seen[m] {
			return
		}
		seen[m] = true
		maps.Copy(names, m.all)
		for name := range m.Names {
			names[name] = true
		}
		for name := range m.typed().Names {
			if !strings.HasPrefix(name, "_") { // a stub's private names are mostly its own
				names[name] = true
			}
		}
		for _, star := range m.Stars {
			add(t.Module(star.From.Module))
		}
	}
	add(t.Module(path))
	return slices.Sorted(maps.Keys(names))
}

func isModuleAttribute(name string) bool {
	switch name {
	case "__name__", "__file__", "__doc__", "__dict__", "__spec__", "__package__", "__loader__", "__class__", "__cached__":
		return true
	}
	return false
}

// absent answers for a module with no file, which a package that sets its own __path__ may find all the same.
func (t *Python) absent(path string) resolve.Answer {
	for parent := dotted.Parent(path); parent != ""; parent = dotted.Parent(parent) {
		if m := t.Module(parent); m != nil && m.Names["__path__"].Presence == resolve.Present {
			return resolve.Answer{Presence: resolve.Unknown}
		}
	}
	return resolve.Answer{NoModule: true}
}

func (t *Python) throughStar(star Name, name string, seen trail) resolve.Answer {
	from := manifest.Symbol{Module: star.From.Module, Name: name}
	source := t.Module(from.Module)
	if source == nil {
		return resolve.Answer{Presence: resolve.Unknown} // another project's
	}
	listed := t.inStar(source, name, 0)
	if listed == resolve.Absent {
		return resolve.Answer{}
	}
	got := t.follow(from, seen)
	if got.Presence == resolve.Absent || got.Presence == resolve.Unknown && got.From.IsZero() && source.Names[name].Presence == resolve.Absent {
		return resolve.Answer{Presence: got.Presence}
	}
	return resolve.Answer{Presence: min(got.Presence, star.Presence, listed), From: from}
}

// inStar says whether "import *" takes a name from a module that has it.
func (t *Python) inStar(m *Module, name string, depth int) resolve.Presence {
	const deepest = 4
	all := m.all
	if stub := m.typed(); m.computedAll && !all[name] && stub.all != nil && !stub.computedAll {
		all = stub.all
	} else if m.computedAll && !all[name] {
		if depth < deepest && slices.ContainsFunc(m.allOf, func(ref reference) bool {
			other := t.Module(t.symbolOf(ref).String())
			return other != nil && t.inStar(other, name, depth+1) == resolve.Present
		}) {
			return resolve.Present
		}
		return resolve.Unknown
	}
	if all[name] || all == nil && !strings.HasPrefix(name, "_") {
		return resolve.Present
	}
	return resolve.Absent
}
