package upgrade

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/packages"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// An explainer finds the change in the library that is behind a compile error.
type explainer struct {
	// old and now are the library's packages, by their path within the module.
	old, now map[string]*packages.Package
	// within gives that path for a package of either version.
	within map[string]string
	// used holds the fields and methods of the library that each file used before, by file and name.
	used map[[2]string][]types.Object
	docs docs
}

// explain turns problems into findings with their causes.
func (j *job) explain(problems []problem, before []build, library map[string]*packages.Package) (found []finding.Finding) {
	if len(problems) == 0 {
		return nil
	}
	e := &explainer{
		old: map[string]*packages.Package{}, now: map[string]*packages.Package{},
		within: map[string]string{}, used: map[[2]string][]types.Object{}, docs: docs{},
	}
	index := func(into map[string]*packages.Package, pkg *packages.Package) {
		if key := strings.TrimPrefix(pkg.PkgPath, pkg.Module.Path); into[key] == nil && pkg.Types != nil {
			into[key], e.within[pkg.PkgPath] = pkg, key
		}
	}
	for _, pkg := range library {
		index(e.now, pkg)
	}
	for _, b := range before {
		for pkg := range packages.Postorder(b.pkgs) {
			if pkg.Module != nil && slices.Contains(j.oldPaths(), pkg.Module.Path) {
				index(e.old, pkg)
			}
		}
		for _, pkg := range b.pkgs {
			for id, obj := range pkg.TypesInfo.Uses {
				if !e.inLibrary(obj) || obj.Parent() != nil {
					continue
				}
				if key := [2]string{pkg.Fset.File(id.Pos()).Name(), id.Name}; !slices.Contains(e.used[key], obj) {
					e.used[key] = append(e.used[key], obj)
				}
			}
		}
	}
	text := newLines(j.staged)
	for _, p := range problems {
		f := text.finding(p.place)
		if f.Advice = p.advice; p.pkg != nil {
			e.addCause(&f, p)
		}
		if rest, ok := strings.CutPrefix(p.message, "could not import "); ok {
			path, _, _ := strings.Cut(rest, ":")
			if below, ours := strings.CutPrefix(path, j.target.Path); ours && e.old[below] != nil && e.now[below] == nil {
				f.Message, f.Old = j.target.String()+" has no package "+path, e.old[below].PkgPath
			}
		}
		f.Message += p.build.condition()
		found = append(found, f)
	}
	return found
}

func (e *explainer) inLibrary(obj types.Object) bool {
	if obj == nil || obj.Pkg() == nil {
		return false
	}
	_, ok := e.within[obj.Pkg().Path()]
	return ok
}

// A name is a top-level name of the library, or a member of one.
type name struct{ pkg, top, member string }

// in returns what a name is in one version, or nil.
func (n name) in(version map[string]*packages.Package) types.Object {
	pkg := version[n.pkg]
	if pkg == nil {
		return nil
	}
	obj := pkg.Types.Scope().Lookup(n.top)
	if obj != nil && n.member != "" {
		obj, _, _ = types.LookupFieldOrMethod(obj.Type(), true, pkg.Types, n.member)
	}
	return obj
}

// typeName returns the name of a type of the library, or of a pointer to one.
func (e *explainer) typeName(t types.Type) (name, bool) {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := t.(interface{ Obj() *types.TypeName }); ok && e.inLibrary(named.Obj()) {
		return name{pkg: e.within[named.Obj().Pkg().Path()], top: named.Obj().Name()}, true
	} else if alias, ok := t.(*types.Alias); ok {
		return e.typeName(alias.Rhs())
	}
	return name{}, false
}

// memberName returns the name of a member of t, which may have it from a type of the library that it embeds.
func (e *explainer) memberName(t types.Type, member string) (name, bool) {
	n, ok := e.typeName(t)
	if n.member = member; ok || t == nil {
		return n, ok
	}
	if pointer, isPointer := t.Underlying().(*types.Pointer); isPointer {
		t = pointer.Elem()
	}
	if fields, isStruct := t.Underlying().(*types.Struct); isStruct {
		for field := range fields.Fields() {
			n, ok = e.typeName(field.Type())
			if n.member = member; ok && field.Embedded() && n.in(e.old) != nil {
				return n, true
			}
		}
	}
	return name{}, false
}

