package backup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

// The reasons for which a file is refused.
var (
	errChanged    = errors.New("the file has changed")
	errReadOnly   = errors.New("the file is read-only; make it writable and try again")
	errHardLinked = errors.New("the file has other hard links, which would keep the old content; put a copy in its place and try again")
)

// errAlreadyThere means that a file has the wanted content and was not touched.
var errAlreadyThere = errors.New("nothing to change")

// batchSize bounds the number of open files.
const batchSize = 64

// A swap replaces the content of one file, by way of a temporary file beside it.
type swap struct {
	path, temp string
	from, to   []byte
	err        error

	staged *os.File    // the temporary file, if this swap made it
	info   fs.FileInfo // of path, when it was staged
}

// replace carries out each swap whose err is nil, and sets err where that
// fails. The error that it returns means that the renames may not be durable.
//
// A batch goes through each step together, because a file system commits many
// waiting files in one go.
func replace(swaps []swap, checkpoint func()) error {
	var scratch bytes.Buffer
	steps := []func(*swap) error{
		(*swap).stage,
		(*swap).flush,
		func(sw *swap) error { return sw.commit(&scratch) },
	}
	dirs := map[string]bool{}
	for batch := range slices.Chunk(swaps, batchSize) {
		for _, step := range steps {
			for i := range batch {
				if sw := &batch[i]; sw.err == nil {
					checkpoint()
					sw.err = step(sw)
				}
			}
		}
		for _, sw := range batch {
			if sw.err == nil {
				dirs[filepath.Dir(sw.path)] = true
			} else if sw.staged != nil {
				_ = sw.staged.Close() // it may be closed already
				_ = os.Remove(sw.temp)
			}
		}
	}
	checkpoint()
	var err error
	for dir := range dirs {
		err = errors.Join(err, syncDir(dir))
	}
	return err
}

// Replace gives the file at path, which is no link, the content after, if it still holds before. It refuses and keeps
// what [Store.Write] does, but makes no backup: it is for changes that can be made again or taken back by other means.
func Replace(path string, before, after []byte) error {
	temp := filepath.Join(filepath.Dir(path), fmt.Sprintf(".hermes-compat-%08x.tmp", rand.Uint32()))
	swaps := []swap{{path: path, temp: temp, from: before, to: after}}
	_ = replace(swaps, func() {}) // if the rename is lost, the file is wholly old
	if errors.Is(swaps[0].err, errAlreadyThere) {
		return nil
	}
	return swaps[0].err
}

// Replaceable returns the reason for which [Replace] would refuse the file at path whatever it holds, or nil.
func Replaceable(path string) error {
	_, err := statReplaceable(path)
	return err
}

func statReplaceable(path string) (fs.FileInfo, error) {
	info, err := statRegular(path)
	if err != nil {
		return nil, cause(err)
	}
	if info.Mode()&0o200 == 0 {
		return nil, errReadOnly // by its mode, so that root respects it too
	}
	return info, cause(checkReplaceable(path, info))
}

// stage checks that the file may be replaced, and writes the temporary file.
func (sw *swap) stage() error {
	info, err := statReplaceable(sw.path)
	if err != nil {
		return err
	}
	sw.info = info
	if sw.staged, err = os.OpenFile(sw.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL|nonBlocking, 0o600); err != nil {
		return fmt.Errorf("cannot create a file in its folder: %w", cause(err))
	}
	if _, err := sw.staged.Write(sw.to); err != nil {
		return writeFailed(err)
	}
	if err := copyMetadata(sw.staged, sw.path, info); err != nil {
		return fmt.Errorf("cannot keep its mode: %w", cause(err))
	}
	startSync(sw.staged)
	return nil
}

func (sw *swap) flush() error {
	if err := errors.Join(syncFile(sw.staged), sw.staged.Close()); err != nil {
		return writeFailed(err)
	}
	return nil
}

// commit renames the temporary file into place. It compares the content only
// now, to leave the least time in which an edit could go unseen.
func (sw *swap) commit(scratch *bytes.Buffer) error {
	scratch.Reset()
	info, err := readInto(scratch, sw.path)
	switch {
	case err != nil:
		return cause(err)
	case bytes.Equal(scratch.Bytes(), sw.to):
		return errAlreadyThere
	case !bytes.Equal(scratch.Bytes(), sw.from) || info.Mode() != sw.info.Mode():
		return fmt.Errorf("%w since it was read; run the command again", errChanged)
	}
	if err := os.Rename(sw.temp, sw.path); err != nil {
		return writeFailed(err)
	}
	return nil
}

func writeFailed(err error) error {
	return fmt.Errorf("cannot write the new content: %w", cause(err))
}
