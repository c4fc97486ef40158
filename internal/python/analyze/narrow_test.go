package analyze

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// In a checkout of the host, the first look follows few names and assumes some. Neither may change a finding.
func TestCheckoutOfTheHost(t *testing.T) {
	t.Parallel()
	const moves = `
version: 1
name: acme
language: python
roots: [acme]
moves:
  - {from: "acme.db:connect", to: "acme.storage:connect"}
  - {from: "acme.db:gone", to: "acme.storage:gone"}
`
	warning := []string{"warning acme.db.connect"}
	for name, c := range map[string]struct {
		source string
		want   []string
	}{
		"module":         {"from acme import db\ndb.connect()", warning},
		"renamed":        {"import acme.db as d\nx = d\nx.connect()", warning},
		"package":        {"import acme.other\nacme.db.connect()", warning},
		"step by name":   {"import acme\ngetattr(acme, 'db').connect()", warning},
		"by string":      {"import importlib\nimportlib.import_module('acme.db').connect()", warning},
		"other file":     {"from helper import db\ndb.connect()", warning},
		"renamed patch":  {"from unittest.mock import patch as _patch\n_patch('acme.db.connect')", warning},
		"in a string":    {"run('import acme.db as d; d.connect()')", warning},
		"other module":   {"from acme import other\nother.connect()", nil},
		"name not there": {"from acme.db import gone\ngone()", []string{"error acme.db.gone"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for path, text := range map[string]string{
				"a.py": c.source, "helper.py": "from acme import db", // a.py has its turn before acme/db.py
				"acme/__init__.py": "", "acme/other.py": "", "acme/db.py": "def connect(): ...",
			} {
				path = filepath.Join(dir, path)
				must(t, os.MkdirAll(filepath.Dir(path), 0o755))
				must(t, os.WriteFile(path, []byte(text+"\n"), 0o644))
			}
			m, err := manifest.Parse("moves.yaml", []byte(moves))
			must(t, err)
			set, err := manifest.Chain(m)
			must(t, err)
			result, err := engine.Check(engine.Options{Languages: engine.Languages{Language(Library{CheckoutModules: 1})}, Paths: []string{dir}, Moves: set})
			must(t, err)
			var got []string
			for _, f := range result.Findings {
				got = append(got, fmt.Sprint(f.Severity, " ", f.Old))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
