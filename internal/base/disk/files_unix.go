//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// nonBlocking keeps an open from waiting if a pipe has just taken a file's
// place, and saves package os from setting and clearing the flag itself.
const nonBlocking = unix.O_NONBLOCK

// checkReplaceable refuses what a rename would get round or break: it needs no
// right to write the file, and parts it from its other names.
func checkReplaceable(path string, info fs.FileInfo) error {
	err := unix.Access(path, unix.W_OK)
	if errors.Is(err, fs.ErrPermission) {
		return ErrReadOnly
	}
	if st, ok := info.Sys().(*syscall.Stat_t); ok && st.Nlink > 1 {
		return ErrHardLinked
	}
	return err
}

// copyMetadata makes f like the file at path, which info describes. Only the
// mode must succeed; the rest can take privileges that the user lacks.
func copyMetadata(f *os.File, path string, info fs.FileInfo) error {
	if st, ok := info.Sys().(*syscall.Stat_t); ok && f.Chown(int(st.Uid), int(st.Gid)) != nil {
		_ = f.Chown(-1, int(st.Gid))
	}
	copyAttributes(f, path)
	// The mode comes last, since a change of owner clears the set-id bits.
	err := f.Chmod(info.Mode())
	if err != nil {
		// A file system without modes gives all files the same one.
		if now, statErr := f.Stat(); statErr == nil && now.Mode() == info.Mode() {
			return nil
		}
	}
	return err
}

// copyAttributes copies extended attributes, which on Linux include the ACL.
func copyAttributes(f *os.File, path string) {
	if n, err := unix.Listxattr(path, nil); err != nil || n == 0 {
		return
	}
	buf := make([]byte, 64<<10) // the most that Linux allows for a list or a value
	n, err := unix.Listxattr(path, buf)
	if err != nil {
		return
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(string(buf[:n]), "\x00"), "\x00") {
		if n, err := unix.Getxattr(path, name, buf); err == nil {
			_ = unix.Fsetxattr(int(f.Fd()), name, buf[:n], 0)
		}
	}
}

// syncFile hands the content of f to the disk. On macOS File.Sync would also
// empty the drive's cache, for each file; SyncDir does that once afterwards.
func syncFile(f *os.File) error {
	for {
		if err := unix.Fsync(int(f.Fd())); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// SyncDir makes the names in dir durable, where the file system can.
func SyncDir(dir string) error {
	f, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|nonBlocking, 0)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	err = f.Sync()
	if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
