package mend

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/packages"
)

// doubtImplementations notes the methods by which a type of pkg has a changed interface that is asked for at run
// time, by pkg or by the library. The program never says that the type is meant to have it, so they are not mended.
func (p *planner) doubtImplementations(pkg *packages.Package) {
	for imported := range packages.Postorder([]*packages.Package{pkg}) {
		if pkg.TypesInfo == nil || imported.Types == nil || p.successor(imported.PkgPath) == nil {
			continue
		}
		for _, name := range imported.Types.Scope().Names() {
			declared, isType := imported.Types.Scope().Lookup(name).(*types.TypeName)
			if !isType || !types.IsInterface(declared.Type()) {
				continue
			}
			required := declared.Type().Underlying().(*types.Interface)
			for method := range required.Methods() {
				if r := p.memberRule(declared.Type(), []int{0}, method.Name()); r != nil && (p.assertedIn(pkg)[name] || p.assertedIn(imported)[name]) {
					p.doubtMethod(pkg, required, method, r)
				}
			}
		}
	}
}

func (p *planner) doubtMethod(pkg *packages.Package, required *types.Interface, method *types.Func, r *rule) {
	for _, name := range pkg.Types.Scope().Names() {
		declared, isType := pkg.Types.Scope().Lookup(name).(*types.TypeName)
		if !isType || !types.Implements(types.NewPointer(declared.Type()), required) {
			continue
		}
		own, _, _ := types.LookupFieldOrMethod(declared.Type(), true, method.Pkg(), method.Name())
		if own == nil {
			continue
		}
		if at := p.declaration(pkg.Fset, own); at.file != nil && p.own[at] == nil {
			p.change(at, r, r.name).fail(name + " no longer has this interface, and a type assertion asks for it")
		}
	}
}

// assertedIn returns the names of the types in a package's type assertions and type switches.
func (p *planner) assertedIn(pkg *packages.Package) map[string]bool {
	if names, ok := p.asserted[pkg]; ok {
		return names
	}
	names := map[string]bool{}
	p.asserted[pkg] = names
	for _, path := range pkg.GoFiles {
		tree, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		for n := range ast.Preorder(tree) {
			var asked []ast.Expr
			switch n := n.(type) {
			case *ast.TypeAssertExpr:
				asked = append(asked, n.Type)
			case *ast.CaseClause:
				asked = n.List
			}
			for _, e := range asked {
				if id := nameOf(e); id != nil {
					names[id.Name] = true
				}
			}
		}
	}
	return names
}
