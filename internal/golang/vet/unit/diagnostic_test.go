package unit

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/rewrite"
)

func TestEditsAreNarrow(t *testing.T) {
	got := Edits([]byte("a\nx := old.F(1)\nb\n"), []byte("a\nx := store.F(1)\nb\n"))
	if want := []rewrite.Edit{{Start: 7, End: 10, Text: "store"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestManyEditsStayNarrow(t *testing.T) {
	const changes = 500
	var before, after []byte
	for i := range changes {
		before = fmt.Appendf(before, "func f%d() {\n\told.F()\n}\n", i)
		after = fmt.Appendf(after, "func f%d() {\n\tstore.F()\n}\n", i)
	}
	if edits := Edits(before, after); len(edits) != changes {
		t.Errorf("got %d edits, want %d", len(edits), changes)
	}
}

func TestEditsGiveTheNewText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"\n", "\n", "\r\n", "a", "b", "é", "è", "ĩ", "\t"}
	text := func() string {
		var b strings.Builder
		for range random.IntN(30) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	for range 5000 {
		before, after := text(), text()
		edits := Edits([]byte(before), []byte(after))
		if got, err := rewrite.Apply([]byte(before), edits); err != nil || string(got) != after {
			t.Fatalf("%q to %q: got %q, %v", before, after, got, err)
		}
		for _, e := range edits {
			// JSON and editors cannot carry half a character.
			if !utf8.ValidString(e.Text) || !utf8.ValidString(before[e.Start:e.End]) {
				t.Fatalf("%q to %q: %v splits a character", before, after, e)
			}
		}
	}
}
