// Package linediff finds the lines in which two texts differ.
package linediff

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// An Edit replaces the bytes from Start up to End with Text. It converts to a rewrite.Edit.
type Edit struct {
	Start, End int
	Text       string
}

// Edits returns sorted edits that turn before into after. Each replaces a run of whole lines.
func Edits(before, after []byte) (edits []Edit) {
	a, b := Split(before), Split(after)
	starts := make([]int, len(a)+1)
	for i, line := range a {
		starts[i+1] = starts[i] + len(line)
	}
	for _, d := range Compare(a, b) {
		edits = append(edits, Edit{Start: starts[d.Start], End: starts[d.End], Text: strings.Join(b[d.ReplStart:d.ReplEnd], "")})
	}
	return edits
}

// Split returns the lines of text, each with its "\n".
func Split(text []byte) []string { return slices.Collect(strings.Lines(string(text))) }

// Compare returns the runs of lines in which a and b differ, in order.
//
// The lcs package bounds its search: past about a hundred changed lines it
// calls the whole middle of the file changed. So it is given only the short
// stretches between anchors, which also keeps the time at O(n log n).
func Compare(a, b []string) []lcs.Diff {
	var diffs []lcs.Diff
	var from anchor
	for _, to := range append(anchors(a, b), anchor{len(a), len(b)}) {
		if x, y := a[from.a:to.a], b[from.b:to.b]; !slices.Equal(x, y) {
			for _, d := range lcs.DiffLines(x, y) {
				diffs = append(diffs, lcs.Diff{
					Start: from.a + d.Start, End: from.a + d.End,
					ReplStart: from.b + d.ReplStart, ReplEnd: from.b + d.ReplEnd,
				})
			}
		}
		from = anchor{to.a + 1, to.b + 1}
	}
	return diffs
}

// An anchor is a line that each side has exactly once, by its two indexes.
type anchor struct{ a, b int }

// anchors returns the longest series of anchors that is in order on both sides.
func anchors(a, b []string) []anchor {
	type count struct{ inA, inB, indexB int }
	counts := make(map[string]count, len(a))
	for _, line := range a {
		counts[line] = count{inA: counts[line].inA + 1}
	}
	for i, line := range b {
		if c := counts[line]; c.inA == 1 {
			counts[line] = count{1, c.inB + 1, i}
		}
	}
	var all []anchor
	for i, line := range a {
		if c := counts[line]; c.inB == 1 {
			all = append(all, anchor{i, c.indexB})
		}
	}

	// Patience sorting: ends[n] is the lowest b that ends a series of n+1.
	var ends []int
	place := make([]int, len(all))
	for i, x := range all {
		place[i], _ = slices.BinarySearch(ends, x.b)
		if place[i] == len(ends) {
			ends = append(ends, 0)
		}
		ends[place[i]] = x.b
	}
	series := make([]anchor, len(ends))
	for i, n := len(all)-1, len(ends)-1; n >= 0; i-- {
		if place[i] == n {
			series[n] = all[i]
			n--
		}
	}
	return series
}
