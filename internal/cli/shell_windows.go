package cli

import (
	"context"
	"os/exec"
	"syscall"
)

// cannotStart holds the shell's exit code for a program that it cannot find.
var cannotStart = []int{9009}

// shellCommand gives line to the shell. Without the "exit", a missing program would look like a failed test.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + ` & exit"`}
	return cmd
}
