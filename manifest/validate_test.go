package manifest

import (
	"errors"
	"reflect"
	"strings"
	"testing"
)

func TestChainRefusesWhatAFileCouldNotSay(t *testing.T) {
	a, b := Symbol{"a", "F"}, Symbol{"b", "F"}
	row := func(lang Language, m Move) *Manifest { return &Manifest{Language: lang, Moves: []Move{m}} }
	for want, m := range map[string]*Manifest{
		"manifest 1: is nil":                        nil,
		`manifest: unknown language ""`:             {},
		`unknown language "Python"`:                 {Language: "Python"},
		`Moves[0]: from: "" is not`:                 row(Python, Move{}),
		`from: "a." is not`:                         row(Python, Move{From: Symbol{Module: "a."}}),
		`from: the module "a:F" holds a name`:       row(Python, Move{From: Symbol{Module: "a:F"}}),
		`to: "" is not a Go import path`:            row(Go, Move{From: a, To: Symbol{Name: "F"}}),
		`to: "F; run()" is not the name`:            row(Python, Move{From: a, To: Symbol{"b", "F; run()"}}),
		`"run()" is not a list of types`:            row(Go, Move{From: a, To: b, TypeArgs: "run()"}),
		"only a Go name takes type arguments":       row(Python, Move{From: a, To: b, TypeArgs: "int"}),
		`import: "os" must be a submodule`:          row(Python, Move{From: a, To: b, Import: "os"}),
		`"to" lacks a name`:                         row(Go, Move{From: a, To: Symbol{Module: "b"}}),
		"moves to itself":                           row(Go, Move{From: a, To: a}),
		`go: "new" is not a Go version`:             row(Go, Move{From: a, To: b, MinGo: "new"}),
		`"since" is only for Go`:                    row(Python, Move{From: a, To: b, Since: "a@v1.0.0"}),
		"must be one line of printable text":        {Language: Go, Name: "a\nb"},
		`removal: "soon" is not a date`:             {Language: Go, Removal: "soon"},
		`removed_in: "next" is not a release`:       {Language: Go, RemovedIn: "next"},
		`roots: "a.b" is not a top-level name`:      {Language: Python, Roots: []string{"a.b"}},
		`kept: "" is not`:                           {Language: Python, Kept: []Symbol{{}}},
		"needs both its fields":                     {Language: Python, Supported: []Replacement{{For: "a"}}},
		`"a-b" is not the name of a Go package`:     {Language: Go, Packages: []Package{{Path: "a", Name: "a-b"}}},
		"this row closes a cycle: a:F -> b:F -> a:": {Language: Go, Moves: []Move{{From: a, To: b}, {From: b, To: a}}},
	} {
		_, err := Chain(m)
		if problems, _ := errors.AsType[Problems](err); len(problems) != 1 || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want one problem with %q", err, want)
		}
	}
}

func TestChainNamesTheSourceOfRowsBuiltByHand(t *testing.T) {
	m := &Manifest{Language: Python, Moves: []Move{{From: Symbol{"a", "f"}, To: Symbol{Module: "b"}}}}
	if move, ok := mustIndex(t, m).Lookup(Symbol{"a", "f"}); !ok || move.Source != "manifest" || m.Moves[0].Source != "" {
		t.Errorf("got %#v from %#v", move, m)
	}
	if _, ok := new(Set).Lookup(Python, Symbol{"a", "f"}); ok {
		t.Error("an empty set has a move")
	}
}

func TestLoadReturnsACopyOfABuiltin(t *testing.T) {
	for _, shared := range sharedBuiltins() {
		want := string(shared.YAML())
		m := mustLoad(t, shared.Name)
		if !reflect.DeepEqual(mustIndex(t, m).Rows(), shared.Moves) {
			t.Errorf("the copy of %s has other rows", m.Name)
		}
		added := Move{From: Symbol{"added", "F"}}
		m.Moves[0] = added
		if _, ok := mustIndex(t, m).Lookup(added.From); !ok {
			t.Errorf("a change to the copy of %s has no effect", m.Name)
		}
		clear(m.Roots)
		clear(m.Kept)
		clear(m.Supported)
		clear(m.Packages)
		if string(mustLoad(t, shared.Name).YAML()) != want {
			t.Errorf("a change to the copy reached the built-in %s", m.Name)
		}
	}
}
