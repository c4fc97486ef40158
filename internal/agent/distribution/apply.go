package distribution

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

const (
	// backupFolder, in a profile, keeps the files that each update replaced or removed.
	backupFolder = ".distribution-backups"
	userFolders  = "memories sessions skills skins logs plans workspace cron home"
	lockWait     = 10 * time.Second
)

// Apply installs the Plan, wholly or not at all. For an existing profile it returns the
// folder that now holds the files it replaced or removed.
func (p *Plan) Apply(ctx context.Context) (backup string, err error) {
	// The profile may have changed while the user read the preview.
	if err := p.checkTarget(); err != nil {
		return "", err
	}
	var j journal
	if p.Exists {
		unlock, lockErr := p.lockJobs(ctx)
		if lockErr != nil {
			return "", lockErr
		}
		defer unlock()
		backup, err = p.replace(ctx, &j)
	} else {
		err = p.create(ctx, &j)
	}
	if err == nil {
		return backup, p.forgetTokens()
	}
	if undoErr := j.undo(); undoErr != nil {
		return "", fmt.Errorf("%w; undoing failed too (%w); any replaced files are in %s", err, undoErr, filepath.Join(p.Target.Dir, backupFolder))
	}
	return "", fmt.Errorf("%w; nothing was changed", err)
}

// forgetTokens takes the token out of the source of each manifest among the backups.
func (p *Plan) forgetTokens() error {
	backups := filepath.Join(p.Target.Dir, backupFolder)
	names, err := fs.Glob(os.DirFS(backups), "*/"+manifestFile)
	for _, name := range names {
		file := filepath.Join(backups, name)
		data, readErr := os.ReadFile(file)
		if bare := bareAddresses(string(data)); readErr == nil && bare != string(data) {
			err = errors.Join(err, disk.WritePrivate(file, []byte(bare)))
		}
	}
	if err != nil {
		return fmt.Errorf("the profile is updated, but a token stays in %s; delete that folder: %w", backups, err)
	}
	return nil
}

// create builds the profile beside its place, so that it appears in one step.
func (p *Plan) create(ctx context.Context, j *journal) error {
	dir, err := j.mkdirTemp(filepath.Dir(p.Target.Dir), ".install-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if _, err := p.build(ctx, dir); err != nil {
		return err
	}
	if err := j.makeUserFolders(dir); err != nil {
		return err
	}
	return os.Rename(dir, p.Target.Dir)
}

// replace writes every new file first, so that only renames touch the profile.
func (p *Plan) replace(ctx context.Context, j *journal) (backup string, err error) {
	backup, err = j.mkdirTemp(filepath.Join(p.Target.Dir, backupFolder), time.Now().UTC().Format("20060102T150405Z-"))
	if err != nil {
		return "", err
	}
	incoming, err := j.mkdirTemp(filepath.Dir(backup), ".incoming-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(incoming)
	names, err := p.build(ctx, incoming)
	if err != nil {
		return "", err
	}
	if err := j.makeUserFolders(p.Target.Dir); err != nil {
		return "", err
	}
	for _, name := range p.Removed {
		if err := j.setAside(filepath.Join(p.Target.Dir, name), filepath.Join(backup, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	for _, name := range names {
		from, to := filepath.Join(incoming, name), filepath.Join(p.Target.Dir, name)
		if same(from, to) {
			continue
		}
		if _, err := os.Lstat(to); err == nil {
			if err := j.setAside(to, filepath.Join(backup, name)); err != nil {
				return "", err
			}
		}
		if err := errors.Join(j.add(from, to), ctx.Err()); err != nil {
			return "", err
		}
	}
	return backup, nil
}

// build writes the files to install into dir, and returns their names.
func (p *Plan) build(ctx context.Context, dir string) (names []string, err error) {
	if len(p.jobs) > 0 {
		merged, err := mergeJobs(filepath.Join(p.Target.Dir, jobsFile), p.jobs, p.Manifest.InstalledAt)
		if err != nil {
			return nil, err
		}
		if err := writeFile(filepath.Join(dir, jobsFile), merged); err != nil {
			return nil, err
		}
		names = append(names, jobsFile)
	}
	for _, name := range p.Copied {
		if err := errors.Join(copyFile(filepath.Join(p.Staged(), name), filepath.Join(dir, name)), ctx.Err()); err != nil {
			return nil, err
		}
	}
	return append(names, p.Copied...), nil
}

// lockJobs keeps a running scheduler from rewriting the jobs during the merge.
func (p *Plan) lockJobs(ctx context.Context) (unlock func(), err error) {
	if _, err := os.Stat(filepath.Join(p.Target.Dir, jobsFile)); err != nil || len(p.jobs) == 0 {
		return func() {}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(p.Target.Dir, jobsLock))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w; stop the profile's gateway and try again", lock.Path(), err)
	}
	return func() { _ = lock.Close() }, nil
}

// checkTarget refuses a profile in which a write would follow a link, or meet a folder for a file or the reverse.
func (p *Plan) checkTarget() error {
	names := slices.Concat(p.Copied, p.Removed, []string{backupFolder + "/" + manifestFile})
	if len(p.jobs) > 0 {
		names = append(names, jobsFile, jobsLock)
	}
	for _, name := range names {
		at, parts := filepath.Dir(p.Target.Dir), strings.Split(p.Target.Profile+"/"+name, "/")
		for i, part := range parts {
			at = filepath.Join(at, part)
			info, err := os.Lstat(at)
			if errors.Is(err, fs.ErrNotExist) {
				break
			}
			switch last := i == len(parts)-1; {
			case err != nil:
				return err
			case info.Mode()&fs.ModeSymlink != 0:
				return fmt.Errorf("%s is a symlink, and nothing is written through one; replace it with a real file or folder", at)
			case last && !info.Mode().IsRegular(), !last && !info.IsDir():
				return fmt.Errorf("%s is in the way of the distribution's %s; move it away", at, name)
			}
		}
	}
	return nil
}

// same reports whether two files have equal content, and both or neither can be executed.
func same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil || infoA.Size() != infoB.Size() || (infoA.Mode()^infoB.Mode())&0o100 != 0 {
		return false
	}
	dataA, errA := os.ReadFile(a)
	dataB, errB := os.ReadFile(b)
	return errA == nil && errB == nil && bytes.Equal(dataA, dataB)
}
