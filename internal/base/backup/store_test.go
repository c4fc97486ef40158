package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

func content(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func wantContent(t testing.TB, path, want string) {
	t.Helper()
	if got := content(t, path); got != want {
		t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

// A bench is an empty store and a folder of files to change.
type bench struct {
	testing.TB
	*Store
	root string
}

// newBench makes the named files, each holding "0".
func newBench(t testing.TB, names ...string) bench {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	s, err := OpenStore()
	must(t, err)
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	b := bench{t, s, root}
	for _, name := range names {
		put(t, b.path(name), "0")
	}
	return b
}

func (b bench) path(name string) string { return filepath.Join(b.root, name) }

// plan returns changes from what the files hold now to after.
func (b bench) plan(after string, names ...string) []Change {
	var changes []Change
	for _, name := range names {
		changes = append(changes, Change{Path: b.path(name), Before: []byte(content(b, b.path(name))), After: []byte(after)})
	}
	return changes
}

func (b bench) write(changes []Change) Outcome {
	b.Helper()
	out, err := b.Write(changes)
	must(b, err)
	return out
}

func (b bench) fix(after string, names ...string) Outcome {
	b.Helper()
	out := b.write(b.plan(after, names...))
	b.wantOutcome(out, len(names))
	return out
}

func (b bench) undo(name string) Outcome {
	b.Helper()
	out, err := b.Undo(b.path(name))
	must(b, err)
	return out
}

func (b bench) wantNothingToUndo(name string) {
	b.Helper()
	if out, err := b.Undo(b.path(name)); !errors.Is(err, ErrNothingToUndo) {
		b.Errorf("undo of %s gave %v, %v; want nothing to undo", name, out, err)
	}
}

func (b bench) wantOutcome(out Outcome, done int, failures ...error) {
	b.Helper()
	same := func(f Failure, want error) bool { return errors.Is(f.Err, want) }
	if len(out.Done) != done || !slices.EqualFunc(out.Failed, failures, same) {
		b.Fatalf("got %v; want %d done and the failures %v", out, done, failures)
	}
}

// want compares all regular files, so that it sees litter too, with "name=content ...".
func (b bench) want(want string) {
	b.Helper()
	var got []string
	must(b, fs.WalkDir(os.DirFS(b.root), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			got = append(got, name+"="+content(b, b.path(name)))
		}
		return err
	}))
	if strings.Join(got, " ") != want {
		b.Fatalf("the files are %v, want [%s]", got, want)
	}
}

// stored lists the runs and marks in the store.
func (b bench) stored() []string {
	names, err := filepath.Glob(filepath.Join(b.dir, "0*"))
	must(b, err)
	return names
}

func TestUndoGoesBackOneRunAtATime(t *testing.T) {
	b := newBench(t, "p/a", "p/b", "p2/c")
	b.wantNothingToUndo("p")
	b.fix("1", "p/a", "p/b")
	b.fix("2", "p/a")
	b.fix("3", "p2/c")
	b.wantOutcome(b.undo("p"), 1)
	b.want("p/a=1 p/b=1 p2/c=3")
	b.wantOutcome(b.undo("p"), 2)
	b.want("p/a=0 p/b=0 p2/c=3")
	b.wantNothingToUndo("p")
	b.undo(".")
	b.want("p/a=0 p/b=0 p2/c=0")
	if left := b.stored(); len(left) > 0 {
		t.Errorf("the store still holds %v", left)
	}
}

func TestUndoOfPartOfARun(t *testing.T) {
	b := newBench(t, "a", "b", "sub/c")
	b.fix("1", "a", "b", "sub/c")
	b.undo("sub")
	b.want("a=1 b=1 sub/c=0")
	t.Chdir(b.path("sub"))
	_, err := b.Undo("../b")
	must(t, err)
	b.want("a=1 b=0 sub/c=0")
	b.wantOutcome(b.undo("."), 1)
}

func TestRunThatChangesNothingRecordsNothing(t *testing.T) {
	b := newBench(t, "a")
	if b.write(nil); !b.absent() {
		t.Error("an empty run made the store")
	}
	first := b.plan("1", "a")
	b.write(first)
	b.wantOutcome(b.write(nil), 0)
	b.wantOutcome(b.write(b.plan("1", "a")), 0)
	b.wantOutcome(b.write(first), 1)
	b.wantOutcome(b.write([]Change{{Path: b.path("a"), Before: []byte("stale"), After: []byte("2")}}), 0, disk.ErrChanged)
	if runs := b.stored(); len(runs) != 1 {
		t.Errorf("the store holds %v, want one run", runs)
	}
	b.undo(".")
	b.want("a=0")
}

func TestWriteRefusesAndGoesOn(t *testing.T) {
	b := newBench(t, "changed", "folder", "gone", "linked", "ok", "readonly")
	changes := b.plan("1", "changed", "folder", "gone", "linked", "ok", "readonly")
	put(t, b.path("changed"), "x")
	must(t, errors.Join(os.Remove(b.path("folder")), os.Mkdir(b.path("folder"), 0o755), os.Remove(b.path("gone")),
		os.Link(b.path("linked"), b.path("linked2")), os.Chmod(b.path("readonly"), 0o444)))
	b.wantOutcome(b.write(changes), 1, disk.ErrChanged, disk.ErrNotRegular, fs.ErrNotExist, disk.ErrHardLinked, disk.ErrReadOnly)
	b.want("changed=x linked=0 linked2=0 ok=1 readonly=0")
	b.wantOutcome(b.undo("."), 1)
}

func TestNoBackupNoWrite(t *testing.T) {
	b := newBench(t, "a")
	put(t, filepath.Dir(b.dir), "a file in the way")
	if _, err := b.Write(b.plan("1", "a")); err == nil || !strings.Contains(err.Error(), b.dir) {
		t.Errorf("got %v, want an error that names the store", err)
	}
	b.want("a=0")
}

func TestUndoKeepsAnEditAndItsBackup(t *testing.T) {
	b := newBench(t, "a", "b", "c")
	b.fix("1", "c")
	b.fix("2", "a", "b")
	put(t, b.path("a"), "mine")
	out := b.undo(".")
	b.wantOutcome(out, 1, disk.ErrChanged)
	b.want("a=mine b=0 c=1")
	_, location, _ := strings.Cut(out.Failed[0].Err.Error(), "its backup is ")
	wantContent(t, location, "0")

	b.wantOutcome(b.undo("."), 1, disk.ErrChanged) // the refused file does not block the run before
	b.want("a=mine b=0 c=0")
	b.wantOutcome(b.undo("."), 0, disk.ErrChanged)
	put(t, b.path("a"), "2")
	b.wantOutcome(b.undo("."), 1)
	b.want("a=0 b=0 c=0")
}

func TestUndoOfFilesRevertedOrDeletedByHand(t *testing.T) {
	b := newBench(t, "a", "p/b")
	b.fix("1", "a")
	b.fix("2", "a", "p/b")
	put(t, b.path("a"), "1")
	b.wantOutcome(b.undo("a"), 1)
	must(t, os.RemoveAll(b.path("p")))
	b.wantOutcome(b.undo("p"), 0, disk.ErrChanged)
	b.want("a=1")
}

func TestUndoCanBeRetried(t *testing.T) {
	b := newBench(t, "a")
	b.fix("1", "a")
	b.fix("2", "a")
	must(t, os.Chmod(b.path("a"), 0o444))
	b.wantOutcome(b.undo("."), 0, disk.ErrReadOnly)
	must(t, os.Chmod(b.path("a"), 0o644))
	b.undo(".")
	b.want("a=1")
}

func TestMoreFilesThanABatch(t *testing.T) {
	var names []string
	for i := range disk.BatchSize + 2 {
		names = append(names, fmt.Sprint(i))
	}
	b := newBench(t, names...)
	b.fix("1", names...)
	wantContent(t, b.path(names[disk.BatchSize+1]), "1")
	b.wantOutcome(b.undo("."), len(names))
	wantContent(t, b.path(names[disk.BatchSize+1]), "0")
}

func TestRunsAtOnce(t *testing.T) {
	b := newBench(t, "a", "b", "c")
	outs := make([]Outcome, 4)
	var plans [][]Change
	for i := range outs {
		plans = append(plans, b.plan(fmt.Sprint(i+1), "a", "b", "c"))
	}
	var wg sync.WaitGroup
	for i := range outs {
		wg.Go(func() {
			var err error
			if outs[i], err = b.Write(plans[i]); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	winner := 1 + slices.IndexFunc(outs, func(o Outcome) bool { return len(o.Done) == 3 })
	b.want(fmt.Sprintf("a=%d b=%[1]d c=%[1]d", winner))
	b.undo(".")
	b.want("a=0 b=0 c=0")
	b.wantNothingToUndo(".")
}

func TestPruning(t *testing.T) {
	b := newBench(t, "busy", "quiet")
	b.fix("1", "busy", "quiet")
	for i := 2; i <= 3*keptPerFile; i++ {
		b.fix(fmt.Sprint(i), "busy")
	}
	if runs := b.stored(); len(runs) != keptPerFile+1 {
		t.Errorf("%d runs are left, want %d", len(runs), keptPerFile+1)
	}
	for range keptPerFile {
		b.undo("busy")
	}
	b.undo("quiet")
	b.want("busy=20 quiet=0")
}

// sampleBench holds the frozen sample of format 1, moved from /ROOT to a real folder.
func sampleBench(t *testing.T) (b bench, run string) {
	if filepath.Separator != '/' {
		t.Skip("the sample has Unix paths")
	}
	b = newBench(t)
	must(t, os.CopyFS(b.dir, os.DirFS("../../../testdata/formats/backup")))
	run = filepath.Join(b.dir, "000007-5f3a9c1e")
	index := filepath.Join(run, indexFile)
	put(t, index, strings.ReplaceAll(content(t, index), "/ROOT", b.root))
	put(t, b.path("p/a.py"), "new-a")
	put(t, b.path("src/100%.py"), "new-b")
	return b, run
}

func TestFormat1(t *testing.T) {
	b, _ := sampleBench(t)
	b.undo("p")
	b.want("p/a.py=old-a src/100%.py=old-b")
}

func TestFormat2(t *testing.T) {
	if filepath.Separator != '/' {
		t.Skip("the sample has Unix paths")
	}
	b := newBench(t)
	must(t, os.CopyFS(b.dir, os.DirFS("../../../testdata/formats/backup-2")))
	index := filepath.Join(b.dir, "000003-0b1c2d3e", indexFile)
	put(t, index, strings.ReplaceAll(content(t, index), "/ROOT", b.root))
	put(t, b.path("p/made/b.go"), "edited")
	if out := b.undo("p"); len(out.Failed) != 1 {
		t.Errorf("a new file that was edited must be refused; got %v", out)
	}
	b.want("p/gone/a.go=old-gone p/made/b.go=edited")
	put(t, b.path("p/made/b.go"), "new-made")
	b.undo("p")
	b.want("p/gone/a.go=old-gone")
}

func TestDamagedBackupIsNamedAndNotUsed(t *testing.T) {
	for _, tt := range []struct{ file, content, want string }{
		{indexFile, `{"version": 3, "files": {}}`, "has format 3"},
		{indexFile, `{}`, "no version"},
		{indexFile, `{"vers`, "move that folder away"},
		{originalsFile, "OLD-A", "is damaged"},
	} {
		b, run := sampleBench(t)
		put(t, filepath.Join(run, tt.file), tt.content)
		got := fmt.Sprint(b.Undo(b.root))
		if !strings.Contains(got, tt.want) || !strings.Contains(got, run) {
			t.Errorf("got %s, want %q and the run's folder", got, tt.want)
		}
		b.want("p/a.py=new-a src/100%.py=new-b")
		b.fix("1", "p/a.py") // later runs do not depend on it
		b.wantOutcome(b.undo("."), 1)
	}
}

func TestStoredPathKeepsEveryByte(t *testing.T) {
	const path = storedPath("/é/caf\xe9 %41+\ufffd")
	text, err := path.MarshalText()
	must(t, err)
	var back storedPath
	if must(t, back.UnmarshalText(text)); back != path || string(text) != "/é/caf%E9 %2541+\ufffd" {
		t.Errorf("stored as %q and read as %q", text, back)
	}
}

func TestStateDir(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("LOCALAPPDATA", filepath.Join(home, "Local"))
	t.Setenv("XDG_STATE_HOME", "relative")
	for goos, want := range map[string]string{"linux": ".local/state", "darwin": "Library/Application Support", "windows": "Local"} {
		if got, err := stateDir(goos); got != filepath.Join(home, want) {
			t.Errorf("%s: got %q, %v", goos, got, err)
		}
	}
	for _, home := range []string{"", "."} {
		t.Setenv("HOME", home)
		t.Setenv("USERPROFILE", home)
		if got, err := stateDir("linux"); err == nil {
			t.Errorf("with the home %q: got %q", home, got)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	var names []string
	for i := range 36 {
		names = append(names, fmt.Sprintf("d%d/f%d.py", i%4, i))
	}
	bench := newBench(b, names...)
	changes := bench.plan(strings.Repeat("x = 1\n", 2000), names...)
	for i := range changes {
		changes[i].Before = []byte(strings.Repeat("x = 0\n", 2000))
		put(b, changes[i].Path, string(changes[i].Before))
	}
	for b.Loop() {
		bench.wantOutcome(bench.write(changes), len(changes))
		for i, c := range changes {
			changes[i].Before, changes[i].After = c.After, c.Before
		}
	}
}
