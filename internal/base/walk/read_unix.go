//go:build unix

package walk

import (
	"errors"
	"syscall"
)

// A handle is a bare descriptor. An os.File would offer each file to the
// poller, which costs more system calls than reading it does.
type handle int

func openRegular(path string) (handle, int64, error) {
	// O_NONBLOCK keeps the open of a pipe from waiting for a writer.
	const flags = syscall.O_RDONLY | syscall.O_CLOEXEC | syscall.O_NONBLOCK | syscall.O_NOCTTY
	fd, err := uninterrupted(func() (int, error) { return syscall.Open(path, flags, 0) })
	if err != nil {
		return 0, 0, err
	}
	var st syscall.Stat_t
	_, err = uninterrupted(func() (int, error) { return 0, syscall.Fstat(fd, &st) })
	if err == nil && st.Mode&syscall.S_IFMT != syscall.S_IFREG {
		err = ErrNotRegular
	}
	if err != nil {
		handle(fd).close()
		return 0, 0, err
	}
	return handle(fd), st.Size, nil
}

// read returns 0 at the end of the file.
func (h handle) read(buf []byte) (int, error) {
	return uninterrupted(func() (int, error) { return syscall.Read(int(h), buf) })
}

func (h handle) close() { _ = syscall.Close(int(h)) }

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}
