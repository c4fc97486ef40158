// Package outfile writes a file that the user has named as a command's output.
// Source files are not written this way: package rewrite does that, with a backup.
package outfile

import (
	"bytes"
	"errors"
	"os"

	"github.com/natefinch/atomic"

	"github.com/hermes-compat/hermes-compat/internal/stat"
)

// Write gives the file at path the content data, so that a failure leaves an
// earlier version whole. That one's mode and the links to it are kept.
func Write(path string, data []byte) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666) // a new file or a device has nothing to lose
	}
	if info.Mode().Perm()&0o200 == 0 {
		return errors.New("the file is read-only")
	}
	return atomic.WriteFile(stat.Resolved(path), bytes.NewReader(data))
}
