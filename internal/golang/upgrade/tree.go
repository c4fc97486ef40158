package upgrade

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/internal/golang/verify"
)

// A tree is the user's modules as they are on disk.
type tree struct {
	modules []*mod
	units   []*unit
	// files holds every Go file of the modules, by its path.
	files map[string]*file
}

// A unit is what the go command builds together: a workspace, or a module that is in none.
type unit struct {
	dir     string
	modules []*mod
	// workPath, workText and work are its go.work, if it has one.
	workPath string
	workText []byte
	work     *modfile.WorkFile
}

// A mod is one of the user's modules.
type mod struct {
	dir, path string
	text      []byte
	parsed    *modfile.File
	unit      *unit
	files     []*file
}

// A file is a Go source file.
type file struct {
	path    string
	mod     *mod
	text    []byte
	imports []string
	// broken is why its imports could not all be read, or nil.
	broken error
}

func (m *mod) goMod() string { return filepath.Join(m.dir, "go.mod") }

// pkg returns the import path of the file's folder.
func (f *file) pkg() string {
	rel, _ := filepath.Rel(f.mod.dir, filepath.Dir(f.path))
	return path.Join(f.mod.path, filepath.ToSlash(rel))
}

// readTree reads the modules that hold the paths or lie below them, and the rest of their workspaces.
func readTree(ctx context.Context, paths []string) (*tree, error) {
	t := &tree{files: map[string]*file{}}
	for _, given := range paths {
		start, err := disk.RealPath(given)
		if err == nil {
			_, err = os.Stat(start)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", given, disk.Cause(err))
		}
		var dirs []string
		for dir, below := start, ""; dir != below && dirs == nil; dir, below = filepath.Dir(dir), dir {
			if disk.IsFile(dir, "go.mod") {
				dirs = append(dirs, dir)
			}
		}
		err = filepath.WalkDir(start, func(name string, d fs.DirEntry, err error) error {
			if err == nil && name != start && skipped(d) {
				return fs.SkipDir
			} else if err == nil && d.Name() == "go.mod" {
				dirs = append(dirs, filepath.Dir(name))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		if len(dirs) == 0 {
			return nil, fmt.Errorf("no go.mod is in, above or below %s; name the folder of a Go module", given)
		}
		for _, dir := range dirs {
			if err := t.addUnit(ctx, dir); err != nil {
				return nil, err
			}
		}
	}
	return t, nil
}

// skipped reports whether d is a folder that holds none of the user's code.
func skipped(d fs.DirEntry) bool {
	name := d.Name()
	return d.IsDir() && (name == "vendor" || name == "testdata" || name == "node_modules" || strings.HasPrefix(name, "."))
}

// addUnit adds the module in dir, with the others of a workspace that lists it.
func (t *tree) addUnit(ctx context.Context, dir string) error {
	if t.moduleIn(dir) != nil {
		return nil
	}
	u, dirs := &unit{dir: dir}, []string{dir}
	workPath, _, err := runGo(ctx, dir, nil, "env", "GOWORK")
	if err != nil {
		return err
	}
	if workPath = strings.TrimSpace(workPath); workPath != "" && workPath != "off" {
		w := &unit{dir: disk.Resolved(filepath.Dir(workPath)), workPath: disk.Resolved(workPath)}
		if w.workText, err = os.ReadFile(workPath); err != nil {
			return err
		}
		if w.work, err = modfile.ParseWork(workPath, w.workText, nil); err != nil {
			return err
		}
		var used []string
		for _, use := range w.work.Use {
			used = append(used, folder(w.dir, use.Path))
		}
		if slices.Contains(used, dir) {
			u, dirs = w, used
		}
	}
	t.units = append(t.units, u)
	for _, dir := range dirs {
		if err := t.addModule(u, dir); err != nil {
			return err
		}
	}
	return nil
}

// folder resolves a path that a go.mod or go.work in base has.
func folder(base, name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(base, name)
	}
	return disk.Resolved(name)
}

func (t *tree) moduleIn(dir string) *mod {
	if i := slices.IndexFunc(t.modules, func(m *mod) bool { return m.dir == dir }); i >= 0 {
		return t.modules[i]
	}
	return nil
}

func (t *tree) addModule(u *unit, dir string) (err error) {
	m := &mod{dir: dir, unit: u}
	if m.text, err = os.ReadFile(m.goMod()); err != nil {
		return err
	}
	if m.parsed, err = modfile.Parse(disk.DisplayPath(m.goMod()), m.text, nil); err != nil {
		return err
	}
	if m.parsed.Module == nil {
		return nil // such a go.mod only fences a folder off
	}
	m.path = m.parsed.Module.Mod.Path
	t.modules, u.modules = append(t.modules, m), append(u.modules, m)
	err = t.addFiles(m, dir, true)
	// A folder that the search passes over is code all the same if the module imports it.
	seen := map[string]bool{}
	for i := 0; i < len(m.files) && err == nil; i++ {
		for _, imported := range m.files[i].imports {
			rest, ok := strings.CutPrefix(imported, m.path+"/")
			if below := filepath.Join(dir, filepath.FromSlash(rest)); ok && !seen[rest] && err == nil && u.owner(imported) == m.path && disk.IsDir(below) {
				seen[rest], err = true, t.addFiles(m, below, false)
			}
		}
	}
	return err
}

// addFiles adds the Go files in a folder of a module, and if asked those below it.
func (t *tree) addFiles(m *mod, dir string, deep bool) error {
	return filepath.WalkDir(dir, func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || name == dir:
			return err
		case d.IsDir() && (!deep || skipped(d) || disk.IsFile(name, "go.mod")):
			return fs.SkipDir
		case t.files[name] != nil || !syntax.IsSource(name) || syntax.IsHidden(d.Name()) || !disk.IsFile(name):
			return nil
		}
		f := &file{path: name, mod: m}
		if f.text, err = os.ReadFile(name); err != nil {
			return err
		}
		f.imports, f.broken = importsOf(name, f.text)
		m.files, t.files[name] = append(m.files, f), f
		return nil
	})
}

