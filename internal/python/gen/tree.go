package gen

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// maxForwards bounds a chain of forwarders, which may be a cycle.
const maxForwards = 16

// A tree is one version of a project.
type tree struct {
	*surface.Python
	roots   []string
	paths   []string // of the modules that have a file, sorted
	modules map[string]*module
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
	if isPackage {
		files := surface.OpenPython(filepath.Dir(dir))
		files.AliasFile = aliasFile
		return readTree(files, []string{filepath.Base(dir)})
	}
	files := surface.OpenProject(dir, aliasFile)
	if files.Dir != dir {
		return openTree(files.Dir, aliasFile, false)
	}
	roots, hasPackage := files.Roots(), files.HasPackage()
	// Beside a regular package, a folder without __init__.py holds scripts or examples; alone, it is a namespace package.
	for _, entry := range entries {
		if name := entry.Name(); !hasPackage && entry.IsDir() && isLibrary(name) && files.Module(name) != nil {
			roots = append(roots, name)
		}
	}
	return readTree(files, roots)
}

func isLibrary(folder string) bool {
	return !slices.Contains([]string{"test", "tests", "doc", "docs", "examples", "scripts", "build", "dist", "venv"}, folder)
}

func readTree(files *surface.Python, roots []string) (*tree, error) {
	sources := slices.DeleteFunc(files.SourcesBelow(roots), func(s surface.Source) bool {
		_, err := manifest.ParseSymbol(manifest.Python, s.Module)
		return err != nil // no import can name it
	})
	type worker struct {
		parser syntax.Parser
		buf    []byte
	}
	modules, errs := make([]*module, len(sources)), make([]error, len(sources))
	walk.Each(len(sources), func() *worker { return new(worker) }, func(w *worker, i int) {
		src, err := walk.Read(sources[i].File, w.buf, syntax.MaxFileSize)
		if err != nil {
			errs[i] = fmt.Errorf("reading %s: %w; without it, names would be taken for removed", sources[i].File, err)
			return
		}
		w.buf = src
		modules[i] = readModule(w.parser.Parse(src), sources[i])
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	files.Bodies = true
	t := &tree{Python: files, roots: roots, modules: map[string]*module{}}
	for i, source := range sources {
		t.modules[source.Module] = modules[i] // a package comes after the file that it hides
	}
	t.paths = slices.Sorted(maps.Keys(t.modules))
	return t, nil
}

func readModule(f *syntax.File, source surface.Source) *module {
	m := &module{definitions: map[string]*definition{}, forwarders: map[string]forwarder{}}
	pkg := source.Module
	if filepath.Base(source.File) != "__init__.py" {
		pkg = dotted.Parent(pkg)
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
		m.definitions[name].reads = referrer{source.Module, pkg}.reads(name, stmt)
		if fw, ok := (referrer{source.Module, pkg}).forwarder(stmt); ok && fw.to != (symbol{Module: source.Module, Name: name}) {
			m.forwarders[name] = fw
		}
	})
	return m
}

func (t *tree) owns(path string) bool {
	return slices.Contains(t.roots, dotted.Root(path))
}

// definition returns what sym's own module defines it as, or nil if it is imported, leaving or absent.
func (t *tree) definition(sym symbol) *definition {
	m := t.modules[sym.Module]
	if m == nil || m.definitions[sym.Name] == nil || t.Lookup(sym) != (resolve.Answer{Presence: resolve.Present}) {
		return nil
	}
	return m.definitions[sym.Name]
}

// forward returns the forwarder that sym is, if it is one.
func (t *tree) forward(sym symbol) (forwarder, bool) {
	answer := t.Lookup(sym)
	fw := forwarder{answer.From, "re-export"}
	if m := t.modules[sym.Module]; m != nil && fw.to.IsZero() && answer.Presence >= resolve.Leaving {
		fw = m.forwarders[sym.Name]
	}
	if answer.Presence == resolve.Leaving {
		fw.kind = "PLUGIN-COMPAT entry"
	}
	fw.to = t.canonical(fw.to)
	if fw.kind == aliasKind || fw.kind == wrapperKind {
		// The source does not tell a module's attribute from an object's, nor a constant from a copy of it.
		target := t.modules[fw.to.Module]
		return fw, t.owns(fw.to.Module) && t.Lookup(fw.to).Presence == resolve.Present && (target != nil || fw.to.Name == "")
	}
	return fw, !fw.to.IsZero()
}

// canonical spells a submodule as a module, not as a name in its package.
func (t *tree) canonical(sym symbol) symbol {
	if path := sym.Module + "." + sym.Name; sym.Name != "" && t.modules[path] != nil && t.definition(sym) == nil {
		if from := t.Lookup(sym).From; from.IsZero() || from == (symbol{Module: path}) {
			return symbol{Module: path}
		}
	}
	return sym
}

// origin follows forwarders to a definition, or to the first symbol outside the tree.
func (t *tree) origin(sym symbol) symbol {
	for range maxForwards {
		fw, ok := t.forward(sym)
		if !ok {
			break
		}
		sym = fw.to
	}
	return sym
}

// names returns, sorted, what a module defines and what it imports from the project itself.
func (t *tree) names(path string) (defined, imported []string) {
	for _, name := range t.bound(path, map[string]bool{}) {
		sym := symbol{Module: path, Name: name}
		switch answer := t.Lookup(sym); {
		case name == "_", syntax.IsDunder(name), answer.Presence < resolve.Leaving:
		case answer.From.IsZero():
			if t.modules[path].definitions[name] != nil {
				defined = append(defined, name)
			}
		case answer.From == symbol{Module: name}, answer.From == symbol{Module: path + "." + name}:
			// "import a.b" binds a, which nobody takes from here; a submodule has rows of its own.
		case t.owns(t.origin(sym).Module):
			imported = append(imported, name)
		}
	}
	return defined, imported
}

// bound lists the names that a module may bind, through star imports too.
func (t *tree) bound(path string, seen map[string]bool) []string {
	m := t.Module(path)
	if m == nil || seen[path] {
		return nil
	}
	seen[path] = true
	names := slices.Collect(maps.Keys(m.Names))
	for _, star := range m.Stars {
		names = append(names, t.bound(star.From.Module, seen)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// below returns the modules inside a package.
func (t *tree) below(path string) []string {
	start, _ := slices.BinarySearch(t.paths, path+".")
	end, _ := slices.BinarySearch(t.paths, path+"/") // the character after the dot
	return t.paths[start:end]
}
