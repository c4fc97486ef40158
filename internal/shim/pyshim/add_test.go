package pyshim

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/testenv"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/manifest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func project(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(text), 0o666))
	}
	return dir
}

func moves(t *testing.T, rows string) *manifest.Manifest {
	t.Helper()
	m, err := manifest.Parse("m.yaml", []byte("version: 1\nname: m\nlanguage: python\nmoves: ["+rows+"]\n"))
	must(t, err)
	return m
}

// add writes a layer, and checks that a second run would change nothing.
func add(t *testing.T, dir, old string, m *manifest.Manifest) *shim.Plan {
	t.Helper()
	plan, err := Add(dir, old, m, Options{})
	must(t, err)
	must(t, plan.Write(dir))
	again, err := Add(dir, old, m, Options{})
	must(t, err)
	for _, file := range again.Files {
		t.Errorf("a second run changes %s", file.Path)
	}
	return plan
}

func runPython(t *testing.T, dir string, stdin []byte, args ...string) {
	t.Helper()
	cmd := exec.Command(testenv.Python(t), append([]string{"-B"}, args...)...)
	cmd.Env, cmd.Stdin = append(os.Environ(), "PYTHONPATH="+dir), bytes.NewReader(stdin)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestRestoreIntoLatin1(t *testing.T) {
	old := project(t, map[string]string{"a.py": "FITS = 'é'\nWIDE = '漢'\n"})
	dir := project(t, map[string]string{"a.py": "# coding: latin-1\r\nx = '\xe9'"})
	plan := add(t, dir, old, moves(t, `{from: "a:FITS"}, {from: "a:WIDE"}`))
	if len(plan.Unserved) != 1 || plan.Unserved[0].Move.From.Name != "WIDE" {
		t.Errorf("unserved: %v", plan.Unserved)
	}
	runPython(t, dir, nil, "-c", `import a; assert a.FITS == a.x == "\xe9"`)
}

func TestRestoreConditionalDefinitions(t *testing.T) {
	const gone = "import sys\nif sys.path:\n    def a(): return 1\nB, C = 2, 3\nfor i in (): pass\nif __name__ == '__main__':\n    args = 1\n"
	old := project(t, map[string]string{"p/__init__.py": "", "p/gone.py": gone})
	dir := project(t, map[string]string{"p/__init__.py": ""})
	if plan := add(t, dir, old, moves(t, `{from: "p.gone"}`)); len(plan.Served) != 3 || len(plan.Unserved) > 0 {
		t.Errorf("served: %v; unserved: %v", plan.Served, plan.Unserved)
	}
	runPython(t, dir, nil, "-c", "from p.gone import a, B, C; assert a() + B == C")
}

func TestStubAboveDistantStub(t *testing.T) {
	dir := project(t, map[string]string{"p/__init__.py": "", "p/new.py": "f = g = 1\n"})
	add(t, dir, "", moves(t, `{from: "p.old:f", to: "p.new:f"}, {from: "p.old.sub.deep:g", to: "p.new:g"}`))
	runPython(t, dir, nil, "-c", "from p.old import f; from p.old.sub.deep import g")
}

func TestSurfaceSeesStubs(t *testing.T) {
	dir := project(t, map[string]string{"p/__init__.py": "", "p/new/__init__.py": "f = 1\n"})
	add(t, dir, "", moves(t, `{from: "p.old", to: "p.new"}`))
	for name, want := range map[string]resolve.Presence{"": resolve.Leaving, "f": resolve.Leaving, "g": resolve.Absent} {
		if got := surface.OpenPython(dir).Lookup(manifest.Symbol{Module: "p.old", Name: name}); got.Presence != want {
			t.Errorf("p.old:%s: got %v, want %v", name, got.Presence, want)
		}
	}
}

// postSplit returns a tree in which each old module is empty, and each new home defines its names.
func postSplit(index moveset.Index, rows []manifest.Move) map[string]string {
	modules, packages := map[string]string{}, map[string]bool{}
	define := func(module, text string) {
		modules[module] += text
		for parent := dotted.Parent(module); parent != ""; parent = dotted.Parent(parent) {
			packages[parent] = true
			modules[parent] += ""
		}
	}
	for _, move := range rows {
		if _, gone := index.Lookup(manifest.Symbol{Module: move.From.Module}); !gone {
			define(move.From.Module, "")
		}
		switch to := move.To; {
		case !index.Owns(dotted.Root(to.Module)):
		case to.Name == "":
			define(to.Module, "SAMPLE = object()\n")
		default:
			define(to.Module, to.Name+" = object()\n")
		}
	}
	files := map[string]string{}
	for module, text := range modules {
		if packages[module] {
			module += ".__init__"
		}
		files[strings.ReplaceAll(module, ".", "/")+".py"] = text
	}
	return files
}

func TestWholeHermesManifest(t *testing.T) {
	m, err := manifest.Load("hermes")
	must(t, err)
	set, err := manifest.Chain(m)
	must(t, err)
	index := moveset.For(set, manifest.Python)
	var rows []manifest.Move
	for _, row := range index.Rows() {
		if move, _ := index.Lookup(row.From); !move.Removed() {
			rows = append(rows, move)
		}
	}
	files := postSplit(index, rows)
	dir := project(t, files)
	plan := add(t, dir, "", m)
	if i := slices.IndexFunc(plan.Unserved, func(u shim.Unserved) bool { return !u.Move.Removed() }); i >= 0 || len(rows) < 1700 {
		t.Fatalf("%d rows; unserved: %v", len(rows), plan.Unserved[max(i, 0)])
	}
	input, err := json.Marshal(rows)
	must(t, err)
	runPython(t, dir, input, "testdata/import_all.py")
	t.Logf("%d old paths imported", len(rows))

	removal, err := Remove(dir, m)
	must(t, err)
	if len(removal) != len(plan.Files) {
		t.Errorf("add changed %d files, remove %d", len(plan.Files), len(removal))
	}
	for _, file := range removal {
		name, err := filepath.Rel(dir, file.Path)
		must(t, err)
		if text, existed := files[filepath.ToSlash(name)]; existed != (file.After != nil) || text != string(file.After) {
			t.Errorf("%s is not restored", name)
		}
	}
}
