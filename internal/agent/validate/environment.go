package validate

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/base/secret"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

const (
	installTimeout = 15 * time.Minute
	// printLink prints a line for a .pth file, which makes this Python's packages importable by another.
	printLink = `import site
folders = site.getsitepackages() + [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE)
print("\nimport site; any(map(site.addsitedir, %a))" % folders)`
	writeLink = `import pathlib, sys, sysconfig
pathlib.Path(sysconfig.get_path("purelib"), "zz_hermes.pth").write_text(sys.argv[1])`
)

// install makes a virtual environment in dir with the requirements, and returns a Launcher that uses it.
// The packages of the usual Python, Hermes's among them, stay importable behind its own.
func (v *validation) install(ctx context.Context, dir string, requirements []string) (host.Launcher, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, installTimeout, fmt.Errorf("it took over %v", installTimeout))
	defer cancel()
	usual, failure := v.Launch(ctx, v.plugin)
	if failure != nil {
		return nil, errors.New(failure.Message)
	}
	python := filepath.Join(dir, "bin", "python")
	if runtime.GOOS == "windows" {
		python = filepath.Join(dir, "Scripts", "python.exe")
	}
	link, err := lastLine(ctx, usual.Path, "-c", printLink)
	if err != nil {
		return nil, err
	}
	if _, err := lastLine(ctx, usual.Path, "-m", "venv", dir); err != nil {
		return nil, fmt.Errorf("venv: %w", err)
	}
	// With these a setting of the user's, such as "user" or "prefix", cannot send the packages elsewhere.
	pip := []string{"-m", "pip", "install", "--no-user", "--prefix", dir, "--no-input", "--disable-pip-version-check", "--"}
	if _, err := lastLine(ctx, python, append(pip, requirements...)...); err != nil {
		return nil, fmt.Errorf("pip: %w", err)
	}
	// Only now, so that pip never sees packages that it might want to replace.
	if _, err := lastLine(ctx, python, "-c", writeLink, link); err != nil {
		return nil, err
	}
	return func(ctx context.Context, p *discover.Plugin) (*exec.Cmd, *protocol.Failure) {
		cmd, failure := v.Launch(ctx, p)
		if failure == nil {
			cmd.Path, cmd.Args[0] = python, python
		}
		return cmd, failure
	}, nil
}

// lastLine runs Python, with the working directory off its path, and returns the last line that it prints.
func lastLine(ctx context.Context, python string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, python, append([]string{"-P", "-E"}, args...)...)
	cmd.WaitDelay = time.Second
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	lines := strings.Split(strings.TrimSpace(string(stdout)), "\n")
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil && stderr.Len() > 0:
		lines = strings.Split(strings.TrimSpace(secret.Addresses(stderr.String())), "\n")
		fallthrough
	case err != nil:
		const shown = 6
		return "", fmt.Errorf("%w: %s", err, strings.Join(strings.Fields(strings.Join(lines[max(len(lines)-shown, 0):], " ")), " "))
	}
	return lines[len(lines)-1], nil
}
