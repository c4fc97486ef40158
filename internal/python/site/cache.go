package site

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// cached returns the cache's folder of that name. If there is none, fill makes it in dir, and may use scratch meanwhile.
// An entry appears whole or not at all, and of two runs that make the same one the first wins.
func cached(name string, fill func(dir, scratch string) error) (string, error) {
	failed := func(err error) (string, error) {
		return "", fmt.Errorf("the cache cannot be written: %w; make it writable, or name a folder in place of a wheel or release", err)
	}
	root, err := os.UserCacheDir()
	if err != nil {
		return failed(err)
	}
	root = filepath.Join(root, "hermes-compat", "libraries-1")
	entry := filepath.Join(root, name)
	if disk.IsDir(entry) {
		return disk.RealPath(entry)
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return failed(err)
	}
	for _, left := range Below(root, ".partial-*") { // by a run that was killed
		if info, err := os.Stat(left); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(left) // it only takes up room
		}
	}
	scratch, err := os.MkdirTemp(root, ".partial-")
	if err != nil {
		return failed(err)
	}
	defer os.RemoveAll(scratch)
	dir := filepath.Join(scratch, "entry")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return failed(err)
	}
	if err := fill(dir, scratch); err != nil {
		return "", err
	}
	if err := os.Rename(dir, entry); err != nil && !disk.IsDir(entry) {
		return failed(err)
	}
	return disk.RealPath(entry)
}
