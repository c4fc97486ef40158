package walk

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAStoppedWalkListsNoFurtherFolder(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a", "b", "c"} {
		if err := os.Mkdir(filepath.Join(dir, name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	listed := 0
	readDir = func(path string) ([]os.DirEntry, error) {
		if listed++; listed == 2 {
			cancel()
		}
		return os.ReadDir(path)
	}
	t.Cleanup(func() { readDir = os.ReadDir })

	tree, err := Find([]string{dir, t.TempDir()}, Options{Stop: ctx.Err})
	if tree != nil || !errors.Is(err, context.Canceled) || listed != 2 {
		t.Errorf("got %v, %v after listing %d folders; want the context's error after 2", tree, err, listed)
	}
}
