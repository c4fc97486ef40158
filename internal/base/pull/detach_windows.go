package pull

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach gives git a hidden console of its own, so that Ctrl-C comes to us alone.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
