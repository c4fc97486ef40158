// Package surface reads what the packages of a Go tree declare, without building them.
package surface

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// ErrNoModulePath says that a Go tree does not tell its own import path.
var ErrNoModulePath = errors.New("it has no go.mod, and its imports do not tell its import path")

// Go is what a Go tree exports under any build tag, judged by syntax alone.
// Commands, tests and internal packages export nothing.
type Go struct {
	// Module is the import path of the tree's root, or "" if it only holds modules.
	Module string
	// Version is that of the module, where the caller knows it.
	Version string
	// Nested holds the paths of the modules below the root.
	Nested   map[string]bool
	Packages map[string]*GoPackage
	// Unread holds an error for each file that could not be parsed.
	Unread []error
}

// GoPackage is one package that others can import.
type GoPackage struct {
	Name  string
	Decls map[string]*GoDecl
	// Code holds every top-level name, exported or not.
	Code map[string]*GoCode
	// Partial is set if one of its files is unread, so that it may export more.
	Partial bool
}

// Decl returns the declaration of sym, or nil.
func (t *Go) Decl(sym manifest.Symbol) *GoDecl {
	if pkg := t.Packages[sym.Module]; pkg != nil {
		return pkg.Decls[sym.Name]
	}
	return nil
}

// goFolder is a folder of Go files. Its paths are relative to the tree, with slashes.
type goFolder struct {
	dir, importPath string
	files           []string
	// name and imports come from the files' headers.
	name    string
	imports []string
	pkg     *GoPackage
	unread  []error
}

// ReadGo reads the tree at root, with the modules nested in it. If root has no
// go.mod, its import path is modulePath, or else what its own imports suggest.
// Internal packages are read only if asked for.
func ReadGo(root, modulePath string, internal bool) (*Go, error) {
	folders, modules, err := listGoFolders(root)
	if err != nil {
		return nil, err
	}
	eachFolder := func(do func(*goFolder)) {
		walk.Each(len(folders), func() any { return nil }, func(_ any, i int) { do(folders[i]) })
	}
	eachFolder(func(f *goFolder) { f.readHeaders(root) })
	if modules["."] == "" {
		modules["."] = cmp.Or(modulePath, enclosingImportPath(root))
	}
	if modules["."] == "" && len(modules) == 1 {
		if modules["."] = guessImportPath(folders); modules["."] == "" {
			return nil, ErrNoModulePath
		}
	}
	names := map[string]string{}
	for _, f := range folders {
		f.importPath = importPathOf(f.dir, modules)
		names[f.importPath] = f.name
	}
	eachFolder(func(f *goFolder) {
		if (IsPublicGo(f.importPath) || internal && module.CheckImportPath(f.importPath) == nil) && len(f.files) > 0 {
			f.readDecls(root, names)
		}
	})
	tree := &Go{Module: modules["."], Nested: map[string]bool{}, Packages: map[string]*GoPackage{}}
	for dir, path := range modules {
		tree.Nested[path] = dir != "."
	}
	for _, f := range folders {
		if f.pkg != nil {
			tree.Packages[f.importPath] = f.pkg
			tree.Unread = append(tree.Unread, f.unread...)
		}
	}
	tree.settleWrappers()
	return tree, nil
}

// IsPublicGo reports whether any module may import the package at importPath.
func IsPublicGo(importPath string) bool {
	return importPath != "C" && module.CheckImportPath(importPath) == nil && !strings.Contains("/"+importPath+"/", "/internal/")
}

// listGoFolders returns the folders that the go command would see, and the module path of each that has a go.mod.
func listGoFolders(root string) ([]*goFolder, map[string]string, error) {
	files, modules := map[string][]string{}, map[string]string{}
	err := fs.WalkDir(os.DirFS(root), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == "." {
			return err
		}
		name, dir := entry.Name(), path.Dir(file)
		hidden := syntax.IsHidden(name)
		switch {
		case entry.IsDir() && (hidden || name == "testdata" || name == "vendor"):
			return fs.SkipDir
		case hidden || !entry.Type().IsRegular():
		case name == "go.mod":
			data, err := os.ReadFile(filepath.Join(root, file))
			if modules[dir] = modfile.ModulePath(data); err == nil && dir == "." && module.CheckImportPath(modules[dir]) != nil {
				return errors.New("its go.mod has no valid module line")
			}
			return err
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			files[dir] = append(files[dir], file)
		}
		return nil
	})
	var folders []*goFolder
	for _, dir := range slices.Sorted(maps.Keys(files)) {
		folders = append(folders, &goFolder{dir: dir, files: files[dir]})
	}
	return folders, modules, err
}

// enclosingImportPath returns the import path of a folder within a module, or "".
func enclosingImportPath(dir string) string {
	file := filepath.Join(dir, "x.go")
	return new(syntax.Project).Module(file).ImportPath(file)
}

// guessImportPath returns the prefix under which most of the folders are imported.
func guessImportPath(folders []*goFolder) (best string) {
	dirs, seen, votes := map[string]bool{}, map[string]bool{}, map[string]int{}
	for _, f := range folders {
		dirs[f.dir] = true
		for _, imported := range f.imports {
			seen[imported] = true
		}
	}
	for imported := range seen {
		for i, c := range imported {
			if c == '/' && dirs[imported[i+1:]] && !syntax.IsStandard(imported) {
				votes[imported[:i]]++
			}
		}
	}
	for _, prefix := range slices.Sorted(maps.Keys(votes)) {
		if votes[prefix] > votes[best] {
			best = prefix
		}
	}
	return best
}

// importPathOf returns the import path of a folder, or "" if it is in no module.
func importPathOf(dir string, modules map[string]string) string {
	below := ""
	for ; ; dir = path.Dir(dir) {
		if prefix, ok := modules[dir]; ok {
			if prefix == "" {
				return ""
			}
			return path.Join(prefix, below)
		}
		below = path.Join(path.Base(dir), below)
	}
}

// readHeaders drops the files that are no part of a library. It keeps those that it cannot read, for readDecls to report.
func (f *goFolder) readHeaders(root string) {
	packages, certain := map[string]string{}, false
	f.files = slices.DeleteFunc(f.files, func(name string) bool {
		file, err := parseGo(root, name, syntax.ParseHeader)
		if err != nil {
			return false
		}
		f.imports = append(f.imports, file.ImportPaths()...)
		if file.Name.Name == "main" || file.Ignored() {
			return true
		}
		packages[name] = file.Name.Name
		if f.name == "" || !certain && !file.Tagged() {
			f.name, certain = file.Name.Name, !file.Tagged()
		}
		return false
	})
	f.files = slices.DeleteFunc(f.files, func(name string) bool { return certain && cmp.Or(packages[name], f.name) != f.name })
}

func parseGo(root, name string, parse func(string, []byte) (*syntax.File, error)) (*syntax.File, error) {
	src, err := os.ReadFile(filepath.Join(root, name))
	if err != nil {
		return nil, err
	}
	file, err := parse(name, src)
	if err != nil && !strings.HasPrefix(err.Error(), name) {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return file, err
}
