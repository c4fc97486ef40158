package goverify

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// loader loads one build of one module.
type loader struct {
	root    string
	variant variant
	// outsideWorkspace is set for a module that the go.work above it does not list.
	outsideWorkspace bool
	// dirs holds the folders of the packages to type-check; plan fills it.
	dirs map[string]bool
}

// loaded is what one load showed.
type loaded struct {
	errors []Error
	// missing says, by import path, why a package could not be imported.
	missing map[string]string
	// skipped says, by file, why the type checker did not get all of its package.
	skipped map[string]string
}

func (l *loader) config(mode packages.LoadMode, files overlay) *packages.Config {
	cfg := &packages.Config{
		Mode: mode | packages.NeedName | packages.NeedFiles | packages.NeedImports,
		Dir:  l.root, Env: append(os.Environ(), l.variant.env()...), Overlay: files, Tests: true,
	}
	if l.variant.tags != "" {
		cfg.BuildFlags = []string{"-tags=" + l.variant.tags}
	}
	if l.outsideWorkspace {
		cfg.Env = append(cfg.Env, "GOWORK=off")
	}
	return cfg
}

// plan finds the packages to type-check, and returns the files that this build includes.
func (l *loader) plan(files []string, content overlay) ([]string, error) {
	pkgs, err := l.list(files, content)
	if err != nil && strings.Contains(err.Error(), "go.work") {
		l.outsideWorkspace = true
		pkgs, err = l.list(files, content)
	}
	if err != nil {
		return nil, err
	}
	built, dirOf := map[string]bool{}, map[string]string{}
	for _, pkg := range pkgs {
		dirOf[pkg.ID] = pkg.Dir
		for _, file := range pkg.GoFiles {
			built[file] = true
		}
	}
	importers := map[string][]string{}
	for _, pkg := range pkgs {
		for _, imported := range pkg.Imports {
			importers[dirOf[imported.ID]] = append(importers[dirOf[imported.ID]], pkg.Dir)
		}
	}
	included := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !built[file] })
	// A changed type travels on through the signatures and aliases of importers.
	l.dirs = map[string]bool{}
	for queue := dirsOf(included); len(queue) > 0; queue = queue[1:] {
		if dir := queue[0]; dir != "" && !l.dirs[dir] {
			l.dirs[dir], queue = true, append(queue, importers[dir]...)
		}
	}
	return included, nil
}

// list returns the module's packages without types.
func (l *loader) list(files []string, content overlay) ([]*packages.Package, error) {
	// The wildcard misses folders such as _examples.
	pkgs, err := packages.Load(l.config(0, content), l.patterns(append(dirsOf(files), "./..."))...)
	if err != nil {
		return nil, err
	}
	if len(pkgs) == 0 {
		return nil, errors.New(`the go command lists no package in it; "go list ./..." there says why`)
	}
	for _, pkg := range pkgs {
		if pkg.ID == "./..." && len(pkg.Errors) > 0 {
			return nil, errors.New(pkg.Errors[0].Msg)
		}
	}
	return pkgs, nil
}

func (l *loader) patterns(dirs []string) []string {
	if l.variant.alone != "" {
		return []string{l.variant.alone}
	}
	return dirs
}

func dirsOf(files []string) []string {
	dirs := make([]string, len(files))
	for i, file := range files {
		dirs[i] = filepath.Dir(file)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// load type-checks the planned packages. Their dependencies come from source,
// which needs no build and works where one of them does not compile.
func (l *loader) load(content overlay) (*loaded, error) {
	cfg := l.config(packages.NeedCompiledGoFiles|packages.NeedDeps|packages.NeedTypes, content)
	cfg.ParseFile = l.parse
	roots, err := packages.Load(cfg, l.patterns(slices.Sorted(maps.Keys(l.dirs)))...)
	if err != nil {
		return nil, err
	}
	result := &loaded{missing: map[string]string{}, skipped: map[string]string{}}
	found := map[Error]bool{}
	for pkg := range packages.Postorder(roots) {
		why := "the go command does not build it"
		for _, e := range slices.Backward(pkg.Errors) {
			// Type errors in a dependency come from leaving out its function bodies.
			// Lines that start with a tab only continue the error before them.
			if e.Kind == packages.ListError || l.dirs[pkg.Dir] && !strings.HasPrefix(e.Msg, "\t") {
				found[l.place(e)], why = true, oneLine(e.Msg)
			}
		}
		if len(pkg.CompiledGoFiles) == 0 && pkg.PkgPath != "unsafe" {
			result.missing[pkg.ID] = why
		}
		// A failure of cgo loses files.
		if len(pkg.CompiledGoFiles) < len(pkg.GoFiles) {
			for _, file := range pkg.GoFiles {
				result.skipped[file] = why
			}
		}
	}
	result.errors = slices.SortedFunc(maps.Keys(found), compareErrors)
	return result, nil
}

// parse drops the function bodies of dependencies, which would take most of the
// time. The output of cgo lies in the build cache under other names, and is kept.
func (l *loader) parse(fset *token.FileSet, path string, src []byte) (*ast.File, error) {
	file, err := parser.ParseFile(fset, path, src, parser.AllErrors|parser.ParseComments|parser.SkipObjectResolution)
	if file != nil && strings.HasSuffix(path, ".go") && !l.dirs[filepath.Dir(path)] {
		for _, decl := range file.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok {
				function.Body = nil
			}
		}
	}
	return file, err
}

// complaint returns what the go command said in failing, without its progress lines.
func complaint(err error) string {
	text := err.Error()
	if _, stderr, ok := strings.Cut(text, "stderr: "); ok && strings.TrimSpace(stderr) != "" {
		text = stderr
	}
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.HasPrefix(line, "go: downloading ") })
	return oneLine(strings.Join(lines, " "))
}

// place reads the position of an error, which is "file:line:column", a start of that, or nothing.
func (l *loader) place(e packages.Error) Error {
	placed := Error{Path: e.Pos, Message: oneLine(e.Msg)}
	for range 2 {
		colon := strings.LastIndexByte(placed.Path, ':')
		if n, err := strconv.Atoi(placed.Path[colon+1:]); err == nil && colon >= 0 {
			placed.Path, placed.Line, placed.Column = placed.Path[:colon], n, placed.Line
		}
	}
	if placed.Path == "" || placed.Path == "-" {
		placed.Path = "go.mod"
	}
	if !filepath.IsAbs(placed.Path) {
		placed.Path = filepath.Join(l.root, placed.Path)
	}
	return placed
}
