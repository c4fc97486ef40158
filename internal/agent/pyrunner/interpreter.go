package pyrunner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
)

const (
	// oldestMinor is that of the oldest Python 3 that Hermes runs on.
	oldestMinor = 11
	// probeTimeout bounds one question to an interpreter.
	probeTimeout = 20 * time.Second
	// probe runs on any Python, and imports nothing that the working directory could supply.
	// The first field takes whatever a wrapper or sitecustomize prints.
	probe = `import sys, site; v = sys.version_info
text = "\0".join(["", str(v[0]), str(v[1]), sys.executable, site.getuserbase() or "", ""])
sys.stdout.buffer.write(text.encode("utf-8", "surrogateescape")) if v[0] > 2 else sys.stdout.write(text)`
)

// interpreter is a Python that can run plugins.
type interpreter struct {
	// path is its sys.executable: a version manager's shim is slow, and needs the real HOME.
	path     string
	minor    int
	userBase string
}

// findPython returns HERMES_PYTHON, else the checkout's interpreter, else the first on PATH that is new enough.
func findPython(ctx context.Context, c *checkout.Checkout) (interpreter, error) {
	if name := os.Getenv("HERMES_PYTHON"); name != "" {
		python, err := ask(ctx, name)
		if err != nil {
			return python, fmt.Errorf("HERMES_PYTHON must name Python 3.%d or later: %w", oldestMinor, err)
		}
		return python, nil
	}
	if c != nil && c.Interpreter() != "" {
		// Another Python would lack Hermes's packages, and the plugins would get the blame.
		python, err := ask(ctx, c.Interpreter())
		if err != nil {
			return python, fmt.Errorf("the Python of Hermes cannot be used: %w; mend its environment, or set HERMES_PYTHON", err)
		}
		return python, nil
	}
	why := errors.New("there is none on PATH")
	for _, name := range []string{"python3", "python", "python3.14", "python3.13", "python3.12", "python3.11", "py"} {
		python, err := ask(ctx, name)
		if err == nil || ctx.Err() != nil {
			return python, err
		}
		if !errors.Is(err, exec.ErrNotFound) {
			why = err
		}
	}
	return interpreter{}, fmt.Errorf("a Python plugin needs Python 3.%d or later, and %w; install it, or set HERMES_PYTHON to its path", oldestMinor, why)
}

// ask runs a candidate, to learn what it is.
func ask(ctx context.Context, name string) (interpreter, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, name, "-B", "-c", probe)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return interpreter{}, fmt.Errorf("%s does not run (%w)", name, err)
	}
	fields := strings.Split(string(out), "\x00")
	if len(fields) != 6 || fields[3] == "" {
		return interpreter{}, fmt.Errorf("%s does not answer as a Python does", name)
	}
	minor, _ := strconv.Atoi(fields[2]) // 0 is too old
	if fields[1] != "3" || minor < oldestMinor {
		return interpreter{}, fmt.Errorf("%s is Python %s.%s", name, fields[1], fields[2])
	}
	return interpreter{path: fields[3], minor: minor, userBase: fields[4]}, nil
}
