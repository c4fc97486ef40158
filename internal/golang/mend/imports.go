package mend

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
)

// A newImport is added if one of the mends that need it stands.
type newImport struct {
	path, name string
	aliased    bool
	mends      []*mend
}

// qualifier returns the name by which a mend can refer to a package at pos. It is "." under a dot import.
func (p *planner) qualifier(f *file, m *mend, importPath string, pos token.Pos) string {
	own, sure := syntax.GuessName(importPath)
	if pkg := p.find(importPath); pkg != nil {
		importPath, own, sure = pkg.PkgPath, pkg.Types.Name(), true
	}
	scope := f.info.Scopes[f.tree].Innermost(pos)
	for _, spec := range f.tree.Imports {
		name := f.info.PkgNameOf(spec)
		if name == nil || name.Name() == "_" {
			continue
		}
		path := name.Imported().Path()
		if pkg := p.successor(path); pkg != nil {
			path = pkg.PkgPath
		}
		if _, seen := scope.LookupParent(name.Name(), pos); path == importPath && (seen == name || name.Name() == ".") {
			return name.Name()
		}
	}
	for i := 1; ; i++ {
		name := own
		if i > 1 {
			name += strconv.Itoa(i)
		}
		_, taken := scope.LookupParent(name, pos)
		for _, other := range f.scopes {
			taken = cmp.Or(taken, other.Lookup(name))
		}
		at := slices.IndexFunc(f.added, func(imp *newImport) bool { return imp.name == name })
		if taken != nil || at >= 0 && f.added[at].path != importPath {
			continue
		}
		if at < 0 {
			at, f.added = len(f.added), append(f.added, &newImport{path: importPath, name: name, aliased: i > 1 || !sure})
		}
		f.added[at].mends = append(f.added[at].mends, m)
		return name
	}
}

// qualified returns a top-level name as the file can write it at pos.
func (p *planner) qualified(f *file, m *mend, importPath, name string, pos token.Pos) string {
	return strings.TrimPrefix(p.qualifier(f, m, importPath, pos)+"."+name, "..")
}

// importPatches puts each new import on a line of its own, in order among those of its kind.
func (f *file) importPatches() []*patch {
	newline := "\n"
	if bytes.Contains(f.src, []byte("\r\n")) {
		newline = "\r\n"
	}
	var patches []*patch
	slices.SortFunc(f.added, func(a, b *newImport) int { return cmp.Compare(a.path, b.path) })
	for _, imp := range f.added {
		if !slices.ContainsFunc(imp.mends, func(m *mend) bool { return m.failure == "" }) {
			continue
		}
		text := strconv.Quote(imp.path)
		if imp.aliased {
			text = imp.name + " " + text
		}
		at, inBlock := f.importPlace(imp.path)
		if text += newline; inBlock {
			text = "\t" + text
		} else if text = "import " + text; len(f.tree.Imports) == 0 {
			text += newline
		}
		patches = append(patches, &patch{span: span{at, at}, parts: []part{{text: text}}})
	}
	return patches
}

func (f *file) importPlace(importPath string) (offset int, inBlock bool) {
	var doc *ast.CommentGroup
	switch decl := f.tree.Decls[0].(type) {
	case *ast.FuncDecl:
		doc = decl.Doc
	case *ast.GenDecl:
		doc = decl.Doc
		for _, spec := range decl.Specs {
			spec, ok := spec.(*ast.ImportSpec)
			if !ok || !decl.Lparen.IsValid() {
				break
			}
			lines, alone := f.lines(spec, spec.Doc, spec.Comment)
			if !alone {
				continue
			}
			other := syntax.ImportPath(spec)
			if standard := syntax.IsStandard(importPath); standard == syntax.IsStandard(other) && other > importPath || standard && !syntax.IsStandard(other) {
				return cmp.Or(offset, lines.start), true
			}
			offset = lines.end
		}
	}
	if offset > 0 {
		return offset, true
	}
	if doc != nil {
		return f.offset(doc.Pos()), false
	}
	return f.offset(f.tree.Decls[0].Pos()), false
}

// lines returns the whole lines of a node and its comments, and whether nothing else is on them.
func (f *file) lines(n ast.Node, doc, comment *ast.CommentGroup) (span, bool) {
	s := f.span(n)
	if doc != nil {
		s.start = f.offset(doc.Pos())
	}
	if comment != nil {
		s.end = f.offset(comment.End())
	}
	start, end := bytes.LastIndexByte(f.src[:s.start], '\n')+1, s.end+bytes.IndexByte(f.src[s.end:], '\n')+1
	return span{start, end}, end > s.end && len(bytes.TrimSpace(f.src[start:s.start]))+len(bytes.TrimSpace(f.src[s.end:end])) == 0
}

// dropUnusedImports removes the imports whose last use a mend took away. Their comments stay.
func (f *file) dropUnusedImports() {
	for _, decl := range f.tree.Decls {
		decl, ok := decl.(*ast.GenDecl)
		if !ok || decl.Tok != token.IMPORT {
			break
		}
		for _, spec := range decl.Specs {
			var n ast.Node = spec
			if !decl.Lparen.IsValid() {
				n = decl
			}
			if !f.unused[f.offset(spec.Pos())] {
				continue
			}
			if lines, alone := f.lines(n, nil, nil); alone {
				f.replace(nil, lines)
			} else {
				s := f.span(n)
				s.end = len(f.src) - len(bytes.TrimPrefix(bytes.TrimLeft(f.src[s.end:], " \t"), []byte(";")))
				f.replace(nil, s)
			}
		}
	}
}
