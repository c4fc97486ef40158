package goshim

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/golang/edit"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// forward serves a name that has a new home, once for each declaration that build tags give it there.
func (a *adder) forward(l *layer, move manifest.Move) error {
	home := a.tree.find(move.To.Module, l.module)
	switch {
	case home.err != nil:
		return fmt.Errorf("its new home, %s, cannot be read: %w", home.path, home.err)
	case home.decls[move.To.Name] == nil:
		return fmt.Errorf("its new home, %s, does not exist", move.To)
	case !token.IsExported(move.To.Name) && home != l.pkg:
		return fmt.Errorf("its new home, %s, is not exported", move.To)
	}
	var pieces []piece
	for _, d := range home.decls[move.To.Name] {
		w := &forwarder{adder: a, layer: l, home: home, decl: d, typeArgs: map[string]string{}}
		code := w.declare(move)
		if w.err != nil {
			return w.err
		}
		doc := fmt.Sprintf("// %s has moved.\n//\n%s//\n//go:fix inline\n", move.From.Name, a.deprecated("Use "+move.Target()+" instead."))
		pieces = append(pieces, piece{constraintOf(d.file), doc + code})
	}
	return a.admit(l, []string{move.From.Name}, pieces)
}

// forwarder writes what stands for one declaration. It keeps the first reason why it cannot.
type forwarder struct {
	*adder
	decl
	layer *layer
	home  *pkg
	// typeArgs gives the type that the row puts for a type parameter.
	typeArgs map[string]string
	err      error
}

func (w *forwarder) fail(err error) { w.err = cmp.Or(w.err, err) }

func (w *forwarder) declare(move manifest.Move) string {
	name, target := move.From.Name, ref(move.To)
	switch node := w.node.(type) {
	case *ast.FuncDecl:
		params, args := w.generics(node.Type.TypeParams, move.TypeArgs)
		return "func " + name + params + w.function(node.Type, target+args)
	case *ast.TypeSpec:
		params, args := w.generics(node.TypeParams, move.TypeArgs)
		if params != "" {
			w.fail(w.layer.needGo("1.24", "a generic alias"))
		}
		w.fail(w.layer.needGo("1.9", "an alias"))
		return "type " + name + params + " = " + target + args
	}
	if w.kind == token.VAR {
		w.fail(errors.New("it is a variable, and Go has no alias for one: a copy would not see assignments to the other"))
	}
	w.generics(nil, move.TypeArgs)
	return "const " + name + " = " + target
}

// field is one parameter or result.
type field struct {
	name string
	typ  ast.Expr
}

// fields flattens a list, and names the entries that have no name or one that the callee needs.
func (w *forwarder) fields(list *ast.FieldList, prefix, callee string) (all []field) {
	if list == nil {
		return nil
	}
	for _, f := range list.List {
		if len(f.Names) == 0 {
			all = append(all, field{"_", f.Type})
		}
		for _, id := range f.Names {
			all = append(all, field{id.Name, f.Type})
		}
	}
	needed := words(callee)
	for i := range all {
		if all[i].name == "_" || needed[all[i].name] {
			span := w.file.SpanOf(w.node)
			all[i].name = fresh(fmt.Sprint(prefix, i), words(string(w.file.Src[span.Start:span.End])+" "+callee))
		}
	}
	return all
}

// generics returns the type parameters that the row leaves open, and the arguments of the target, both in brackets.
func (w *forwarder) generics(list *ast.FieldList, rowArgs string) (params, args string) {
	all, given := w.fields(list, "T", ""), splitTypeArgs(rowArgs)
	if len(given) > len(all) {
		w.fail(fmt.Errorf("the row gives %d type arguments, and its new home takes %d", len(given), len(all)))
		return "", ""
	}
	if len(all) == 0 {
		return "", ""
	}
	w.fail(w.layer.needGo("1.18", "generic code"))
	for i, arg := range given {
		w.typeArgs[all[i].name] = arg
	}
	for _, f := range all[len(given):] {
		params += f.name + " " + w.typeText(f.typ) + ","
		given = append(given, f.name)
	}
	if params != "" {
		params = "[" + params + "]"
	}
	return params, "[" + strings.Join(given, ", ") + "]"
}

