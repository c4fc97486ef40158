package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/hermes-compat/hermes-compat/internal/base/backup"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// stdinPath is the argument that stands for standard input.
const stdinPath = "-"

// readInput reads the source on standard input. Without a name for it, it is Go if it starts like Go.
func (f *checkFlags) readInput(args []string) (*engine.Input, error) {
	if len(args) > 1 || f.writeBaseline {
		return nil, errors.New(`"-" reads one file from standard input, and goes with no other path and no --write-baseline`)
	}
	// One byte over the limit is enough for the engine to refuse it.
	text, err := io.ReadAll(io.LimitReader(f.stdin(), syntax.MaxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("reading standard input: %w", err)
	}
	name := f.stdinName
	if name == "" {
		if len(text) == 0 {
			return nil, errors.New("nothing to check: standard input is empty")
		}
		name = "stdin.py"
		if header, _ := syntax.ParseHeader("", text); header.Package.IsValid() {
			name = "stdin.go"
		}
	}
	return &engine.Input{Name: filepath.ToSlash(name), Text: text}, nil
}

// fixInput prints the source from standard input with its rewrites, or a patch. The report goes to stderr.
func (app *app) fixInput(flags *checkFlags, input *engine.Input, rewrites []engine.Rewrite, r *report.Report) error {
	text, changes := input.Text, len(rewrites) > 0
	if changes {
		text = rewrites[0].After
	}
	var err error
	if terminal := report.DetectTerminal(app.stdout); r.Fix.Preview {
		err = report.Patch(app.stdout, rewrite.Diff(input.Name, input.Text, text), terminal)
	} else {
		r.Fix.Printed = true
		if changes {
			settle(r, rewrites, backup.Outcome{Done: []string{rewrites[0].Path}})
		}
		err = report.Source(app.stdout, text, terminal)
	}
	if err != nil {
		return fmt.Errorf("writing the source: %w", err)
	}
	if err := flags.finish(app.stderr, r, nil); err != nil || !r.Fix.Preview || !changes {
		return err
	}
	return ErrProblems
}
