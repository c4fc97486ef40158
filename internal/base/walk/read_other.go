//go:build !unix

package walk

import (
	"errors"
	"io"
	"os"
)

type handle struct{ file *os.File }

func openRegular(path string) (handle, int64, error) {
	f, err := os.Open(path)
	if err != nil {
		return handle{}, 0, err
	}
	info, err := f.Stat()
	if err == nil && (info.IsDir() || isSpecial(info.Mode())) {
		err = ErrNotRegular
	}
	if err != nil {
		handle{f}.close()
		return handle{}, 0, err
	}
	return handle{f}, info.Size(), nil
}

// read returns 0 at the end of the file.
func (h handle) read(buf []byte) (int, error) {
	n, err := h.file.Read(buf)
	if errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, err
}

func (h handle) close() { _ = h.file.Close() }
