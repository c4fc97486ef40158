package shim

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// Write carries out the plan in dir, a path without links. It looks at every file first, and writes none
// if one has changed since the plan was made, is not [disk.Replaceable], or lies behind a link that leaves dir.
// Each file is replaced atomically. After an interruption, a second run finishes the job.
func (p *Plan) Write(dir string) error {
	files := slices.Clone(p.Files)
	for i, file := range files {
		path, err := resolve(dir, file.Path)
		if files[i].Path = path; err == nil {
			err = files[i].check()
		}
		if err != nil {
			return fmt.Errorf("%s: %w; nothing was written", file.Path, err)
		}
	}
	// New files come first and deletions last, so that no block is ever without what it imports.
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(a.phase(), b.phase()) })
	for _, file := range files {
		if err := file.write(dir); err != nil {
			return fmt.Errorf("%s: %w; mend that and run the command again to finish", file.Path, err)
		}
	}
	return nil
}

func (f File) phase() int {
	switch {
	case f.Before == nil:
		return 0
	case f.After != nil:
		return 1
	}
	return 2
}

// resolve follows the links in a path whose end need not exist yet.
func resolve(dir, path string) (string, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) && path != filepath.Dir(path) {
		parent, err := resolve(dir, filepath.Dir(path))
		return filepath.Join(parent, filepath.Base(path)), err
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	if rel, err := filepath.Rel(dir, path); err != nil || !filepath.IsLocal(rel) {
		return "", fmt.Errorf("a link leads out of the project, to %s", path)
	}
	return path, nil
}

func (f File) check() error {
	changed := errors.New("the file has changed meanwhile")
	info, err := os.Stat(f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && f.Before == nil:
		return nil
	case err != nil:
		return err
	case f.Before == nil, !info.Mode().IsRegular():
		return changed
	}
	if err := disk.Replaceable(f.Path); err != nil {
		return err
	}
	now, err := os.ReadFile(f.Path)
	if err == nil && !bytes.Equal(now, f.Before) {
		return changed
	}
	return err
}

func (f File) write(dir string) error {
	if f.Before != nil && f.After != nil {
		return disk.Replace(f.Path, f.Before, f.After)
	}
	if err := f.check(); err != nil {
		return err
	}
	folder := filepath.Dir(f.Path)
	if f.After == nil {
		err := os.Remove(f.Path)
		for folder != dir && removeIfEmptied(folder) {
			folder = filepath.Dir(folder)
		}
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return disk.Create(f.Path, f.After)
}

// removeIfEmptied removes a folder that holds at most Python's byte code. Left there, it would still import, as a namespace package.
func removeIfEmptied(folder string) bool {
	if entries, _ := os.ReadDir(folder); len(entries) == 1 && entries[0].Name() == "__pycache__" && entries[0].IsDir() {
		cache := filepath.Join(folder, "__pycache__")
		// Whatever stays makes the last removal fail, which is the answer.
		cached, _ := os.ReadDir(cache)
		for _, entry := range cached {
			if filepath.Ext(entry.Name()) == ".pyc" {
				_ = os.Remove(filepath.Join(cache, entry.Name()))
			}
		}
		_ = os.Remove(cache)
	}
	return os.Remove(folder) == nil
}
