//go:build amd64 || arm64

package confine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// This file calls Landlock and seccomp through x/sys. The libraries above that would
// link C into both programs, or fill tables of system calls at each of their starts.

const (
	// The versions of Landlock that first cover emptying a file (Linux 6.2), and signals.
	withTruncate, withSignals = 3, 6

	fileWrites = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	allWrites  = fileWrites | unix.LANDLOCK_ACCESS_FS_REFER | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK | unix.LANDLOCK_ACCESS_FS_MAKE_SYM

	// ownFork marks the one fork that the filter lets pass: a harmless flag, which no runtime sets.
	ownFork = unix.CLONE_UNTRACED
)

// Available reports whether this system can confine a process.
func Available() bool {
	_, err := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0)
	return err == nil && landlockVersion() >= withTruncate
}

func landlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// Start starts a command under the rules. The command inherits them from a thread that is used for nothing else.
func (r Rules) Start(cmd *exec.Cmd) error {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Cloneflags |= ownFork
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with this goroutine
		if err := errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), r.restrictFiles(), r.restrictCalls()); err != nil {
			started <- fmt.Errorf("confining it: %w", err)
			return
		}
		started <- cmd.Start()
	}()
	return <-started
}

func (r Rules) restrictFiles() error {
	handled := unix.LandlockRulesetAttr{Handled_access_fs: allWrites}
	if landlockVersion() >= withSignals && !r.SelfGuarded {
		handled.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return errno
	}
	defer func() { _ = unix.Close(int(ruleset)) }()
	for path, access := range map[string]uint64{r.Folder: allWrites, os.DevNull: fileWrites} {
		fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
		_, _, errno = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
		_ = unix.Close(fd) // it was only named
		if errno != 0 {
			return fmt.Errorf("%s: %w", path, errno)
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func (r Rules) restrictCalls() error {
	refused := slices.Concat(oldForks, []uint32{unix.SYS_CONNECT, unix.SYS_LISTEN, unix.SYS_SENDMSG, unix.SYS_SENDMMSG, unix.SYS_IO_URING_SETUP})
	if !r.SelfGuarded {
		refused = slices.Concat(refused, oldChanges, []uint32{
			unix.SYS_SOCKET, unix.SYS_KILL, unix.SYS_PIDFD_SEND_SIGNAL,
			unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT,
			unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR,
		})
	}
	// The offsets of struct seccomp_data. Each argument has 8 bytes.
	const number, arch, firstArgument, sixthArgument = 0, 4, 16, 56
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	// jump skips that many steps if its test holds, and if it does not.
	jump := func(test uint16, value uint32, yes, no uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test, K: value, Jt: yes, Jf: no}
	}
	allow := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
	refuse := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)}
	absent := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}

	filter := []unix.SockFilter{load(arch), jump(unix.BPF_JEQ, architecture, 1, 0), refuse, load(number)}
	for _, call := range refused {
		filter = append(filter, jump(unix.BPF_JEQ, call, 0, 1), refuse)
	}
	filter = append(filter,
		// A filter cannot read the flags of clone3. Without it, libc uses clone.
		jump(unix.BPF_JEQ, unix.SYS_CLONE3, 0, 1), absent,
		// A thread is no process.
		jump(unix.BPF_JEQ, unix.SYS_CLONE, 0, 4), load(firstArgument), jump(unix.BPF_JSET, unix.CLONE_THREAD|ownFork, 0, 1), allow, refuse,
		// Without an address, this sends within a pair of sockets, as event loops do.
		jump(unix.BPF_JEQ, unix.SYS_SENDTO, 0, 3), load(sixthArgument), jump(unix.BPF_JEQ, 0, 1, 0), refuse,
		allow)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
