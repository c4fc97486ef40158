package edit

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/ignore"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// lineLimit is the width past which a new statement is bracketed, if the old one was.
const lineLimit = 88

// layout describes how a statement is written, so that new ones can look like it.
type layout struct {
	file            *syntax.File
	node            syntax.Node
	indent, newline string
	// first is set when the statement starts its line, and alone when nothing but a comment follows it too.
	first, alone bool
	// pragma is a comment for a tool that covers the whole statement.
	pragma string
}

func newLayout(file *syntax.File, stmt syntax.Node) layout {
	l := layout{file: file, node: stmt, indent: indentAt(file, stmt.Start()), newline: file.Newline(stmt.Start())}
	start := file.LineStart(stmt.Start())
	l.first = start+len(l.indent) == stmt.Start() && !l.continued(start)
	l.alone = l.first && l.endsLine(stmt.End())

	switch stmt.Kind() {
	case syntax.Import, syntax.ImportFrom:
		l.findPragma(stmt.Start())
		l.findPragma(stmt.End())
	case syntax.Assign:
		if stmt.Last().Kind() == syntax.Constant {
			l.findPragma(stmt.End())
		}
	}
	return l
}

func (l *layout) findPragma(onLineOf int) {
	for _, comment := range l.file.Comments(max(l.file.LineStart(onLineOf), l.node.Start()), l.file.LineEnd(onLineOf)) {
		if text := l.text(comment); l.pragma == "" && isPragma(text) {
			l.pragma = text
		}
	}
}

func isPragma(comment string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(comment), "#"), func(part string) bool {
		word, _, _ := strings.Cut(strings.TrimSpace(part), " ")
		tool, _, colon := strings.Cut(word, ":")
		switch tool {
		case "noqa", "nosec", "nosemgrep", "nopep8", "pyre-ignore", "pyre-fixme":
			return true
		case "type", "pylint", "pyright", "pyrefly", "ty", "ruff", "pragma", "isort", "fmt", "mypy", "pytype":
			return colon
		}
		return false
	})
}

func (l layout) text(span syntax.Span) string { return string(l.file.Src[span.Start:span.End]) }

// continued reports whether the line before the one starting here ends in a backslash outside a comment.
func (l layout) continued(lineStart int) bool {
	before := strings.TrimSuffix(strings.TrimSuffix(string(l.file.Src[max(lineStart-3, 0):lineStart]), "\n"), "\r")
	if !strings.HasSuffix(before, "\\") {
		return false
	}
	return len(l.file.Comments(l.file.LineStart(lineStart-1), lineStart)) == 0
}

// endsLine reports whether only blanks and a comment follow offset on its line.
func (l layout) endsLine(offset int) bool {
	src := l.file.Src
	offset = skipBlank(src, offset)
	return offset == len(src) || strings.IndexByte("#\r\n", src[offset]) >= 0
}

// unit returns one level of the file's indentation.
func (l layout) unit() string {
	if strings.Contains(l.indent, "\t") {
		return "\t"
	}
	counted := func(n syntax.Node) string { // Python counts from the last form feed
		indent := indentAt(l.file, n.Start())
		return indent[strings.LastIndexByte(indent, '\f')+1:]
	}
	for block := range l.file.Nodes(syntax.Block) {
		if !block.Has(syntax.FlagInline) {
			if unit, ok := strings.CutPrefix(counted(block), counted(block.Parent())); ok && unit != "" {
				return unit
			}
			break
		}
	}
	return "    "
}

func indentAt(file *syntax.File, offset int) string {
	start := file.LineStart(offset)
	return string(file.Src[start:skipBlank(file.Src, start)])
}

// reindent changes the indentation that the lines of text after its first start with. The text holds no string.
func reindent(text, from, to string) string {
	var out strings.Builder
	for {
		end := strings.IndexAny(text, "\r\n") + 1
		if end == 0 {
			return out.String() + text
		}
		out.WriteString(text[:end])
		text = text[end:]
		if rest, ok := strings.CutPrefix(text, from); ok && rest != "" && rest[0] != '\r' && rest[0] != '\n' {
			out.WriteString(to)
			text = rest
		}
	}
}

func skipBlank(src []byte, offset int) int {
	for offset < len(src) && (src[offset] == ' ' || src[offset] == '\t' || src[offset] == '\f') {
		offset++
	}
	return offset
}

// startWithDirective returns where the statement starts, counting a comment
// right above it that speaks of the next line, such as "pylint: disable-next".
func (l layout) startWithDirective() int {
	if line := l.file.LineStart(l.node.Start()); l.first && line > 0 {
		above := l.file.LineStart(line - 1)
		for _, comment := range l.file.Comments(above, line) {
			text := l.text(comment)
			if string(l.file.Src[above:comment.Start]) == l.indent && (strings.Contains(text, "-next") || strings.HasPrefix(text, "# pyre-") || ignore.MayHold([]byte(text))) {
				return comment.Start
			}
		}
	}
	return l.node.Start()
}

