package disk

import (
	"os"
	"path/filepath"
)

// RealPath returns path as an absolute path without links.
func RealPath(path string) (string, error) {
	if !filepath.IsAbs(path) {
		// The shell may know the working directory by a link, and ".." must
		// start from where it really is.
		cwd, err := os.Getwd()
		if err == nil {
			cwd, err = filepath.EvalSymlinks(cwd)
		}
		if err != nil {
			return "", err
		}
		path = filepath.Join(cwd, path)
	}
	return filepath.EvalSymlinks(path)
}

// DisplayPath spells a real path as findings do: from the working directory,
// with forward slashes.
func DisplayPath(path string) string {
	if cwd, err := RealPath("."); err == nil {
		if rel, err := filepath.Rel(cwd, path); err == nil {
			path = rel
		}
	}
	return filepath.ToSlash(path)
}
