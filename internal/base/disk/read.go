package disk

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
)

// ErrNotRegular means that a path holds a link, folder, pipe or device.
var ErrNotRegular = errors.New("not a regular file")

// statRegular describes the file at path, and refuses a link, folder, pipe or device.
func statRegular(path string) (fs.FileInfo, error) {
	info, err := os.Lstat(path)
	// Windows calls a file in cloud storage irregular.
	if err == nil && info.Mode().Type()&^fs.ModeIrregular != 0 {
		return nil, ErrNotRegular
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

// ReadRegular returns the content of the file at path, or [ErrNotRegular].
func ReadRegular(path string) ([]byte, error) {
	var buf bytes.Buffer
	_, err := readInto(&buf, path)
	return buf.Bytes(), err
}

// Cause strips the operation and the path from an error, for a message that names the file itself.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}
