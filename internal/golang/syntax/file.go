// Package syntax reads Go source without type-checking it, so that it works
// on code that no longer compiles: one file's imports and scopes, and what the
// module and the files around it say.
package syntax

import (
	"bytes"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
)

// MaxFileSize is the size of the largest source that is read, in bytes.
const MaxFileSize = 64 << 20

// File is a parsed Go file. It works out its scopes and lines on demand, so it is not safe for concurrent use.
type File struct {
	*ast.File
	// Path is absolute.
	Path string
	Src  []byte

	token  *token.File
	lines  lineTable
	top    map[string]Span
	locals map[string][]Span
	free   map[string][]*ast.Ident
	// qualifying holds each identifier that is the left side of a selector.
	qualifying map[*ast.Ident]*ast.SelectorExpr
	keys       map[*ast.Ident]bool
	embedded   map[ast.Expr]bool
	indexed    map[ast.Expr]bool
}

// Span is a half-open range of byte offsets.
type Span struct{ Start, End int }

// Parse parses a whole file. With an error the File holds what could be read.
func Parse(path string, src []byte) (*File, error) { return parse(path, src, parser.ParseComments) }

// ParseHeader parses a file up to the end of its imports.
func ParseHeader(path string, src []byte) (*File, error) { return parse(path, src, parser.ImportsOnly) }

func parse(path string, src []byte, mode parser.Mode) (*File, error) {
	if src == nil {
		src = []byte{} // with nil the parser would read the disk
	}
	fset := token.NewFileSet()
	tree, err := parser.ParseFile(fset, path, src, mode|parser.SkipObjectResolution)
	return &File{File: tree, Path: path, Src: src, token: fset.File(tree.FileStart)}, err
}

// Offset returns the byte offset of a position.
func (f *File) Offset(pos token.Pos) int { return f.token.Offset(pos) }

// SpanOf returns the bytes that a node covers.
func (f *File) SpanOf(n ast.Node) Span { return Span{f.Offset(n.Pos()), f.Offset(n.End())} }

// CommentSpan returns the bytes of a comment. Its End will not do: the parser drops carriage returns from its text.
func (f *File) CommentSpan(c *ast.Comment) Span {
	span := f.SpanOf(c)
	if strings.HasPrefix(c.Text, "/*") {
		if i := bytes.Index(f.Src[span.Start+2:], []byte("*/")); i >= 0 {
			span.End = span.Start + i + len("/**/")
		}
	}
	return span
}

// ImportPath returns the path of an import.
func ImportPath(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value) // a bad literal is a syntax error, reported elsewhere
	return path
}

// ImportPaths returns the paths of the file's imports.
func (f *File) ImportPaths() (paths []string) {
	for _, spec := range f.Imports {
		paths = append(paths, ImportPath(spec))
	}
	return paths
}

// IsTest reports whether the file is built only for tests.
func (f *File) IsTest() bool { return strings.HasSuffix(f.Path, "_test.go") }

// Ignored reports whether the file is left out of every build of its folder: by the tag "ignore", or as "package documentation".
func (f *File) Ignored() bool {
	return f.Name.Name == "documentation" || slices.ContainsFunc(f.constraints(), func(expr constraint.Expr) bool { return expr.String() == "ignore" })
}

// Tagged reports whether the file has a build line. That may be what keeps a file of another package apart, as in tools.go.
func (f *File) Tagged() bool { return len(f.constraints()) > 0 }

// constraints returns the build lines above the package clause. It reads the text, since a header is parsed without comments.
func (f *File) constraints() (all []constraint.Expr) {
	for line := range strings.Lines(strings.TrimPrefix(string(f.Src[:f.Offset(f.Package)]), textfile.Mark)) {
		if expr, err := constraint.Parse(strings.TrimSpace(line)); err == nil {
			all = append(all, expr)
		}
	}
	return all
}

// Generator returns the line that marks the file as generated, if there is one.
func (f *File) Generator() (string, bool) {
	for _, group := range f.Comments {
		for _, comment := range group.List {
			if comment.Pos() > f.Package {
				return "", false
			}
			for line := range strings.Lines(comment.Text) {
				rest, marked := strings.CutPrefix(strings.TrimSpace(line), "// Code generated ")
				if rest, closed := strings.CutSuffix(rest, "DO NOT EDIT."); marked && closed {
					return strings.Trim(rest, " .;,-"), true
				}
			}
		}
	}
	return "", false
}

// Declaration returns the top-level declaration by which the file adds a name to its package.
func (f *File) Declaration(name string) (Span, bool) {
	span, ok := f.topLevel()[name]
	return span, ok
}

func (f *File) topLevel() map[string]Span {
	if f.top != nil {
		return f.top
	}
	f.top = map[string]Span{}
	for _, decl := range f.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				f.top[decl.Name.Name] = f.SpanOf(decl)
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					f.top[spec.Name.Name] = f.SpanOf(spec)
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						f.top[name.Name] = f.SpanOf(spec)
					}
				}
			}
		}
	}
	return f.top
}
