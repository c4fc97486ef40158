package distribution

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A journal changes the file system and remembers how to take each change back.
type journal struct {
	steps   []func() error
	folders []string
}

// mkdir makes dir and its parents. Whatever is there already, even a link, is left alone.
func (j *journal) mkdir(dir string) error {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := j.mkdir(filepath.Dir(dir)); err != nil {
		return err
	}
	j.folders = append(j.folders, dir)
	return os.Mkdir(dir, 0o700)
}

func (j *journal) mkdirTemp(parent, prefix string) (string, error) {
	if err := j.mkdir(parent); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(parent, prefix)
	if err == nil {
		j.folders = append(j.folders, dir)
	}
	return dir, err
}

func (j *journal) makeUserFolders(profile string) error {
	for name := range strings.FieldsSeq(userFolders) {
		if err := j.mkdir(filepath.Join(profile, name)); err != nil {
			return err
		}
	}
	return nil
}

// setAside moves one of the profile's files to its backup.
func (j *journal) setAside(from, to string) error {
	return j.move(from, to, func() error { return os.Rename(to, from) })
}

// add moves a new file to a free place in the profile.
func (j *journal) add(from, to string) error {
	return j.move(from, to, func() error { return os.Remove(to) })
}

func (j *journal) move(from, to string, undo func() error) error {
	if err := j.mkdir(filepath.Dir(to)); err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	j.steps = append(j.steps, undo)
	return nil
}

// undo moves the profile's files back, and removes the new files and folders.
func (j *journal) undo() error {
	var failures []error
	for _, step := range slices.Backward(j.steps) {
		failures = append(failures, step())
	}
	for _, dir := range slices.Backward(j.folders) {
		_ = os.Remove(dir) // fails, as it should, where a file could not be moved back
	}
	return errors.Join(failures...)
}
