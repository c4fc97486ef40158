package mend

import (
	"bytes"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"

	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A world is one load of the program, with the new version in place of the old.
type world struct {
	*planner
	fset  *token.FileSet
	roots []*packages.Package
	// program holds the packages that are checked again, by their old types.
	program map[*types.Package]*packages.Package
	// others holds all other packages by path, and adopted those that came from another load.
	others  map[string]*types.Package
	adopted map[string]bool

	// These last for one round. patched holds the files that were parsed anew.
	checked map[*packages.Package]*types.Package
	patched map[*token.File]*file
	failed  bool
}

func (p *planner) worlds(before []*packages.Package) []*world {
	var worlds []*world
	for _, pkg := range before {
		i := slices.IndexFunc(worlds, func(w *world) bool { return w.fset == pkg.Fset })
		if i < 0 {
			i, worlds = len(worlds), append(worlds, &world{
				planner: p, fset: pkg.Fset,
				program: map[*types.Package]*packages.Package{}, others: map[string]*types.Package{}, adopted: map[string]bool{},
			})
		}
		worlds[i].roots = append(worlds[i].roots, pkg)
	}
	for _, w := range worlds {
		for pkg := range packages.Postorder(w.roots) {
			if pkg.TypesInfo != nil && slices.ContainsFunc(pkg.GoFiles, func(name string) bool { return p.files[name] != nil }) {
				w.program[pkg.Types] = pkg
			}
		}
		seen := map[*types.Package]bool{}
		for pkg := range w.program {
			w.collect(pkg, seen)
		}
	}
	return worlds
}

func (w *world) collect(pkg *types.Package, seen map[*types.Package]bool) {
	if seen[pkg] {
		return
	}
	if seen[pkg] = true; w.program[pkg] == nil && w.successor(pkg.Path()) == nil {
		w.others[pkg.Path()] = pkg
	}
	for _, imported := range pkg.Imports() {
		w.collect(imported, seen)
	}
}

// adopt copies a package of another load into this one, so that both mean the same by a type such as context.Context.
func (w *world) adopt(pkg *types.Package) (*types.Package, error) {
	if w.adopted[pkg.Path()] {
		return w.others[pkg.Path()], nil
	}
	var data bytes.Buffer
	if err := gcexportdata.Write(&data, token.NewFileSet(), pkg); err != nil {
		return nil, err
	}
	copied, err := gcexportdata.Read(&data, w.fset, w.others, pkg.Path())
	w.adopted[pkg.Path()] = err == nil
	return copied, err
}

// load returns a package that is not the program's. One that only a mend imports may not have been loaded yet.
func (w *world) load(path, dir string) (*types.Package, error) {
	if pkg := w.others[path]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	if pkg := w.find(path); pkg != nil {
		return w.adopt(pkg.Types)
	}
	if !syntax.IsStandard(path) {
		return nil, errors.New("the program does not depend on it")
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: dir}, path)
	if err != nil || len(loaded) != 1 || loaded[0].IllTyped {
		return nil, errors.Join(err, errors.New("it cannot be loaded"))
	}
	return w.adopt(loaded[0].Types)
}

