package manifest

import (
	"strconv"
	"testing"
)

func TestDigest(t *testing.T) {
	// These words differ only where the sketch does not look, so the table has to tell them apart.
	word := func(i int) string { return "a" + strconv.Itoa(10000+i) + "_______z" }
	for _, n := range []int{0, 1, 2, 3, 4, 7, 8, 1000} {
		// Every third word is a whole module, and has the next two as its names.
		var rows []Move
		for i := range n {
			from := Symbol{Module: "m." + word(i/3*3)}
			if i%3 > 0 {
				from.Name = word(i)
			}
			rows = append(rows, Move{From: from})
		}
		d := newDigest(Python, rows)
		for i := range 2*n + 1 {
			if got := d.hasWord(rows, word(i)); got != (i < n) {
				t.Errorf("%d rows: hasWord(%s) = %v", n, word(i), got)
			}
			whole, names := d.module(rows, "m."+word(i))
			if listed := i < n && i%3 == 0; listed && (whole != &rows[i] || len(names) != min(n-i-1, 2)) || !listed && (whole != nil || names != nil) {
				t.Errorf("%d rows: module(%s) = %v, %v", n, word(i), whole, names)
			}
		}
		if d.hasWord(rows, "") || d.hasWord(rows, "m") {
			t.Errorf("%d rows: it has a word that no row is about", n)
		}
	}
}
