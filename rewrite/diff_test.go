package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

type patchCase struct{ name, before, after string }

// checkWithGit applies the diffs of all cases as one patch, from a sub-folder
// of a repository.
func checkWithGit(t *testing.T, cases []patchCase) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	top := t.TempDir()
	dir := filepath.Join(top, "sub")
	var patch []byte
	for _, c := range cases {
		path := filepath.Join(dir, c.name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(c.before), 0o644)); err != nil {
			t.Fatal(err)
		}
		patch = append(patch, Diff(c.name, []byte(c.before), []byte(c.after))...)
	}
	for _, args := range [][]string{{"init", "-q", top}, {"apply", "-v", "--whitespace=nowarn"}} {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Stdin = dir, bytes.NewReader(patch)
		cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
		// git looks for a hunk whose line number is wrong, and mentions an offset.
		if out, err := cmd.CombinedOutput(); err != nil || bytes.Contains(out, []byte("offset")) {
			t.Fatalf("git %s: %v\n%.2000s", args[0], err, out)
		}
	}
	for _, c := range cases {
		if got, err := os.ReadFile(filepath.Join(dir, c.name)); err != nil || string(got) != c.after {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.after)
		}
	}
}

func TestDiffText(t *testing.T) {
	before := "a\n\nb\n1\n2\n3\n4\n5\n6\n7\nend"
	after := "A\n\nB\nB2\n1\n2\n3\n4\n5\n6\n7\nEND"
	want := `--- a/p/x.py
+++ b/p/x.py
@@ -1,6 +1,7 @@
-a
+A
 
-b
+B
+B2
 1
 2
 3
@@ -8,4 +9,4 @@
 5
 6
 7
-end
\ No newline at end of file
+END
\ No newline at end of file
`
	if got := string(Diff("p/x.py", []byte(before), []byte(after))); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if got := Diff("x.py", []byte(before), []byte(before)); got != nil {
		t.Errorf("no change gave %q", got)
	}
	if got := Diff("\x1b[2J\u202e.py", nil, []byte("x")); bytes.ContainsAny(got, "\x1b\u202e") {
		t.Errorf("the name is not escaped in %q", got)
	}
}

func TestDiffApplies(t *testing.T) {
	cases := []patchCase{
		{"crlf", "a\r\nb\r\nc\r\n", "a\r\nB\r\nc\r\n"},
		{"cr", "a\rb\rc\r", "a\rB\rc\r"},
		{"mixed", "a\r\nb\nc\rd\n", "a\r\nb\r\nc\rD\n"},
		{"gains-newline", "a\nb", "a\nb\n"},
		{"loses-newline", "a\nb\n", "a\nb"},
		{"context-without-newline", "a\nb", "A\nb"},
		{"latin1", "# caf\xe9\nx = '\xff'\n", "# caf\xe9\ny = '\xff'\n"},
		{"bom", "\ufeffimport a\n", "\ufeffimport b\n"},
		{"was-empty", "", "a\n"},
		{"emptied", "a\n", ""},
		{"like-a-patch", "-- a\n@@ -1 +1 @@\n", "++ b\n\\ No newline at end of file\n"},
	}
	names := []string{"my plugin/a b.py", "it's.py", "插件/é.py", "-dash.py", "x 2024-01-01 00.py"}
	if runtime.GOOS == "linux" {
		names = append(names, `"quoted" name.py`, `back\slash.py`, "tab\t.py", "line\nbreak.py", "caf\xe9.py", "space at end ")
	}
	for _, name := range names {
		cases = append(cases, patchCase{name, "a\n", "b\n"})
	}
	checkWithGit(t, cases)
}

func TestDiffAppliesForRandomEdits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	line := func() string {
		return fmt.Sprint(rng.IntN(1<<rng.IntN(10))) + []string{"\n", "\n", "\r\n", "\r", "\xe9\n", " \n\n"}[rng.IntN(6)]
	}
	var cases []patchCase
	for i := range 300 {
		var before []string
		for range rng.IntN(1 << rng.IntN(10)) {
			before = append(before, line())
		}
		after := slices.Clone(before)
		for range rng.IntN(1 << rng.IntN(8)) {
			at := rng.IntN(len(after) + 1)
			after = slices.Replace(after, at, min(at+rng.IntN(3), len(after)), []string{line(), line()}[:rng.IntN(3)]...)
		}
		cases = append(cases, patchCase{fmt.Sprint(i), strings.Join(before, ""), strings.Join(after, "")})
	}
	checkWithGit(t, cases)
}

func manyChanges(n int) (before, after []byte) {
	for i := range n {
		before = fmt.Appendf(before, "def f%d():\n    return old.f()\n", i)
		after = fmt.Appendf(after, "def f%d():\n    return new.f()\n", i)
	}
	return before, after
}

func TestDiffOfManyChangesIsMinimal(t *testing.T) {
	const n = 5000
	before, after := manyChanges(n)
	if got := bytes.Count(Diff("x.py", before, after), []byte("\n-")); got != n {
		t.Errorf("%d lines are removed, want %d", got, n)
	}
	checkWithGit(t, []patchCase{{"x.py", string(before), string(after)}})
}

func BenchmarkDiff(b *testing.B) {
	before, after := manyChanges(100_000)
	for b.Loop() {
		Diff("x.py", before, after)
	}
}
