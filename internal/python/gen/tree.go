package gen

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// maxForwards bounds a chain of forwarders, which may be a cycle.
const maxForwards = 16

// A tree is one version of a project. Its roots are read whole, and any other module when it is asked about.
type tree struct {
	*surface.Python
	// isNew says that it is the new version, where a function that only calls another is API unless it is deprecated.
	isNew bool
	// packages lists the top-level names in the folder.
	packages []string
	roots    []string
	paths    []string // of the modules below the roots, sorted
	modules  sync.Map // dotted path -> *module

	answers map[symbol]resolve.Answer
	listed  map[string][2][]string
	// offers holds the other paths that the roots offer to each object.
	offers map[symbol][]symbol
}

// A module holds what a file defines, beyond what surface tells of it.
type module struct {
	definitions map[string]*definition
	forwarders  map[string]forwarder
}

// openTree finds the packages of a project: in dir, in its src folder, or dir itself if isPackage.
func openTree(dir, aliasFile string, isPackage bool) (*tree, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("%w; name the folder of a project", err)
	}
	t := &tree{answers: map[symbol]resolve.Answer{}, listed: map[string][2][]string{}}
	if isPackage {
		t.Python, t.packages = surface.OpenPython(filepath.Dir(dir)), []string{filepath.Base(dir)}
	} else if found := surface.OpenProject(dir, aliasFile); found.Dir != dir {
		return openTree(found.Dir, aliasFile, false)
	} else {
		t.Python, t.packages = surface.OpenPython(dir), found.Roots()
		// Beside a regular package, a folder without __init__.py holds scripts or examples; alone, it is a namespace package.
		hasPackage := found.HasPackage()
		for _, entry := range entries {
			if name := entry.Name(); !hasPackage && entry.IsDir() && isLibrary(name) && found.Module(name) != nil {
				t.packages = append(t.packages, name)
			}
		}
	}
	t.AliasFile, t.Bodies = aliasFile, true
	t.Visit = func(m *surface.Module, f *syntax.File) { t.modules.Store(m.Path, readModule(f, m)) }
	return t, nil
}

func isLibrary(folder string) bool {
	return !slices.Contains([]string{"test", "tests", "doc", "docs", "examples", "scripts", "build", "dist", "venv"}, folder)
}

// read reads the modules below some more roots.
func (t *tree) read(roots []string) {
	var paths []string
	for _, source := range t.SourcesBelow(roots) {
		if _, err := manifest.ParseSymbol(manifest.Python, source.Module); err != nil {
			continue // no import can name it
		}
		if paths = append(paths, source.Module); filepath.Base(source.File) == "__init__.py" {
			paths = append(paths, t.CompiledIn(source.Module)...)
		}
	}
	walk.Each(len(paths), func() struct{} { return struct{}{} }, func(_ struct{}, i int) { t.Module(paths[i]) })
	paths = slices.DeleteFunc(paths, func(path string) bool { return t.Module(path) == nil })
	t.roots, t.paths = append(t.roots, roots...), slices.Compact(slices.Sorted(slices.Values(append(t.paths, paths...))))
}

// related returns the other packages to which the roots' code may have gone:
// those named after one of them, and those that they import and the old version lacks.
func (t *tree) related(old *tree) (found []string) {
	imported := map[string]bool{}
	for _, path := range t.paths {
		m := t.Module(path)
		for _, name := range append(slices.Collect(maps.Values(m.Names)), m.Stars...) {
			imported[dotted.Root(name.From.Module)] = true
		}
	}
	for _, other := range t.packages {
		namedAfter := func(root string) bool { return strings.HasPrefix(strings.TrimLeft(other, "_")+"_", root+"_") }
		if !slices.Contains(t.roots, other) && (slices.ContainsFunc(t.roots, namedAfter) || imported[other] && !slices.Contains(old.packages, other)) {
			found = append(found, other)
		}
	}
	return found
}

