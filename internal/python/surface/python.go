// Package surface tells what a source tree exports, by reading and never
// importing it. Files are read when first asked about.
package surface

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// Python is a folder that would be on sys.path. It is safe for concurrent use.
type Python struct {
	// Dir is the folder.
	Dir string
	// Claims, if set before first use, says which top-level folders with no
	// __init__.py are packages. Nothing in the tree tells them from a folder of scripts.
	Claims func(root string) bool
	// AliasFile, if set before first use, is the file whose table MOVES renames modules, which an import finder then serves at their old paths.
	AliasFile string
	// Bodies, if set before first use, is for comparing all classes: it has the Body and Successor of each [Declaration]
	// filled in, and the calls in a file read for all of them at once.
	Bodies bool
	// Visit, if set before first use, is given each module with its syntax, so that one reading serves the caller too.
	// It may be called from several goroutines, and must not ask the tree anything.
	Visit func(*Module, *syntax.File)

	sources  memo[string, []Source]
	named    memo[string, map[string][]string]
	binaries memo[string, map[string]string]
	getters  memo[reference, *getter]
	messages memo[reference, map[string]string]
	literals memo[reference, []string]
	folders  sync.Map // folder -> map[string]bool: its entries, true for folders
	modules  sync.Map // dotted path -> func() *Module
	aliases  func() map[string]string
	roots    func() []string
	api
}

// OpenPython returns the tree in dir. It reads nothing yet.
func OpenPython(dir string) *Python {
	t := &Python{Dir: dir}
	t.aliases = sync.OnceValue(t.readAliases)
	t.roots = sync.OnceValue(t.Roots)
	return t
}

// HasPackage reports whether one of the Roots is a folder with an __init__.py.
func (t *Python) HasPackage() bool {
	return slices.ContainsFunc(t.Roots(), func(root string) bool { return t.hasFile(filepath.Join(t.Dir, root), "__init__.py") })
}

func (t *Python) entries(dir string) map[string]bool {
	if cached, ok := t.folders.Load(dir); ok {
		return cached.(map[string]bool)
	}
	names := map[string]bool{}
	list, _ := os.ReadDir(dir) // what cannot be listed cannot be imported either
	for _, entry := range list {
		isDir := entry.IsDir()
		if entry.Type()&os.ModeSymlink != 0 {
			isDir = disk.IsDir(dir, entry.Name())
		}
		names[entry.Name()] = isDir
	}
	t.folders.Store(dir, names)
	return names
}

func (t *Python) hasFile(dir, name string) bool {
	isDir, ok := t.entries(dir)[name]
	return ok && !isDir
}

// Roots returns the top-level names that the tree provides, sorted: its modules, regular packages and claimed namespace packages.
func (t *Python) Roots() (roots []string) {
	for name, isDir := range t.entries(t.Dir) {
		root, isSource := strings.CutSuffix(name, ".py")
		if isSupport(root) {
			continue
		}
		folder := filepath.Join(t.Dir, name)
		isPackage := isDir && (t.hasFile(folder, "__init__.py") || t.Claims != nil && t.Claims(name) && t.holdsSource(folder, 0))
		if isSource && !isDir || isPackage {
			roots = append(roots, root)
		}
	}
	for old := range t.aliases() {
		roots = append(roots, dotted.Root(old))
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// isSupport reports whether a module or folder serves to build or test a project, and is no part of its surface.
func isSupport(name string) bool {
	return name == "setup" || name == "conftest" || name == "tests" || name == "test" || name == "__init__" || strings.HasPrefix(name, "test_")
}

// Module returns the module with a dotted path, or nil if there is none.
func (t *Python) Module(path string) *Module {
	get, ok := t.modules.Load(path)
	if !ok {
		path := strings.Clone(path)
		get, _ = t.modules.LoadOrStore(path, sync.OnceValue(func() *Module {
			if to, ok := t.aliased(path); ok {
				if m := t.load(to); m != nil {
					return m
				}
			}
			return t.load(path)
		}))
	}
	return get.(func() *Module)()
}

// aliased applies the host's table of renamed modules, by the longest prefix.
func (t *Python) aliased(path string) (string, bool) {
	for prefix := path; prefix != ""; prefix = dotted.Parent(prefix) {
		if to, ok := t.aliases()[prefix]; ok {
			return to + path[len(prefix):], true
		}
	}
	return "", false
}

// SpeltLike returns a module's older path from the table of renamed modules, if
// like is such a path too. Both work on this host, but only that one on older ones.
func (t *Python) SpeltLike(module, like string) string {
	if _, ok := t.aliased(like); !ok {
		return module
	}
	for _, old := range slices.Sorted(maps.Keys(t.aliases())) {
		if to := t.aliases()[old]; dotted.Within(module, to) {
			older := old + module[len(to):]
			if back, _ := t.aliased(older); back == module {
				return older
			}
		}
	}
	return module
}

// load finds a module as Python does: a regular package, a source file, a compiled one, then a namespace package.
func (t *Python) load(path string) *Module {
	parts := strings.Split(path, ".")
	dir := t.Dir
	for _, part := range parts[:len(parts)-1] {
		if !t.entries(dir)[part] || t.hasFile(dir, part+".py") && !t.hasFile(filepath.Join(dir, part), "__init__.py") {
			return nil
		}
		dir = filepath.Join(dir, part)
	}
	name := parts[len(parts)-1]
	folder, isFolder := filepath.Join(dir, name), t.entries(dir)[name]
	switch {
	case isFolder && t.hasFile(folder, "__init__.py"):
		return t.read(path, filepath.Join(folder, "__init__.py"), true)
	case t.hasFile(dir, name+".py"):
		return t.read(path, folder+".py", false)
	}
	if file := t.compiled(dir)[name]; file != "" {
		m := &Module{Path: path, unknown: "it is compiled", spelt: sync.OnceValue(func() map[string]bool { return wordsIn(filepath.Join(dir, file)) })}
		t.findStub(m, folder+".pyi")
		return m
	}
	if isFolder && t.holdsSource(folder, 0) {
		return &Module{Path: path, IsPackage: true}
	}
	return nil
}

// compiled returns the files of the compiled modules in a folder, by their names.
func (t *Python) compiled(dir string) map[string]string {
	return t.binaries.get(dir, func() map[string]string {
		names := map[string]string{}
		for entry := range t.entries(dir) {
			if ext := filepath.Ext(entry); ext == ".so" || ext == ".pyd" || ext == ".pyc" {
				names[dotted.Root(entry)] = entry
			}
		}
		return names
	})
}

// wordsIn returns the identifiers that a compiled file has as C strings, alone or at the end of a path.
func wordsIn(file string) map[string]bool {
	const largest = 64 << 20
	found := map[string]bool{}
	data, _ := walk.Read(file, nil, largest) // without it, the stub alone decides
	for text := range bytes.SplitSeq(data, []byte{0}) {
		if word := lastWord(text); len(word) > 1 && (len(word) == len(text) || text[len(text)-len(word)-1] == '.') {
			found[string(word)] = true
		}
	}
	return found
}

// holdsSource tells a namespace package from what is left of a deleted one: a folder of caches.
func (t *Python) holdsSource(dir string, depth int) bool {
	const deepest = 4
	for name, isDir := range t.entries(dir) {
		if !isDir && strings.HasSuffix(name, ".py") || isDir && depth < deepest && t.holdsSource(filepath.Join(dir, name), depth+1) {
			return true
		}
	}
	return false
}
