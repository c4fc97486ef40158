package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// ErrNothingToUndo means that no backup covers what was asked for.
var ErrNothingToUndo = errors.New("nothing to undo")

// Undo restores what the last fix changed at or below path, or reached through
// it. Calling it again goes back one more run. A run that was cut short and the
// one that finished its work count as one.
//
// A file is restored only if it still is what the fix wrote. Otherwise it is in
// Failed, with an error that says where its backup is, and that backup is kept.
// Later calls try such a file again, but it does not hold them up.
func (s *Store) Undo(path string) (Outcome, error) {
	if s.absent() {
		return Outcome{}, ErrNothingToUndo
	}
	covers := coveredBy([]string{path})
	var out Outcome
	err := s.locked(func(runs []string) error {
		found := false
		for i, name := range runs {
			r, err := s.load(name)
			if err != nil {
				return err
			}
			part, news, err := s.restore(r, covers)
			if err != nil {
				return err
			}
			out.add(part)
			found = found || news
			if resumed := i+1 < len(runs) && runs[i+1] == r.Resumes; found && !resumed {
				break
			}
		}
		return nil
	})
	return out.orNothing(err)
}

// restore puts back the files of r that covers picks, and strikes them from r.
// news is false if there were none, or only such as were refused before and
// still are.
func (s *Store) restore(r *run, covers func(backup) bool) (out Outcome, news bool, err error) {
	var picked, kept []backup
	var swaps []disk.Swap
	for _, b := range r.Files {
		if covers(b) {
			picked, swaps = append(picked, b), append(swaps, r.planRestore(b))
		} else {
			kept = append(kept, b)
		}
	}
	if len(picked) == 0 {
		return Outcome{}, false, nil
	}
	// The imports of a Go module and its go.mod build only together.
	if slices.ContainsFunc(swaps, func(sw disk.Swap) bool { return filepath.Base(sw.Path) == "go.mod" }) && len(swaps) > 1 {
		if i := slices.IndexFunc(swaps, func(sw disk.Swap) bool { return errors.Is(sw.Err, disk.ErrChanged) }); i >= 0 {
			return Outcome{}, false, fmt.Errorf("%s was edited since the upgrade, and the module would not build with only the rest restored; "+
				"take that edit back first, or name single files. Nothing was changed", disk.DisplayPath(swaps[i].Path))
		}
	}
	if err := s.mark(r, markUndoing); err != nil {
		return Outcome{}, false, s.unusable(err)
	}
	if err := disk.SyncDir(s.dir); err != nil {
		return Outcome{}, false, s.unusable(err)
	}
	durable := s.swapAll(swaps) == nil

	for i, b := range picked {
		sw := swaps[i]
		if sw.Err == nil || errors.Is(sw.Err, disk.ErrAlreadyThere) {
			out.Done, news = append(out.Done, sw.Path), true
			if !durable {
				kept = append(kept, b) // a power cut may yet bring the fixed file back
			}
			continue
		}
		refused := errors.Is(sw.Err, disk.ErrChanged)
		news = news || !refused || !b.Refused
		b.Refused = refused
		kept = append(kept, b)
		out.Failed = append(out.Failed, Failure{sw.Path, r.withLocation(b, sw.Err)})
	}
	r.Files = kept
	s.finish(r, markUndoing)
	return out, news, nil
}

// planRestore returns the swap that restores b, with its error set if it must not.
func (r *run) planRestore(b backup) disk.Swap {
	sw := disk.Swap{Path: string(b.Path), Temp: r.temp(b), Create: b.After == noFile, Remove: b.Before == noFile}
	resolved, err := filepath.EvalSymlinks(sw.Path)
	if err == nil && resolved != sw.Path {
		sw.Err = fmt.Errorf("%w since the fix: a link has taken its place", disk.ErrChanged)
		return sw
	}
	sw.From, err = disk.ReadRegular(sw.Path)
	absent := errors.Is(err, fs.ErrNotExist)
	if absent && (sw.Create || sw.Remove) {
		err = nil
	}
	switch sum := state(sw.From, absent); {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, disk.ErrNotRegular):
		sw.Err = fmt.Errorf("%w since the fix: it was moved or deleted", disk.ErrChanged)
	case err != nil:
		sw.Err = disk.Cause(err)
	case sum == b.Before:
		sw.Err = disk.ErrAlreadyThere
	case sum != b.After:
		sw.Err = fmt.Errorf("%w since the fix", disk.ErrChanged)
	default:
		sw.To, sw.Err = r.original(b)
	}
	return sw
}

// withLocation adds to why where the old content of b is, after copying it to a
// file of its own for the user to compare or copy.
func (r *run) withLocation(b backup, why error) error {
	if b.Before == noFile {
		return fmt.Errorf("%w; there was no such file before", why)
	}
	content, err := r.original(b)
	if err != nil {
		if errors.Is(why, errBadBackup) {
			return why
		}
		return fmt.Errorf("%w, and %w", why, err)
	}
	path := filepath.Join(r.dir, fmt.Sprintf("%d-%s", b.ID, filepath.Base(string(b.Path))))
	if writeInPlace(path, content) != nil {
		_ = removeIfThere(path) // half a copy must not pass for the backup
		return fmt.Errorf("%w; its backup is the %d bytes at offset %d of %s", why, b.Size, b.Offset, filepath.Join(r.dir, originalsFile))
	}
	return fmt.Errorf("%w; its backup is %s", why, path)
}

// add merges the outcome of an earlier run into o, so that each file is named once.
func (o *Outcome) add(earlier Outcome) {
	restored, named := map[string]bool{}, map[string]bool{}
	for _, path := range o.Done {
		named[path] = true
	}
	for _, path := range earlier.Done {
		restored[path] = true
		if !named[path] {
			o.Done = append(o.Done, path)
		}
	}
	o.Failed = slices.DeleteFunc(o.Failed, func(f Failure) bool { return restored[f.Path] })
	for _, f := range o.Failed {
		named[f.Path] = true
	}
	for _, f := range earlier.Failed {
		if !named[f.Path] {
			o.Failed = append(o.Failed, f)
		}
	}
}

func (o Outcome) orNothing(err error) (Outcome, error) {
	if err == nil && len(o.Done)+len(o.Failed) == 0 {
		err = ErrNothingToUndo
	}
	return o, err
}
