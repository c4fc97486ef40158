package surface

import (
	"go/ast"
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

// wrapped returns the function to which decl does nothing but hand its arguments.
func (f *goFile) wrapped(decl *ast.FuncDecl, inline bool) GoForward {
	if decl.Body == nil || len(decl.Body.List) != 1 {
		return GoForward{}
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
	call, ok := only.(*ast.CallExpr)
	if !ok {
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
