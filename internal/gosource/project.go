package gosource

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hermes-compat/hermes-compat/internal/walk"
)

// Project answers questions about the files around a checked one, and remembers
// the answers. The zero value is ready, and it is safe for concurrent use.
type Project struct {
	modules  sync.Map // folder -> *Module
	names    sync.Map // folder -> string
	imports  sync.Map // folder -> []string
	declared sync.Map // declaration -> bool
	packages sync.Map // declaration without a name -> *declarations
}

type declaration struct{ dir, pkg, name string }

// declarations is what is known of the top-level names of one package.
type declarations struct {
	searches atomic.Int32
	all      func() map[string]bool
}

// mostSearches is how many names a folder is searched for, before parsing all of it becomes the cheaper way.
const mostSearches = 8

// cached returns the value under key, computing it the first time.
func cached[T any](cache *sync.Map, key any, compute func() T) T {
	get, ok := cache.Load(key)
	if !ok {
		get, _ = cache.LoadOrStore(key, sync.OnceValue(compute))
	}
	return get.(func() T)()
}

// Declares reports whether any file of f's package, under any build tag, declares name at its top level.
func (p *Project) Declares(f *File, name string) bool {
	if _, ok := f.Declaration(name); ok {
		return true
	}
	dir, pkg := filepath.Dir(f.Path), f.Name.Name
	return cached(&p.declared, declaration{dir, pkg, name}, func() bool {
		known := cached(&p.packages, declaration{dir: dir, pkg: pkg}, func() *declarations {
			return &declarations{all: sync.OnceValue(func() map[string]bool { return declaredIn(dir, pkg, "") })}
		})
		if known.searches.Add(1) > mostSearches {
			return known.all()[name]
		}
		return declaredIn(dir, pkg, name)[name]
	})
}

// declaredIn returns the top-level names of a package; with a wanted name, only those of the files that may declare it.
func declaredIn(dir, pkg, wanted string) map[string]bool {
	names := map[string]bool{}
	eachSource(dir, func(path string, src []byte) bool {
		if wanted != "" && !mayDeclare(src, wanted) {
			return true
		}
		// What a broken file declares still counts.
		if f, _ := parse(path, src, 0); f.Name.Name == pkg {
			for name := range f.topLevel() {
				names[name] = true
			}
		}
		return !names[wanted]
	})
	return names
}

// mayDeclare spares most files a parse: it looks for name as a word that is neither a qualifier, a path nor in a line comment.
func mayDeclare(src []byte, name string) bool {
	inWord := func(b byte) bool {
		return b == '_' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
	}
	for end := 0; ; {
		i := bytes.Index(src[end:], []byte(name))
		if i < 0 {
			return false
		}
		start := end + i
		end = start + len(name)
		if start == 0 || end == len(src) || inWord(src[start-1]) || inWord(src[end]) || src[end] == '.' || src[end] == '"' || src[start-1] == '"' {
			continue
		}
		if line := src[bytes.LastIndexByte(src[:start], '\n')+1 : start]; !bytes.HasPrefix(bytes.TrimSpace(line), []byte("//")) {
			return true
		}
	}
}

// eachSource reads the Go files of a folder until visit returns false. The walk reports those that cannot be read.
func eachSource(dir string, visit func(path string, src []byte) bool) {
	entries, _ := os.ReadDir(dir)
	var buf []byte
	for _, entry := range entries {
		if !IsSource(entry.Name()) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		src, err := walk.Read(path, buf, MaxFileSize)
		if err != nil {
			continue
		}
		if buf = src; !visit(path, src) {
			return
		}
	}
}

// IsSource reports whether a file name is that of Go source.
func IsSource(name string) bool { return strings.HasSuffix(name, ".go") }

// PackageName returns the name of an imported package, if its source is on
// this machine: in f's module, its vendor folder, a replacement or the module cache.
func (p *Project) PackageName(f *File, importPath string) (string, bool) {
	for _, dir := range p.Module(f.Path).folders(importPath) {
		if name := cached(&p.names, dir, func() string { return packageIn(dir) }); name != "" {
			return name, true
		}
	}
	return "", false
}

// Lacks reports whether the required version of a package's module is on this machine, and has no such package.
func (p *Project) Lacks(f *File, importPath string) bool {
	m := p.Module(f.Path)
	provider, _ := m.Provider(importPath)
	if _, found := p.PackageName(f, importPath); found || provider.Version == "" {
		return false
	}
	roots := m.folders(provider.Path)
	_, err := os.Stat(roots[len(roots)-1])
	return err == nil
}

// LeadsBack reports whether a package of f's module imports f's package, directly or through others of the module.
func (p *Project) LeadsBack(f *File, importPath string) bool {
	m := p.Module(f.Path)
	self := m.ImportPath(f.Path)
	seen := map[string]bool{}
	var leads func(importPath string) bool
	leads = func(importPath string) bool {
		if seen[importPath] || !Within(importPath, m.Path) {
			return false
		}
		seen[importPath] = true
		dir := m.Dir + filepath.FromSlash(importPath[len(m.Path):])
		return importPath == self || slices.ContainsFunc(cached(&p.imports, dir, func() []string { return importsIn(dir) }), leads)
	}
	return leads(importPath)
}

// eachLibraryFile visits the header of each file in a folder that an importer can get.
func eachLibraryFile(dir string, visit func(f *File) bool) {
	eachSource(dir, func(path string, src []byte) bool {
		// A package main beside a library is a generator, kept out by a build tag.
		f, err := ParseHeader(path, src)
		return err != nil || strings.HasSuffix(path, "_test.go") || f.Name.Name == "main" || visit(f)
	})
}

func importsIn(dir string) (paths []string) {
	eachLibraryFile(dir, func(f *File) bool {
		for _, spec := range f.Imports {
			paths = append(paths, ImportPath(spec))
		}
		return true
	})
	return paths
}

func packageIn(dir string) (name string) {
	eachLibraryFile(dir, func(f *File) bool {
		name = f.Name.Name
		return false
	})
	return name
}
