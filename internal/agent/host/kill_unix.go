//go:build unix

package host

import (
	"bytes"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// isolate gives the process a group of its own, so that its children can be killed with it.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// killTree kills a process's group and, where /proc shows them, the descendants that have left it.
func killTree(leader *os.Process, mark string) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // the group may be empty
	_ = leader.Kill()                              // it may have left its group
	// A descendant may fork while we look.
	const mostRounds = 10
	for range mostRounds {
		if !killMarked(mark) {
			return
		}
	}
}

func killMarked(mark string) (found bool) {
	entries, _ := os.ReadDir("/proc") // absent on macOS
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if env, _ := os.ReadFile("/proc/" + entry.Name() + "/environ"); bytes.Contains(env, []byte(mark+"\x00")) {
			found = syscall.Kill(pid, syscall.SIGKILL) == nil || found
		}
	}
	return found
}
