package manifest

import (
	"reflect"
	"slices"
	"testing"
)

func TestYAMLKeepsEveryFactInAStableOrder(t *testing.T) {
	for _, path := range samples() {
		m := mustLoad(t, path)
		text := string(m.YAML())
		if again := mustParse(t, "again", text); !reflect.DeepEqual(facts(again), facts(m)) {
			t.Errorf("%s changed when written as\n%s", path, text)
		}
		slices.Reverse(m.Moves)
		slices.Reverse(m.Roots)
		if string(m.YAML()) != text {
			t.Errorf("%s: the output depends on the order of the input", path)
		}
	}
}

func TestYAMLKeepsTextAsText(t *testing.T) {
	for _, note := range []string{
		"null", "true", "0o17", `a", to: "evil:f`, "a\n  - {from: evil}", "# *a &b !c |", `C:\new`,
		"a\x1b[2J\x00\x7f\u0085\u2028\ufeff\u202eb", "größe 😀", "a\n|---|---|\nb",
	} {
		m := &Manifest{Name: "null", Language: Python, Description: note, Moves: []Move{{From: Symbol{Module: "null"}, Note: note}}}
		if again := mustParse(t, "again", string(m.YAML())); !reflect.DeepEqual(facts(again), facts(m)) {
			t.Errorf("the note %q came back as %#v", note, again)
		}
	}
}
