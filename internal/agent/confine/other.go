//go:build !linux || !(amd64 || arm64)

package confine

import (
	"errors"
	"os/exec"
)

// Available reports whether this system can confine a process.
func Available() bool { return false }

// Start starts a command under the rules.
func (Rules) Start(*exec.Cmd) error { return errors.ErrUnsupported }
