package mend

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file reads rules from the library itself: from what it deprecates or marks //go:fix inline, and only forwards.

// marked is such a declaration. It has a function or a value.
type marked struct {
	pkg   *types.Package
	file  *ast.File
	fn    *ast.FuncDecl
	value ast.Expr
}

var mark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(//|/\*)?\s*Deprecated:|^//go:fix inline\b`) })

func isMarked(docs ...*ast.CommentGroup) bool {
	return slices.ContainsFunc(docs, func(doc *ast.CommentGroup) bool {
		return doc != nil && slices.ContainsFunc(doc.List, func(c *ast.Comment) bool { return mark().MatchString(c.Text) })
	})
}

// markedIn returns the marked declarations of a package, by "Name" or "Type.Method".
func (l *library) markedIn(pkg *packages.Package) map[string]marked {
	if found, ok := l.marked[pkg]; ok || pkg == nil || pkg.Types == nil {
		return found
	}
	found := map[string]marked{}
	l.marked[pkg] = found
	for _, name := range pkg.GoFiles {
		src, err := os.ReadFile(name)
		if err != nil || !bytes.Contains(src, []byte("Deprecated:")) && !bytes.Contains(src, []byte("//go:fix")) {
			continue
		}
		tree, err := parser.ParseFile(token.NewFileSet(), name, src, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		for _, decl := range tree.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				if name := decl.Name.Name; isMarked(decl.Doc) {
					if decl.Recv.NumFields() == 1 {
						owner, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(decl.Recv.List[0].Type), "*"), "[")
						name = owner + "." + name
					}
					found[name] = marked{pkg: pkg.Types, file: tree, fn: decl}
				}
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					if t, ok := spec.(*ast.TypeSpec); ok && t.Assign.IsValid() && t.TypeParams == nil && isMarked(decl.Doc, t.Doc) {
						found[t.Name.Name] = marked{pkg: pkg.Types, file: tree, value: t.Type}
					}
					// A variable is a copy, so only a constant is another name for its value.
					if v, ok := spec.(*ast.ValueSpec); ok && decl.Tok == token.CONST && v.Type == nil && isMarked(decl.Doc, v.Doc) {
						for i, value := range v.Values[:min(len(v.Values), len(v.Names))] {
							found[v.Names[i].Name] = marked{pkg: pkg.Types, file: tree, value: value}
						}
					}
				}
			}
		}
	}
	return found
}

// fromSource asks the new version about a name that it still has, and else the old one.
func (l *library) fromSource(sym manifest.Symbol) *rule {
	pkg, stays := l.old[sym.Module], l.counterpart(sym, nil) != nil
	if stays {
		pkg = l.successor(sym.Module)
	}
	top, _, isMember := strings.Cut(sym.Name, ".")
	d, ok := l.markedIn(pkg)[sym.Name]
	if !ok {
		if isMember && !stays && pkg != nil && pkg.Types != nil {
			// An embedded field has the name of its type.
			if field, ok := lookup(pkg.Types, sym.Name).(*types.Var); ok && field.Embedded() && typeName(field.Type()) != nil {
				if r := l.topRule(typeName(field.Type())); r != nil {
					return &rule{name: r.name, manual: r.manual, note: r.note}
				}
			}
		}
		return nil
	}
	r, target := &rule{optional: stays}, d.resolve(d.value)
	if d.fn != nil {
		target = d.forward(r, lookup(pkg.Types, sym.Name))
	}
	if target == nil || !target.Exported() || slices.Contains(strings.Split(target.Pkg().Path(), "/"), "internal") {
		return nil
	}
	next := manifest.Symbol{Module: target.Pkg().Path(), Name: target.Name()}
	if r.name = target.Name(); isMember {
		next = manifest.Symbol{Module: sym.Module, Name: top + "." + r.name}
	} else if target.Pkg() != pkg.Types {
		r.path = target.Pkg().Path()
	}
	if stays {
		return r
	}
	// The old version's target may have changed in turn.
	if then := l.rule(next); then != nil && !then.optional {
		if then.call != nil && r.call != nil {
			return nil
		}
		r.path, r.name, r.typeArgs, r.call = cmp.Or(then.path, r.path), then.name, then.typeArgs, cmp.Or(then.call, r.call)
		r.manual, r.note, r.inferred = then.manual, then.note, r.inferred || then.inferred
	}
	return r
}

