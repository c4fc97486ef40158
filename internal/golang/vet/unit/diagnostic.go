package unit

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/base/linediff"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// FixMessage is the title of the one fix that a file has.
const FixMessage = "Rewrite the moved names in this file"

// Message returns f as one line that is safe to print.
func Message(f *finding.Finding) string { return report.Escape(f.Sentence()) }

// Span returns the bytes of src that f covers. A finding that has only a line,
// such as a syntax error, gets the start of that line.
func Span(f *finding.Finding, src []byte) (start, end int) {
	start = min(f.Offset, len(src))
	if start == 0 {
		for range f.Line - 1 {
			start += bytes.IndexByte(src[start:], '\n') + 1
		}
	}
	return start, min(start+len(f.Covered), len(src))
}

// Edits returns sorted edits that turn before into after.
//
// It compares lines, and then narrows each run of changed lines at both ends,
// so that another analyzer's edit on the same line can still be merged. A diff
// of characters would spell one import out of pieces of its neighbours, and a
// foreign edit between those pieces would merge into nonsense.
func Edits(before, after []byte) []rewrite.Edit {
	var edits []rewrite.Edit
	for _, e := range linediff.Edits(before, after) {
		for e.Text != "" && e.Start < e.End {
			_, n := utf8.DecodeRuneInString(e.Text)
			if !bytes.HasPrefix(before[e.Start:e.End], []byte(e.Text[:n])) {
				break
			}
			e.Start, e.Text = e.Start+n, e.Text[n:]
		}
		for e.Text != "" && e.Start < e.End {
			_, n := utf8.DecodeLastRune(before[e.Start:e.End])
			rest, ok := strings.CutSuffix(e.Text, string(before[e.End-n:e.End]))
			if !ok {
				break
			}
			e.End, e.Text = e.End-n, rest
		}
		edits = append(edits, rewrite.Edit(e))
	}
	return edits
}
