package gosource

import (
	"bytes"
	"go/ast"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/walk"
)

// Project answers questions about the files around a checked one, and remembers
// the answers. The zero value is ready, and it is safe for concurrent use.
type Project struct {
	modules  sync.Map // folder -> *Module
	names    sync.Map // folder -> string
	declared sync.Map // declaration -> bool
}

type declaration struct{ dir, pkg, name string }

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
	dir := filepath.Dir(f.Path)
	return declares(f, name) || cached(&p.declared, declaration{dir, f.Name.Name, name}, func() bool {
		found := false
		eachSource(dir, func(path string, src []byte) bool {
			if mayDeclare(src, name) {
				other, _ := Parse(path, src) // what a broken file declares still counts
				found = other.Name.Name == f.Name.Name && declares(other, name)
			}
			return !found
		})
		return found
	})
}

func declares(f *File, name string) (found bool) {
	for _, decl := range f.Decls {
		Declared(decl, func(id *ast.Ident) { found = found || id.Name == name })
	}
	return found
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

func packageIn(dir string) (name string) {
	eachSource(dir, func(path string, src []byte) bool {
		// A package main beside a library is a generator, kept out by a build tag.
		if f, err := ParseHeader(path, src); err == nil && !strings.HasSuffix(path, "_test.go") && f.Name.Name != "main" {
			name = f.Name.Name
		}
		return name == ""
	})
	return name
}
