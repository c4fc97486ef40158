package walk

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
)

// The refusals of [Read].
var (
	ErrNotRegular = errors.New("not a regular file")
	ErrTooLarge   = errors.New("too large")
)

// spare is how many NULs [Read] leaves after the content if there is room, which saves a lexer a copy.
const spare = 16

// Read returns the content of the regular file at path. The result uses the
// storage of buf if that is large enough; pass it back in to reuse it.
//
// A pipe or device is refused without waiting, and a file of more than limit
// bytes without reading it. An error is the cause alone, without the path.
func Read(path string, buf []byte, limit int64) ([]byte, error) {
	buf = buf[:0]
	f, size, err := openRegular(path)
	if err != nil {
		return buf, cause(err)
	}
	defer f.close()
	if size > limit {
		return buf, tooLarge(size, limit)
	}
	// Asking for a byte more than is expected shows the end of the file
	// without a second call.
	if cap(buf) <= int(size) {
		buf = make([]byte, 0, max(int(size)+spare, 2*cap(buf)))
	}
	for {
		n, err := f.read(buf[len(buf):cap(buf)])
		if err != nil {
			return buf[:0], cause(err)
		}
		buf = buf[:len(buf)+n]
		switch got := int64(len(buf)); {
		case got > limit: // it grew meanwhile
			return buf[:0], tooLarge(got, limit)
		case n == 0 || got == size:
			clear(buf[len(buf):min(cap(buf), len(buf)+spare)])
			return buf, nil
		}
		buf = slices.Grow(buf, 1)
	}
}

func tooLarge(size, limit int64) error {
	return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, size, limit)
}

// isSpecial reports whether mode is that of a pipe, socket or device.
func isSpecial(mode fs.FileMode) bool {
	return mode&(fs.ModeNamedPipe|fs.ModeSocket|fs.ModeDevice|fs.ModeCharDevice) != 0
}
