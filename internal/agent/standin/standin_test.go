package standin_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/agent/standin"
	"github.com/hermes-compat/hermes-compat/internal/base/testenv"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
	"github.com/hermes-compat/hermes-compat/manifest"
)

func chain(t testing.TB, manifests ...*manifest.Manifest) *manifest.Set {
	t.Helper()
	moves, err := manifest.Chain(manifests...)
	if err != nil {
		t.Fatal(err)
	}
	return moves
}

// run executes Python code with the stand-in installed, and returns its output.
func run(t *testing.T, moves *manifest.Set, code string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, standin.Files()); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "table"), standin.Table(moves), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(testenv.Python(t), "-S", "-")
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "PYTHONPATH="+dir, "HERMES_HOME="+t.TempDir())
	cmd.Stdin = strings.NewReader("import hermes_standin; hermes_standin.install('table')\n" + code)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestPython(t *testing.T) {
	code, err := os.ReadFile("testdata/behaviour.py")
	if err != nil {
		t.Fatal(err)
	}
	run(t, chain(t, moveset.Defaults()...), string(code))
}

func TestValidHooks(t *testing.T) {
	got := strings.Fields(run(t, nil, "from hermes_cli.plugins import VALID_HOOKS; print(*sorted(VALID_HOOKS))"))
	if want := slices.Sorted(slices.Values(protocol.HookNames())); !slices.Equal(got, want) {
		t.Errorf("VALID_HOOKS = %v, want %v", got, want)
	}
}

func TestInstallImportsLittle(t *testing.T) {
	got := run(t, nil, `import sys, hermes_cli.plugin_compat
print(*{"typing", "re", "json", "dataclasses", "pathlib", "hermes_standin.placeholder"} & set(sys.modules), end="")`)
	if got != "" {
		t.Errorf("start-up imported %s", got)
	}
}

// TestEveryFileIsServed fails for a file that the embed patterns miss, that
// has no line in the table, or that does not import.
func TestEveryFileIsServed(t *testing.T) {
	const tree = "hermes_standin/hermes-tree/"
	var code strings.Builder
	err := fs.WalkDir(os.DirFS(tree), ".", func(path string, _ fs.DirEntry, err error) error {
		if stem, ok := strings.CutSuffix(path, ".py"); ok {
			name := strings.ReplaceAll(strings.TrimSuffix(stem, "/__init__"), "/", ".")
			code.WriteString("import " + name + " as m; assert m.__doc__, m\n")
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	run(t, chain(t, moveset.Defaults()...), code.String()+"assert not hermes_standin.inconclusive")
}

func TestEveryRowOfTheManifest(t *testing.T) {
	moves := chain(t, moveset.Defaults()...)
	index := moveset.For(moves, manifest.Python)
	var code strings.Builder
	code.WriteString(`
def check(want, module, name):
    try:
        exec(f"from {module} import {name}" if name else f"import {module}", {})
    except ImportError as error:
        if want:
            print(error)
    else:
        if not want:
            print("still there:", module, name)
`)
	for _, row := range index.Rows() {
		code.WriteString("check(False, '" + row.From.Module + "', '" + row.From.Name + "')\n")
		move, _ := index.Lookup(row.From)
		if root, _, _ := strings.Cut(move.To.Module, "."); index.Owns(root) {
			code.WriteString("check(True, '" + move.To.Module + "', '" + move.To.Name + "')\n")
		}
	}
	if out := run(t, moves, code.String()); out != "" {
		t.Error(out)
	}
}

func TestCustomManifest(t *testing.T) {
	custom, err := manifest.Parse("acme.yaml", []byte(`version: 1
name: acme
language: python
roots: [acme, lone]
moves:
  - {from: "acme.old:f", to: "acme.deep.new:f"}
  - {from: "acme.retired", to: "acme.fresh"}
  - {from: "acme.old:loads", to: "json:loads"}
  - {from: "colorsys:Gone"}
  - {from: "hermes_constants:get_hermes_home", to: "acme.paths:home"}
`))
	if err != nil {
		t.Fatal(err)
	}
	got := run(t, chain(t, custom), `
import lone, acme.fresh, colorsys, json
from acme import VERSION
from acme.deep.new import f
from acme.old import other
from hermes_constants import get_config_path
assert json.loads("1") == 1 and colorsys.rgb_to_hsv(0, 0, 0) == (0, 0, 0)
assert get_config_path().name == "config.yaml" and not hermes_standin.inconclusive
for line in ["from acme.old import f", "import acme.retired", "import acme.other",
             "from hermes_constants import get_hermes_home"]:
    try:
        exec(line)
    except ImportError as error:
        print(error.name)
`)
	if want := []string{"acme.old", "acme.retired", "acme.other", "hermes_constants"}; !slices.Equal(strings.Fields(got), want) {
		t.Errorf("failed imports = %q, want %q", got, want)
	}
}

func BenchmarkTable(b *testing.B) {
	moves := chain(b, moveset.Defaults()...)
	for b.Loop() {
		standin.Table(moves)
	}
}
