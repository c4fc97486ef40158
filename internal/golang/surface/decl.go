package surface

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// GoDecl is an exported top-level name. Where build tags give it several
// declarations, Body and Shape are those of the first file.
type GoDecl struct {
	Symbol manifest.Symbol
	// Kind is token.CONST, VAR, TYPE or FUNC.
	Kind token.Token
	// Body is the declaration's words and operators, without its own name and
	// package qualifiers. Methods is the same for the signatures of a type's exported methods.
	Body, Methods []string
	// Shape holds the types that users depend on: the name's own under "", and
	// those of a struct's exported fields under their names.
	Shape map[string]GoType
	// Required is, for a variadic function, its type without the last parameter.
	Required GoType
	// Uses lists the types in the signatures of its methods.
	Uses GoType
	// Deprecated is set by a "Deprecated:" paragraph, and Inline by "//go:fix inline".
	Deprecated, Inline bool
	// Forward is set if, under every build tag, the name only stands for another.
	Forward GoForward
	// Converts says that Forward is a wrapper that converts arguments or its result.
	Converts bool
	// Members holds a type's own exported fields and methods. Inherits says that it may have more, from another type.
	Members             map[string]GoMember
	Inherits, Interface bool

	// readings are the forwards that hold if certain names are types.
	readings []reading
}

// GoMember is a field or a method.
type GoMember struct {
	Method bool
	Type   GoType
	// Body is as in [GoDecl], for a method that has one.
	Body []string
}

// goFile is a file with what its names mean.
type goFile struct {
	*syntax.File
	importPath string
	// imports maps qualifiers to import paths.
	imports map[string]string
}

// readDecls fills in f.pkg. names gives the package names of the tree's import paths.
func (f *goFolder) readDecls(root string, names map[string]string) {
	decls := map[string]*GoDecl{}
	code := map[string]*GoCode{}
	methods := map[string][]*GoDecl{}
	members := map[string]map[string]GoMember{}
	add := func(d *GoDecl) {
		if first := decls[d.Symbol.Name]; first != nil {
			first.readings = nil
			for name, member := range d.Members {
				if _, ok := first.Members[name]; !ok && first.Members != nil {
					first.Members[name] = member
				}
			}
			if first.Forward != d.Forward {
				first.Forward = GoForward{}
			}
		} else if token.IsExported(d.Symbol.Name) {
			decls[d.Symbol.Name] = d
		}
	}
	for _, name := range f.files {
		parsed, err := parseGo(root, name, syntax.Parse)
		if err != nil {
			f.unread = append(f.unread, err)
			continue
		}
		file := newGoFile(parsed, f.importPath, names)
		file.readCode(code)
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.GenDecl:
				file.readGroup(decl, add)
			case *ast.FuncDecl:
				if decl.Name.IsExported() && decl.Recv == nil {
					add(file.readFunc(decl))
				} else if decl.Name.IsExported() && len(decl.Recv.List) == 1 {
					owner := goTypeName(decl.Recv.List[0].Type)
					if members[owner] == nil {
						members[owner] = map[string]GoMember{}
					}
					members[owner][decl.Name.Name] = file.readMethod(decl)
					methods[owner] = append(methods[owner], &GoDecl{
						Body: append([]string{decl.Name.Name}, file.words(owner, decl.Type.Params.Pos(), decl.Type.End())...),
						Uses: file.typeOf(decl.Type),
					})
				}
			}
		}
	}
	for name, d := range decls {
		if d.Members != nil {
			maps.Copy(d.Members, members[name])
		}
		slices.SortFunc(methods[name], func(a, b *GoDecl) int { return slices.Compare(a.Body, b.Body) })
		for _, method := range methods[name] {
			d.Methods, d.Uses = append(d.Methods, method.Body...), append(d.Uses, method.Uses...)
		}
	}
	f.pkg = &GoPackage{Name: f.name, Decls: decls, Code: code, Partial: len(f.unread) > 0}
}

func newGoFile(file *syntax.File, importPath string, names map[string]string) *goFile {
	imports := map[string]string{}
	for _, spec := range file.Imports {
		imported := syntax.ImportPath(spec)
		name := names[imported]
		if spec.Name != nil {
			name = spec.Name.Name
		} else if name == "" {
			name, _ = syntax.GuessName(imported)
		}
		imports[name] = imported
	}
	return &goFile{file, importPath, imports}
}

func (f *goFile) newDecl(name string, kind token.Token, docs ...*ast.CommentGroup) *GoDecl {
	d := &GoDecl{Symbol: manifest.Symbol{Module: f.importPath, Name: name}, Kind: kind, Shape: map[string]GoType{}}
	for _, doc := range docs {
		if doc == nil {
			continue
		}
		d.Deprecated = d.Deprecated || strings.Contains("\n"+doc.Text(), "\nDeprecated:")
		d.Inline = d.Inline || slices.ContainsFunc(doc.List, func(c *ast.Comment) bool { return strings.TrimSpace(c.Text) == "//go:fix inline" })
	}
	return d
}

func (f *goFile) readFunc(decl *ast.FuncDecl) *GoDecl {
	d := f.newDecl(decl.Name.Name, token.FUNC, decl.Doc)
	d.Body = f.words(decl.Name.Name, decl.Name.End(), decl.End())
	d.Shape[""] = numberTypeParams(f.typeOf(decl.Type), decl.Type.TypeParams)
	if params := decl.Type.Params.List; len(params) > 0 {
		if _, variadic := params[len(params)-1].Type.(*ast.Ellipsis); variadic {
			required := *decl.Type
			required.Params = &ast.FieldList{List: params[:len(params)-1]}
			d.Required = numberTypeParams(f.typeOf(&required), required.TypeParams)
		}
	}
	d.Forward, d.readings = f.wrapped(decl, d.Inline), f.converting(decl)
	return d
}

