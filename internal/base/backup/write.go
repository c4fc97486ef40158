package backup

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// Change is the new content of one file.
type Change struct {
	// Path is absolute, with links resolved.
	Path          string
	Before, After []byte
	// Create says that the file is new, and Remove that it is to go. Folders come and go with their files.
	Create, Remove bool
	// Via is the path by which the file was reached, such as the Name of a
	// walk.File; absolute, or relative to the working directory. An undo of a
	// folder on that way covers the file even if a link led out of the folder.
	// It may be left empty where no link was crossed.
	Via string
	// Method, if set, is kept with the backup, and so are the edits that make After.
	Method *Method
}

// Write backs the files up and then replaces each one atomically, keeping its
// mode and, where the user may, its owner and extended attributes.
//
// A file is refused if it no longer holds Before, is read-only or has other
// hard links, or if a link has come onto its path; that does not stop the
// others. One that already holds After counts as done. A call that changes no
// file records nothing.
//
// An error means that no backup could be made, and no file was changed.
func (s *Store) Write(changes []Change) (Outcome, error) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !c.Create && !c.Remove && bytes.Equal(c.Before, c.After) })
	if len(changes) == 0 {
		if !s.absent() {
			// Taking the lock clears up. With nothing to write, a store that
			// cannot be used is no failure.
			_ = s.locked(func([]string) error { return nil })
		}
		return Outcome{}, nil
	}
	var out Outcome
	err := s.locked(func(runs []string) error {
		r := s.newRun(changes, runs)
		if err := s.record(r, changes); err != nil {
			r.Files = nil
			s.finish(r, markWriting)
			return s.unusable(err)
		}
		out = s.carryOut(r, changes)
		if len(r.Files) > 0 && runNumber(r.name)%keptPerFile == 0 {
			s.prune(slices.Insert(runs, 0, r.name))
		}
		return nil
	})
	return out, err
}

// newRun plans the backup of changes, one record for each, as the successor of runs.
func (s *Store) newRun(changes []Change, runs []string) *run {
	r := &run{Version: 1, Time: time.Now().UTC().Truncate(time.Second)}
	var offset int64
	paths, planned := resolver{}, map[storedPath]bool{}
	for i, c := range changes {
		path := paths.resolve(c.Path)
		r.Files = append(r.Files, backup{
			ID: i + 1, Path: storedPath(path), Via: paths.trail(c.Via, path),
			Offset: offset, Size: int64(len(c.Before)),
			Before: state(c.Before, c.Create), After: state(c.After, c.Remove),
			Method: c.Method, Edits: editsOf(c),
		})
		if c.Create || c.Remove {
			r.Version = formatVersion
		}
		offset += int64(len(c.Before))
		planned[storedPath(path)] = true
	}
	number := 1
	if len(runs) > 0 {
		number += runNumber(runs[0])
		last, err := s.load(runs[0])
		if err == nil && slices.ContainsFunc(last.Unfinished, func(p storedPath) bool { return planned[p] }) {
			r.Resumes = last.name
		}
	}
	// A number comes round again after an undo; a name must not.
	r.name = fmt.Sprintf("%06d-%08x", number, rand.Uint32())
	r.dir = filepath.Join(s.dir, r.name)
	return r
}

// record puts the backup on disk, durably.
func (s *Store) record(r *run, changes []Change) error {
	if err := s.mark(r, markWriting); err != nil {
		return err
	}
	s.checkpoint()
	if err := os.Mkdir(r.dir, 0o700); err != nil {
		return err
	}
	originals := make([][]byte, len(changes))
	for i, c := range changes {
		originals[i] = c.Before
	}
	if err := writeInPlace(filepath.Join(r.dir, originalsFile), originals...); err != nil {
		return err
	}
	if err := s.save(r); err != nil {
		return err
	}
	return disk.SyncDir(s.dir)
}

// carryOut replaces the files of a recorded run, and strikes from it those that
// it did not replace.
func (s *Store) carryOut(r *run, changes []Change) Outcome {
	swaps := make([]disk.Swap, len(changes))
	for i, b := range r.Files {
		swaps[i] = disk.Swap{Path: string(b.Path), Temp: r.temp(b), From: changes[i].Before, To: changes[i].After, Create: changes[i].Create, Remove: changes[i].Remove}
		if swaps[i].Path != changes[i].Path {
			swaps[i].Err = fmt.Errorf("%w since it was read: a link has taken its place", disk.ErrChanged)
		}
	}
	// If the renames are lost the files are wholly old, which undo accepts.
	_ = s.swapAll(swaps)

	var out Outcome
	var written []backup
	for i, sw := range swaps {
		switch {
		case sw.Err == nil:
			written = append(written, r.Files[i])
			fallthrough
		case errors.Is(sw.Err, disk.ErrAlreadyThere):
			out.Done = append(out.Done, changes[i].Path)
		default:
			out.Failed = append(out.Failed, Failure{changes[i].Path, sw.Err})
		}
	}
	if len(written) == len(r.Files) {
		s.unmark(r, markWriting)
	} else {
		r.Files = written
		s.finish(r, markWriting)
	}
	return out
}

// finish saves r and takes its mark away. By now the user's files are as they
// will stay, so a failure is left, with the mark, for the next process.
func (s *Store) finish(r *run, mark string) {
	if s.save(r) == nil {
		s.unmark(r, mark)
	}
}
