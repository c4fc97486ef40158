//go:build !windows

package cli

import (
	"context"
	"os/exec"
	"syscall"
)

// cannotStart holds the shell's exit codes for a program that it cannot find or run.
var cannotStart = []int{126, 127}

// shellCommand gives line to the shell. The end of ctx also ends what the shell has started.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}
