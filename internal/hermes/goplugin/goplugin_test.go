package goplugin

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const goMod = "module example.com/p\n\ngo 1.26\n"

// folder takes names and contents in turn.
func folder(t *testing.T, dir string, files ...string) string {
	t.Helper()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// ownCache redirects the user's cache, except for the go command's part of it.
func ownCache(t *testing.T) {
	t.Helper()
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("GOPROXY", "off")
}

func TestIs(t *testing.T) {
	for _, c := range []struct {
		want  bool
		files []string
	}{
		{true, []string{"tool.go", "package main\n"}},
		{true, []string{"main.go", "packag main\n"}},
		{false, []string{"main.go", "package main\n", "__init__.py", ""}},
		{false, []string{"lib.go", "package lib\n"}},
		{false, []string{"main.go", "//go:build ignore\n\npackage main\n"}},
		{false, []string{"cmd/main.go", "package main\n"}},
	} {
		if got := Is(folder(t, t.TempDir(), c.files...)); got != c.want {
			t.Errorf("%q: got %v", c.files, got)
		}
	}
}

func TestCommandIsNeverStale(t *testing.T) {
	ownCache(t)
	dir := folder(t, t.TempDir(), "go.mod", goMod, "main.go", "package main\n\nimport \"example.com/p/word\"\n\nfunc main() { print(word.W) }\n")
	var commands [2][3]*exec.Cmd
	words := []string{"one", "two"}
	for i, word := range words {
		folder(t, dir, "word/word.go", "package word\n\nconst W = \""+word+"\"\n")
		var builds sync.WaitGroup
		for j := range commands[i] {
			builds.Go(func() {
				cmd, failure := Command(t.Context(), dir)
				if commands[i][j] = cmd; failure != nil {
					t.Errorf("%+v", failure)
				}
			})
		}
		if builds.Wait(); t.Failed() {
			return
		}
	}
	// A later build has not changed what an earlier command runs.
	for i, word := range words {
		for _, cmd := range commands[i] {
			if output, err := cmd.CombinedOutput(); string(output) != word {
				t.Errorf("got %q, %v; want %q", output, err, word)
			}
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 3 {
		t.Errorf("the plugin's folder now holds %v", entries)
	}
}

func TestFailures(t *testing.T) {
	ownCache(t)
	t.Setenv("GOFLAGS", "-mod=mod")
	for _, c := range []struct {
		source, message, missing string
		line                     int
	}{
		{"import \"math/rand/v2\"\nfunc main() { rand.Gone() }", "undefined: rand.Gone", "math/rand/v2.Gone", 3},
		{"import s \"strings\"\nvar x int = \"\"\nfunc main() { s.Gone() }", "undefined: s.Gone", "strings.Gone", 4},
		{"import _ \"example.com/gone\"\nfunc main() {}", "example.com/gone", "example.com/gone", 2},
		{"func main() { ) }", "syntax error", "", 2},
	} {
		dir := folder(t, t.TempDir(), "go.mod", "module example.com/p\n", "main.go", "package main\n"+c.source+"\n")
		_, f := Command(t.Context(), dir)
		if f == nil || f.Stage != "build" || f.File != "main.go" || f.Line != c.line || f.Missing != c.missing ||
			!strings.Contains(f.Message, c.message) || !strings.Contains(f.Detail, f.Message) {
			t.Errorf("%q: got %+v", c.source, f)
		}
		// With -mod=mod the go command would add a go line.
		if text, _ := os.ReadFile(filepath.Join(dir, "go.mod")); string(text) != "module example.com/p\n" {
			t.Errorf("go.mod became %q", text)
		}
	}

	dir := folder(t, t.TempDir(), "go.mod", "nonsense\n", "main.go", "package main\n")
	if _, f := Command(t.Context(), dir); f == nil || !strings.Contains(f.Message, "go.mod") {
		t.Errorf("with a bad go.mod: got %+v", f)
	}
	t.Setenv("PATH", "")
	if _, f := Command(t.Context(), dir); f == nil || !strings.Contains(f.Message, "install Go") {
		t.Errorf("without Go: got %+v", f)
	}
}