func importsOf(name string, text []byte) (imports []string, err error) {
	header, err := parser.ParseFile(token.NewFileSet(), disk.DisplayPath(name), text, parser.ImportsOnly)
	for _, spec := range header.Imports {
		imports = append(imports, syntax.ImportPath(spec))
	}
	return imports, err
}

// uses returns the other modules of the tree that m builds with.
func (t *tree) uses(m *mod) (used []*mod) {
	for _, r := range m.parsed.Replace {
		if other := t.moduleIn(folder(m.dir, r.New.Path)); r.New.Version == "" && other != nil {
			used = append(used, other)
		}
	}
	for _, other := range m.unit.modules {
		inOther := func(imported string) bool { return m.unit.owner(imported) == other.path }
		if other != m && slices.ContainsFunc(m.files, func(f *file) bool { return slices.ContainsFunc(f.imports, inOther) }) {
			used = append(used, other)
		}
	}
	return used
}

// owner returns the module that an import path belongs to, going by what the unit requires and by more, or "".
func (u *unit) owner(importPath string, more ...string) (owner string) {
	try := func(module string) {
		if len(module) > len(owner) && strings.HasPrefix(importPath, module) && syntax.Within(importPath, module) {
			owner = module
		}
	}
	for _, module := range more {
		try(module)
	}
	for _, m := range u.modules {
		try(m.path)
		for _, r := range m.parsed.Require {
			try(r.Mod.Path)
		}
	}
	return owner
}

// reaching returns the files that pass the test, and those whose package or imports lead to one of them.
func (t *tree) reaching(test func(*file) bool) map[*file]bool {
	users, found := map[string][]*file{}, map[*file]bool{}
	for _, f := range t.files {
		for _, pkg := range append([]string{f.pkg()}, f.imports...) {
			users[pkg] = append(users[pkg], f)
		}
		if test(f) {
			found[f] = true
		}
	}
	for queue := slices.Collect(maps.Keys(found)); len(queue) > 0; queue = queue[1:] {
		pkg := queue[0].pkg()
		for _, f := range users[pkg] {
			if !found[f] {
				found[f], queue = true, append(queue, f)
			}
		}
		delete(users, pkg)
	}
	return found
}

// standsApart reports whether a file is for another platform, has no method, and uses nothing of the user's other files.
// Only its own imports can then break it, so that platform need not be loaded for its sake.
func (t *tree) standsApart(f *file) bool {
	if variant, _ := verify.VariantFor(f.path, f.text); !variant.Foreign() {
		return false
	}
	for _, imported := range f.imports {
		if slices.ContainsFunc(t.modules, func(m *mod) bool { return syntax.Within(imported, m.path) }) {
			return false
		}
	}
	fset := token.NewFileSet()
	parsed, err := parser.ParseFile(fset, f.path, f.text, parser.SkipObjectResolution)
	apart := err == nil && !slices.ContainsFunc(parsed.Decls, func(decl ast.Decl) bool {
		function, ok := decl.(*ast.FuncDecl)
		return ok && function.Recv != nil
	})
	// With no importer each import fails, and any name in it is accepted.
	alone := types.Config{Error: func(err error) { apart = apart && strings.Contains(err.Error(), "could not import") }}
	_, _ = alone.Check("", fset, []*ast.File{parsed}, nil)
	return apart
}