// separatorBefore returns what goes between a new statement and this one.
func (l layout) separatorBefore() string {
	if l.first {
		return l.newline + l.indent
	}
	return "; "
}

// plain reports whether there is no comment between two offsets.
func (l layout) plain(start, end int) bool { return len(l.file.Comments(start, end)) == 0 }

// withoutComments returns the parts of span that are neither a comment nor the line break after one.
func withoutComments(file *syntax.File, span syntax.Span) (parts []syntax.Span) {
	for _, comment := range file.Comments(span.Start, span.End) {
		parts = append(parts, syntax.Span{Start: span.Start, End: comment.Start})
		span.Start = comment.End + len(file.Newline(comment.End))
	}
	return append(parts, span)
}

// ownsLine reports whether a bracketed alias, with its comma and comment, has a line to itself.
func (l layout) ownsLine(alias syntax.Node) bool {
	src := l.file.Src
	end := skipBlank(src, alias.End())
	hasComma := end < len(src) && src[end] == ','
	if hasComma {
		end++
	}
	return l.alone && l.node.Has(syntax.FlagParens) && l.endsLine(end) && (hasComma || l.closes(end)) &&
		skipBlank(src, l.file.LineStart(alias.End())) == alias.Start()
}

// closes reports whether no comma comes between offset and the statement's closing bracket.
func (l layout) closes(offset int) bool {
	return !slices.ContainsFunc(withoutComments(l.file, syntax.Span{Start: offset, End: l.node.End()}), func(s syntax.Span) bool {
		return strings.Contains(l.text(s), ",")
	})
}

// takeLines returns the line of an alias with the comment lines right above it, and stores their comments in e.
func (l layout) takeLines(alias syntax.Node, e *entry) syntax.Span {
	src := l.file.Src
	start, end := l.file.LineStart(alias.Start()), l.file.LineEnd(alias.End())
	if comments := l.file.Comments(alias.End(), end); len(comments) > 0 {
		gap := comments[0].Start
		for src[gap-1] == ' ' || src[gap-1] == '\t' {
			gap--
		}
		e.beside = string(src[gap:end])
	}
	for {
		above := l.file.LineStart(start - 1)
		text := skipBlank(src, above)
		if src[text] != '#' {
			break
		}
		e.above = slices.Insert(e.above, 0, string(src[text:l.file.LineEnd(text)]))
		start = above
	}
	return syntax.Span{Start: start, End: end + len(l.file.Newline(end))}
}

// render writes the statement that imports a group of entries.
func (l layout) render(group []entry) string {
	items := make([]string, len(group))
	commented := false
	for i, e := range group {
		items[i] = e.item()
		commented = commented || e.beside != "" || len(e.above) > 0
	}
	head := group[0].head()
	if l.node.Has(syntax.FlagLazy) {
		head = "lazy " + head
	}
	line := head + strings.Join(items, ", ")
	if group[0].name == "" {
		var text strings.Builder
		for _, comment := range group[0].above {
			text.WriteString(comment + l.newline + l.indent)
		}
		return text.String() + line + group[0].beside
	}
	inner, bracketed := l.innerIndent()
	if !commented && (!bracketed || len(l.indent)+len(line) <= lineLimit) {
		return line
	}
	var text strings.Builder
	text.WriteString(head + "(" + l.newline)
	for i, e := range group {
		for _, comment := range e.above {
			text.WriteString(inner + comment + l.newline)
		}
		text.WriteString(inner + items[i] + "," + e.beside + l.newline)
	}
	return text.String() + l.indent + ")"
}

// innerIndent returns the indentation of the names, if the statement lists them on lines of their own.
func (l layout) innerIndent() (string, bool) {
	last := l.node.Last().Start()
	return indentAt(l.file, last), l.alone && l.node.Has(syntax.FlagParens) && l.file.LineStart(last) > l.node.Start()
}

// withPragma adds the statement's pragma to the first line of code in text.
func (l layout) withPragma(text string) string {
	if l.pragma == "" {
		return text
	}
	lines := strings.Split(text, l.newline)
	i := slices.IndexFunc(lines, func(line string) bool { return !strings.HasPrefix(strings.TrimSpace(line), "#") })
	code, comment, has := strings.Cut(lines[i], "#")
	lines[i] = strings.TrimRight(code, " \t") + "  " + l.pragma
	if has {
		lines[i] += "  #" + comment
	}
	return strings.Join(lines, l.newline)
}