// splitTypeArgs returns each type argument of a row, with refs for its named types.
func splitTypeArgs(text string) (args []string) {
	if text == "" {
		return nil
	}
	text = edit.ReplaceQualified(text, func(importPath, name string) string { return ref(manifest.Symbol{Module: importPath, Name: name}) })
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case r == '[':
			depth++
		case r == ']':
			depth--
		case r == ',' && depth == 0:
			args, start = append(args, text[start:i]), i+1
		}
	}
	return append(args, text[start:])
}

// function returns a signature, and a body that passes every argument on.
func (w *forwarder) function(sig *ast.FuncType, callee string) string {
	var params, args, results []string
	for _, f := range w.fields(sig.Params, "p", callee) {
		params = append(params, f.name+" "+w.typeText(f.typ))
		if _, variadic := f.typ.(*ast.Ellipsis); variadic {
			f.name += "..."
		}
		args = append(args, f.name)
	}
	for _, f := range w.fields(sig.Results, "r", "") {
		results = append(results, w.typeText(f.typ))
	}
	body := callee + "(" + strings.Join(args, ", ") + ")"
	if len(results) > 0 {
		body = "return " + body
	}
	// gofmt drops the parentheses that the results do not need.
	return fmt.Sprintf("(%s) (%s) {\n%s\n}", strings.Join(params, ", "), strings.Join(results, ", "), body)
}

// typeText returns a type of the new home as the old package has to write it.
func (w *forwarder) typeText(typ ast.Expr) string {
	var edits []replacement
	for n := range ast.Preorder(typ) {
		switch n := n.(type) {
		case *ast.StructType:
			w.checkMembers(n.Fields)
		case *ast.InterfaceType:
			w.checkMembers(n.Methods)
		case *ast.Ident:
			if slices.Contains(w.file.Free(n.Name), n) {
				edits = append(edits, w.qualify(n))
			} else if arg, ok := w.typeArgs[n.Name]; ok {
				edits = append(edits, replacement{w.file.SpanOf(n), arg})
			}
		}
	}
	return splice(w.file, w.file.SpanOf(typ), edits)
}

// checkMembers refuses a type literal that would be another type in another package.
func (w *forwarder) checkMembers(members *ast.FieldList) {
	for _, member := range members.List {
		for _, id := range member.Names {
			if !id.IsExported() && w.home != w.layer.pkg {
				w.fail(fmt.Errorf("its signature has the unexported member %s", id.Name))
			}
		}
	}
}

func (w *forwarder) qualify(id *ast.Ident) replacement {
	if w.home.decls[id.Name] != nil {
		if !id.IsExported() && w.home != w.layer.pkg {
			w.fail(fmt.Errorf("its signature uses %s.%s, which is not exported", w.home.path, id.Name))
		}
		return replacement{w.file.SpanOf(id), ref(manifest.Symbol{Module: w.home.path, Name: id.Name})}
	}
	if sym, span, ok := w.foreign(w.file, id, w.layer.module); ok {
		return replacement{span, ref(sym)}
	}
	if types.Universe.Lookup(id.Name) == nil || w.layer.decls[id.Name] != nil {
		w.fail(fmt.Errorf("its signature uses %s, which %s cannot name", id.Name, w.layer.path))
	}
	return replacement{w.file.SpanOf(id), id.Name}
}

// foreign returns the name of another package that a free identifier starts, and the bytes that spell it.
func (a *adder) foreign(f *syntax.File, id *ast.Ident, from *syntax.Module) (manifest.Symbol, syntax.Span, bool) {
	importPath, dot := a.imported(f, id.Name, from)
	if sel := f.Selector(id); sel != nil && !dot {
		return manifest.Symbol{Module: importPath, Name: sel.Sel.Name}, f.SpanOf(sel), importPath != ""
	}
	return manifest.Symbol{Module: importPath, Name: id.Name}, f.SpanOf(id), dot
}

// imported returns the import that gives a file a name, if any, and whether it is a dot import.
func (a *adder) imported(f *syntax.File, name string, from *syntax.Module) (importPath string, dot bool) {
	for _, spec := range f.Imports {
		importPath := syntax.ImportPath(spec)
		switch {
		case importPath == "C": // each package has C types of its own
		case spec.Name == nil:
			known, _ := a.tree.project.PackageName(f, importPath)
			if guess, _ := syntax.GuessName(importPath); cmp.Or(known, guess) == name {
				return importPath, false
			}
		case spec.Name.Name == name:
			return importPath, false
		case spec.Name.Name == "." && token.IsExported(name) && a.tree.find(importPath, from).decls[name] != nil:
			return importPath, true
		}
	}
	return "", false
}
