package surface

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Source is a module and its file.
type Source struct{ Module, File string }

// Sources lists the importable source files below the tree's Roots, tests aside, in order.
func (t *Python) Sources() []Source { return t.SourcesBelow(t.Roots()) }

// SourcesBelow is like Sources for the given top-level names, which may be namespace packages.
func (t *Python) SourcesBelow(roots []string) (sources []Source) {
	const deepest = 16 // links may loop
	var visit func(dir, prefix string, names []string)
	visit = func(dir, prefix string, names []string) {
		for _, name := range names {
			if t.hasFile(dir, name+".py") {
				sources = append(sources, Source{prefix + name, filepath.Join(dir, name+".py")})
			}
			if !t.entries(dir)[name] || strings.Count(prefix, ".") > deepest {
				continue
			}
			sub := filepath.Join(dir, name)
			if t.hasFile(sub, "__init__.py") {
				sources = append(sources, Source{prefix + name, filepath.Join(sub, "__init__.py")})
			}
			visit(sub, prefix+name+".", t.importable(sub))
		}
	}
	visit(t.Dir, "", roots)
	return sources
}

func (t *Python) importable(dir string) []string {
	names := map[string]bool{}
	for entry := range t.entries(dir) {
		name := strings.TrimSuffix(entry, ".py")
		// Below the top level, "setup" is an ordinary name.
		if syntax.IsDottedName(name) && !strings.Contains(name, ".") && (name == "setup" || !isSupport(name) || name == "test" && t.helpsTesting(filepath.Join(dir, name))) && name != "__pycache__" && name != "node_modules" {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// helpsTesting reports whether a folder is a package with no tests in it, which is then there for the tests of others.
func (t *Python) helpsTesting(dir string) bool {
	for name := range t.entries(dir) {
		if strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test.py") || name == "conftest.py" {
			return false
		}
	}
	return t.hasFile(dir, "__init__.py")
}

// CompiledIn returns the modules of a package that have no source.
func (t *Python) CompiledIn(pkg string) (paths []string) {
	dir := filepath.Join(t.Dir, filepath.FromSlash(strings.ReplaceAll(pkg, ".", "/")))
	for name := range t.compiled(dir) {
		if syntax.IsDottedName(name) && !t.hasFile(dir, name+".py") {
			paths = append(paths, pkg+"."+name)
		}
	}
	return paths
}

// Definitions returns every place in the project of a module that defines name itself.
// The first call reads the whole project, but parses only the files that seem to have the name.
func (t *Python) Definitions(near, name string) (found []manifest.Symbol) {
	index := t.mentionsIn(near)
	for _, at := range index.words.of(defined, name) {
		sym := manifest.Symbol{Module: index.sources[at.source].Module, Name: name}
		if m := t.Module(sym.Module); m != nil && m.Names[name] == (Name{Presence: resolve.Present}) {
			found = append(found, sym)
		}
	}
	return slices.Compact(found)
}

// ModulesNamed returns the modules in the project of a module whose path ends in name.
func (t *Python) ModulesNamed(near, name string) []string {
	key, _ := t.projectOf(near)
	return t.named.get(key, func() map[string][]string {
		named := map[string][]string{}
		for _, source := range t.sourcesNear(near) {
			last := dotted.Last(source.Module)
			named[last] = append(named[last], source.Module)
		}
		for last, modules := range named {
			named[last] = slices.Compact(modules) // a file and a package may have one name
		}
		return named
	})[name]
}

// sourcesNear lists the project that a module belongs to.
func (t *Python) sourcesNear(module string) []Source {
	key, roots := t.projectOf(module)
	return t.sources.get(key, func() []Source { return t.SourcesBelow(roots) })
}

// projectOf returns the top-level names of the project that a module belongs to, and a key for them:
// those of the whole tree, or among installed projects its own package.
func (t *Python) projectOf(module string) (key string, roots []string) {
	if root := dotted.Root(module); strings.HasSuffix(t.Dir, "-packages") || !slices.Contains(t.roots(), root) && t.Module(root) != nil {
		return root, []string{root}
	}
	return "", t.roots()
}
