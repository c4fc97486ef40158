package analyze

import (
	"bytes"
	"go/ast"
	"go/token"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/golang/edit"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// link is a doc link such as [pkg.Name] or [*example.com/pkg.Type.Method].
type link struct{ qualifier, name syntax.Span }

// links yields what looks like a doc link between two offsets of src.
func links(src []byte, start, end int) iter.Seq[link] {
	const longest = 200
	return func(yield func(link) bool) {
		for at := start; ; {
			i := bytes.IndexByte(src[at:end], '[')
			if i < 0 {
				return
			}
			open := at + i
			at = open + 1
			// As in go/doc, a link does not follow a word: that would be an index or a type argument.
			if open > 0 && !bytes.ContainsAny(src[open-1:at], " \t\n(/") {
				continue
			}
			text, rest, closed := bytes.Cut(src[at:min(at+longest, end)], []byte("]"))
			// Nor does a word follow a link: that would be an array type.
			if next, _ := utf8.DecodeRune(rest); !closed || unicode.IsLetter(next) || bytes.IndexByte(text, '.') < 0 {
				continue
			}
			if l, ok := splitLink(string(text), at); ok && !yield(l) {
				return
			}
		}
	}
}

// splitLink finds the first exported name after the last slash; what comes before it is the package.
func splitLink(text string, offset int) (link, bool) {
	start := len(text) - len(strings.TrimPrefix(text, "*"))
	if strings.ContainsAny(text, " \t\r\n\"") {
		return link{}, false
	}
	for dot := strings.LastIndexByte(text, '/') + 1; dot < len(text); dot++ {
		if name, _, _ := strings.Cut(text[dot+1:], "."); text[dot] == '.' && dot > start && token.IsExported(name) && token.IsIdentifier(name) {
			return link{
				syntax.Span{Start: offset + start, End: offset + dot},
				syntax.Span{Start: offset + dot + 1, End: offset + dot + 1 + len(name)},
			}, true
		}
	}
	return link{}, false
}

// directives yields each path on a go:generate or go:linkname line, with its span.
func directives(src []byte) iter.Seq2[manifest.Symbol, syntax.Span] {
	return func(yield func(manifest.Symbol, syntax.Span) bool) {
		for at := 0; ; {
			i := bytes.Index(src[at:], []byte("//go:"))
			if i < 0 {
				return
			}
			start := at + i
			line, _, _ := bytes.Cut(src[start:], []byte("\n"))
			at = start + len(line)
			words := strings.Fields(string(line))
			if words[0] != "//go:generate" && words[0] != "//go:linkname" || start > 0 && src[start-1] != '\n' {
				continue
			}
			for _, word := range words[1:] {
				offset := start + bytes.LastIndex(line, []byte(word))
				sym := manifest.Symbol{}
				sym.Module, _, _ = strings.Cut(word, "@")
				if dot := strings.LastIndexByte(word, '.'); words[0] == "//go:linkname" && dot > 0 {
					sym = manifest.Symbol{Module: word[:dot], Name: word[dot+1:]}
				}
				if !yield(sym, syntax.Span{Start: offset, End: offset + len(word)}) {
					return
				}
			}
		}
	}
}

// mentionsOld reports whether src may name an old package by its path, with no import: in a link or a directive.
func (a *Analyzer) mentionsOld(src []byte) bool {
	for l := range links(src, 0, len(src)) {
		if a.isOld(string(src[l.qualifier.Start:l.qualifier.End])) {
			return true
		}
	}
	for sym := range directives(src) {
		if a.isOld(sym.Module) {
			return true
		}
	}
	return false
}

// comments records the doc links, which are rewritten, and the directives, which are only reported.
func (p *pass) comments() {
	src := p.file.Src
	for _, group := range p.file.Comments {
		end := p.file.CommentSpan(group.List[len(group.List)-1]).End
		if found := slices.Collect(links(src, p.file.Offset(group.Pos()), end)); len(found) > 0 && p.isProse(group) {
			for _, l := range found {
				p.link(l)
			}
		}
	}
	for sym, span := range directives(src) {
		if move, ok := p.resolver.Lookup(sym); ok {
			f := p.at(span)
			f.Rule, f.Severity, f.Effect = finding.InString, finding.Warning, finding.Call
			f.Old, f.New, f.Basis = sym.String(), move.To.String(), "manifest "+move.Source
			f.Message, f.Advice = finding.Happened(f.Old, f.New)+"; this directive still has the old path", "change it by hand"
			p.others = append(p.others, f)
		}
	}
}

// isProse reports whether a comment is neither the output that an example expects nor the C code of a cgo file.
func (p *pass) isProse(group *ast.CommentGroup) bool {
	if text := strings.ToLower(group.Text()); strings.HasPrefix(strings.TrimPrefix(text, "unordered "), "output:") {
		return false
	}
	for _, decl := range p.file.Decls {
		decl, ok := decl.(*ast.GenDecl)
		if !ok || decl.Tok != token.IMPORT {
			break
		}
		for _, spec := range decl.Specs {
			if spec := spec.(*ast.ImportSpec); (spec.Doc == group || decl.Doc == group) && syntax.ImportPath(spec) == "C" {
				return false
			}
		}
	}
	return true
}

func (p *pass) link(l link) {
	src := p.file.Src
	sym := manifest.Symbol{Module: string(src[l.qualifier.Start:l.qualifier.End]), Name: string(src[l.name.Start:l.name.End])}
	if i := slices.IndexFunc(p.imports, func(imp *edit.Import) bool { return imp.Name == sym.Module }); i >= 0 {
		sym.Module = p.imports[i].Path
	}
	move, ok := p.resolver.Lookup(sym)
	if !ok {
		return
	}
	verdict := resolve.Verdict{Status: resolve.Moved, Move: move, Basis: "manifest " + move.Source}
	if move.Removed() {
		verdict.Status = resolve.Removed
	}
	p.cases = append(p.cases, &staleRef{Site: edit.Site{Qualifier: l.qualifier, Name: l.name, Move: move, Link: true}, Verdict: verdict})
}
