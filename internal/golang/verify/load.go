package verify

import (
	"cmp"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// loader loads one build of one module.
type loader struct {
	root    string
	variant Variant
	// outsideWorkspace is set for a module that the go.work above it does not list.
	outsideWorkspace bool
	// dirs holds the folders of the packages to type-check; plan fills it.
	dirs map[string]bool
	// standard is the folder of the standard library; plan sets it.
	standard string
}

// loaded is what one load showed.
type loaded struct {
	errors []Error
	// blind says, by file, why the absence of errors in it proves nothing.
	blind map[string]string
}

func (l *loader) config(mode packages.LoadMode, files overlay) *packages.Config {
	cfg := &packages.Config{
		Mode: mode | packages.NeedName | packages.NeedFiles | packages.NeedImports,
		Dir:  l.root, Env: append(os.Environ(), l.variant.Env()...), Overlay: files, Tests: true,
	}
	cfg.BuildFlags = l.variant.Flags()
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
	goEnv := exec.Command("go", "env", "GOROOT")
	goEnv.Dir, goEnv.Env = l.root, l.config(0, nil).Env
	goRoot, err := goEnv.Output()
	if err != nil {
		return nil, err
	}
	l.standard = filepath.Join(strings.TrimSpace(string(goRoot)), "src")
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
	if l.variant.Alone != "" {
		return []string{l.variant.Alone}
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
	result := &loaded{blind: map[string]string{}}
	found := map[Error]bool{}
	broken := map[*packages.Package]string{} // why a package cannot be imported
	for pkg := range packages.Postorder(roots) {
		var first, unread string
		for _, e := range slices.Backward(pkg.Errors) {
			// Type errors in the standard library come from leaving out its function bodies.
			// Lines that start with a tab only continue the error before them.
			if e.Kind != packages.ListError && (l.isStandard(pkg.Dir) || strings.HasPrefix(e.Msg, "\t")) {
				continue
			}
			if first = oneLine(e.Msg); e.Kind == packages.ParseError {
				unread = first
			}
			if e.Kind == packages.ListError || l.dirs[pkg.Dir] {
				found[l.place(e)] = true
			}
		}
		// A failure of cgo loses files.
		if len(pkg.CompiledGoFiles) < len(pkg.GoFiles) && pkg.PkgPath != "unsafe" {
			unread = cmp.Or(first, "the go command does not build it")
		}
		// The checker accepts any use of what it could not make sense of.
		var why string
		for _, path := range slices.Sorted(maps.Keys(pkg.Imports)) {
			why = cmp.Or(why, broken[pkg.Imports[path]])
		}
		if broken[pkg] = why; why == "" && cmp.Or(first, unread) != "" {
			broken[pkg] = "its dependency " + cmp.Or(pkg.PkgPath, pkg.ID) + " does not compile: " + cmp.Or(first, unread)
		}
		if unread != "" {
			why = "its package was not type-checked: " + unread
		}
		for _, file := range pkg.GoFiles {
			// A file is in its package, and in that package with its tests. One clear view is enough.
			if earlier, seen := result.blind[file]; !seen || earlier != "" {
				result.blind[file] = why
			}
		}
	}
	result.errors = slices.SortedFunc(maps.Keys(found), compareErrors)
	return result, nil
}

func (l *loader) isStandard(dir string) bool {
	return strings.HasPrefix(dir, l.standard+string(filepath.Separator)) && !l.dirs[dir]
}

// parse drops the function bodies of the standard library, which would take most of the time.
func (l *loader) parse(fset *token.FileSet, path string, src []byte) (*ast.File, error) {
	file, err := parser.ParseFile(fset, path, src, parser.AllErrors|parser.ParseComments|parser.SkipObjectResolution)
	if file != nil && l.isStandard(filepath.Dir(path)) {
		for _, decl := range file.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok {
				function.Body = nil
			}
		}
	}
	return file, err
}

// Complaint returns what the go command said in failing, without its progress lines.
func Complaint(err error) string {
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
