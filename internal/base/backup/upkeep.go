package backup

import (
	"errors"
	"os"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// A mark is an empty file beside a run, named after it, that exists while the
// run's files are being replaced. One that is found under the lock was left by
// a process that did not finish.
const (
	markWriting = "writing"
	markUndoing = "undoing"
)

func (r *run) markPath(mark string) string { return r.dir + "." + mark }

func (s *Store) mark(r *run, mark string) error {
	s.checkpoint()
	return os.WriteFile(r.markPath(mark), nil, 0o600)
}

// unmark is only tidiness: resolving a mark again does no harm.
func (s *Store) unmark(r *run, mark string) {
	s.checkpoint()
	_ = os.Remove(r.markPath(mark))
}

// resolveMark removes the temporary files of a run that was cut short, and
// strikes the files that it never came to. It reports whether that left nothing
// of the run. If a step fails the mark stays, for the next process to try.
func (s *Store) resolveMark(name, mark string) (removed bool) {
	r, err := s.load(name)
	if err != nil {
		return false
	}
	for _, b := range r.Files {
		err = errors.Join(err, removeIfThere(r.temp(b)))
	}
	if err != nil {
		return false
	}
	// An undo keeps its records, so that repeating it finishes this run and
	// does not start on the one before.
	if mark == markWriting {
		r.Files = slices.DeleteFunc(r.Files, func(b backup) bool {
			content, err := disk.ReadRegular(string(b.Path))
			absent := errors.Is(err, os.ErrNotExist)
			untouched := (err == nil || absent) && state(content, absent) == b.Before
			if untouched {
				r.Unfinished = append(r.Unfinished, b.Path)
			}
			return untouched
		})
	}
	if s.save(r) != nil {
		return false
	}
	s.unmark(r, mark)
	return len(r.Files) == 0
}

// keptPerFile is how many backups of each file outlast pruning. It is also the
// number of runs between two prunings, each of which reads every index.
const keptPerFile = 10

// prune removes each run all of whose files have keptPerFile later backups.
// runs is newest first. What cannot be read or removed stays.
func (s *Store) prune(runs []string) {
	later := map[storedPath]int{}
	for _, name := range runs {
		r, err := s.load(name)
		if err != nil {
			continue
		}
		needed := false
		for _, b := range r.Files {
			needed = needed || later[b.Path] < keptPerFile
			later[b.Path]++
		}
		if !needed {
			r.Files = nil
			_ = s.save(r)
		}
	}
}
