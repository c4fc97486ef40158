package edit

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// needsOwnLine reports whether the plan puts a try beside or around a statement that shares its line.
func (p *planner) needsOwnLine(stmt *statement) bool {
	kept := func(b binding) bool { return b.old.module != "" }
	changed := stmt.named != nil || slices.ContainsFunc(stmt.after, kept)
	for _, b := range stmt.aliases {
		changed = changed || b != nil && kept(*b)
	}
	l := newLayout(p.file, stmt.node)
	return changed && !l.alone || slices.ContainsFunc(stmt.before, kept) && !l.first
}

// unfold gives each statement on the logical line of stmt a line of its own. Only blanks,
// semicolons and backslashes lie between them. A pragma is repeated for each import.
func (p *planner) unfold(stmt syntax.Node) {
	block := stmt.Parent()
	var line []syntax.Node
	for n := range block.Children() {
		if len(line) > 0 && !p.joined(line[len(line)-1].End(), n.Start()) {
			if n.Start() > stmt.Start() {
				break
			}
			line = nil
		}
		line = append(line, n)
	}
	l := newLayout(p.file, line[0])
	if block.Has(syntax.FlagInline) {
		l.indent = indentAt(p.file, block.Parent().Start())
		if owner := block.Parent(); owner.Kind() == syntax.FunctionDef || owner.Kind() == syntax.ClassDef {
			l.indent = indentAt(p.file, owner.Child(1).Start())
		}
		l.indent += l.unit()
		colon := len(strings.TrimRight(string(p.file.Src[:line[0].Start()]), " \t\f\\\r\n"))
		p.replace(syntax.Span{Start: colon, End: line[0].Start()}, l.newline+l.indent)
	}
	last := line[len(line)-1]
	l.node, l.pragma = last, ""
	l.findPragma(last.End())
	for i, n := range line[:len(line)-1] {
		text := l.newline + l.indent
		if l.pragma != "" && syntax.IsImport(n) {
			text = "  " + l.pragma + text
		}
		p.replace(syntax.Span{Start: n.End(), End: line[i+1].Start()}, text)
	}
	if rest := strings.TrimLeft(string(p.file.Src[last.End():p.file.LineEnd(last.End())]), " \t\f"); strings.HasPrefix(rest, ";") {
		p.replace(syntax.Span{Start: last.End(), End: skipBlank(p.file.Src, last.End()) + 1}, "")
	}
}

// joined reports whether the text between two statements leaves them on one logical line.
func (p *planner) joined(start, end int) bool {
	gap := strings.NewReplacer("\\\r\n", "", "\\\n", "", "\\\r", "").Replace(string(p.file.Src[start:end]))
	return !strings.ContainsAny(gap, "#\r\n")
}
