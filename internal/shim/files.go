package shim

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Remove plans the removal of the blocks that drop accepts, from the files below dir whose names end in suffix.
// It follows no link, and leaves out hidden folders, test data, and other projects' code.
func (s Syntax) Remove(dir, suffix string, drop func(Block) bool) (files []File, err error) {
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != dir && isForeign(path):
			return filepath.SkipDir
		case !entry.Type().IsRegular() || !strings.HasSuffix(path, suffix):
			return nil
		}
		before, err := os.ReadFile(path)
		if err != nil || !bytes.Contains(before, []byte(beginMark)) {
			return err
		}
		after, err := s.Strip(before, drop)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if !bytes.Equal(before, after) {
			files = append(files, File{Path: path, Before: before, After: after})
		}
		return nil
	})
	return files, err
}

func isForeign(folder string) bool {
	name := filepath.Base(folder)
	_, err := os.Stat(filepath.Join(folder, "pyvenv.cfg"))
	return err == nil || name[0] == '.' || name == "node_modules" || name == "site-packages" || name == "testdata"
}

// Put returns the change that gives a file a manifest's block, in place of the one that it may have.
func (s Syntax) Put(path, manifest, body string) (File, error) {
	before, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return File{Path: path, After: s.Append(nil, manifest, body)}, nil
	} else if err != nil {
		return File{}, err
	}
	file := File{Path: path, Before: append([]byte{}, before...)} // an empty file is not a missing one
	blocks, err := s.Blocks(before)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	if i := slices.IndexFunc(blocks, Of(manifest)); i >= 0 {
		b := blocks[i]
		file.After = slices.Concat(before[:b.Start], lineEndsLike(before[b.Start:b.End], s.text(manifest, b.flag, body)), before[b.End:])
	} else {
		file.After = s.Append(file.Before, manifest, body)
	}
	return file, nil
}
