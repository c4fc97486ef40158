package surface

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/manifest"
)

// GoForwarder is a way in which one name stands for another, as reports word it.
type GoForwarder string

// The kinds of forwarder.
const (
	GoAlias       GoForwarder = "alias"
	GoDefinedType GoForwarder = "defined type"
	GoReexport    GoForwarder = "re-export"
	GoWrapper     GoForwarder = "wrapper"
	// GoAdapter is a function marked for inlining that calls another with other arguments.
	GoAdapter GoForwarder = "adapter"
)

// GoForward says which exported name a declaration stands for. It is zero if none.
type GoForward struct {
	How GoForwarder
	To  manifest.Symbol
	// TypeArgs is as in [manifest.Move].
	TypeArgs string
}

// forwardTo returns the forward to expr, if that is an exported name, with at most predeclared types as arguments.
func (f *goFile) forwardTo(how GoForwarder, expr ast.Expr) GoForward {
	generic, args := splitGoInstance(expr)
	var names []string
	for _, arg := range args {
		name := types.ExprString(arg)
		if _, ok := types.Universe.Lookup(name).(*types.TypeName); !ok {
			return GoForward{}
		}
		names = append(names, name)
	}
	to, ok := f.symbolOf(generic)
	if !ok {
		return GoForward{}
	}
	return GoForward{how, to, strings.Join(names, ", ")}
}

// symbolOf returns the exported top-level name that expr is.
func (f *goFile) symbolOf(expr ast.Expr) (manifest.Symbol, bool) {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return manifest.Symbol{Module: f.importPath, Name: expr.Name}, expr.IsExported()
	case *ast.SelectorExpr:
		if qualifier, ok := expr.X.(*ast.Ident); ok && f.imports[qualifier.Name] != "" {
			return manifest.Symbol{Module: f.imports[qualifier.Name], Name: expr.Sel.Name}, expr.Sel.IsExported()
		}
	}
	return manifest.Symbol{}, false
}

// onlyCall returns the call that is all of a function's body, or nil.
func onlyCall(decl *ast.FuncDecl) *ast.CallExpr {
	if decl.Body == nil || len(decl.Body.List) != 1 {
		return nil
	}
	var only ast.Expr
	switch stmt := decl.Body.List[0].(type) {
	case *ast.ExprStmt:
		only = stmt.X
	case *ast.ReturnStmt:
		if len(stmt.Results) == 1 {
			only = stmt.Results[0]
		}
	}
	call, _ := only.(*ast.CallExpr)
	return call
}

// reading is a forward that holds if each of the names is a type. Syntax does not tell a conversion from a call.
type reading struct {
	GoForward
	types []manifest.Symbol
}

// converting returns the ways to read decl as a wrapper that does nothing but convert its arguments or its result.
func (f *goFile) converting(decl *ast.FuncDecl) (readings []reading) {
	params := goParamNames(decl.Type.Params)
	hidden := func(expr ast.Expr) bool {
		first, _, _ := strings.Cut(strings.TrimLeft(types.ExprString(expr), "(*"), ".")
		return slices.Contains(params, first)
	}
	// operand returns what expr converts, or else expr.
	operand := func(expr ast.Expr, names *[]manifest.Symbol) ast.Expr {
		call, ok := expr.(*ast.CallExpr)
		if !ok || len(call.Args) != 1 || hidden(call.Fun) {
			return expr
		}
		to := ast.Unparen(call.Fun)
		if pointer, ok := to.(*ast.StarExpr); ok {
			to = pointer.X
		}
		if sym, ok := f.symbolOf(to); ok {
			*names = append(*names, sym)
		} else if _, ok := types.Universe.Lookup(types.ExprString(to)).(*types.TypeName); !ok {
			return expr
		}
		return call.Args[0]
	}
	read := func(call *ast.CallExpr, names []manifest.Symbol) {
		var args []ast.Expr
		for _, arg := range call.Args {
			args = append(args, operand(arg, &names))
		}
		if to := f.forwardTo(GoWrapper, call.Fun); !to.To.IsZero() && !hidden(call.Fun) && passesOn(decl.Type.Params, args) {
			readings = append(readings, reading{to, names})
		}
	}
	if call := onlyCall(decl); call != nil && decl.Type.TypeParams == nil {
		var names []manifest.Symbol
		if inner, ok := operand(call, &names).(*ast.CallExpr); ok && inner != call {
			read(inner, names)
		}
		read(call, nil)
	}
	return readings
}

// settleWrappers gives each function the first of its readings that the tree bears out.
func (t *Go) settleWrappers() {
	noType := func(sym manifest.Symbol) bool { return t.Decl(sym) == nil || t.Decl(sym).Kind != token.TYPE }
	for _, pkg := range t.Packages {
		for _, d := range pkg.Decls {
			for _, r := range d.readings {
				if d.Forward.How != GoWrapper && noType(r.To) && !slices.ContainsFunc(r.types, noType) {
					d.Forward, d.Converts = r.GoForward, true
				}
			}
		}
	}
}

// wrapped returns the function to which decl does nothing but hand its arguments.
func (f *goFile) wrapped(decl *ast.FuncDecl, inline bool) GoForward {
	call := onlyCall(decl)
	if call == nil {
		return GoForward{}
	}
	callee := call.Fun
	if generic, args := splitGoInstance(callee); passesOn(decl.Type.TypeParams, args) {
		callee = generic
	}
	// A parameter may hide an import, and then this is a call of its method.
	first, _, _ := strings.Cut(types.ExprString(callee), ".")
	switch {
	case slices.Contains(goParamNames(decl.Type.Params), first):
	case passesOn(decl.Type.Params, call.Args):
		return f.forwardTo(GoWrapper, callee)
	case inline:
		return f.forwardTo(GoAdapter, callee)
	}
	return GoForward{}
}

// passesOn reports whether args are exactly the params, in order.
func passesOn(params *ast.FieldList, args []ast.Expr) bool {
	return slices.EqualFunc(goParamNames(params), args, func(name string, arg ast.Expr) bool {
		id, ok := arg.(*ast.Ident)
		return ok && id.Name == name
	})
}

func splitGoInstance(expr ast.Expr) (generic ast.Expr, args []ast.Expr) {
	switch expr := expr.(type) {
	case *ast.IndexExpr:
		return expr.X, []ast.Expr{expr.Index}
	case *ast.IndexListExpr:
		return expr.X, expr.Indices
	}
	return expr, nil
}
