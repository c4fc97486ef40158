package surface

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"

	"github.com/hermes-compat/hermes-compat/manifest"
)

func openSample(t *testing.T) (*Python, string) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/python.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(t.TempDir(), "tree")
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	tree := OpenPython(dir)
	tree.AliasFile = "hermes_agent/compat/moves.py"
	return tree, string(archive.Comment)
}

// origin follows re-exports to where a symbol is defined, or to the first module outside the tree.
func origin(tree *Python, sym manifest.Symbol) manifest.Symbol {
	const mostForwards = 16
	for i := 0; i < mostForwards && !tree.Lookup(sym).From.IsZero(); i++ {
		sym = tree.Lookup(sym).From
	}
	return sym
}

// The archive's comment has one line per question: the symbol, its presence, and perhaps its origin.
func TestPythonLookup(t *testing.T) {
	tree, questions := openSample(t)
	presences := []string{"missing", "unknown", "leaving", "present"}
	for line := range strings.Lines(questions) {
		words := strings.Fields(line)
		module, name, _ := strings.Cut(words[0], ":")
		sym := manifest.Symbol{Module: module, Name: name}
		if got := presences[tree.Lookup(sym).Presence]; got != words[1] {
			t.Errorf("%s is %s, want %s", words[0], got, words[1])
		}
		if got := origin(tree, sym).Spec(); len(words) > 2 && got != words[2] {
			t.Errorf("%s comes from %s, want %s", words[0], got, words[2])
		}
	}
}

// Following every way through such a package would take 20 to the power of 8 steps.
func TestPythonStarCycles(t *testing.T) {
	files := map[string]string{}
	for _, letter := range strings.Split("abcdefghijklmnopqrst", "") {
		files["lib/__init__.py"] += "from ." + letter + " import *\n"
		files["lib/"+letter+".py"] = "from lib import *\nin_" + letter + " = 1\n"
	}
	source, dir := fstest.MapFS{}, t.TempDir()
	for name, text := range files {
		source[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, source); err != nil {
		t.Fatal(err)
	}
	tree := OpenPython(dir)
	if got := origin(tree, manifest.Symbol{Module: "lib.a", Name: "in_k"}).Spec(); got != "lib.k:in_k" {
		t.Errorf("lib.a:in_k comes from %s, want lib.k:in_k", got)
	}
}

func TestPythonSearch(t *testing.T) {
	tree, _ := openSample(t)
	if got, want := tree.Roots(), []string{"app", "hermes_agent", "legacy"}; !slices.Equal(got, want) {
		t.Errorf("roots are %v, want %v", got, want)
	}
	for name, want := range map[string][]manifest.Symbol{
		"run":       {{Module: "app.core", Name: "run"}}, // not its re-exports, nor the test's
		"on_posix":  {{Module: "app.core", Name: "on_posix"}},
		"in_method": nil,
	} {
		if got := tree.Definitions("app", name); !slices.Equal(got, want) {
			t.Errorf("%s is defined at %v, want %v", name, got, want)
		}
	}
}
