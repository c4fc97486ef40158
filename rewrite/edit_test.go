package rewrite

import (
	"slices"
	"strings"
	"testing"
)

func TestApply(t *testing.T) {
	for _, tt := range []struct {
		name      string
		edits     []Edit
		want, err string
	}{
		{name: "none", want: "abcdef"},
		{name: "unsorted", edits: []Edit{{4, 6, ""}, {0, 1, "AA"}}, want: "AAbcd"},
		{name: "touching", edits: []Edit{{2, 4, "Y"}, {0, 2, "X"}, {4, 4, "!"}}, want: "XY!ef"},
		{name: "insertions in order, then the replacement", edits: []Edit{{1, 3, "R"}, {1, 1, "z"}, {1, 1, "y"}}, want: "azyRdef"},
		{name: "duplicates apart", edits: []Edit{{6, 6, "1"}, {0, 1, "A"}, {6, 6, "2"}, {6, 6, "1"}, {0, 1, "A"}}, want: "Abcdef12"},
		{name: "overlap", edits: []Edit{{0, 3, ""}, {2, 4, ""}}, err: "overlap"},
		{name: "one range, two texts", edits: []Edit{{0, 1, "x"}, {0, 1, "y"}}, err: "overlap"},
		{name: "insertion inside", edits: []Edit{{0, 3, ""}, {1, 1, "x"}}, err: "overlap"},
		{name: "past the end", edits: []Edit{{5, 7, ""}}, err: "does not fit"},
		{name: "negative", edits: []Edit{{-1, 0, ""}}, err: "does not fit"},
		{name: "backwards", edits: []Edit{{3, 2, ""}}, err: "does not fit"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			src, edits := []byte("abcdef"), slices.Clone(tt.edits)
			got, err := Apply(src, edits)
			if string(got) != tt.want || (err != nil) != (tt.err != "") || err != nil && !strings.Contains(err.Error(), tt.err) {
				t.Errorf("got %q, %v; want %q, %q", got, err, tt.want, tt.err)
			}
			if string(src) != "abcdef" || !slices.Equal(edits, tt.edits) {
				t.Error("an argument was changed")
			}
		})
	}
}