func readModule(f *syntax.File, source *surface.Module) *module {
	m := &module{definitions: map[string]*definition{}, forwarders: map[string]forwarder{}}
	r := referrer{source.Path, source.Path}
	if !source.IsPackage {
		r.pkg = dotted.Parent(r.pkg)
	}
	eachDefinition(f, func(name string, stmt syntax.Node) {
		if m.definitions[name] != nil {
			// Bound twice, it is more than another name for its first value.
			delete(m.forwarders, name)
			m.definitions[name].code = m.definitions[name].code*31 + codeOf(name, stmt)
			return
		}
		name = strings.Clone(name)
		m.definitions[name] = define(name, stmt)
		m.definitions[name].reads = r.reads(name, stmt)
		if fw, ok := r.forwarder(name, stmt); ok && fw.to != (symbol{Module: source.Path, Name: name}) {
			m.forwarders[name] = fw
		}
	})
	return m
}

var noModule module

// module returns what a module's source defines, which without one is nothing.
func (t *tree) module(path string) *module {
	t.Module(path)
	if m, ok := t.modules.Load(path); ok {
		return m.(*module)
	}
	return &noModule
}

// has reports whether a module below the roots has a file.
func (t *tree) has(path string) bool {
	_, found := slices.BinarySearch(t.paths, path)
	return found
}

// Lookup is [surface.Python.Lookup], asked once for each symbol.
func (t *tree) Lookup(sym symbol) resolve.Answer {
	answer, ok := t.answers[sym]
	if !ok {
		answer = t.Python.Lookup(sym)
		t.answers[sym] = answer
	}
	return answer
}

func (t *tree) owns(path string) bool {
	return slices.Contains(t.roots, dotted.Root(path))
}

// definition returns what sym's own module defines it as, or nil if it is imported, leaving or absent.
func (t *tree) definition(sym symbol) *definition {
	def := t.module(sym.Module).definitions[sym.Name]
	if def == nil || t.Lookup(sym).Presence != resolve.Present || !t.Lookup(sym).From.IsZero() {
		return nil
	}
	return def
}

// forward returns the forwarder that sym is, if it is one.
func (t *tree) forward(sym symbol) (forwarder, bool) {
	answer := t.Lookup(sym)
	fw := forwarder{to: answer.From, kind: "re-export"}
	if fw.to.IsZero() && answer.Presence >= resolve.Leaving {
		fw = t.module(sym.Module).forwarders[sym.Name]
	}
	if fw.to.IsZero() {
		return fw, false
	}
	if answer.Presence == resolve.Leaving {
		fw.kind = "PLUGIN-COMPAT entry"
	}
	fw.to = t.canonical(fw.to)
	if fw.kind == wrapperKind {
		if t.isNew && !answer.Deprecated || !t.decorates(fw.to, fw.decorators) {
			return fw, false
		}
	}
	if fw.kind == aliasKind || fw.kind == wrapperKind {
		// The source does not tell a module's attribute from an object's, nor a constant from a copy of it.
		return fw, t.Lookup(fw.to).Presence == resolve.Present
	}
	return fw, true
}

// decorates reports whether what sym is imported from has all of some decorators.
func (t *tree) decorates(sym symbol, decorators []string) bool {
	for i := 0; i < maxForwards && len(decorators) > 0 && !t.Lookup(sym).From.IsZero(); i++ {
		sym = t.Lookup(sym).From
	}
	return !slices.ContainsFunc(decorators, func(name string) bool {
		def := t.definition(sym)
		return def == nil || !slices.Contains(def.decoratorNames, name)
	})
}

// canonical spells a submodule as a module, not as a name in its package.
func (t *tree) canonical(sym symbol) symbol {
	if m := t.Module(sym.Module); m == nil || !m.IsPackage || sym.Name == "" {
		return sym
	}
	if path := sym.Module + "." + sym.Name; t.definition(sym) == nil && t.Module(path) != nil {
		if from := t.Lookup(sym).From; from.IsZero() || from == (symbol{Module: path}) {
			return symbol{Module: path}
		}
	}
	return sym
}

