package host

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// isolate keeps a Ctrl-C in the console from reaching the plugin before the host can stop it in order.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killTree kills a process and the descendants that Windows still links to it.
func killTree(leader *os.Process, _ string) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run() // it may have ended
	_ = leader.Kill()
}
