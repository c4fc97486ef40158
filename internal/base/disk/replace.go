package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// The reasons for which a file is refused.
var (
	ErrChanged    = errors.New("the file has changed")
	ErrReadOnly   = errors.New("the file is read-only; make it writable and try again")
	ErrHardLinked = errors.New("the file has other hard links, which would keep the old content; put a copy in its place and try again")
)

var errChangedSinceRead = fmt.Errorf("%w since it was read; run the command again", ErrChanged)

// ErrAlreadyThere means that a file has the wanted content and was not touched.
var ErrAlreadyThere = errors.New("nothing to change")

// BatchSize bounds the number of open files.
const BatchSize = 64

// A Swap replaces the content of one file, by way of a temporary file beside it.
// The file keeps its mode and, where the user may, its owner and extended attributes.
type Swap struct {
	Path, Temp string
	// From is what the file must still hold.
	From, To []byte
	// Create says that there is no file yet, and Remove that there is to be none.
	Create, Remove bool
	Err            error

	unshare bool        // the aim is to part the file from its other hard links
	staged  *os.File    // the temporary file, if this swap made it
	info    fs.FileInfo // of path, when it was staged
}

// ReplaceAll carries out each swap whose Err is nil, and sets Err where that
// fails. The error that it returns means that the renames may not be durable.
// It calls checkpoint wherever a crash would leave a different state.
//
// A batch goes through each step together, because a file system commits many
// waiting files in one go.
func ReplaceAll(swaps []Swap, checkpoint func()) error {
	var scratch bytes.Buffer
	steps := []func(*Swap) error{
		(*Swap).stage,
		(*Swap).flush,
		func(sw *Swap) error { return sw.commit(&scratch) },
	}
	dirs := map[string]bool{}
	for batch := range slices.Chunk(swaps, BatchSize) {
		for _, step := range steps {
			for i := range batch {
				if sw := &batch[i]; sw.Err == nil {
					checkpoint()
					sw.Err = step(sw)
				}
			}
		}
		for _, sw := range batch {
			if sw.Err == nil {
				dirs[filepath.Dir(sw.Path)] = true
			} else if sw.staged != nil {
				_ = sw.staged.Close() // it may be closed already
				_ = os.Remove(sw.Temp)
			}
		}
	}
	checkpoint()
	var err error
	for dir := range dirs {
		err = errors.Join(err, SyncDir(dir))
	}
	return err
}

// Replaceable returns the reason for which [Replace] would refuse the file at path whatever it holds, or nil.
func Replaceable(path string) error {
	_, err := statReplaceable(path)
	return err
}

func statReplaceable(path string) (fs.FileInfo, error) {
	info, err := statRegular(path)
	if err != nil {
		return nil, Cause(err)
	}
	if info.Mode()&0o200 == 0 {
		return nil, ErrReadOnly // by its mode, so that root respects it too
	}
	return info, Cause(checkReplaceable(path, info))
}

// stage checks that the file may be replaced, and writes the temporary file.
func (sw *Swap) stage() error {
	var err error
	mode := fs.FileMode(0o666) // less the umask
	if !sw.Create {
		mode = 0o600 // until it has the owner and mode of the file
		sw.info, err = statReplaceable(sw.Path)
		if allowed := sw.unshare && errors.Is(err, ErrHardLinked); err != nil && !allowed {
			return err
		}
	}
	if sw.Remove {
		return nil
	}
	if sw.staged, err = os.OpenFile(sw.Temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL|nonBlocking, mode); err != nil {
		return fmt.Errorf("cannot create a file in its folder: %w", Cause(err))
	}
	if _, err := sw.staged.Write(sw.To); err != nil {
		return writeFailed(err)
	}
	if !sw.Create {
		if err := copyMetadata(sw.staged, sw.Path, sw.info); err != nil {
			return fmt.Errorf("cannot keep its mode: %w", Cause(err))
		}
	}
	startSync(sw.staged)
	return nil
}

func (sw *Swap) flush() error {
	if sw.Remove {
		return nil
	}
	if err := errors.Join(syncFile(sw.staged), sw.staged.Close()); err != nil {
		return writeFailed(err)
	}
	return nil
}

// commit renames the temporary file into place. It compares the content only
// now, to leave the least time in which an edit could go unseen.
func (sw *Swap) commit(scratch *bytes.Buffer) error {
	if err := sw.compare(scratch); err != nil {
		return err
	}
	if sw.Remove {
		return Cause(os.Remove(sw.Path))
	}
	if err := os.Rename(sw.Temp, sw.Path); err != nil {
		return writeFailed(err)
	}
	return nil
}

// compare returns an error unless Path holds what the swap was planned for.
func (sw *Swap) compare(scratch *bytes.Buffer) error {
	if sw.Create {
		if _, err := os.Lstat(sw.Path); !errors.Is(err, fs.ErrNotExist) {
			return errChangedSinceRead
		}
		return nil
	}
	scratch.Reset()
	info, err := readInto(scratch, sw.Path)
	switch {
	case err != nil:
		return Cause(err)
	case bytes.Equal(scratch.Bytes(), sw.To) && !sw.unshare && !sw.Remove:
		return ErrAlreadyThere
	case !bytes.Equal(scratch.Bytes(), sw.From) || info.Mode() != sw.info.Mode():
		return errChangedSinceRead
	}
	return nil
}

func writeFailed(err error) error {
	return fmt.Errorf("cannot write the new content: %w", Cause(err))
}
