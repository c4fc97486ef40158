package backup

import (
	"bufio"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

var errNotRegular = errors.New("not a regular file")

// statRegular describes the file at path, and refuses a link, folder, pipe or device.
func statRegular(path string) (fs.FileInfo, error) {
	info, err := os.Lstat(path)
	// Windows calls a file in cloud storage irregular.
	if err == nil && info.Mode().Type()&^fs.ModeIrregular != 0 {
		return nil, errNotRegular
	}
	return info, err
}

// readInto appends the regular file at path to buf.
func readInto(buf *bytes.Buffer, path string) (fs.FileInfo, error) {
	info, err := statRegular(path)
	if err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, os.O_RDONLY|nonBlocking, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	buf.Grow(int(info.Size()) + bytes.MinRead)
	_, err = buf.ReadFrom(f)
	return info, err
}

func readRegular(path string) ([]byte, error) {
	var buf bytes.Buffer
	_, err := readInto(&buf, path)
	return buf.Bytes(), err
}

// writePrivate writes parts to a file that only the user can read, and syncs it.
func writePrivate(path string, parts ...[]byte) error {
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
	return syncDir(parent)
}

func removeIfThere(path string) error {
	err := os.Remove(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}
