package pyshim

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// indented returns an old statement one level deeper, in UTF-8 with LF line ends. Lines inside a string stay as they are.
func (g *gathering) indented(stmt syntax.Node) (string, error) {
	file := syntax.Parse([]byte(strings.ReplaceAll(g.adapted(stmt), "\r\n", "\n")))
	var literals []syntax.Node
	for n := range file.Nodes(syntax.String) {
		if text := n.Text(); strings.Contains(text, `"""`) || strings.Contains(text, "'''") || strings.Contains(text, "\\\n") {
			literals = append(literals, n)
		}
	}
	var out strings.Builder
	offset := 0
	for line := range strings.Lines(string(file.Src)) {
		quoted := slices.ContainsFunc(literals, func(n syntax.Node) bool { return n.Start() < offset && offset < n.End() })
		if !quoted && strings.TrimSpace(line) != "" {
			out.WriteString("    ")
		}
		out.WriteString(line)
		offset += len(line)
	}
	if len(syntax.Parse([]byte("def f():\n"+out.String())).Errors) > 0 {
		return "", errors.New("its old text does not parse inside a function")
	}
	return out.String(), nil
}

// adapted returns an old statement, with the comment that ends its line, as it must read in its new place:
// "global" becomes "nonlocal" for restored variables, and annotations that were never evaluated stay so.
func (g *gathering) adapted(stmt syntax.Node) string {
	var out strings.Builder
	done := stmt.Start()
	replace := func(n syntax.Node, text string) {
		out.WriteString(g.file.Decode(g.file.Src[done:n.Start()]) + text)
		done = n.End()
	}
	quote := refs.Postpones(g.file) && !refs.Postpones(g.now)
	stmt.Walk(func(n syntax.Node) bool {
		switch {
		case n.Kind() == syntax.Global:
			replace(n, g.declaration(n))
		case quote && n.IsAnnotation() && n.Kind() != syntax.String && n.Kind() != syntax.Constant:
			replace(n, literal(g.file.Decode([]byte(n.Text()))))
		default:
			return true
		}
		return false
	})
	end := stmt.End()
	if comments := g.file.Comments(end, g.file.LineEnd(end)); len(comments) > 0 && strings.TrimSpace(string(g.file.Src[end:comments[0].Start])) == "" {
		end = comments[0].End
	}
	return out.String() + g.file.Decode(g.file.Src[done:end])
}

// declaration splits a global statement into the names that the module still has, and the restored ones.
func (g *gathering) declaration(global syntax.Node) string {
	var kept, restored, parts []string
	for name := range global.Children() {
		if g.stays(name.Name()) {
			kept = append(kept, name.Name())
		} else {
			restored = append(restored, name.Name())
		}
	}
	if len(kept) > 0 {
		parts = append(parts, "global "+strings.Join(kept, ", "))
	}
	if len(restored) > 0 {
		parts = append(parts, "nonlocal "+strings.Join(restored, ", "))
	}
	if margin := string(g.file.Src[g.file.LineStart(global.Start()):global.Start()]); strings.TrimSpace(margin) == "" {
		return strings.Join(parts, "\n"+margin)
	}
	return strings.Join(parts, "; ")
}

// encode returns text in the coding of a file, and reports whether that worked. Outside UTF-8 it knows the characters of one byte.
func encode(file *syntax.File, text string) (string, bool) {
	if file.Decode([]byte(text)) == text {
		return text, true
	}
	var pairs []string
	for b := utf8.RuneSelf; b <= 0xff; b++ {
		if char := file.Decode([]byte{byte(b)}); len(char) > 1 && char != string(utf8.RuneError) {
			pairs = append(pairs, char, string([]byte{byte(b)}))
		}
	}
	encoded := strings.NewReplacer(pairs...).Replace(text)
	return encoded, file.Decode([]byte(encoded)) == text
}
