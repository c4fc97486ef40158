package walk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/gitread"
)

// An index lists what a repository tracks.
type index struct {
	top   string
	files []string // sorted, from top, with forward slashes
	// unknown says that git could not tell. Anything may then be tracked: more is checked, never less.
	unknown bool
}

// tracks reports whether git tracks the file at path, or one below it. No .gitignore holds for such a file.
func (w *walker) tracks(path string) bool {
	x := w.indexOf(filepath.Dir(path))
	if x.unknown || len(x.files) == 0 {
		return x.unknown
	}
	rel := strings.TrimPrefix(filepath.ToSlash(path[len(x.top):]), "/")
	_, found := slices.BinarySearch(x.files, rel)
	next, _ := slices.BinarySearch(x.files, rel+"/")
	return found || next < len(x.files) && strings.HasPrefix(x.files[next], rel+"/")
}

// indexOf returns the index of the repository that dir is in, which is empty if there is none.
func (w *walker) indexOf(dir string) *index {
	x := w.indexes[dir]
	if x != nil {
		return x
	}
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
		x = readIndex(dir)
	} else {
		x = w.indexOf(filepath.Dir(dir))
	}
	w.indexes[dir] = x
	return x
}

func readIndex(top string) *index {
	if _, err := os.Stat(filepath.Join(top, ".git", "index")); errors.Is(err, fs.ErrNotExist) {
		return &index{}
	}
	out, err := gitread.Command(context.Background(), top, "ls-files", "-z").Output()
	return &index{top: top, files: strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"), unknown: err != nil}
}
