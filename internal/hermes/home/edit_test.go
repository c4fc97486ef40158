package home

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
)

func TestEdit(t *testing.T) {
	enable := func(name string) func(Home) error {
		return func(h Home) error { _, err := h.Enable(name, "alias"); return err }
	}
	set := func(name string, value any) func(Home) error {
		return func(h Home) error { return h.SetSetting("a/b", name, value) }
	}
	const entry = "plugins:\n  entries:\n    a/b:\n      settings:\n"
	for _, c := range []struct {
		name, before string
		edit         func(Home) error
		after, err   string
	}{
		{"empty", "", enable("a"), "plugins:\n  enabled:\n    - a\n", ""},
		{"no last line end", "# mine\nmodel:   x", enable("on"), "# mine\nmodel:   x\nplugins:\n  enabled:\n    - \"on\"\n", ""},
		{"block lists", "plugins:\n    enabled:\n    - x  # why\n\n    # off\n    disabled:\n    - alias # slow\n    - y\n\nz: 1\n", enable("a"),
			"plugins:\n    enabled:\n    - x  # why\n    - a\n\n    # off\n    disabled:\n    # slow\n    - y\n\nz: 1\n", ""},
		{"flow lists", "\uFEFFplugins:\r\n  enabled: [x]   # why\r\n  disabled: [a]\r\n", enable("a"),
			"\uFEFFplugins:\r\n  enabled: [x, a]   # why\r\n  disabled: []\r\n", ""},
		{"last item", "plugins:\n  disabled:\n    # one\n    - a # two\n  enabled:\n", enable("a"),
			"plugins:\n  # one\n  # two\n  disabled: []\n  enabled:\n    - a\n", ""},
		{"flow mapping", "plugins: {enabled: [x]}\n", enable("a"), "plugins: {enabled: [x, a]}\n", ""},
		{"neighbours in a flow mapping", "plugins: {z: 2026-01-02, 7: &n 'x', enabled: [x], m: *n, e: } # why\n", enable("a"),
			"plugins: {z: 2026-01-02, 7: &n 'x', enabled: [x, a], m: *n, e: null} # why\n", ""},
		{"time in a flow mapping", "plugins: {t: 2026-01-02T10:00:00Z, enabled: []}\n", enable("a"),
			"plugins: {t: !!timestamp '2026-01-02T10:00:00Z', enabled: [a]}\n", ""},
		{"setting in a flow mapping", "plugins:\n  entries:\n    a/b: {settings: {z: 0x1F, k: 1}}\n", set("n.o", true),
			"plugins:\n  entries:\n    a/b: {settings: {z: 0x1F, k: 1, \"n\": {o: true}}}\n", ""},
		{"already", "plugins: {enabled: [ alias ]}", enable("a"), "plugins: {enabled: [ alias ]}", ""},
		{"new setting", "", set("x.y", 1e6), entry + "        x:\n          \"y\": 1000000\n", ""},
		{"old setting", entry + "        k: 1 # one\n        z: 2\n", set("k", "a: b\n#c"), entry + "        k: |- # one\n          a: b\n          #c\n        z: 2\n", ""},
		{"shared list", "plugins:\n  enabled: &all\n    - x\nother: *all\n", enable("a"), "", "edit it by hand"},
		{"no list", "plugins:\n  enabled: x\n", enable("a"), "", "is not a list"},
		{"no mapping", entry + "        k: 1\n", set("k.z", 1), "", "is not a mapping"},
		{"no YAML", "plugins: [\n", enable("a"), "", "was not changed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := Home{Dir: t.TempDir()}
			if err := os.WriteFile(h.ConfigFile(), []byte(c.before), 0o600); err != nil {
				t.Fatal(err)
			}
			if err := c.edit(h); (err != nil) != (c.err != "") || err != nil && !strings.Contains(err.Error(), c.err) {
				t.Fatalf("error %v, want %q", err, c.err)
			}
			if c.err != "" {
				c.after = c.before
			}
			if got, _ := os.ReadFile(h.ConfigFile()); string(got) != c.after {
				t.Errorf("got\n%s\nwant\n%s", got, c.after)
			}
		})
	}
}

func TestEditsAtOnceLoseNothing(t *testing.T) {
	const edits = 16
	h := Home{Dir: t.TempDir()}
	var running sync.WaitGroup
	for i := range edits {
		running.Go(func() {
			if _, err := h.Enable(fmt.Sprint("plugin", i)); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	if got, _ := os.ReadFile(h.ConfigFile()); strings.Count(string(got), "- plugin") != edits {
		t.Errorf("want %d plugins, got\n%s", edits, got)
	}
}
