package backup

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/linediff"
)

// A Method says how a fix was made, so that it can be made again.
type Method struct {
	// Mode is the flag that chose it, or "".
	Mode      string   `json:"mode,omitempty"`
	Manifests []string `json:"manifests,omitempty"`
}

// An edit is a [linediff.Edit] whose text survives JSON in any encoding.
type edit struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  []byte `json:"text"`
}

func editsOf(c Change) (edits []edit) {
	if c.Method != nil {
		for _, e := range linediff.Edits(c.Before, c.After) {
			edits = append(edits, edit{e.Start, e.End, []byte(e.Text)})
		}
	}
	return edits
}

// A Fix is what one run did to one file.
type Fix struct {
	Path string
	// Method is nil if the backup does not say.
	Method *Method

	run    *run
	backup backup
}

// Fixes returns what the runs have changed in the files at or below dir, newest first.
func (s *Store) Fixes(dir string) (fixes []Fix, err error) {
	if s.absent() {
		return nil, nil
	}
	covers := coveredBy([]string{dir})
	err = s.locked(func(runs []string) error {
		for _, name := range runs {
			r, err := s.load(name)
			if err != nil {
				return err
			}
			for _, b := range r.Files {
				if covers(b) && b.Before != noFile && b.After != noFile {
					fixes = append(fixes, Fix{string(b.Path), b.Method, r, b})
				}
			}
		}
		return nil
	})
	return fixes, err
}

// Texts returns the file as it was before the fix and after it, given what it holds now. It reports
// false if the backup is damaged, or if it has no edits and the file has changed since.
func (f Fix) Texts(now []byte) (before, after []byte, ok bool) {
	before, err := f.run.original(f.backup)
	if err != nil || digest(now) == f.backup.After {
		return before, now, err == nil
	}
	var edits []linediff.Edit
	for _, e := range f.backup.Edits {
		edits = append(edits, linediff.Edit{Start: e.Start, End: e.End, Text: string(e.Text)})
	}
	after, ok = linediff.Apply(before, edits)
	return before, after, ok && digest(after) == f.backup.After
}

// Forget strikes from their runs the fixes that were taken back by other means than an undo.
func (s *Store) Forget(fixes []Fix) error {
	if len(fixes) == 0 {
		return nil
	}
	gone := map[string]map[int]bool{}
	for _, f := range fixes {
		if gone[f.run.name] == nil {
			gone[f.run.name] = map[int]bool{}
		}
		gone[f.run.name][f.backup.ID] = true
	}
	return s.locked(func([]string) error {
		for name, ids := range gone {
			r, err := s.load(name)
			if err != nil {
				return err
			}
			r.Files = slices.DeleteFunc(r.Files, func(b backup) bool { return ids[b.ID] })
			if err := s.save(r); err != nil {
				return err
			}
		}
		return nil
	})
}
