package surface

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"
	"strconv"

	"github.com/hermes-compat/hermes-compat/manifest"
)

// GoCode is all the source of a top-level name, under every build tag.
type GoCode struct {
	Kind token.Token
	// Parts holds the tokens of the declaration under "", and those of a type's methods under their names.
	// A use of a top-level name or a builtin has a Module; any other token has only its text, as Name.
	Parts map[string][]manifest.Symbol
}

// readCode adds the file's declarations to those of its package.
func (f *goFile) readCode(code map[string]*GoCode) {
	uses := f.uses()
	add := func(name, part string, kind token.Token, tokens []manifest.Symbol) {
		if code[name] == nil {
			code[name] = &GoCode{Kind: kind, Parts: map[string][]manifest.Symbol{}}
		}
		code[name].Parts[part] = append(code[name].Parts[part], tokens...)
	}
	for _, decl := range f.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				add(decl.Name.Name, "", token.FUNC, f.tokens(uses, decl.Name.End(), decl.End()))
			} else if len(decl.Recv.List) == 1 {
				add(goTypeName(decl.Recv.List[0].Type), decl.Name.Name, token.TYPE, f.tokens(uses, decl.Pos(), decl.End()))
			}
		case *ast.GenDecl:
			var value []manifest.Symbol // a constant without a value repeats the one before
			for row, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					add(spec.Name.Name, "", token.TYPE, f.tokens(uses, spec.Name.End(), spec.End()))
				case *ast.ValueSpec:
					if decl.Tok == token.VAR || len(spec.Values) > 0 {
						value = f.tokens(uses, spec.Names[len(spec.Names)-1].End(), spec.End())
					}
					for column, name := range spec.Names {
						place := strconv.Itoa(column)
						if slices.Contains(value, manifest.Symbol{Module: f.importPath, Name: "iota"}) {
							place += "," + strconv.Itoa(row)
						}
						add(name.Name, "", decl.Tok, append(slices.Clip(value), manifest.Symbol{Name: place}))
					}
				}
			}
		}
	}
}

// goUse is a use of a top-level name, and the offset at which it ends.
type goUse struct {
	manifest.Symbol
	end int
}

// uses returns the file's uses of top-level names by the offset at which they start.
func (f *goFile) uses() map[int]goUse {
	uses := map[int]goUse{}
	for name := range f.FreeNames() {
		for _, id := range f.Free(name) {
			use := goUse{manifest.Symbol{Module: f.importPath, Name: name}, f.Offset(id.End())}
			if selector := f.Selector(id); selector != nil && f.imports[name] != "" {
				use = goUse{manifest.Symbol{Module: f.imports[name], Name: selector.Sel.Name}, f.Offset(selector.End())}
			}
			uses[f.Offset(id.Pos())] = use
		}
	}
	return uses
}

func (f *goFile) tokens(uses map[int]goUse, from, to token.Pos) (tokens []manifest.Symbol) {
	start := f.Offset(from)
	src := f.Src[start:f.Offset(to)]
	file := token.NewFileSet().AddFile("", -1, len(src))
	var s scanner.Scanner
	s.Init(file, src, nil, 0)
	for read := 0; ; {
		pos, tok, text := s.Scan()
		at := start + file.Offset(pos)
		switch use, isUse := uses[at]; {
		case tok == token.EOF:
			return tokens
		case at < read, tok == token.COMMA, tok == token.SEMICOLON: // these come and go with the layout
		case isUse:
			tokens, read = append(tokens, use.Symbol), use.end
		case text == "":
			tokens = append(tokens, manifest.Symbol{Name: tok.String()})
		default:
			tokens = append(tokens, manifest.Symbol{Name: text})
		}
	}
}