// suspects returns the library's names that the code at a position rests on, the nearest first.
func (e *explainer) suspects(pkg *packages.Package, pos token.Pos) (names []name) {
	i := slices.IndexFunc(pkg.Syntax, func(f *ast.File) bool { return f.FileStart <= pos && pos <= f.FileEnd })
	if i < 0 {
		return nil
	}
	info := pkg.TypesInfo
	add := func(n name, ok bool) {
		if ok {
			names = append(names, n)
		}
	}
	var consider func(ast.Node)
	consider = func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Ident:
			if obj := info.Uses[node]; e.inLibrary(obj) && obj.Parent() == obj.Pkg().Scope() {
				add(name{pkg: e.within[obj.Pkg().Path()], top: node.Name}, true)
			}
		case *ast.SelectorExpr:
			qualifier, _ := node.X.(*ast.Ident)
			if imported, ok := info.Uses[qualifier].(*types.PkgName); ok {
				key, ours := e.within[imported.Imported().Path()]
				add(name{pkg: key, top: node.Sel.Name}, ours)
			} else {
				add(e.memberName(info.TypeOf(node.X), node.Sel.Name))
				consider(node.X)
			}
		case *ast.CallExpr:
			consider(ast.Unparen(node.Fun))
		case *ast.IndexExpr:
			consider(node.X)
		case *ast.CompositeLit:
			for _, element := range node.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok && pair.Pos() <= pos && pos < pair.End() {
					if key, ok := pair.Key.(*ast.Ident); ok {
						add(e.memberName(info.TypeOf(node), key.Name))
					}
				}
			}
			consider(node.Type)
		case *ast.BinaryExpr:
			consider(node.X)
			consider(node.Y)
		case *ast.AssignStmt:
			for _, side := range slices.Concat(node.Rhs, node.Lhs) {
				consider(side)
			}
		}
	}
	path, _ := astutil.PathEnclosingInterval(pkg.Syntax[i], pos, pos+1)
	for _, node := range path {
		consider(node)
		if _, ok := node.(ast.Stmt); ok {
			break
		}
	}
	return names
}

var unimplemented = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:does not (?:implement|satisfy) (\S+)|impossible type).* \((?:missing|wrong type for) method (\w+)\)`)
})

// addCause adds to a finding what changed in the library, if that can be told.
func (e *explainer) addCause(f *finding.Finding, p problem) {
	if parts := unimplemented().FindStringSubmatch(p.message); parts != nil && e.addInterface(f, parts[1], parts[2]) {
		return
	}
	for _, n := range e.suspects(p.pkg, p.pos) {
		old, now := n.in(e.old), n.in(e.now)
		if used := e.used[[2]string{p.path, n.member}]; old == nil && len(used) > 0 && !slices.ContainsFunc(used, func(o types.Object) bool { return declaration(o, false) != declaration(used[0], false) }) {
			old = used[0] // its type has been renamed
		}
		switch {
		case old == nil, now != nil && declaration(old, false) == declaration(now, false):
			continue
		case now == nil && !strings.Contains(p.message, old.Name()):
			continue
		case now == nil:
			if n.member != "" {
				f.Rule = finding.Member
			}
			f.Message += "; it was: " + declaration(old, true)
			f.Advice = finding.Join(e.deprecation(e.old, old), e.successors(n, old))
		default:
			if callable(old) && callable(now) {
				f.Rule = finding.Signature
			}
			f.Message += "; it was: " + declaration(old, true) + "; it is now: " + declaration(now, true)
			f.Advice = e.deprecation(e.now, now)
		}
		f.Old = strings.TrimSuffix(old.Pkg().Path()+"."+n.top+"."+n.member, ".")
		return
	}
}

func callable(obj types.Object) bool {
	_, ok := obj.Type().Underlying().(*types.Signature)
	return ok
}

// addInterface says what the library's interface, as a message spells it, has gained or changed.
func (e *explainer) addInterface(f *finding.Finding, spelled, method string) bool {
	spelled, _, _ = strings.Cut(spelled, "[")
	dot := strings.LastIndexByte(spelled, '.')
	for key, pkg := range e.now {
		n := name{key, spelled[dot+1:], method}
		qualifier := strings.Trim(spelled[:max(dot, 0)], `"`)
		if qualifier != pkg.Name && qualifier != pkg.PkgPath || n.in(e.now) == nil {
			continue
		}
		wanted, ok := pkg.Types.Scope().Lookup(n.top).Type().Underlying().(*types.Interface)
		if !ok {
			continue
		}
		// The compiler names one method at a time.
		var changes []string
		for now := range wanted.Methods() {
			if old := (name{key, n.top, now.Name()}).in(e.old); old == nil {
				changes = append(changes, "gained "+declaration(now, true))
			} else if declaration(old, false) != declaration(now, false) {
				changes = append(changes, "changed "+declaration(old, true)+" to "+declaration(now, true))
			}
		}
		const most = 6
		if len(changes) > most {
			changes = append(slices.DeleteFunc(changes, func(c string) bool { return !strings.Contains(c, " "+method+"(") }), "changed in other methods too")
		}
		f.Rule = finding.Override
		if old := (name{pkg: key, top: n.top}).in(e.old); old != nil && len(changes) > 0 {
			f.Old = old.Pkg().Path() + "." + n.top + "." + method
			f.Message += "; " + pkg.Name + "." + n.top + " " + strings.Join(changes, ", and ")
		} else {
			f.Message += "; " + pkg.Name + "." + n.top + " has " + declaration(n.in(e.now), true)
		}
		return true
	}
	return false
}
