package linediff

import "testing"

func TestMerge(t *testing.T) {
	for name, c := range map[string]struct {
		base, mine, theirs string
		apart              bool
		want               string // "" for a conflict
	}{
		"far apart":          {"a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", true, "A\nb\nC\n"},
		"the same change":    {"a\nb\nc\n", "A\nb\nC\n", "A\nb\nc\n", true, "A\nb\nC\n"},
		"one line":           {"a\n", "A\n", "B\n", false, ""},
		"neighbours, apart":  {"a\nb\n", "A\nb\n", "a\nB\n", true, ""},
		"neighbours":         {"a\nb\n", "A\nb\n", "a\nB\n", false, "A\nB\n"},
		"two insertions":     {"a\n", "a\nb\n", "a\nc\n", false, ""},
		"within a deletion":  {"a\nb\nc\n", "a\nx\nb\nc\n", "c\n", false, ""},
		"a line with no end": {"a\n", "A", "a\nb\n", false, ""},
		"saved with CRLF":    {"a\nb\nc\n", "A\r\nb\r\nc\r\n", "a\nb\nC\n", true, "A\r\nb\r\nC\r\n"},
		"saved without CRLF": {"a\r\nb\r\nc\r\n", "A\nb\nc\n", "a\r\nb\r\nC\r\n", true, "A\nb\nC\n"},
	} {
		got, ok := Merge([]byte(c.base), []byte(c.mine), []byte(c.theirs), c.apart)
		if string(got) != c.want || ok != (c.want != "") {
			t.Errorf("%s: got %q, %v; want %q", name, got, ok, c.want)
		}
	}
}
