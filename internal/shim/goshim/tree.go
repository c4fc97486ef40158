package goshim

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/internal/shim"
)

// tree is a project as it would be without the layer of one manifest.
type tree struct {
	project syntax.Project
	modules []*syntax.Module
	// dirs gives the folder of each package, by import path.
	dirs     map[string]string
	packages map[string]*pkg
	// layer holds the files that an earlier run wrote, by path.
	layer map[string][]byte
}

// pkg is one package under all build tags.
type pkg struct {
	path, name, dir string
	files           []*syntax.File
	decls           map[string][]decl
	methods         map[string][]decl // by receiver type
	// imports includes those that the layer adds; testImports are those of tests inside the package.
	imports, testImports []string
	// err says why the package may hold more than was read.
	err error
}

// decl is one declaration of a top-level name.
type decl struct {
	file *syntax.File
	kind token.Token
	// node is a function or a spec, and group is what holds a spec.
	node  ast.Node
	group *ast.GenDecl
}

// readTree finds the packages below root, in all of its modules.
func readTree(root, manifestName string) (*tree, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	t := &tree{dirs: map[string]string{}, packages: map[string]*pkg{}, layer: map[string][]byte{}}
	// The separator makes the walk enter a root that is a link.
	top := root + string(filepath.Separator)
	err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == top:
			return err
		case entry.IsDir() && (syntax.IsHidden(entry.Name()) || entry.Name() == "testdata" || entry.Name() == "vendor"):
			return fs.SkipDir
		case entry.IsDir() || entry.Name() != "go.mod" && !syntax.IsSource(entry.Name()):
			return nil
		}
		return t.note(path, manifestName)
	})
	if err == nil && len(t.modules) == 0 {
		err = fmt.Errorf("%s is in no Go module; name the folder that holds go.mod", root)
	}
	return t, err
}

// note records the module and package of a file, or that it is part of the layer.
func (t *tree) note(path, manifestName string) error {
	m := t.project.Module(path)
	if m.Err != nil {
		return fmt.Errorf("%s: %w", m.Dir, m.Err)
	}
	if m.Path == "" {
		return nil
	}
	if !slices.Contains(t.modules, m) {
		t.modules = append(t.modules, m)
	}
	t.dirs[m.ImportPath(path)] = filepath.Dir(path)
	if !strings.HasPrefix(filepath.Base(path), filePrefix) {
		return nil
	}
	src, err := walk.Read(path, nil, syntax.MaxFileSize)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	switch rest, err := Syntax.Strip(src, shim.Of(manifestName)); {
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	case rest == nil:
		t.layer[path] = src
	case !bytes.Equal(rest, src):
		return fmt.Errorf("%s has text outside its compatibility block; move that to another file", path)
	}
	return nil
}

// owner returns the module of the tree that a package is in or would be in, or nil.
func (t *tree) owner(importPath string) (owner *syntax.Module) {
	for _, m := range t.modules {
		if p, _ := m.Provider(importPath); p.Path == m.Path && (owner == nil || len(m.Path) > len(owner.Path)) {
			owner = m
		}
	}
	return owner
}

// local returns a package of the tree's modules. It has no files if there is none.
func (t *tree) local(importPath string) *pkg {
	if t.packages[importPath] == nil {
		dir := t.dirs[importPath]
		if m := t.owner(importPath); dir == "" && m != nil {
			dir = m.Dir + filepath.FromSlash(importPath[len(m.Path):])
		}
		if dir == "" {
			return &pkg{path: importPath}
		}
		t.packages[importPath] = t.read(importPath, dir)
	}
	return t.packages[importPath]
}

// find is like local, but also knows the standard library and what a module requires.
func (t *tree) find(importPath string, from *syntax.Module) *pkg {
	if t.packages[importPath] == nil && t.owner(importPath) == nil {
		dir, err := runGo(from.Dir, "list", "-find", "-f", "{{.Dir}}", "--", importPath)
		t.packages[importPath] = &pkg{path: importPath, err: err}
		if err == nil {
			t.packages[importPath] = t.read(importPath, dir)
		}
	}
	return t.local(importPath)
}

// runGo runs the go command without the network. The error is its first complaint.
func runGo(dir string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	// With GOFLAGS=-mod=mod it would edit go.mod.
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &stderr, append(os.Environ(), "GOPROXY=off", "GONOPROXY=none", "GOFLAGS=-buildvcs=false")
	out, err := cmd.Output()
	for line := range strings.Lines(stderr.String()) {
		if err != nil && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "go: downloading") {
			return "", errors.New(strings.TrimRight(line, ":\r\n"))
		}
	}
	return strings.TrimSpace(string(out)), err
}

func (t *tree) read(importPath, dir string) *pkg {
	p := &pkg{path: importPath, dir: dir, decls: map[string][]decl{}, methods: map[string][]decl{}}
	entries, err := os.ReadDir(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		p.err = err
	}
	var built []*syntax.File
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() || !syntax.IsSource(path) || syntax.IsHidden(entry.Name()) || t.layer[path] != nil {
			continue
		}
		src, readErr := walk.Read(path, nil, syntax.MaxFileSize)
		f, err := syntax.Parse(path, src)
		switch {
		case f.IsTest():
			if !strings.HasSuffix(f.Name.Name, "_test") {
				p.testImports = append(p.testImports, f.ImportPaths()...)
			}
		case f.Ignored():
		case readErr != nil:
			p.err = fmt.Errorf("%s: %w", path, readErr)
		case err != nil:
			p.err = err
		case f.Name.Name == "main" && constraintOf(f) != "": // a generator
		default:
			built = append(built, f)
		}
	}
	// A build tag may be what keeps a file of another package apart, as in tools.go.
	always := slices.IndexFunc(built, func(f *syntax.File) bool { return constraintOf(f) == "" })
	for _, f := range built {
		if always < 0 || f.Name.Name == built[always].Name.Name {
			p.take(f)
		}
	}
	return p
}

func (p *pkg) take(f *syntax.File) {
	p.name, p.files, p.imports = f.Name.Name, append(p.files, f), append(p.imports, f.ImportPaths()...)
	for _, d := range f.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			table, key := p.decls, d.Name.Name
			if d.Recv != nil {
				table, key = p.methods, receiverOf(d)
			}
			table[key] = append(table[key], decl{file: f, kind: token.FUNC, node: d})
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				for _, id := range namesOf(spec) {
					p.decls[id.Name] = append(p.decls[id.Name], decl{f, d.Tok, spec, d})
				}
			}
		}
	}
	delete(p.decls, "_")
}

func namesOf(spec ast.Spec) []*ast.Ident {
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		return []*ast.Ident{spec.Name}
	case *ast.ValueSpec:
		return spec.Names
	}
	return nil
}

func receiverOf(method *ast.FuncDecl) string {
	for _, field := range method.Recv.List {
		for n := range ast.Preorder(field.Type) {
			if id, ok := n.(*ast.Ident); ok {
				return id.Name
			}
		}
	}
	return ""
}

// exported returns the names that other packages can use, in order.
func (p *pkg) exported() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.decls)), func(name string) bool { return !token.IsExported(name) })
}

// routes returns a shortest chain of imports to each package that start depends on, and to itself.
func (t *tree) routes(start string) map[string][]string {
	routes := map[string][]string{start: {start}}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range t.local(queue[0]).imports {
			if routes[next] == nil && (t.dirs[next] != "" || !syntax.IsStandard(next)) {
				routes[next], queue = append(slices.Clone(routes[queue[0]]), next), append(queue, next)
			}
		}
	}
	return routes
}
