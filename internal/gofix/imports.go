package gofix

import (
	"bytes"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/gosource"
)

// newImport is an import to add, beside or in place of an old one.
type newImport struct {
	path, alias string
	from        *Import
}

// blockChange is what happens to one import declaration.
type blockChange struct {
	// removed holds positions among the declaration's specs.
	removed []int
	added   []placed
}

// placed is a new import, with the position of the spec that it takes over from.
type placed struct {
	newImport
	beside int
}

func (p *planner) editImports() error {
	for _, decl := range p.file.Decls {
		decl, ok := decl.(*ast.GenDecl)
		if !ok || decl.Tok != token.IMPORT {
			continue
		}
		position := func(imp *Import) int { return slices.Index(decl.Specs, ast.Spec(imp.Spec)) }
		var change blockChange
		for _, imp := range p.imports {
			if i := position(imp); i >= 0 && p.gone[imp] {
				change.removed = append(change.removed, i)
			}
		}
		for _, added := range p.added {
			if i := position(added.from); i >= 0 {
				change.added = append(change.added, placed{added, i})
			}
		}
		if err := p.editDeclaration(decl, change); err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) editDeclaration(decl *ast.GenDecl, change blockChange) error {
	span := p.file.SpanOf(decl)
	switch {
	case len(change.removed) == 0 && len(change.added) == 0:
	case len(decl.Specs) == 1 && len(change.removed) == 1 && len(change.added) == 1:
		added := change.added[0]
		p.replace(p.file.SpanOf(decl.Specs[0]), strings.TrimSpace(added.alias+" "+strconv.Quote(added.path)))
	case len(change.removed) == len(decl.Specs) && len(change.added) == 0:
		p.removeDeclaration(span)
	default:
		old := string(p.file.Src[span.Start:span.End])
		text, err := restructure(strings.ReplaceAll(old, "\r\n", "\n"), change)
		if err != nil {
			return err
		}
		if bytes.Contains(p.file.Src, []byte("\r\n")) && (strings.Contains(old, "\r\n") || !strings.Contains(old, "\n")) {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		p.replace(span, text)
	}
	return nil
}

// removeDeclaration deletes an import declaration and keeps the comments in it.
func (p *planner) removeDeclaration(span gosource.Span) {
	src := p.file.Src
	newline := "\n"
	if bytes.Contains(src, []byte("\r\n")) {
		newline = "\r\n"
	}
	var comments []string
	for _, group := range p.file.Comments {
		for _, comment := range group.List {
			if start := p.file.Offset(comment.Pos()); span.Start < start && start < span.End {
				comments = append(comments, comment.Text+newline)
			}
		}
	}
	after := bytes.TrimLeft(src[span.End:], " \t")
	after = bytes.TrimLeft(bytes.TrimPrefix(after, []byte(";")), " \t")
	if rest, endsLine := bytes.CutPrefix(after, []byte(newline)); endsLine && src[span.Start-1] == '\n' {
		after = rest
		if len(comments) == 0 && bytes.HasSuffix(src[:span.Start], []byte(newline+newline)) {
			after = bytes.TrimPrefix(after, []byte(newline)) // or two blank lines would meet
		}
	}
	span.End = len(src) - len(after)
	p.replace(span, strings.Join(comments, ""))
}
