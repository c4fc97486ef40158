package edit

import (
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// Unwrap returns the edit that leaves, of a pair, only the statements of the arm with the given index.
// Every comment stays, but for the marker of a fallback that was written here; those of the other arm come last.
func Unwrap(pair refs.Pair, keep int) rewrite.Edit {
	file := pair.Try.File()
	l := newLayout(file, pair.Try)
	end, handler := file.LineEnd(pair.Try.End()), pair.Arms[1]
	var lines, late []string
	done := pair.Try.Start()
	commentsUpTo := func(offset int) {
		for _, comment := range file.Comments(done, offset) {
			switch inHandler := comment.Start >= handler.Node.Start(); {
			case inHandler && comment.Start < handler.Statements[0].Start() && (handler.Statements[0].Kind() == syntax.Assign || handler.Fetches[0].Local == "*" || l.text(comment) == MarkerStart+"versions") && strings.HasPrefix(l.text(comment), MarkerStart) && len(strings.Fields(l.text(comment))) == 3:
			case keep == 1 && !inHandler:
				late = append(late, l.text(comment))
			default:
				lines = append(lines, l.text(comment))
			}
		}
	}
	for _, stmt := range pair.Arms[keep].Statements {
		commentsUpTo(stmt.Start())
		if done = stmt.End(); l.endsLine(done) {
			done = file.LineEnd(done)
		}
		lines = append(lines, reindent(l.text(syntax.Span{Start: stmt.Start(), End: done}), indentAt(file, stmt.Start()), l.indent))
	}
	commentsUpTo(end)
	return rewrite.Edit{Start: pair.Try.Start(), End: end, Text: strings.Join(append(lines, late...), l.newline+l.indent)}
}
