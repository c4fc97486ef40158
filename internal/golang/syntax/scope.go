package syntax

import (
	"go/ast"
	"go/token"
	"iter"
	"maps"
	"slices"
)

// Free returns the uses of a name that no local declaration explains: those of
// an import, of the package's own names, of a dot import's, or of a builtin.
func (f *File) Free(name string) []*ast.Ident {
	f.resolve()
	return f.free[name]
}

// FreeNames yields, in order, the names that have a Free use.
func (f *File) FreeNames() iter.Seq[string] {
	f.resolve()
	return slices.Values(slices.Sorted(maps.Keys(f.free)))
}

// Shadowed reports whether a local declaration of name is in scope at an offset.
func (f *File) Shadowed(name string, offset int) bool {
	f.resolve()
	spans := f.locals[name]
	i, _ := slices.BinarySearchFunc(spans, offset, func(s Span, offset int) int { return s.End - 1 - offset })
	return i < len(spans) && spans[i].Start <= offset
}

// Selector returns the selector whose left side is id, or nil.
func (f *File) Selector(id *ast.Ident) *ast.SelectorExpr { return f.qualifying[id] }

// MayBeField reports whether id is a key of a composite literal whose type does not tell a field from a value.
func (f *File) MayBeField(id *ast.Ident) bool { return f.keys[id] }

// Embedded reports whether a type name is an embedded field of a struct, and so names that field too.
func (f *File) Embedded(name ast.Expr) bool { return f.embedded[name] }

// Indexed reports whether type arguments or an index follow the expression.
func (f *File) Indexed(name ast.Expr) bool { return f.indexed[name] }

func (f *File) resolve() {
	if f.locals != nil {
		return
	}
	f.locals, f.free = map[string][]Span{}, map[string][]*ast.Ident{}
	f.qualifying, f.keys = map[*ast.Ident]*ast.SelectorExpr{}, map[*ast.Ident]bool{}
	f.embedded, f.indexed = map[ast.Expr]bool{}, map[ast.Expr]bool{}

	r := resolver{File: f, naming: map[*ast.Ident]bool{f.Name: true}, structs: structTypes(f.File), elided: map[ast.Expr]ast.Expr{}}
	ast.PreorderStack(f.File, nil, r.visit)
	for name, spans := range f.locals {
		f.locals[name] = merge(spans)
	}
	for _, id := range r.uses {
		if !f.Shadowed(id.Name, f.Offset(id.Pos())) {
			f.free[id.Name] = append(f.free[id.Name], id)
		}
	}
}

// merge returns the union of spans as sorted, disjoint ones.
func merge(spans []Span) (merged []Span) {
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, s.End)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// resolver records where each local name is in scope, by the rules of the language specification.
type resolver struct {
	*File
	// naming holds the identifiers that declare or select something, and so look nothing up.
	naming map[*ast.Ident]bool
	uses   []*ast.Ident
	// structs holds the file's top-level struct types, and elided the types that inner literals leave out.
	structs map[string]bool
	elided  map[ast.Expr]ast.Expr
}

func (r *resolver) visit(n ast.Node, stack []ast.Node) bool {
	switch n := n.(type) {
	case *ast.Ident:
		if !r.naming[n] {
			r.uses = append(r.uses, n)
		}
		delete(r.naming, n)
	case *ast.ImportSpec:
		return false
	case *ast.SelectorExpr:
		r.naming[n.Sel] = true
		if id, ok := n.X.(*ast.Ident); ok {
			r.qualifying[id] = n
		}
	case *ast.LabeledStmt:
		r.naming[n.Label] = true
	case *ast.BranchStmt:
		r.naming[n.Label] = true
	case *ast.Field:
		for _, name := range n.Names {
			r.naming[name] = true
		}
	case *ast.IndexExpr:
		r.indexed[n.X] = true
	case *ast.IndexListExpr:
		r.indexed[n.X] = true
	case *ast.StructType:
		r.noteEmbedded(n)
	case *ast.CompositeLit:
		r.noteKeys(n)
	default:
		r.declarations(n, stack)
	}
	return true
}

