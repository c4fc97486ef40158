package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// commonFolder returns the deepest real folder that holds all the paths.
func commonFolder(paths []string) (string, error) {
	common := ""
	for _, given := range paths {
		path, err := disk.RealPath(given)
		if err != nil {
			return "", err
		}
		if common == "" {
			common = path
			if !disk.IsDir(path) {
				common = filepath.Dir(path)
			}
		}
		for !contains(common, path) {
			if common == filepath.Dir(common) {
				return "", fmt.Errorf("%s and %s are on different drives; give one at a time", paths[0], given)
			}
			common = filepath.Dir(common)
		}
	}
	return common, nil
}

// contains reports whether path is at or below folder. Both are absolute.
func contains(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

// inRepository renames a file of a finding to its path from the root of its repository. That is the working
// directory's, if the file is in there. A file in no repository keeps its name.
func inRepository(name string) string {
	cwd, err := disk.RealPath(".")
	if err != nil {
		return name
	}
	path := filepath.FromSlash(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(cwd, path)
	}
	for _, from := range []string{cwd, filepath.Dir(path)} {
		for dir, below := from, ""; dir != below; dir, below = filepath.Dir(dir), dir {
			if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
				continue
			}
			if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rel) {
				return filepath.ToSlash(rel)
			}
			break
		}
	}
	return name
}

// pathArgument spells a path so that no command takes it for a flag.
func pathArgument(path string) string {
	path = filepath.ToSlash(path)
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

// namesWithin returns a function that renames what a scan found below folder,
// from relative to the working directory to relative to the folder. Either may
// have been spelled with or without its links.
func namesWithin(folder string) (func(name string) string, error) {
	typed, err1 := filepath.Abs(folder)
	resolved, err2 := disk.RealPath(folder)
	shownCwd, err3 := os.Getwd()
	realCwd, err4 := disk.RealPath(".")
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	return func(name string) string {
		for _, cwd := range []string{realCwd, shownCwd} {
			path := filepath.FromSlash(name)
			if !filepath.IsAbs(path) {
				path = filepath.Join(cwd, path)
			}
			for _, root := range []string{typed, resolved} {
				if rel, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rel) {
					return filepath.ToSlash(rel)
				}
			}
		}
		return name
	}, nil
}
