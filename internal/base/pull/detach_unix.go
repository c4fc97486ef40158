//go:build !windows

package pull

import (
	"os/exec"
	"syscall"
)

// detach leaves git without a terminal, so that ssh cannot ask there and Ctrl-C comes to us alone.
// SIGTERM lets git remove its lock files.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