func (f *goFile) readMethod(decl *ast.FuncDecl) GoMember {
	receiver := decl.Recv.List[0].Type
	if pointer, ok := receiver.(*ast.StarExpr); ok {
		receiver = pointer.X
	}
	params := &ast.Field{}
	_, args := splitGoInstance(receiver)
	for _, arg := range args {
		if id, ok := arg.(*ast.Ident); ok {
			params.Names = append(params.Names, id)
		}
	}
	member := GoMember{Method: true, Type: numberTypeParams(f.typeOf(decl.Type), &ast.FieldList{List: []*ast.Field{params}})}
	if decl.Body != nil {
		member.Body = f.words(decl.Name.Name, decl.Body.Pos(), decl.Body.End())
	}
	return member
}

// readMembers adds to a type those members that its own declaration shows.
func (f *goFile) readMembers(d *GoDecl, spec *ast.TypeSpec) {
	d.Members = map[string]GoMember{}
	var list []*ast.Field
	switch t := spec.Type.(type) {
	case *ast.StructType:
		list = t.Fields.List
	case *ast.InterfaceType:
		list, d.Interface = t.Methods.List, true
	default:
		name := goTypeName(t)
		d.Inherits = name != "" && types.Universe.Lookup(name) == nil
	}
	for _, field := range list {
		if len(field.Names) == 0 {
			// A lock brings only methods of its own.
			sym, _ := f.symbolOf(field.Type)
			d.Inherits = d.Inherits || sym.Module != "sync"
		}
		for _, name := range field.Names {
			if name.IsExported() {
				d.Members[name.Name] = GoMember{Method: d.Interface, Type: numberTypeParams(f.typeOf(field.Type), spec.TypeParams)}
			}
		}
	}
}

func (f *goFile) readGroup(group *ast.GenDecl, add func(*GoDecl)) {
	var last *ast.ValueSpec // a constant without a value repeats the one before
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			add(f.readType(spec, group.Doc))
		case *ast.ValueSpec:
			if last == nil || group.Tok == token.VAR || len(spec.Values) > 0 {
				last = spec
			}
			for i, name := range spec.Names {
				if name.IsExported() {
					add(f.readValue(f.newDecl(name.Name, group.Tok, group.Doc, spec.Doc, spec.Comment), last, i))
				}
			}
		}
	}
}

// readValue completes d, which is the i'th name of spec.
func (f *goFile) readValue(d *GoDecl, spec *ast.ValueSpec, i int) *GoDecl {
	if spec.Type != nil {
		d.Body = f.words(d.Symbol.Name, spec.Type.Pos(), spec.Type.End())
		d.Shape[""] = f.typeOf(spec.Type)
	}
	if len(spec.Values) > 0 {
		value := spec.Values[min(i, len(spec.Values)-1)]
		d.Body = append(d.Body, f.words(d.Symbol.Name, value.Pos(), value.End())...)
		d.Forward = f.forwardTo(GoReexport, value)
	}
	return d
}

func (f *goFile) readType(spec *ast.TypeSpec, groupDoc *ast.CommentGroup) *GoDecl {
	d := f.newDecl(spec.Name.Name, token.TYPE, groupDoc, spec.Doc, spec.Comment)
	d.Body = f.words(spec.Name.Name, spec.Name.End(), spec.End())
	f.readMembers(d, spec)
	own := f.fieldTypes(spec.TypeParams)
	if fields, ok := spec.Type.(*ast.StructType); ok {
		own = append(own, manifest.Symbol{Name: "struct"})
		for _, field := range fields.Fields.List {
			for _, name := range goFieldNames(field) {
				if token.IsExported(name) {
					d.Shape[name] = numberTypeParams(f.typeOf(field.Type), spec.TypeParams)
				}
			}
		}
	} else {
		own = append(own, f.typeOf(spec.Type)...)
	}
	d.Shape[""] = numberTypeParams(own, spec.TypeParams)

	how, target := GoDefinedType, spec.Type
	if spec.Assign.IsValid() {
		how = GoAlias
	}
	if spec.TypeParams != nil {
		// A generic type forwards only if it passes its parameters on.
		generic, args := splitGoInstance(target)
		if !passesOn(spec.TypeParams, args) {
			return d
		}
		target = generic
	}
	d.Forward = f.forwardTo(how, target)
	return d
}

// words returns the tokens of a range that tell one declaration from another.
func (f *goFile) words(self string, from, to token.Pos) (words []string) {
	src := f.Src[f.Offset(from):f.Offset(to)]
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(src)), src, nil, 0)
	for previous := ""; ; {
		_, tok, text := s.Scan()
		switch tok {
		case token.EOF:
			return words
		case token.PERIOD:
			if f.imports[previous] != "" {
				words = words[:len(words)-1]
			}
		case token.LPAREN, token.RPAREN, token.LBRACE, token.RBRACE, token.RBRACK, token.COMMA, token.SEMICOLON, token.COLON:
		case token.INTERFACE:
			words = append(words, "any")
		default:
			switch text {
			case "":
				text = tok.String()
			case self:
				text = "_"
			}
			words, previous = append(words, text), text
			continue
		}
		previous = ""
	}
}
