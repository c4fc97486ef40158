package syntax

import (
	"go/build"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// Module is what a go.mod says. The zero Module is that of a file which has none.
type Module struct {
	Dir, Path string
	// Go is the language version, such as "1.21".
	Go string
	// Err says why the go.mod could not be read.
	Err error

	requires []module.Version
	replaces []*modfile.Replace
}

// Module returns the module that holds a file.
func (p *Project) Module(file string) *Module {
	dir := filepath.Dir(file)
	if dir == file {
		return &Module{}
	}
	return cached(&p.modules, dir, func() *Module {
		goMod := filepath.Join(dir, "go.mod")
		if info, err := os.Lstat(goMod); err != nil || info.IsDir() {
			return p.Module(dir)
		}
		src, err := walk.Read(goMod, nil, MaxFileSize)
		if err != nil {
			return &Module{Dir: dir, Err: err}
		}
		return parseModule(dir, src)
	})
}

func parseModule(dir string, src []byte) *Module {
	text, err := textfile.Decode(src)
	if text == "" && err != nil { // the go command, too, lets any byte pass in a comment
		return &Module{Dir: dir, Err: err}
	}
	src = []byte(text)
	file, err := modfile.Parse("go.mod", src, nil)
	if err != nil {
		// The lax form takes directives from a later Go, but leaves out replacements.
		if file, err = modfile.ParseLax("go.mod", src, nil); err != nil {
			return &Module{Dir: dir, Err: err}
		}
	}
	m := &Module{Dir: dir, Go: "1.16", replaces: file.Replace} // what the go command assumes
	if file.Module != nil {
		m.Path = file.Module.Mod.Path
	}
	if file.Go != nil {
		m.Go = file.Go.Version
	}
	for _, require := range file.Require {
		m.requires = append(m.requires, require.Mod)
	}
	return m
}

// ImportPath returns the import path of the package that holds a file; it is empty outside a module.
func (m *Module) ImportPath(file string) string {
	rel, err := filepath.Rel(m.Dir, filepath.Dir(file))
	if err != nil || m.Path == "" {
		return ""
	}
	return path.Join(m.Path, filepath.ToSlash(rel))
}

// Provider returns the module that provides a package: this one, with no version, or a required one.
func (m *Module) Provider(importPath string) (provider module.Version, ok bool) {
	for _, candidate := range append([]module.Version{{Path: m.Path}}, m.requires...) {
		if !Within(importPath, candidate.Path) || len(candidate.Path) <= len(provider.Path) {
			continue
		}
		// example.com/m/v2 is not a package of example.com/m.
		next, _, _ := strings.Cut(strings.TrimPrefix(importPath[len(candidate.Path):], "/"), "/")
		if _, major, _ := module.SplitPathVersion(candidate.Path + "/" + next); major == "" {
			provider, ok = candidate, true
		}
	}
	return provider, ok
}

// Replaced returns what the build uses for a required module: itself, another module or version, or a folder, which has no version.
func (m *Module) Replaced(required module.Version) module.Version {
	replacement := required
	for _, replace := range m.replaces {
		// A replacement of this very version beats one of all versions.
		if replace.Old == required || replace.Old == (module.Version{Path: required.Path}) && replacement == required {
			replacement = replace.New
		}
	}
	return replacement
}

// folders returns where the source of a package may be on this machine, best first.
func (m *Module) folders(importPath string) []string {
	provider, ok := m.Provider(importPath)
	if !ok {
		return nil
	}
	below := filepath.FromSlash(importPath[len(provider.Path):])
	if provider.Version == "" {
		return []string{m.Dir + below}
	}
	folders := []string{filepath.Join(m.Dir, "vendor", filepath.FromSlash(importPath))}
	switch provider = m.Replaced(provider); {
	case filepath.IsAbs(provider.Path):
		return append(folders, provider.Path+below)
	case provider.Version == "":
		return append(folders, filepath.Join(m.Dir, provider.Path)+below)
	}
	if escaped, err := module.EscapePath(provider.Path); err == nil {
		folders = append(folders, filepath.Join(moduleCache(), filepath.FromSlash(escaped)+"@"+provider.Version)+below)
	}
	return folders
}

func moduleCache() string {
	if dir := os.Getenv("GOMODCACHE"); dir != "" {
		return dir
	}
	first, _, _ := strings.Cut(build.Default.GOPATH, string(os.PathListSeparator))
	return filepath.Join(first, "pkg", "mod")
}