// resolve returns the top-level object that a name or a qualified name means, or nil.
func (d marked) resolve(e ast.Expr) types.Object {
	switch e := e.(type) {
	case *ast.Ident:
		return d.pkg.Scope().Lookup(e.Name)
	case *ast.SelectorExpr:
		for _, spec := range d.file.Imports {
			for _, pkg := range d.pkg.Imports() {
				name := pkg.Name()
				if spec.Name != nil {
					name = spec.Name.Name
				}
				if spec.Path.Value == strconv.Quote(pkg.Path()) && name == types.ExprString(e.X) {
					return pkg.Scope().Lookup(e.Sel.Name)
				}
			}
		}
	}
	return nil
}

// onlyCall returns the call that is all of the function's body, or nil.
func (d marked) onlyCall() (call *ast.CallExpr) {
	if d.fn.Body == nil || len(d.fn.Body.List) != 1 {
		return nil
	}
	switch s := d.fn.Body.List[0].(type) {
	case *ast.ExprStmt:
		call, _ = s.X.(*ast.CallExpr)
	case *ast.ReturnStmt:
		if len(s.Results) == 1 {
			call, _ = s.Results[0].(*ast.CallExpr)
		}
	}
	return call
}

// forward returns the function that self hands its parameters to, unconverted, and notes in r how. Else it returns nil.
func (d marked) forward(r *rule, self types.Object) types.Object {
	from, isFunc := self.(*types.Func)
	call := d.onlyCall()
	if !isFunc || call == nil {
		return nil
	}
	was := from.Signature()
	var params []string
	for _, field := range d.fn.Type.Params.List {
		for _, name := range field.Names {
			params = append(params, name.Name)
		}
	}
	to := d.callee(call.Fun, was, params)
	if to == nil || len(params) != was.Params().Len() || was.Variadic() != call.Ellipsis.IsValid() {
		return nil
	}
	now := to.Signature()
	r.inferred = now.TypeParams().Len()+now.RecvTypeParams().Len()+was.TypeParams().Len() > 0
	same := len(call.Args) == len(params)
	var args []string
	for i, arg := range call.Args {
		n := slices.Index(params, types.ExprString(arg))
		same = same && n == i
		switch {
		case n < 0:
			args = append(args, d.constant(arg))
		case i >= now.Params().Len(), !r.inferred && !types.Identical(was.Params().At(n).Type(), now.Params().At(i).Type()):
			return nil
		case was.Variadic() && n == len(params)-1 && i == len(call.Args)-1:
			args = append(args, "$*")
		default:
			args = append(args, fmt.Sprintf("$%d", n+1))
		}
	}
	// Each parameter must be passed on, or $* would stand for more than it did.
	for _, name := range params {
		if !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return types.ExprString(arg) == name }) {
			return nil
		}
	}
	switch {
	case !r.inferred && !types.Identical(was.Results(), now.Results()), slices.Contains(args, ""), was.Variadic() != slices.Contains(args, "$*"):
		return nil
	case same:
		return to
	}
	if r.call = parse("$f(" + strings.Join(args, ", ") + ")"); r.call == nil || r.inferred {
		return nil
	}
	return to
}

// callee returns the function that a function calls, or the method that a method calls on its own receiver.
func (d marked) callee(fun ast.Expr, was *types.Signature, params []string) *types.Func {
	root, _, _ := strings.Cut(types.ExprString(fun), ".")
	if was.Recv() == nil {
		if to, ok := d.resolve(fun).(*types.Func); ok && !slices.Contains(params, root) {
			return to
		}
		return nil
	}
	sel, ok := fun.(*ast.SelectorExpr)
	if names := d.fn.Recv.List[0].Names; !ok || len(names) != 1 || types.ExprString(sel.X) != names[0].Name {
		return nil
	}
	// A receiver that is a copy does not count as addressable: the callee would now change the original.
	obj, _, _ := types.LookupFieldOrMethod(was.Recv().Type(), false, d.pkg, sel.Sel.Name)
	to, _ := obj.(*types.Func)
	return to
}

// constant returns the template for an argument that is the same wherever and whenever it is evaluated, or "".
func (d marked) constant(arg ast.Expr) string {
	text := types.ExprString(arg)
	obj := d.resolve(arg)
	if _, ok := arg.(*ast.BasicLit); ok || obj == nil && slices.Contains([]string{"nil", "true", "false"}, text) {
		return text
	}
	if _, ok := obj.(*types.Const); ok && obj.Exported() {
		return "{" + obj.Pkg().Path() + "}." + obj.Name()
	}
	for _, name := range []string{"Background", "TODO"} {
		imported := slices.ContainsFunc(d.file.Imports, func(spec *ast.ImportSpec) bool { return spec.Name == nil && spec.Path.Value == `"context"` })
		if imported && text == "context."+name+"()" {
			return "{context}." + name + "()"
		}
	}
	return ""
}
