package analyzers

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/manifest"
)

const oldImport = "from tools.approval import set_current_session_key\n"

// inFolder runs the test in a new folder with these files.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.CopyFS(".", fstest.MapFS{name: {Data: []byte(text)}}); err != nil {
			t.Fatal(err)
		}
	}
}

func mustCheck(t *testing.T, c Config, paths ...string) *Result {
	t.Helper()
	result, err := Check(t.Context(), c, paths...)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func rules(r *Result) string {
	var all []string
	for _, f := range r.Findings {
		all = append(all, f.File+" "+f.Rule)
	}
	return strings.Join(all, ", ")
}

func TestCheckBothLanguagesAndWriteNothing(t *testing.T) {
	files := map[string]string{
		"a.py": oldImport, "broken.py": "from tools.approval import (\n", "left/b.py": oldImport,
		"go.mod": "module m\n\ngo 1.22\n", "m.go": "package m\n\nimport \"io/ioutil\"\n\nvar _ = ioutil.Discard\n",
	}
	inFolder(t, files)
	r := mustCheck(t, Config{Exclude: []string{"left"}})
	if got, want := rules(r), "a.py moved, broken.py unparsed, m.go moved"; got != want {
		t.Errorf("found %s, want %s", got, want)
	}
	if len(r.Skipped) != 1 || r.Skipped[0].Path != "left" {
		t.Errorf("skipped %v", r.Skipped)
	}
	if len(r.Changes) != 2 || !strings.Contains(string(r.Changes[1].After), " io.Discard") {
		t.Fatalf("changes: %s", r.Changes)
	}
	for _, c := range r.Changes {
		if now, _ := os.ReadFile(c.Path); string(now) != files[c.Path] || string(c.Before) != files[c.Path] {
			t.Errorf("%s holds %q, and Before %q", c.Path, now, c.Before)
		}
	}
}

func TestCheckWithOwnMovesAndHost(t *testing.T) {
	inFolder(t, map[string]string{
		"app/a.py":              "from acme.old import f\nfrom acme.new import gone\n",
		"host/acme/__init__.py": "", "host/acme/old.py": "", "host/acme/new.py": "def f(): pass\n",
	})
	moves, err := manifest.Chain(&manifest.Manifest{Language: manifest.Python, Moves: []manifest.Move{
		{From: manifest.Symbol{Module: "acme.old", Name: "f"}, To: manifest.Symbol{Module: "acme.new", Name: "f"}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	if got := rules(mustCheck(t, Config{Moves: moves, Host: "host"}, "app")); got != "app/a.py moved, app/a.py missing" {
		t.Errorf("with the host: %s", got)
	}
	r := mustCheck(t, Config{Moves: moves, KeepOld: true}, "app")
	if rules(r) != "app/a.py moved" || len(r.Changes) != 1 || !strings.Contains(string(r.Changes[0].After), "except ImportError") {
		t.Errorf("with KeepOld: %s, %s", rules(r), r.Changes)
	}
}

func TestWhatCannotBeCheckedIsAnError(t *testing.T) {
	inFolder(t, map[string]string{"a.py": oldImport, "docs/a.txt": ""})
	for _, tt := range []struct {
		config     Config
		path, want string
	}{
		{Config{}, "absent", "absent"},
		{Config{}, "docs", "no Python or Go source in docs"},
		{Config{Host: "absent"}, ".", "host: "},
		{Config{Host: "docs"}, ".", "host: "},
		{Config{Moves: &manifest.Set{}}, ".", "the manifests list no moves"},
	} {
		if r, err := Check(t.Context(), tt.config, tt.path); r != nil || err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%+v on %s: got %v, %v; want an error with %q", tt.config, tt.path, r, err, tt.want)
		}
	}
}

// countdown is a context that is done after it has been asked a number of times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestACancelledCheckGivesNoPartialResult(t *testing.T) {
	inFolder(t, map[string]string{"a.py": oldImport, "b.py": oldImport, "c.py": oldImport})
	for left := range 4 {
		if r, err := Check(&countdown{t.Context(), left}, Config{}); r != nil || !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled at step %d: got %v, %v", left, r, err)
		}
	}
}

func TestFindingIsThatOfTheJSONReport(t *testing.T) {
	var full finding.Finding
	for field, value := range reflect.ValueOf(&full).Elem().Fields() {
		switch value.Kind() {
		case reflect.String:
			value.SetString(field.Name)
		case reflect.Int:
			value.SetInt(int64(field.Index[0]))
		case reflect.Bool:
			value.SetBool(true)
		default:
			if field.Tag.Get("json") != "-" {
				t.Errorf("this test cannot fill %s", field.Name)
			}
		}
	}
	for _, f := range []finding.Finding{{}, full} {
		want, _ := json.Marshal(f)
		got, err := json.Marshal(newResult(&engine.Result{Findings: []finding.Finding{f}}).Findings[0])
		if string(got) != string(want) || err != nil {
			t.Errorf("got  %s, %v\nwant %s", got, err, want)
		}
	}
}
