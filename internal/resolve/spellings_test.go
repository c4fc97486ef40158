package resolve

import (
	"strconv"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/manifest"
)

func TestSpellings(t *testing.T) {
	// These words differ only where the sketch does not look, so the table has to tell them apart.
	word := func(i int) string { return "a" + strconv.Itoa(10000+i) + "_______z" }
	for _, n := range []int{0, 1, 2, 3, 4, 7, 8, 1000} {
		var rows []manifest.Move
		for i := range n {
			from := manifest.Symbol{Module: "m", Name: word(i)}
			if i%3 == 0 {
				from = manifest.Symbol{Module: "m." + word(i)}
			}
			rows = append(rows, manifest.Move{From: from})
		}
		s := newSpellings(rows)
		for i := range 2*n + 1 {
			if got := s.has(word(i)); got != (i < n) {
				t.Errorf("%d rows: has(%s) = %v", n, word(i), got)
			}
		}
		if s.has("") || s.has("m") {
			t.Errorf("%d rows: it has a word that no row is about", n)
		}
	}
}
