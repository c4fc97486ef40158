package walk

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestPipes(t *testing.T) {
	enter(t, "a.py link.py->other")
	for _, name := range []string{"pipe.py", "other", "unwanted", ".gitignore"} {
		must(t, syscall.Mkfifo(name, 0o644))
	}
	if got, want := found(t, nil, "."), "a.py link.py! pipe.py!"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := found(t, nil, "other"), "other!"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := Read("pipe.py", nil, 1); !errors.Is(err, ErrNotRegular) {
		t.Errorf("reading a pipe gave %v", err)
	}
}

// TestUnreadableFolder uses a path that is too long, which stops root as well.
func TestUnreadableFolder(t *testing.T) {
	root, err := os.OpenRoot(enter(t, "z.py"))
	must(t, err)
	defer root.Close()
	must(t, root.MkdirAll(strings.Repeat(strings.Repeat("d", 200)+"/", 25), 0o755))
	tree, err := Find([]string{"."}, Options{})
	must(t, err)
	if len(tree.Files) != 1 || len(tree.Problems) != 1 || !errors.Is(tree.Problems[0].Err, syscall.ENAMETOOLONG) {
		t.Errorf("got %v", tree)
	}
}

// TestReadPastTheStatedSize reads a file whose size is given as 0.
func TestReadPastTheStatedSize(t *testing.T) {
	want, err := os.ReadFile("/proc/self/cmdline")
	if err != nil {
		t.Skip(err)
	}
	if got, err := Read("/proc/self/cmdline", nil, 1<<20); string(got) != string(want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if _, err := Read("/proc/self/cmdline", nil, 3); !errors.Is(err, ErrTooLarge) {
		t.Errorf("over the limit: got %v", err)
	}
}
