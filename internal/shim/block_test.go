package shim

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func anyBlock(Block) bool { return true }

// The samples are frozen: users' repositories hold blocks like them.
func TestFormat1(t *testing.T) {
	hash := Syntax{Comment: "#", Gap: 2}
	for name, c := range map[string]struct {
		syntax          Syntax
		before, written []byte
	}{
		"format1.txt":       {hash, []byte("x = 1"), hash.Append(hash.Append([]byte("x = 1"), `acme "2"`, "y = 2\n"), "b", "z = 3\n")},
		"format1-notes.txt": {Markdown, nil, Markdown.Append(nil, "a-->", "notes\n")},
	} {
		frozen, err := os.ReadFile(filepath.Join("../../testdata/formats/shim", name))
		if err != nil || !bytes.Equal(frozen, c.written) {
			t.Errorf("%s: %v; wrote\n%s", name, err, c.written)
		}
		if got, err := c.syntax.Strip(frozen, anyBlock); err != nil || (File{Before: c.before, After: got}).Changes() {
			t.Errorf("%s: stripped to %q, %v", name, got, err)
		}
	}
}

func TestStripUndoesAppendInEitherOrder(t *testing.T) {
	s := Syntax{Comment: "#", Gap: 2}
	sources := [][]byte{nil, {}}
	for i := 1; len(sources[i]) < 5; i++ {
		for _, c := range "x\r\n" {
			sources = append(sources, []byte(string(sources[i])+string(c)))
		}
	}
	for _, src := range sources {
		for _, order := range [][]string{{"a", "b"}, {"b", "a"}} {
			got := s.Append(s.Append(src, "a", "1\n"), "b", "2\n")
			for _, name := range order {
				got, _ = s.Strip(got, Of(name))
			}
			if (File{Before: src, After: got}).Changes() {
				t.Errorf("%q, without %v, became %q", src, order, got)
			}
		}
	}
}

func TestFaultyBlocks(t *testing.T) {
	for src, want := range map[string]string{
		"# ---- BEGIN PLUGIN-COMPAT ----\n":                            "not closed",
		"# ---- BEGIN PLUGIN-COMPAT (format 2; manifest \"a\") ----\n": "not of format 1",
	} {
		if _, err := (Syntax{Comment: "#"}).Strip([]byte(src), anyBlock); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", src, err, want)
		}
	}
}

func TestPlanWrite(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links and modes")
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(err)
	script, fresh := filepath.Join(dir, "run.py"), File{Path: filepath.Join(dir, "new", "a.py"), After: []byte("new")}
	must(os.WriteFile(script, []byte("old"), 0o700))
	must(os.Symlink(t.TempDir(), filepath.Join(dir, "link")))
	shared := filepath.Join(dir, "shared.py")
	must(os.WriteFile(shared, []byte("old"), 0o600))
	must(os.Link(shared, filepath.Join(dir, "twin.py")))
	for want, file := range map[string]File{
		"other hard links":   {Path: shared, Before: []byte("old"), After: []byte("new")},
		"changed meanwhile":  {Path: script, Before: []byte("older"), After: []byte("new")},
		"out of the project": {Path: filepath.Join(dir, "link", "sub", "a.py"), After: []byte("new")},
	} {
		err := (&Plan{Files: []File{fresh, file}}).Write(dir)
		if _, missing := os.Stat(fresh.Path); err == nil || !strings.Contains(err.Error(), want) || missing == nil {
			t.Errorf("got %v, want %q and no file written", err, want)
		}
	}
	must((&Plan{Files: []File{fresh, {Path: script, Before: []byte("old"), After: []byte("newer")}}}).Write(dir))
	if info, err := os.Stat(script); err != nil || info.Mode().Perm() != 0o700 || info.Size() != 5 {
		t.Errorf("the script is now %v, %v", info, err)
	}
}