// origin follows forwarders to a definition, or to the first symbol outside the tree.
func (t *tree) origin(sym symbol) symbol { return t.follow(sym, true) }

// object is like origin, but stops at a wrapper, which is an object of its own.
func (t *tree) object(sym symbol) symbol { return t.follow(sym, false) }

func (t *tree) follow(sym symbol, wrappers bool) symbol {
	for range maxForwards {
		fw, ok := t.forward(sym)
		if !ok || fw.kind == wrapperKind && !wrappers {
			break
		}
		sym = fw.to
	}
	return sym
}

// circles reports whether the forwarders from sym never end.
func (t *tree) circles(sym symbol) bool {
	_, more := t.forward(t.origin(sym))
	return more
}

// isLeaving reports whether sym works only through a forwarder that is deprecated or in a compatibility block.
func (t *tree) isLeaving(sym symbol) bool {
	for i := range maxForwards {
		answer := t.Lookup(sym)
		fw, ok := t.forward(sym)
		if !ok || answer.Presence < resolve.Leaving {
			break
		} else if answer.Deprecated || i == 0 && answer.Presence == resolve.Leaving {
			return true
		} else if fw.kind == aliasKind {
			break
		}
		sym = fw.to
	}
	return false
}

// names returns, sorted, what a module defines, and what it imports from the project itself or offers from another.
func (t *tree) names(path string) (defined, imported []string) {
	if known, ok := t.listed[path]; ok {
		return slices.Clone(known[0]), slices.Clone(known[1])
	}
	m := t.Module(path)
	for _, name := range t.Candidates(path) {
		sym := symbol{Module: path, Name: name}
		switch answer := t.Lookup(sym); {
		case name == "_", syntax.IsDunder(name), !syntax.IsDottedName(name), strings.Contains(name, "."):
		case answer.Presence == resolve.Unknown && (!isPublic(name) || t.object(sym).Name == ""):
		case answer.From.IsZero():
			// What no statement binds is known from a stub, a table or __all__.
			if answer.Presence >= resolve.Leaving && (t.module(path).definitions[name] != nil || m.Names[name].Presence < resolve.Leaving && t.canonical(sym) == sym) {
				defined = append(defined, name)
			}
		case answer.From == symbol{Module: name}, answer.From == symbol{Module: path + "." + name}:
			// "import a.b" binds a, which nobody takes from here; a submodule has rows of its own.
		case t.owns(answer.From.Module) && t.owns(t.object(sym).Module):
			imported = append(imported, name)
		case answer.From.Name != "" && isPublic(name) && m.Offers(name) && !m.Hides(name) && t.Lookup(t.object(sym)).Presence == resolve.Present:
			imported = append(imported, name)
		}
	}
	t.listed[path] = [2][]string{defined, imported}
	return t.names(path)
}

// pathsTo returns an object's own path, and then the others that the roots offer to it.
func (t *tree) pathsTo(object symbol) []symbol {
	if t.offers == nil {
		t.offers = map[symbol][]symbol{}
		for _, path := range t.paths {
			defined, imported := t.names(path)
			imported = slices.DeleteFunc(imported, func(name string) bool { return !t.Module(path).Offers(name) })
			for _, name := range slices.Concat(defined, imported) {
				sym := symbol{Module: path, Name: name}
				if to := t.object(sym); to != sym && len(t.offers[to]) < maxPostings {
					t.offers[to] = append(t.offers[to], sym)
				}
			}
		}
	}
	return append([]symbol{object}, t.offers[object]...)
}

// below returns the modules inside a package.
func (t *tree) below(path string) []string {
	start, _ := slices.BinarySearch(t.paths, path+".")
	end, _ := slices.BinarySearch(t.paths, path+"/") // the character after the dot
	return t.paths[start:end]
}
