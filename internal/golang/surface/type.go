package surface

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/manifest"
)

// GoType is a type as a list of terms, without the names of parameters. An
// exported named type has its Module, so that it can be followed when it moves;
// any other term has only a Name.
type GoType []manifest.Symbol

func goTerm(text string) GoType { return GoType{{Name: text}} }

func (f *goFile) typeOf(expr ast.Expr) GoType {
	if sym, ok := f.symbolOf(expr); ok {
		return GoType{sym}
	}
	switch t := ast.Unparen(expr).(type) {
	case *ast.StarExpr:
		return append(goTerm("*"), f.typeOf(t.X)...)
	case *ast.Ellipsis:
		return append(goTerm("..."), f.typeOf(t.Elt)...)
	case *ast.ArrayType:
		if t.Len == nil {
			return append(goTerm("[]"), f.typeOf(t.Elt)...)
		}
		return slices.Concat(goTerm("array"), f.typeOf(t.Len), f.typeOf(t.Elt))
	case *ast.MapType:
		return slices.Concat(goTerm("map"), f.typeOf(t.Key), f.typeOf(t.Value))
	case *ast.ChanType:
		return append(goTerm("chan"+strconv.Itoa(int(t.Dir))), f.typeOf(t.Value)...)
	case *ast.FuncType:
		return slices.Concat(goTerm("func"), f.fieldTypes(t.TypeParams), f.fieldTypes(t.Params), f.fieldTypes(t.Results))
	case *ast.InterfaceType:
		if len(t.Methods.List) == 0 {
			return goTerm("any")
		}
		return append(goTerm("interface"), f.members(t.Methods)...)
	case *ast.StructType:
		return append(goTerm("struct"), f.members(t.Fields)...)
	case *ast.IndexExpr, *ast.IndexListExpr:
		generic, args := splitGoInstance(t)
		instance := append(goTerm("["), f.typeOf(generic)...)
		for _, arg := range args {
			instance = append(instance, f.typeOf(arg)...)
		}
		return append(instance, goTerm("]")...)
	}
	return goTerm(types.ExprString(expr))
}

// fieldTypes returns the type of each parameter or result, and a closing term.
func (f *goFile) fieldTypes(list *ast.FieldList) (terms GoType) {
	if list != nil {
		for _, field := range list.List {
			terms = append(terms, slices.Repeat(f.typeOf(field.Type), max(len(field.Names), 1))...)
		}
	}
	return append(terms, goTerm(")")...)
}

// members returns the names and types of fields or methods, sorted by name.
func (f *goFile) members(list *ast.FieldList) GoType {
	var members []GoType
	for _, field := range list.List {
		if len(field.Names) == 0 {
			members = append(members, append(goTerm("embedded"), f.typeOf(field.Type)...))
		}
		for _, name := range field.Names {
			members = append(members, append(goTerm(name.Name), f.typeOf(field.Type)...))
		}
	}
	slices.SortStableFunc(members, func(a, b GoType) int { return strings.Compare(a[0].Name, b[0].Name) })
	return append(slices.Concat(members...), goTerm("}")...)
}

// numberTypeParams replaces type parameters in t by their positions, since their names do not matter.
func numberTypeParams(t GoType, params *ast.FieldList) GoType {
	names := goParamNames(params)
	for i, term := range t {
		if n := slices.Index(names, term.Name); n >= 0 {
			t[i] = manifest.Symbol{Name: "$" + strconv.Itoa(n)}
		}
	}
	return t
}

// goParamNames returns a name for each parameter, "_" where it has none.
func goParamNames(list *ast.FieldList) (names []string) {
	if list == nil {
		return nil
	}
	for _, field := range list.List {
		if len(field.Names) == 0 {
			names = append(names, "_")
		} else {
			names = append(names, goFieldNames(field)...)
		}
	}
	return names
}

func goFieldNames(field *ast.Field) (names []string) {
	if len(field.Names) == 0 {
		return []string{goTypeName(field.Type)}
	}
	for _, name := range field.Names {
		names = append(names, name.Name)
	}
	return names
}

// goTypeName returns the name of a receiver's or an embedded field's type.
func goTypeName(expr ast.Expr) string {
	generic, _ := splitGoInstance(ast.Unparen(expr))
	switch t := generic.(type) {
	case *ast.StarExpr:
		return goTypeName(t.X)
	case *ast.SelectorExpr:
		return t.Sel.Name
	case *ast.Ident:
		return t.Name
	}
	return ""
}
