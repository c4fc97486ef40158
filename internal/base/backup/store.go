// Package backup replaces source files after saving their content, and puts that back on an undo.
package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// Store writes files and keeps their backups. Its methods hold a lock on its
// folder, so they may be called from several goroutines and processes.
type Store struct {
	// Changing, if set, is called once a method has the lock, before it changes any file.
	Changing func()

	dir string
	// checkpoint is called between any two steps that change the disk. Tests
	// stop or disturb a run there.
	checkpoint func()
}

// Outcome says what became of each file.
type Outcome struct {
	// Done lists the files that now have the content asked for.
	Done []string
	// Failed lists the files that were left as they were.
	Failed []Failure
}

// Failure is a file that was not written. Err does not repeat the path.
type Failure struct {
	Path string
	Err  error
}

// OpenStore returns the store in the user's state directory. It creates
// nothing; the first write does.
func OpenStore() (*Store, error) {
	state, err := stateDir(runtime.GOOS)
	if err != nil {
		return nil, fmt.Errorf("no place for backups: %w; set XDG_STATE_HOME to an absolute path", err)
	}
	return &Store{dir: filepath.Join(state, "hermes-compat", "backups"), checkpoint: func() {}}, nil
}

// stateDir never returns a relative path, which could lead into the plugin.
func stateDir(goos string) (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	if dir := os.Getenv("LOCALAPPDATA"); goos == "windows" && filepath.IsAbs(dir) {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	switch {
	case err != nil:
		return "", err
	case !filepath.IsAbs(home):
		return "", fmt.Errorf("the home directory %q is relative", home)
	case goos == "darwin":
		return filepath.Join(home, "Library", "Application Support"), nil
	}
	return filepath.Join(home, ".local", "state"), nil
}

// absent reports whether nothing was ever stored.
func (s *Store) absent() bool {
	_, err := os.Stat(s.dir)
	return errors.Is(err, fs.ErrNotExist)
}

// locked waits for the lock, clears up after any run that was cut short, and
// calls do with the names of the runs, newest first.
func (s *Store) locked(do func(runs []string) error) error {
	if err := makeDirs(s.dir); err != nil {
		return s.unusable(err)
	}
	lock := flock.New(filepath.Join(s.dir, "lock"), flock.SetPermissions(0o600))
	if err := lock.Lock(); err != nil {
		return s.unusable(err)
	}
	defer func() { _ = lock.Unlock() }() // the end of the process releases it too
	if s.Changing != nil {
		s.Changing()
	}
	list, err := os.ReadDir(s.dir)
	if err != nil {
		return s.unusable(err)
	}
	var runs []string
	removed := map[string]bool{}
	for _, d := range list {
		name, mark, marked := strings.Cut(d.Name(), ".")
		switch {
		case runNumber(name) == 0:
		case !marked:
			runs = append(runs, name)
		case mark == markWriting || mark == markUndoing:
			removed[name] = s.resolveMark(name, mark)
		}
	}
	runs = slices.DeleteFunc(runs, func(name string) bool { return removed[name] })
	slices.SortFunc(runs, func(a, b string) int { return runNumber(b) - runNumber(a) })
	return do(runs)
}

func (s *Store) unusable(err error) error {
	return fmt.Errorf("cannot keep backups in %s, so no file was changed: %w; make room there or set XDG_STATE_HOME to a folder that you can write to",
		s.dir, disk.Cause(err))
}
