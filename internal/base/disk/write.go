// Package disk tells what is at a path, and writes files so that a failure leaves an earlier version whole.
//
// The program's own files go through [WritePrivate], which is natefinch/atomic. A user's files go through a [Swap],
// because that library keeps neither owner nor attributes, breaks links, and overwrites an edit made meanwhile.
package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Write gives the content data to a file that the user has named as a command's
// output. An earlier version's mode, its owner and the links to it are kept.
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
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		if err := Create(path, data); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666) // a device, or a link to no file, has nothing to lose
	}
	return Replace(Resolved(path), before, data)
}

// Replace gives the file at path, which is no link, the content after, if it still holds before.
// It makes no backup: it is for changes that can be made again or taken back by other means.
func Replace(path string, before, after []byte) error {
	return swapOne(Swap{Path: path, From: before, To: after})
}

// Create makes a file where there is none. The umask decides its mode.
func Create(path string, data []byte) error {
	return swapOne(Swap{Path: path, To: data, Create: true})
}

// Unshare puts a copy in the place of a file that has other hard links, if it still holds content.
func Unshare(path string, content []byte) error {
	if err := Replaceable(path); !errors.Is(err, ErrHardLinked) {
		return err
	}
	return swapOne(Swap{Path: path, From: content, To: content, unshare: true})
}

// WritePrivate writes a file of the program's own, whatever it held. Only the user can read a new one.
func WritePrivate(path string, data []byte) error {
	return atomic.WriteFile(path, bytes.NewReader(data))
}

func swapOne(sw Swap) error {
	sw.Temp = filepath.Join(filepath.Dir(sw.Path), fmt.Sprintf(".hermes-compat-%08x.tmp", rand.Uint32()))
	swaps := []Swap{sw}
	_ = ReplaceAll(swaps, func() {}) // if the rename is lost, the file is wholly old
	if errors.Is(swaps[0].Err, ErrAlreadyThere) {
		return nil
	}
	return swaps[0].Err
}
