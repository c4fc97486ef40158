package rewrite

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/hermes-compat/hermes-compat/internal/base/linediff"
)

// contextLines is how many unchanged lines surround a change.
const contextLines = 3

// Diff returns a unified diff that "git apply" and "patch -p1" take, or nil if
// nothing changed. name has forward slashes. Content is treated as bytes, and
// only "\n" ends a line.
//
// There is no "diff --git" line: with one, git takes names from the top of the
// repository, and in a sub-folder skips the patch without a word.
func Diff(name string, before, after []byte) []byte {
	if bytes.Equal(before, after) {
		return nil
	}
	a, b := linediff.Split(before), linediff.Split(after)
	out := fmt.Appendf(nil, "--- %s\n+++ %s\n", patchName("a/"+name), patchName("b/"+name))
	for diffs := linediff.Compare(a, b); len(diffs) > 0; {
		n := 1
		for n < len(diffs) && diffs[n].Start-diffs[n-1].End <= 2*contextLines {
			n++
		}
		out = appendHunk(out, a, b, diffs[:n])
		diffs = diffs[n:]
	}
	return out
}

// appendHunk prints one hunk. udiff.ToUnified would, but it counts the lines from
// the top of the file for each edit, which takes quadratic time.
func appendHunk(out []byte, a, b []string, diffs []lcs.Diff) []byte {
	first, last := diffs[0], diffs[len(diffs)-1]
	lead, trail := min(contextLines, first.Start), min(contextLines, len(a)-last.End)
	out = fmt.Appendf(out, "@@ -%s +%s @@\n",
		lineRange(first.Start-lead, last.End+trail), lineRange(first.ReplStart-lead, last.ReplEnd+trail))
	at := first.Start - lead
	for _, d := range diffs {
		out = appendLines(out, ' ', a[at:d.Start])
		out = appendLines(out, '-', a[d.Start:d.End])
		out = appendLines(out, '+', b[d.ReplStart:d.ReplEnd])
		at = d.End
	}
	return appendLines(out, ' ', a[at:at+trail])
}

func lineRange(start, end int) string {
	if start == end {
		return fmt.Sprintf("%d,0", start) // an empty range names the line before it
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}

func appendLines(out []byte, mark byte, lines []string) []byte {
	for _, line := range lines {
		out = append(append(out, mark), line...)
		if !strings.HasSuffix(line, "\n") {
			out = append(out, "\n\\ No newline at end of file\n"...)
		}
	}
	return out
}

// patchName spells a name for a header as git does with core.quotePath off,
// and also escapes whatever a terminal would not print.
func patchName(name string) string {
	var escaped []byte
	for rest := name; rest != ""; {
		r, n := utf8.DecodeRuneInString(rest)
		switch {
		case r == '"' || r == '\\':
			escaped = append(escaped, '\\', rest[0])
		case r == utf8.RuneError || !unicode.IsPrint(r):
			for _, c := range []byte(rest[:n]) {
				escaped = fmt.Appendf(escaped, `\%03o`, c)
			}
		default:
			escaped = append(escaped, rest[:n]...)
		}
		rest = rest[n:]
	}
	switch {
	case len(escaped) != len(name):
		return `"` + string(escaped) + `"`
	case strings.Contains(name, " "):
		return name + "\t" // the tab shows where the name ends
	}
	return name
}
