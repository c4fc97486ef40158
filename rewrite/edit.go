// Package rewrite applies byte edits to a text, and shows a change as a patch.
//
// It touches no file, and knows no language and no encoding. Bytes outside an
// edit do not change.
package rewrite

import (
	"cmp"
	"fmt"
	"slices"
)

// Edit replaces the bytes from Start up to End with Text. It is an insertion
// if the two are equal.
type Edit struct {
	Start, End int
	Text       string
}

// Change is the old and the new content of one file.
type Change struct {
	// Path names the file, with forward slashes.
	Path          string
	Before, After []byte
}

// Apply returns src with the edits made, and changes neither argument. All
// offsets refer to src.
//
// Insertions at one offset keep their order, and come before a replacement
// that starts there. Identical edits count once. Edits that overlap, or reach
// outside src, are an error.
func Apply(src []byte, edits []Edit) ([]byte, error) {
	size := len(src)
	unique := make([]Edit, 0, len(edits))
	seen := make(map[Edit]bool, len(edits))
	for _, e := range edits {
		if e.Start < 0 || e.End < e.Start || e.End > len(src) {
			return nil, fmt.Errorf("edit of bytes %d to %d does not fit a file of %d bytes", e.Start, e.End, len(src))
		}
		if !seen[e] {
			seen[e] = true
			unique = append(unique, e)
			size += len(e.Text)
		}
	}
	slices.SortStableFunc(unique, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})

	out := make([]byte, 0, size)
	var last Edit
	for _, e := range unique {
		if e.Start < last.End {
			return nil, fmt.Errorf("edits of bytes %d to %d and %d to %d overlap", last.Start, last.End, e.Start, e.End)
		}
		out = append(out, src[last.End:e.Start]...)
		out = append(out, e.Text...)
		last = e
	}
	return append(out, src[last.End:]...), nil
}
