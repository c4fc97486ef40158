package disk

import (
	"os"
	"path/filepath"
)

// IsFile reports whether the joined path is a regular file.
func IsFile(elem ...string) bool {
	info, err := os.Stat(filepath.Join(elem...))
	return err == nil && info.Mode().IsRegular()
}

// IsDir reports whether the joined path is a folder.
func IsDir(elem ...string) bool {
	info, err := os.Stat(filepath.Join(elem...))
	return err == nil && info.IsDir()
}

// Resolved returns path without links or, if it cannot be followed to its end, as it is.
func Resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// FolderResolved is [Resolved] for all but the last element, which may be a link or not exist.
func FolderResolved(path string) string {
	return filepath.Join(Resolved(filepath.Dir(path)), filepath.Base(path))
}
