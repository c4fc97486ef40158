package syntax

import (
	"go/build"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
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
	ignores  []string
	// local has the folder of this module and of the others in its workspace, by path.
	local map[string]string
	work  *workspace
	// providers remembers the answers of Provider.
	providers sync.Map
	// unsummed remembers those of Unsummed.
	unsummed sync.Map
}

// Module returns the module that holds a file.
func (p *Project) Module(file string) *Module {
	dir := filepath.Dir(file)
	if dir == file {
		return cached(&p.modules, "", func() *Module { return &Module{} })
	}
	return cached(&p.modules, dir, func() *Module {
		goMod := filepath.Join(dir, "go.mod")
		if info, err := os.Lstat(goMod); err != nil || info.IsDir() {
			return p.Module(dir)
		}
		return p.join(readModule(dir))
	})
}

func readModule(dir string) *Module {
	src, err := walk.Read(filepath.Join(dir, "go.mod"), nil, MaxFileSize)
	if err != nil {
		return &Module{Dir: dir, Err: err}
	}
	return parseModule(dir, src)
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
	m.local = map[string]string{m.Path: dir}
	for _, ignore := range file.Ignore {
		m.ignores = append(m.ignores, ignore.Path)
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

// Provider returns the module that provides a package: one of the workspace, with no version, or a required one.
func (m *Module) Provider(importPath string) (provider module.Version, ok bool) {
	provider = cached(&m.providers, importPath, func() module.Version { return m.findProvider(importPath) })
	return provider, provider.Path != ""
}

func (m *Module) findProvider(importPath string) (provider module.Version) {
	consider := func(candidate module.Version) {
		if !Within(importPath, candidate.Path) || len(candidate.Path) < len(provider.Path) ||
			candidate.Path == provider.Path && (provider.Version == "" || semver.Compare(candidate.Version, provider.Version) <= 0) {
			return
		}
		// example.com/m/v2 is not a package of example.com/m, unless that has a plain folder of the name.
		next, _, _ := strings.Cut(strings.TrimPrefix(importPath[len(candidate.Path):], "/"), "/")
		if _, major, _ := module.SplitPathVersion(candidate.Path + "/" + next); major != "" {
			folders := m.foldersIn(candidate, candidate.Path+"/"+next)
			dir := folders[len(folders)-1]
			if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil || !disk.IsDir(dir) {
				return
			}
		}
		provider = candidate
	}
	for path := range m.local {
		consider(module.Version{Path: path})
	}
	for _, required := range m.requires {
		consider(required)
	}
	return provider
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
	return m.foldersIn(provider, importPath)
}

func (m *Module) foldersIn(provider module.Version, importPath string) []string {
	below := filepath.FromSlash(importPath[len(provider.Path):])
	if provider.Version == "" {
		return []string{m.local[provider.Path] + below}
	}
	vendor, _ := m.vendorFolder()
	folders := []string{filepath.Join(vendor, filepath.FromSlash(importPath))}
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