func (r *resolver) declarations(n ast.Node, stack []ast.Node) {
	switch n := n.(type) {
	case *ast.FuncDecl:
		r.naming[n.Name] = true
		r.fields(n.Name.End(), n.End(), n.Type.TypeParams)
		if n.Recv != nil && len(n.Recv.List) > 0 {
			_, params := typeName(n.Recv.List[0].Type)
			r.declare(n.Name.End(), n.End(), params...)
		}
		if n.Body != nil {
			r.fields(n.Body.Pos(), n.End(), n.Recv, n.Type.Params, n.Type.Results)
		}
	case *ast.FuncLit:
		r.fields(n.Body.Pos(), n.End(), n.Type.Params, n.Type.Results)
	case *ast.TypeSpec:
		r.declare(n.Pos(), blockEnd(stack), n.Name)
		r.fields(n.Name.End(), n.End(), n.TypeParams)
	case *ast.ValueSpec:
		for _, name := range n.Names {
			r.declare(n.End(), blockEnd(stack), name)
		}
	case *ast.AssignStmt:
		if n.Tok != token.DEFINE {
			break
		}
		guarded, ok := stack[len(stack)-1].(*ast.TypeSwitchStmt)
		if !ok || guarded.Assign != n {
			r.declare(n.End(), blockEnd(stack), n.Lhs...)
			break
		}
		// The variable of a type switch is not in scope in the lists of types.
		r.declare(token.NoPos, token.NoPos, n.Lhs...)
		for _, clause := range guarded.Body.List {
			r.declare(clause.(*ast.CaseClause).Colon, clause.End(), n.Lhs...)
		}
	case *ast.RangeStmt:
		if n.Tok == token.DEFINE {
			r.declare(n.Body.Pos(), n.End(), n.Key, n.Value)
		}
	}
}

// declare puts names in scope between two positions. At package level, where end is no position, they stay Free.
func (r *resolver) declare(start, end token.Pos, names ...ast.Expr) {
	for _, name := range names {
		if id, ok := name.(*ast.Ident); ok {
			r.naming[id] = true
			if end > start {
				r.locals[id.Name] = append(r.locals[id.Name], Span{r.Offset(start), r.Offset(end)})
			}
		}
	}
}

func (r *resolver) fields(start, end token.Pos, lists ...*ast.FieldList) {
	for _, list := range lists {
		if list == nil {
			continue
		}
		for _, field := range list.List {
			for _, name := range field.Names {
				r.declare(start, end, name)
			}
		}
	}
}

// blockEnd returns the end of the innermost block, explicit or implicit, or no position outside functions.
func blockEnd(stack []ast.Node) token.Pos {
	for _, n := range slices.Backward(stack) {
		switch n.(type) {
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause, *ast.IfStmt, *ast.ForStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
			return n.End()
		}
	}
	return token.NoPos
}

// typeName strips the pointer, brackets and type arguments from a receiver or an embedded field.
func typeName(t ast.Expr) (name ast.Expr, args []ast.Expr) {
	for {
		switch n := t.(type) {
		case *ast.StarExpr:
			t = n.X
		case *ast.ParenExpr:
			t = n.X
		case *ast.IndexExpr:
			return n.X, []ast.Expr{n.Index}
		case *ast.IndexListExpr:
			return n.X, n.Indices
		default:
			return t, nil
		}
	}
}

func (r *resolver) noteEmbedded(n *ast.StructType) {
	for _, field := range n.Fields.List {
		if len(field.Names) == 0 {
			name, _ := typeName(field.Type)
			r.embedded[name] = true
		}
	}
}

// noteKeys sorts the bare keys of a literal into fields, values, and those that could be either.
func (r *resolver) noteKeys(n *ast.CompositeLit) {
	literal := n.Type
	if literal == nil {
		literal = r.elided[n]
	}
	var element ast.Expr
	fields := false
	switch t, _ := typeName(literal); t := t.(type) {
	case *ast.MapType:
		element = t.Value
	case *ast.ArrayType:
		element = t.Elt
	case *ast.StructType:
		fields = true
	case *ast.Ident:
		fields = r.structs[t.Name] && r.locals[t.Name] == nil
	}
	for _, value := range n.Elts {
		if pair, ok := value.(*ast.KeyValueExpr); ok {
			value = pair.Value
			if id, bare := pair.Key.(*ast.Ident); bare && fields {
				r.naming[id] = true
			} else if bare && element == nil {
				r.keys[id] = true
			}
		}
		if inner, ok := value.(*ast.CompositeLit); ok && inner.Type == nil {
			r.elided[inner] = element
		}
	}
}

func structTypes(file *ast.File) map[string]bool {
	names := map[string]bool{}
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.TYPE {
			for _, spec := range decl.Specs {
				spec := spec.(*ast.TypeSpec)
				_, names[spec.Name.Name] = spec.Type.(*ast.StructType)
			}
		}
	}
	return names
}
