// Package outfile writes a file that the user has named as a command's output.
// Source files are not written this way: they get a backup.
package outfile

import (
	"os"

	"github.com/hermes-compat/hermes-compat/internal/base/backup"
	"github.com/hermes-compat/hermes-compat/internal/base/stat"
)

// Write gives the file at path the content data, so that a failure leaves an
// earlier version whole. That one's mode, its owner and the links to it are kept.
func Write(path string, data []byte) error {
	var before []byte
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if before, err = os.ReadFile(path); err != nil {
			return err
		}
	}
	return Update(path, before, data)
}

// Update is [Write] for data that was made from the content before. It refuses a file that has changed since.
func Update(path string, before, data []byte) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666) // a new file or a device has nothing to lose
	}
	return backup.Replace(stat.Resolved(path), before, data)
}
