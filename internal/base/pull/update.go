package pull

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// An Update takes a checkout from one commit to another. Its exported fields are its journal.
// After Apply, call Done or Revert.
type Update struct {
	From, To string
	Files    []*file
	// Applied says that Apply has come to its end.
	Applied bool

	repo *Repo
}

func (r *Repo) journal() string { return filepath.Join(r.gitDir, "hermes-compat-update.json") }

// CutShort reports whether an update has begun and not ended.
func (r *Repo) CutShort() bool { return disk.IsFile(r.journal()) }

// Unfinished returns the update that was cut short, or nil.
func (r *Repo) Unfinished() (*Update, error) {
	text, err := os.ReadFile(r.journal())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	u := &Update{repo: r}
	if err == nil {
		err = json.Unmarshal(text, u)
	}
	if err != nil {
		return nil, fmt.Errorf("%s, the record of an update that was cut short, cannot be read: %w; move it away, and try again", r.journal(), disk.Cause(err))
	}
	return u, nil
}

func (u *Update) save(applied bool) error {
	u.Applied = applied
	text, err := json.Marshal(u)
	if err == nil {
		err = disk.WritePrivate(u.repo.journal(), text)
	}
	return errors.Join(err, disk.SyncDir(u.repo.gitDir))
}

// Paths returns the files that the update touches.
func (u *Update) Paths() (paths []string) {
	for _, f := range u.Files {
		paths = append(paths, u.repo.path(string(f.Name)))
	}
	return paths
}

// Apply clears the edits out of git's way, has git fast-forward, and writes the merged files.
func (u *Update) Apply(ctx context.Context) error {
	r := u.repo
	if err := u.save(false); err != nil {
		return err
	}
	err := r.stage(u.Files, func(f *file) entry {
		if f.Old == f.New {
			return f.Staged
		}
		return f.Old
	})
	if err != nil {
		return err
	}
	for _, f := range u.Files {
		if f.Edited {
			if err := write(r.path(string(f.Name)), f.Before, f.Clean); err != nil {
				return err
			}
		}
	}
	if _, err := r.git(ctx, nil, "merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", u.To); err != nil {
		return err
	}
	for _, f := range u.Files {
		if f.Edited {
			if ok, err := u.put(f, f.After); err != nil {
				return err
			} else if !ok {
				return fmt.Errorf("%s was changed during the update; try again", f.Name)
			}
		}
	}
	if err := r.stage(u.Files, func(f *file) entry { return f.Restaged }); err != nil {
		return err
	}
	return u.save(true)
}

// Done gives up the means to revert.
func (u *Update) Done() error {
	if err := os.Remove(u.repo.journal()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Revert puts the branch, the index and the files back, however far Apply came. It overwrites no later
// work: where that is in the way of an edited file, it writes the old content beside it and returns that path.
func (u *Update) Revert() (copies []string, err error) {
	r := u.repo
	if !r.CutShort() {
		return nil, nil
	}
	if u.Applied {
		if err := u.save(false); err != nil {
			return nil, err
		}
	}
	head, err := r.git(context.Background(), nil, "rev-parse", "HEAD")
	if err != nil {
		return nil, err
	}
	at := string(bytes.TrimSpace(head))
	if at == u.To {
		if _, err := r.git(context.Background(), nil, "update-ref", "-m", "take an update back", "HEAD", u.From, u.To); err != nil {
			return nil, err
		}
	}
	ours := at == u.From || at == u.To
	for _, existed := range []bool{false, true} { // a new file may be where an old folder was
		for _, f := range u.Files {
			if (f.Before != nil) != existed {
				continue
			}
			restored, failure := false, error(nil)
			if ours {
				restored, failure = u.put(f, f.Before)
			}
			if failure == nil && !restored && f.Edited && f.Before.regular() {
				copies = append(copies, r.path(string(f.Name))+".before-update-"+u.To[:7])
				failure = disk.WritePrivate(copies[len(copies)-1], f.Before.Data)
			}
			err = errors.Join(err, failure)
		}
	}
	if ours {
		err = errors.Join(err, r.stage(u.Files, func(f *file) entry { return f.Staged }))
	}
	if err != nil {
		return copies, err
	}
	return copies, u.Done()
}

// put writes a file, unless it holds something that the update did not find or make there.
func (u *Update) put(f *file, want *content) (bool, error) {
	path := u.repo.path(string(f.Name))
	have, err := read(path)
	if err != nil {
		return false, err
	}
	if have != nil && !same(have, f.Before) && !same(have, f.Clean) && !same(have, f.After) {
		theirs, err := u.repo.checkout(string(f.Name), f.New)
		if err != nil || theirs == nil || !bytes.HasPrefix(theirs.Data, have.Data) { // git may have written only a part
			return false, err
		}
	}
	return true, write(path, have, want)
}
