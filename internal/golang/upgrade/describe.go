package upgrade

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/tools/go/packages"
)

// declaration spells an object without its package's path. Without the names of
// parameters, two spellings are the same where a user would see no change.
func declaration(obj types.Object, names bool) string {
	spell := func(t types.Type) string {
		if sig, ok := t.(*types.Signature); ok && !names {
			t = types.NewSignatureType(nil, nil, nil, unnamed(sig.Params()), unnamed(sig.Results()), sig.Variadic())
		}
		return strings.ReplaceAll(types.TypeString(t, (*types.Package).Name), "interface{}", "any")
	}
	t := obj.Type()
	switch obj := obj.(type) {
	case *types.Func:
		return "func " + obj.Name() + strings.TrimPrefix(spell(t), "func")
	case *types.TypeName:
		switch t.Underlying().(type) {
		case *types.Struct:
			return "type " + obj.Name() + " struct"
		case *types.Interface:
			return "type " + obj.Name() + " interface"
		}
		return "type " + obj.Name() + " " + spell(t.Underlying())
	case *types.Const:
		return "const " + obj.Name() + " " + spell(t)
	}
	text := "var " + obj.Name() + " " + spell(t)
	if v, ok := obj.(*types.Var); ok && v.IsField() {
		text = "field" + strings.TrimPrefix(text, "var")
	}
	if sig, ok := t.Underlying().(*types.Signature); ok && sig != t {
		text += ", a " + spell(sig)
	}
	return text
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var vars []*types.Var
	for v := range tuple.Variables() {
		vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
	}
	return types.NewTuple(vars...)
}

// successors names what may have taken the place of a name that is gone, or returns "".
func (e *explainer) successors(n name, old types.Object) string {
	var same []string
	for key, pkg := range e.now {
		if key != n.pkg && n.member == "" && pkg.Types.Scope().Lookup(n.top) != nil && !strings.Contains(pkg.PkgPath+"/", "/internal/") {
			same = append(same, pkg.PkgPath+"."+n.top)
		}
	}
	slices.Sort(same)
	type candidate struct {
		obj   types.Object
		score float64
	}
	var likely []candidate
	note := strings.FieldsFunc(e.deprecation(e.old, old), func(r rune) bool { return !token.IsIdentifier("_" + string(r)) })
	members := neighbours(e.old, name{n.pkg, n.top, "any"})
	for _, obj := range neighbours(e.now, n) {
		was, now := strings.ToLower(old.Name()), strings.ToLower(obj.Name())
		score := 1 - float64(levenshtein.ComputeDistance(was, now))/float64(max(len(was), len(now)))
		if strings.Contains(was, now) || strings.Contains(now, was) {
			score += 0.3
		}
		if slices.Contains(note, obj.Name()) {
			score++
		}
		if _, isType := obj.(*types.TypeName); isType && n.member == "" && len(members) >= 4 {
			kept := 0
			for _, member := range members {
				if (name{n.pkg, obj.Name(), member.Name()}).in(e.now) != nil {
					kept++
				}
			}
			score += 2 * float64(kept) / float64(len(members))
		}
		other := name{n.pkg, obj.Name(), ""}
		if n.member != "" {
			other = name{n.pkg, n.top, obj.Name()}
		}
		if other.in(e.old) != nil {
			score -= 0.4 // it was there beside the old name
		} else if strings.Replace(declaration(obj, false), obj.Name(), old.Name(), 1) == declaration(old, false) {
			score += 0.2
		}
		if score >= 0.7 {
			likely = append(likely, candidate{obj, score})
		}
	}
	slices.SortStableFunc(likely, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	for _, c := range likely[:min(len(likely), 3)] {
		same = append(same, declaration(c.obj, true))
	}
	if len(same) == 0 {
		return ""
	}
	return "likely in its place: " + strings.Join(same, ", or ")
}

// neighbours returns the exported names of one version among which n would be.
func neighbours(version map[string]*packages.Package, n name) (all []types.Object) {
	if version[n.pkg] == nil {
		return nil
	}
	scope := version[n.pkg].Types.Scope()
	if n.member == "" {
		for _, top := range scope.Names() {
			all = append(all, scope.Lookup(top))
		}
	} else if owner := scope.Lookup(n.top); owner != nil {
		t := owner.Type()
		if fields, ok := t.Underlying().(*types.Struct); ok {
			for field := range fields.Fields() {
				all = append(all, field)
			}
		}
		if !types.IsInterface(t) {
			t = types.NewPointer(t)
		}
		for method := range types.NewMethodSet(t).Methods() {
			all = append(all, method.Obj())
		}
	}
	return slices.DeleteFunc(all, func(obj types.Object) bool { return !obj.Exported() })
}

// docs holds, by file, the comment of each name that a line declares.
type docs map[string]map[declared]string

type declared struct {
	line int
	name string
}

// deprecation returns what one version of the library says in deprecating obj, or "".
func (e *explainer) deprecation(version map[string]*packages.Package, obj types.Object) string {
	pkg := version[e.within[obj.Pkg().Path()]]
	if pkg == nil || !e.inLibrary(obj) {
		return ""
	}
	at := pkg.Fset.Position(obj.Pos())
	comment := e.docs.of(filepath.Join(pkg.Dir, filepath.Base(at.Filename)))[declared{at.Line, obj.Name()}]
	_, note, ok := strings.Cut(comment, "Deprecated:")
	if !ok {
		return ""
	}
	note, _, _ = strings.Cut(note, "\n\n")
	return "the library says: Deprecated: " + strings.TrimSuffix(brief(note), ".")
}

func (d docs) of(path string) map[declared]string {
	if d[path] != nil {
		return d[path]
	}
	d[path] = map[declared]string{}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, path, nil, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	add := func(comment string, names ...*ast.Ident) {
		for _, id := range names {
			d[path][declared{fset.Position(id.Pos()).Line, id.Name}] = comment
		}
	}
	var group *ast.CommentGroup
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			add(node.Doc.Text(), node.Name)
			return false
		case *ast.GenDecl:
			group = node.Doc
		case *ast.TypeSpec:
			add(cmp.Or(node.Doc, group).Text(), node.Name)
		case *ast.ValueSpec:
			add(cmp.Or(node.Doc, node.Comment, group).Text(), node.Names...)
		case *ast.Field:
			add(cmp.Or(node.Doc, node.Comment).Text(), node.Names...)
		}
		return true
	})
	return d[path]
}
