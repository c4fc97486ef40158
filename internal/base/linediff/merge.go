package linediff

import (
	"bytes"
	"cmp"
	"slices"
)

// Apply returns text after sorted edits, or false if they do not fit it.
func Apply(text []byte, edits []Edit) ([]byte, bool) {
	out, done := make([]byte, 0, len(text)), 0
	for _, e := range edits {
		if e.Start < done || e.End < e.Start || e.End > len(text) {
			return nil, false
		}
		out, done = append(append(out, text[done:e.Start]...), e.Text...), e.End
	}
	return append(out, text[done:]...), true
}

// Merge returns base with the changes of both mine and theirs, or false if the two change one place in
// different ways. With apart, as in git, that includes lines which follow each other. The line ends are mine.
func Merge(base, mine, theirs []byte, apart bool) ([]byte, bool) {
	if crlf := []byte("\r\n"); bytes.Contains(base, crlf) != bytes.Contains(mine, crlf) {
		base, theirs = bytes.ReplaceAll(base, crlf, crlf[1:]), bytes.ReplaceAll(theirs, crlf, crlf[1:])
		if bytes.Contains(mine, crlf) {
			base, theirs = bytes.ReplaceAll(base, crlf[1:], crlf), bytes.ReplaceAll(theirs, crlf[1:], crlf)
		}
	}
	edits := append(Edits(base, mine), Edits(base, theirs)...)
	slices.SortFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	edits = slices.Compact(edits)
	for i := 1; i < len(edits); i++ {
		a, b := edits[i-1], edits[i]
		// Two insertions at one place have no order, and a last line without an end would run into the next.
		if a.End == b.Start && (apart || a.Start == b.End || a.Text != "" && a.Text[len(a.Text)-1] != '\n') {
			return nil, false
		}
	}
	return Apply(base, edits)
}

// Distance returns how many lines must be removed from a, and added, to make b.
func Distance(a, b []byte) (lines int) {
	for _, d := range Compare(Split(a), Split(b)) {
		lines += d.End - d.Start + d.ReplEnd - d.ReplStart
	}
	return lines
}
