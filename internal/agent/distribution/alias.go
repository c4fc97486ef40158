package distribution

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

const subcommands = `chat model gateway setup whatsapp login logout status cron doctor dump config pairing
	skills tools mcp sessions insights version update uninstall profile plugins honcho acp`

// WriteAlias writes a command that runs program with the Plan's profile, and returns its path.
// It never replaces a file, nor hides another command.
func (p *Plan) WriteAlias(program string) (string, error) {
	user, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	name := p.Target.Profile // validated, so it needs no quotes
	file := filepath.Join(user, ".local", "bin", name)
	script := fmt.Sprintf("#!/bin/sh\nexec '%s' -p %s \"$@\"\n", strings.ReplaceAll(program, "'", `'\''`), name)
	if runtime.GOOS == "windows" {
		file += ".bat"
		script = fmt.Sprintf("@echo off\r\n\"%s\" -p %s %%*\r\n", strings.ReplaceAll(program, "%", "%%"), name)
	}
	if present, err := os.ReadFile(file); err == nil && string(present) == script {
		return file, nil
	}
	if listed(subcommands, name) {
		return "", fmt.Errorf("%s is a subcommand of hermes", name)
	}
	if other, err := exec.LookPath(name); err == nil {
		return "", fmt.Errorf("%s is another command", other)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return "", err
	}
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return "", err
	}
	_, err = out.WriteString(script)
	if err = errors.Join(err, out.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file))
	}
	return file, nil
}
