package layer

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/internal/shim/pyshim"
	"github.com/hermes-compat/hermes-compat/manifest"
)

func TestHermesKeepsItsWarningClassAndItsPackage(t *testing.T) {
	dir := t.TempDir()
	tree := fstest.MapFS{"hermes_cli/__init__.py": {}, "agent/__init__.py": {}, "agent/old.py": {}, "agent/new.py": {Data: []byte("def f(): pass\n")}}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	m := &manifest.Manifest{Name: "hermes", Language: manifest.Python, Moves: []manifest.Move{
		{From: manifest.Symbol{Module: "agent.old", Name: "f"}, To: manifest.Symbol{Module: "agent.new", Name: "f"}},
	}}
	plan, err := pyshim.Add(dir, "", m, Options(m))
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(plan.Files, func(f shim.File) bool {
		return strings.Contains(string(f.After), "class HermesPluginCompatWarning(")
	})
	if i < 0 {
		t.Fatal("no file declares HermesPluginCompatWarning")
	}
	if path := plan.Files[i].Path; !strings.Contains(strings.TrimPrefix(path, dir), "hermes_cli") {
		t.Errorf("the warning is declared in %s", path)
	}
}
