package syntax

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// Project answers questions about the files around a checked one, and remembers
// the answers. The zero value is ready, and it is safe for concurrent use.
type Project struct {
	modules    sync.Map // folder -> *Module
	workspaces sync.Map // go.work -> *workspace
	reached    sync.Map // *Module -> the folders that it imports from
	names      sync.Map // folder -> string
	summaries  sync.Map // folder -> summary
	declared   sync.Map // declaration -> bool
	packages   sync.Map // declaration without a name -> *declarations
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
	return p.declares(filepath.Dir(f.Path), f.Name.Name, name)
}

// Exports reports whether an imported package declares a name. That is known only if its source is on this machine.
func (p *Project) Exports(f *File, importPath, name string) (declared, known bool) {
	for _, dir := range p.Module(f.Path).folders(importPath) {
		if pkg := cached(&p.names, dir, func() string { return packageIn(dir) }); pkg != "" {
			return name != "" && p.declares(dir, pkg, name), true
		}
	}
	return false, false
}

func (p *Project) declares(dir, pkg, name string) bool {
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

// eachSource reads the Go files that the go command sees in a folder, until visit returns false.
// The walk reports those that cannot be read.
func eachSource(dir string, visit func(path string, src []byte) bool) {
	entries, _ := os.ReadDir(dir)
	var buf []byte
	for _, entry := range entries {
		if !IsSource(entry.Name()) || IsHidden(entry.Name()) {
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
