package goshim

import (
	"bytes"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/hermes-compat/hermes-compat/manifest"
)

// TestAdd runs each archive in testdata: moves.yaml, the trees new and old, and
// in "refused" a line "name: part of the reason" for each refusal. The clients
// in new compile only with the layer, on each system that the archive's first line names.
func TestAdd(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.txtar")
	must(t, err)
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			must(t, err)
			files, err := txtar.FS(archive)
			must(t, err)
			root := t.TempDir()
			must(t, os.CopyFS(root, files))
			dir, oldDir := filepath.Join(root, "new"), filepath.Join(root, "old")
			if _, err := os.Stat(oldDir); err != nil {
				oldDir = ""
			}
			m, err := manifest.Load(filepath.Join(root, "moves.yaml"))
			must(t, err)
			plan, err := Add(dir, oldDir, m)
			must(t, err)

			refused, err := os.ReadFile(filepath.Join(root, "refused"))
			must(t, err)
			got := map[string]string{}
			for _, u := range plan.Unserved {
				got[u.Move.From.String()] = u.Reason
			}
			for line := range strings.Lines(string(refused)) {
				symbol, reason, _ := strings.Cut(strings.TrimSpace(line), ": ")
				if !strings.Contains(got[symbol], reason) {
					t.Errorf("%s: reason %q, want %q", symbol, got[symbol], reason)
				}
				delete(got, symbol)
			}
			if len(got) > 0 {
				t.Errorf("also refused: %q", got)
			}

			for _, file := range plan.Files {
				if formatted, err := format.Source(file.After); err != nil || !bytes.Equal(formatted, file.After) || file.Before != nil {
					t.Errorf("%s is not a new, formatted file (%v):\n%s", file.Path, err, file.After)
				}
			}
			must(t, plan.Write(dir))
			for system := range strings.FieldsSeq(string(archive.Comment)) {
				build := exec.CommandContext(t.Context(), "go", "build", "./...")
				build.Dir, build.Env = dir, append(os.Environ(), "GOOS="+system)
				if out, err := build.CombinedOutput(); err != nil {
					t.Errorf("on %s: %v\n%s", system, err, out)
				}
			}

			again, err := Add(dir, oldDir, m)
			must(t, err)
			if len(again.Files) > 0 || len(again.Served) != len(plan.Served) {
				t.Errorf("a second run changes %d files and serves %d names, want 0 and %d", len(again.Files), len(again.Served), len(plan.Served))
			}
			emptied, err := Add(dir, oldDir, &manifest.Manifest{Name: m.Name, Language: manifest.Go})
			must(t, err)
			if len(emptied.Files) != len(plan.Files) {
				t.Errorf("without rows %d files go, want %d", len(emptied.Files), len(plan.Files))
			}
		})
	}
}

func TestAddKeepsUsersCode(t *testing.T) {
	dir, m := t.TempDir(), &manifest.Manifest{Name: "m", Language: manifest.Go}
	if _, err := Add(dir, "", m); err == nil || !strings.Contains(err.Error(), "no Go module") {
		t.Errorf("without go.mod: %v", err)
	}
	must(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module x.io/m\n"), 0o600))
	edited := append(Syntax.Append(nil, "m", "package m\n"), "func Mine() {}\n"...)
	must(t, os.WriteFile(filepath.Join(dir, "compat_m_shim.go"), edited, 0o600))
	if _, err := Add(dir, "", m); err == nil || !strings.Contains(err.Error(), "outside its compatibility block") {
		t.Errorf("with code after the block: %v", err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
