package edit

import (
	"bytes"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/rewrite"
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
	switch {
	case len(change.removed) == 0 && len(change.added) == 0:
		return nil
	case len(decl.Specs) == 1 && len(change.removed) == 1 && len(change.added) == 1:
		p.repoint(decl.Specs[0].(*ast.ImportSpec), change.added[0].newImport)
		return nil
	case len(change.removed) == len(decl.Specs) && len(change.added) == 0:
		return p.removeDeclaration(decl)
	}
	span := p.file.SpanOf(decl)
	if comment := decl.Specs[0].(*ast.ImportSpec).Comment; comment != nil && !decl.Lparen.IsValid() {
		span.End = p.file.CommentSpan(comment.List[len(comment.List)-1]).End
	}
	old, err := p.absorb(span)
	if err != nil {
		return err
	}
	text, err := restructure(old, p.newline(span.Start), change)
	if decl.Doc != nil && leavesOnlyC(decl, change) {
		text = p.newline(span.Start) + text // or the comment above would become C code
	}
	p.replace(span, text)
	return err
}

// leavesOnlyC reports whether a change leaves the import of "C" alone in its declaration.
func leavesOnlyC(decl *ast.GenDecl, change blockChange) bool {
	isC := func(spec ast.Spec) bool { return syntax.ImportPath(spec.(*ast.ImportSpec)) == "C" }
	return len(decl.Specs)-len(change.removed)+len(change.added) == 1 && slices.ContainsFunc(decl.Specs, isC)
}

// repoint changes an import where it stands, sparing any comment between its name and path.
func (p *planner) repoint(spec *ast.ImportSpec, to newImport) {
	path := p.file.SpanOf(spec.Path)
	name := syntax.Span{Start: p.file.Offset(spec.Pos()), End: path.Start}
	text := to.alias
	if spec.Name != nil {
		name.End -= len(bytes.TrimLeft(p.file.Src[p.file.Offset(spec.Name.End()):path.Start], " \t"))
	}
	if text != "" {
		text += " "
		if p.file.Src[name.Start-1] == 't' { // import"path" needs no space, but a name does
			text = " " + text
		}
	}
	p.replace(name, text)
	p.replace(path, strconv.Quote(to.path))
}

// absorb returns the text of a span that is to be replaced, with the edits planned inside it, and takes those off the plan.
func (p *planner) absorb(span syntax.Span) (string, error) {
	var inner []rewrite.Edit
	p.edits = slices.DeleteFunc(p.edits, func(e rewrite.Edit) bool {
		inside := span.Start <= e.Start && e.End <= span.End
		if inside {
			inner = append(inner, rewrite.Edit{Start: e.Start - span.Start, End: e.End - span.Start, Text: e.Text})
		}
		return inside
	})
	text, err := rewrite.Apply(p.file.Src[span.Start:span.End], inner)
	return string(text), err
}

// newline returns the end of the line that holds offset.
func (p *planner) newline(offset int) string {
	if line, _, _ := bytes.Cut(p.file.Src[offset:], []byte("\n")); bytes.HasSuffix(line, []byte("\r")) {
		return "\r\n"
	}
	return "\n"
}

// removeDeclaration deletes an import declaration and keeps the comments in it.
func (p *planner) removeDeclaration(decl *ast.GenDecl) error {
	src, span := p.file.Src, p.file.SpanOf(decl)
	newline := p.newline(span.Start)
	var kept strings.Builder
	for _, group := range p.file.Comments {
		for _, comment := range group.List {
			if decl.Pos() < comment.Pos() && comment.Pos() < decl.End() {
				text, err := p.absorb(p.file.CommentSpan(comment))
				if err != nil {
					return err
				}
				kept.WriteString(text + newline)
			}
		}
	}
	after := bytes.TrimLeft(src[span.End:], " \t")
	after = bytes.TrimLeft(bytes.TrimPrefix(after, []byte(";")), " \t")
	if line, _, _ := bytes.Cut(after, []byte(newline)); bytes.HasPrefix(line, []byte("//")) {
		text, err := p.absorb(syntax.Span{Start: len(src) - len(after), End: len(src) - len(after) + len(line)})
		if err != nil {
			return err
		}
		kept.WriteString(text + newline)
		after = after[len(line):]
	}
	commented := kept.Len() > 0 || decl.Doc != nil
	if rest, endsLine := bytes.CutPrefix(after, []byte(newline)); endsLine && src[span.Start-1] == '\n' {
		// The line stays as a blank one if a comment would else document the next declaration, or become its C code.
		if blank := bytes.HasPrefix(rest, []byte(newline)); blank || !commented {
			after = rest
		}
		if !commented && bytes.HasSuffix(src[:span.Start], []byte(newline+newline)) {
			after = bytes.TrimPrefix(after, []byte(newline)) // or two blank lines would meet
		}
	}
	span.End = len(src) - len(after)
	p.replace(span, kept.String())
	return nil
}
