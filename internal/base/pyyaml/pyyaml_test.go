package pyyaml

import (
	"fmt"
	"strings"
	"testing"
)

func TestMapping(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "map[]",
		"# only this\n":                         "map[]",
		"\uFEFFa: 1\r\na: 2\r\n":                "map[a:2]",
		"a: [yes, 'yes', Off, 1e3]":             "map[a:[true yes false 1e3]]",
		"a: 2026-09-14":                         "map[a:2026-09-14]",
		"a: &a {x: 1, y: 1}\nb: {y: 2, <<: *a}": "map[a:map[x:1 y:1] b:map[x:1 y:2]]",
	} {
		if got, err := Mapping([]byte(text)); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"- a":             "not a mapping",
		"a: [":            "line 1",
		"a: 1\n---\nb: 2": "second document",
		"\xff\xfea\x00":   "UTF-8",
		"a: &a [*a]":      "alias",
	} {
		if _, err := Mapping([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