type importerFunc func(string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

// check checks the patched program, and reports whether a mend failed that had not before.
func (p *planner) check(worlds []*world) bool {
	for _, f := range p.order {
		f.render()
		f.errors, f.unused, f.captured = map[int]bool{}, map[int]bool{}, map[int]string{}
	}
	failed := false
	for _, w := range worlds {
		w.checked, w.patched, w.failed = map[*packages.Package]*types.Package{}, map[*token.File]*file{}, false
		for _, pkg := range w.roots {
			// A change to a declaration may show in any package.
			if w.program[pkg.Types] != nil && (len(p.own) > 0 || slices.ContainsFunc(pkg.GoFiles, func(name string) bool { return p.files[name] != nil && p.files[name].touched })) {
				w.checkPackage(pkg)
			}
		}
		failed = failed || w.failed
	}
	return failed
}

func (w *world) checkPackage(pkg *packages.Package) *types.Package {
	if done, ok := w.checked[pkg]; ok {
		return done
	}
	trees, imported := w.parse(pkg)
	config := types.Config{
		Sizes: pkg.TypesSizes, GoVersion: pkg.Types.GoVersion(),
		Importer: importerFunc(func(path string) (*types.Package, error) {
			if own := w.program[imported[path]]; own != nil {
				return w.checkPackage(own), nil
			}
			if old := imported[path]; old != nil && w.successor(old.Path()) == nil {
				return old, nil
			}
			return w.load(path, pkg.Dir)
		}),
		Error: func(err error) {
			// A message that starts with a tab only adds a place to the one before it.
			if e, ok := errors.AsType[types.Error](err); ok && !strings.HasPrefix(e.Msg, "\t") {
				w.blame(e.Pos, e.Msg)
			}
		},
	}
	info := &types.Info{
		Uses: map[*ast.Ident]types.Object{}, Defs: map[*ast.Ident]types.Object{}, Instances: map[*ast.Ident]types.Instance{},
	}
	w.checked[pkg], _ = config.Check(pkg.PkgPath, w.fset, trees, info) // Error has had each
	for _, tree := range trees {
		if w.patched[w.fset.File(tree.FileStart)] != nil {
			w.checkNames(tree, info)
		}
	}
	return w.checked[pkg]
}

// parse returns the patched files of a package, and what their imports meant.
func (w *world) parse(pkg *packages.Package) ([]*ast.File, map[string]*types.Package) {
	imported, trees := map[string]*types.Package{}, slices.Clone(pkg.Syntax)
	for i, old := range pkg.Syntax {
		for _, spec := range old.Imports {
			if name := pkg.TypesInfo.PkgNameOf(spec); name != nil {
				imported[syntax.ImportPath(spec)] = name.Imported()
			}
		}
		f := w.files[w.fset.PositionFor(old.FileStart, false).Filename]
		if f == nil || len(f.out) == 0 {
			continue
		}
		tree, err := parser.ParseFile(w.fset, f.name, f.out, parser.SkipObjectResolution)
		trees[i], w.patched[w.fset.File(tree.FileStart)] = tree, f
		if err != nil {
			for _, patch := range f.patches {
				w.fail(patch.mend, "the file would not parse")
			}
		}
		for _, spec := range tree.Imports {
			// The file goes on calling the library by its old name.
			if was := imported[syntax.ImportPath(spec)]; was != nil && spec.Name == nil && w.successor(was.Path()) != nil {
				spec.Name = &ast.Ident{NamePos: spec.Path.Pos(), Name: was.Name()}
			}
		}
	}
	return trees, imported
}

// locate returns the original place of a position in a patched file, or zero, and the patch that wrote the text there.
func (w *world) locate(pos token.Pos) (place, *patch) {
	tok := w.fset.File(pos)
	f := w.patched[tok]
	if f == nil {
		return place{}, nil
	}
	offset, by := f.origin(tok.Offset(pos))
	return place{f, offset}, by
}

func (w *world) fail(m *mend, reason string) {
	if m != nil && m.fail(reason) {
		w.failed = true
	}
}

// blame fails the mend that an error is about, if there is one.
func (w *world) blame(pos token.Pos, message string) {
	at, by := w.locate(pos)
	if at.file == nil {
		return
	}
	if strings.Contains(message, " imported") && strings.HasSuffix(message, "and not used") {
		at.file.unused[at.offset] = by == nil
		return
	}
	at.file.errors[at.file.line(at.offset)] = true
	var culprit *mend
	for _, m := range at.file.anchors[at.offset] {
		if m.failure == "" && (culprit == nil || m.size < culprit.size) {
			culprit = m
		}
	}
	if by != nil {
		culprit = by.mend
	}
	w.fail(culprit, "the new form would not compile: "+message)
}

// checkNames fails the mends after which a name means nothing, or something else than it should.
func (w *world) checkNames(tree *ast.File, info *types.Info) {
	for n := range ast.Preorder(tree) {
		id, ok := n.(*ast.Ident)
		if !ok || id.Name == "_" || info.Defs[id] != nil && info.Uses[id] == nil {
			continue
		}
		at, by := w.locate(id.Pos())
		obj := info.Uses[id]
		var declared place
		if _, isPackage := obj.(*types.PkgName); obj != nil && !isPackage {
			declared, _ = w.locate(obj.Pos())
		}
		meant, isMember := w.meant[at]
		switch {
		case by == nil:
			if obj != nil && obj.Pkg() != nil && meant.file != nil && declared.file == nil && w.adopted[obj.Pkg().Path()] {
				at.file.captured[at.offset] = obj.Pkg().Path() + "." + id.Name
			}
			if isMember && (obj == nil || declared != meant) {
				for _, m := range w.declaring[id.Name] {
					w.fail(m, "another use of "+id.Name+" would change its meaning")
				}
			}
		case by.mend == nil:
		case obj == nil, declared != meant && by.renames, declared.file != nil && !by.renames:
			w.fail(by.mend, id.Name+" would not mean the library's "+id.Name+" here")
		case by.renames && meant.file == nil && id.Name == by.mend.rule.name && !w.isTarget(by, obj, usedType(info, id)):
			w.fail(by.mend, id.Name+" would mean something else here")
		}
	}
}

// isTarget reports whether a renamed identifier has reached the object that its rule names.
func (w *world) isTarget(by *patch, obj types.Object, t types.Type) bool {
	r := by.mend.rule
	if r.inferred && shape(by.was) != shape(t) {
		return false
	}
	if r.now == nil || obj.Parent() != nil {
		return true
	}
	pkg, err := w.adopt(w.successor(r.of.Module).Types)
	top, _, _ := strings.Cut(r.of.Name, ".")
	if owner := w.rule(manifest.Symbol{Module: r.of.Module, Name: top}); owner != nil {
		if top = owner.name; owner.path != "" {
			pkg, err = w.load(owner.path, "")
		}
	}
	return err == nil && origin(lookup(pkg, top+"."+r.name)) == origin(obj)
}

func origin(obj types.Object) types.Object {
	switch obj := obj.(type) {
	case *types.Func:
		return obj.Origin()
	case *types.Var:
		return obj.Origin()
	}
	return obj
}

// shape spells the parameter and result types of a function in the same way for both versions.
func shape(t types.Type) string {
	sig, ok := t.(*types.Signature)
	if !ok {
		return ""
	}
	text := ""
	for _, list := range []*types.Tuple{sig.Params(), sig.Results()} {
		for v := range list.Variables() {
			text += types.TypeString(v.Type(), (*types.Package).Name) + ","
		}
		text += ";"
	}
	return text
}
