package backup

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// A resolver resolves links, and remembers its answers: the files of a run
// share most of their folders.
type resolver map[string]string

// resolve returns path as an absolute path without links. A part that does not
// exist stays as it is spelled, since a deleted file still has its backup.
func (known resolver) resolve(path string) string {
	path = known.abs(path)
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	resolved, ok := known[path]
	if ok {
		return resolved
	}
	resolved = filepath.Join(known.resolve(parent), filepath.Base(path))
	// Windows also has short names and free letter case for EvalSymlinks to undo.
	if info, err := os.Lstat(resolved); err == nil && (info.Mode()&fs.ModeSymlink != 0 || filepath.Separator != '/') {
		resolved = disk.Resolved(resolved)
	}
	known[path] = resolved
	return resolved
}

// abs is filepath.Abs, except that ".." starts from where the working directory
// really is, not from how the shell spells it.
func (known resolver) abs(path string) string {
	if strings.HasPrefix(filepath.Clean(path), "..") {
		path = filepath.Join(known.resolve("."), path)
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// trail returns the places on the way via whose undo should cover path, though
// they do not hold it: in effect, the folder of each link that led elsewhere.
func (known resolver) trail(via, path string) []storedPath {
	if via == "" {
		return nil
	}
	var trail []storedPath
	for step := known.abs(via); step != filepath.Dir(step); step = filepath.Dir(step) {
		if place := known.resolve(step); !holds(place, backup{Path: storedPath(path), Via: trail}) {
			trail = append(trail, storedPath(place))
		}
	}
	return trail
}

// coveredBy returns a test for the backups that an undo of paths concerns.
func coveredBy(paths []string) func(backup) bool {
	known := resolver{}
	var places []string
	for _, path := range paths {
		if target, err := filepath.EvalSymlinks(path); err == nil && strings.Contains(path, "..") {
			path = target // "link/.." is not where its spelling suggests
		}
		// The second form finds a file that has become a link since the fix.
		abs := known.abs(path)
		places = append(places, known.resolve(abs), filepath.Join(known.resolve(filepath.Dir(abs)), filepath.Base(abs)))
	}
	return func(b backup) bool {
		return slices.ContainsFunc(places, func(place string) bool { return holds(place, b) })
	}
}

// holds reports whether the file of b, or a place that led to it, is at or
// below place.
func holds(place string, b backup) bool {
	place = strings.TrimSuffix(place, string(filepath.Separator))
	below := func(path storedPath) bool {
		rest, ok := strings.CutPrefix(string(path), place)
		return ok && (rest == "" || rest[0] == filepath.Separator)
	}
	return below(b.Path) || slices.ContainsFunc(b.Via, below)
}
