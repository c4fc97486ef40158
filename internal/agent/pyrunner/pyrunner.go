// Package pyrunner starts the process that serves one Python plugin: an
// interpreter running the embedded package hermes_runner, which speaks
// [protocol]. See docs/loading.md.
package pyrunner

import (
	"context"
	"embed"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/agent/standin"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
	"github.com/hermes-compat/hermes-compat/manifest"
)

//go:embed python/hermes_runner/*.py
var embedded embed.FS

// bootstrap is given the folder of the code, then the arguments of main. Its imports leave no garbage to collect.
const bootstrap = "import gc, sys; gc.disable(); sys.path.insert(0, sys.argv.pop(1)); from hermes_runner.main import main; main(*sys.argv[1:])"

// Runner makes the commands that serve Python plugins. It is safe for concurrent use.
type Runner struct {
	checkout *checkout.Checkout
	moves    *manifest.Set

	mu       sync.Mutex
	prepared bool
	python   interpreter
	args     []string
	failure  *protocol.Failure
}

// New returns a Runner whose plugins import Hermes from c or, if c is nil, from
// the stand-in that moves describes. It does no work until a command is asked for.
func New(c *checkout.Checkout, moves *manifest.Set) *Runner {
	return &Runner{checkout: c, moves: moves}
}

// Command returns a command that serves one plugin, not yet started, or why there is none.
// The first call finds Python and extracts the code. ctx bounds only that: the caller ends the process.
func (r *Runner) Command(ctx context.Context) (*exec.Cmd, *protocol.Failure) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.prepared {
		r.failure = nil
		if err := r.prepare(ctx); err != nil {
			r.failure = &protocol.Failure{Stage: "start", Message: err.Error()}
		}
		// One caller's cancellation says nothing to the next.
		r.prepared = ctx.Err() == nil
	}
	if r.failure != nil {
		failure := *r.failure
		return nil, &failure
	}
	cmd := exec.Command(r.python.path, r.args...)
	// Variables, so that a plugin's own Python children follow them. The user's
	// site-packages are found from HOME, which a trial redirects.
	cmd.Env = append(os.Environ(), "PYTHONDONTWRITEBYTECODE=1", "PYTHONUSERBASE="+r.python.userBase)
	return cmd, nil
}

func (r *Runner) prepare(ctx context.Context) (err error) {
	api := make(chan checkout.API, 1)
	go func() { api <- r.checkout.API() }() // while Python answers
	if r.python, err = findPython(ctx, r.checkout); err != nil {
		return err
	}
	own, err := fs.Sub(embedded, "python")
	if err != nil {
		return err
	}
	against, table := "checkout", []byte(nil)
	if r.checkout == nil {
		against, table = "stand-in", standin.Table(r.moves)
	}
	dir, hermes, err := extract(ctx, r.python, table, own, standin.Files())
	if err != nil {
		return err
	}
	if r.checkout != nil {
		hermes = r.checkout.Dir
	}
	offered, err := json.Marshal(<-api)
	if err != nil {
		return err
	}
	// -P keeps the working directory off sys.path.
	r.args = []string{"-P", "-c", bootstrap, dir, against, hermes, string(offered)}
	return nil
}
