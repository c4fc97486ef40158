package backup

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// writeInPlace writes parts to a file that only the user can read, and syncs it.
func writeInPlace(path string, parts ...[]byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(f, 32<<10)
	for _, part := range parts {
		_, _ = w.Write(part) // Flush returns the first error
	}
	return errors.Join(w.Flush(), f.Sync(), f.Close())
}

// makeDirs is os.MkdirAll for private folders that must outlast a power cut.
func makeDirs(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := makeDirs(parent); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return disk.SyncDir(parent)
}

func removeIfThere(path string) error {
	err := os.Remove(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}

// swapAll carries out swaps. It makes the folders that new files need, and removes those that it leaves empty.
func (s *Store) swapAll(swaps []disk.Swap) error {
	for i := range swaps {
		if sw := &swaps[i]; sw.Create && sw.Err == nil {
			sw.Err = os.MkdirAll(filepath.Dir(sw.Path), 0o777)
		}
	}
	err := disk.ReplaceAll(swaps, s.checkpoint)
	for _, sw := range swaps {
		if sw.Remove && sw.Err == nil || sw.Create && sw.Err != nil {
			for dir := filepath.Dir(sw.Path); syscall.Rmdir(dir) == nil; {
				dir = filepath.Dir(dir)
			}
		}
	}
	return err
}
