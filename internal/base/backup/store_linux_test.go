package backup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

func TestMetadataIsKept(t *testing.T) {
	b := newBench(t, "caf\xe9")
	path := b.path("caf\xe9")
	if os.Getuid() == 0 {
		must(t, os.Chown(path, 1234, 5678))
	}
	must(t, os.Chmod(path, 0o751|fs.ModeSetgid))
	_ = syscall.Setxattr(path, "user.note", []byte("kept"), 0) // not every file system has them
	metadata := func() [4]any {
		var st syscall.Stat_t
		must(t, syscall.Stat(path, &st))
		var note [4]byte
		_, _ = syscall.Getxattr(path, "user.note", note[:])
		return [4]any{st.Mode, st.Uid, st.Gid, note}
	}
	want := metadata()
	b.fix("1", "caf\xe9")
	fixed := metadata()
	b.wantOutcome(b.undo("."), 1)
	if undone := metadata(); fixed != want || undone != want {
		t.Errorf("%v became %v and then %v", want, fixed, undone)
	}
}

func TestStoreIsPrivate(t *testing.T) {
	b := newBench(t, "a")
	b.fix("1", "a")
	put(t, b.path("a"), "mine")
	b.undo(".") // adds a copy of the backup
	must(t, filepath.Walk(filepath.Dir(b.dir), func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestWriteThroughALink(t *testing.T) {
	b := newBench(t, "target")
	must(t, os.Symlink("target", b.path("link")))
	changes := b.plan("1", "target")
	changes[0].Via = b.path("link")
	b.wantOutcome(b.write(changes), 1)
	b.want("target=1")
	b.undo("link")
	b.want("target=0")
}

func TestUndoCoversWhatWasReachedThroughAFolder(t *testing.T) {
	for _, from := range []string{"home", "home/plugins", "home/plugins/p", "alias/plugins", "src", "alias/../home"} {
		b := newBench(t, "src/p/a", "src/p/b")
		must(t, errors.Join(os.MkdirAll(b.path("home/plugins"), 0o755),
			os.Symlink("../../src/p", b.path("home/plugins/p")), os.Symlink("home", b.path("alias"))))
		t.Chdir(b.path("alias"))
		changes := b.plan("1", "src/p/a")
		changes[0].Via = "plugins/p/a"
		b.write(changes)
		b.wantNothingToUndo("home/other")
		_, err := b.Undo(b.root + "/" + from)
		must(t, err)
		b.want("src/p/a=0 src/p/b=0")

		b.fix("1", "src/p/b") // not through home, though a link there leads to it
		b.wantNothingToUndo("home")
	}
}

func TestUndoDoesNotFollowANewLinkOrWaitForAPipe(t *testing.T) {
	b := newBench(t, "p/a", "p/b", "p/sub/c")
	b.fix("1", "p/a", "p/b", "p/sub/c")
	must(t, errors.Join(os.Rename(b.path("p/a"), b.path("a")), os.Symlink("../a", b.path("p/a")),
		os.Remove(b.path("p/b")), syscall.Mkfifo(b.path("p/b"), 0o644),
		os.Rename(b.path("p/sub"), b.path("sub")), os.Symlink("../sub", b.path("p/sub"))))
	b.wantOutcome(b.undo("p"), 0, disk.ErrChanged, disk.ErrChanged, disk.ErrChanged)
	b.want("a=1 sub/c=1")
}

// TestNoRoom stands in for a full disk with a limit on the size of files.
func TestNoRoom(t *testing.T) {
	const limit = 1 << 20
	big := strings.Repeat("x", limit+1)
	b := newBench(t, "a", "b")
	var old syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: old.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old)) }()

	_, err := b.Write(append(b.plan("1", "a"), Change{Path: b.path("b"), Before: []byte(big)}))
	if !errors.Is(err, syscall.EFBIG) || len(b.stored()) > 0 {
		t.Errorf("without room for the backup: got %v, and the store holds %v", err, b.stored())
	}
	b.want("a=0 b=0")

	b.wantOutcome(b.write(append(b.plan(big, "a"), b.plan("1", "b")...)), 1, syscall.EFBIG)
	b.want("a=0 b=1")
}

func TestWriteRefusesALinkThatCameLater(t *testing.T) {
	b := newBench(t, "a", "outside")
	changes := b.plan("1", "a")
	must(t, errors.Join(os.Remove(b.path("a")), os.Symlink("outside", b.path("a"))))
	b.wantOutcome(b.write(changes), 0, disk.ErrChanged)
	if text, err := os.ReadFile(b.path("outside")); err != nil || string(text) != string(changes[0].Before) {
		t.Errorf("the link's target is now %q, %v", text, err)
	}
}
