package syntax

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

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

// packageIn returns the name of the library in a folder, or "".
func packageIn(dir string) (name string) {
	eachHeader(dir, func(f *File) bool {
		switch {
		case !f.inLibrary():
		case !f.Tagged():
			name = f.Name.Name
			return false
		default:
			name = cmp.Or(name, f.Name.Name)
		}
		return true
	})
	return name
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

// IsCommand reports whether a package of f's module is a program, which nothing can import.
func (p *Project) IsCommand(f *File, importPath string) bool {
	s := p.summary(p.Module(f.Path), importPath)
	return s.main > s.library
}

// Cycle reports whether f would close an import cycle within its module by importing a package.
// If only the tests of some package would have the cycle, tested is that package.
func (p *Project) Cycle(f *File, importPath string) (tested string, cycle bool) {
	m := p.Module(f.Path)
	self := m.ImportPath(f.Path)
	// The first way back ends the search, so no package that was seen leads back.
	seen := map[string]bool{}
	var reached []string
	var leadsBack func(importPath string) bool
	leadsBack = func(importPath string) bool {
		if seen[importPath] || !Within(importPath, m.Path) {
			return false
		}
		seen[importPath], reached = true, append(reached, importPath)
		return importPath == self || slices.ContainsFunc(p.summary(m, importPath).imports, leadsBack)
	}
	if leadsBack(importPath) {
		return "", true
	}
	if len(reached) == 0 || f.IsTest() || slices.Contains(p.summary(m, self).imports, importPath) {
		return "", false // the tests of other packages get no import that they lack now
	}
	// The range ends where reached ends now: what only a test imports is not built with its own tests.
	for _, dependency := range reached {
		if slices.ContainsFunc(p.summary(m, dependency).testImports, leadsBack) {
			return dependency, true
		}
	}
	return "", false
}

// presence is how firmly a kind of package holds a folder.
type presence uint8

const (
	tagged presence = iota + 1 // each of its files is left out of some builds
	untagged
)

func presenceOf(f *File) presence {
	if f.Tagged() || f.IsTest() {
		return tagged
	}
	return untagged
}

// summary is what the headers of a folder's files say, under all build tags.
type summary struct {
	// A tagged main beside a library is a generator, and a tagged library beside a main is a tools.go.
	library, main presence
	// imports are those of the library, and testImports those of the tests inside it.
	imports, testImports []string
}

// summary is empty for a package outside m.
func (p *Project) summary(m *Module, importPath string) summary {
	if !Within(importPath, m.Path) {
		return summary{}
	}
	dir := m.Dir + filepath.FromSlash(importPath[len(m.Path):])
	return cached(&p.summaries, dir, func() (s summary) {
		eachHeader(dir, func(f *File) bool {
			switch {
			case f.inLibrary():
				s.library, s.imports = max(s.library, presenceOf(f)), append(s.imports, f.ImportPaths()...)
			case f.Name.Name == "main":
				s.main = max(s.main, presenceOf(f))
			case f.IsTest() && !strings.HasSuffix(f.Name.Name, "_test"):
				s.testImports = append(s.testImports, f.ImportPaths()...)
			}
			return true
		})
		return s
	})
}

// eachHeader visits the header of each file in a folder that some build includes, until visit returns false.
func eachHeader(dir string, visit func(f *File) bool) {
	eachSource(dir, func(path string, src []byte) bool {
		f, err := ParseHeader(path, src)
		return err != nil || f.Ignored() || visit(f)
	})
}

// inLibrary reports whether an importer of the file's folder can get the file.
func (f *File) inLibrary() bool { return !f.IsTest() && f.Name.Name != "main" }
