package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/backup"
	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
)

// writeTested is "fix --verify-with": it writes the rewrites between two runs of the user's tests, and takes them
// back if the tests passed and now fail. After an error no file is changed, but for those that the error names.
// The second run also gets the variables in later.
func (app *app) writeTested(command string, later []string, fix *report.Fix, rewrites []engine.Rewrite) (backup.Outcome, error) {
	tests := &report.Tests{Command: command, Before: report.NotRun, After: report.NotRun}
	fix.Tests = tests
	if len(rewrites) == 0 {
		return backup.Outcome{}, nil
	}
	store, err := backup.OpenStore()
	if err != nil {
		return backup.Outcome{}, err
	}
	ctx, stop := interruptible()
	defer stop()

	before, err := runTests(ctx, command, nil, rewrites)
	if err == nil && slices.Contains(cannotStart, before.code) {
		err = fmt.Errorf("the command of --verify-with cannot be started: %s", strings.TrimSpace(before.output))
	}
	if err == nil {
		err = untouched(rewrites)
	}
	if err != nil {
		return backup.Outcome{}, fmt.Errorf("%w\nNothing was changed", err)
	}
	outcome, err := store.Write(changesOf(rewrites))
	for _, failure := range outcome.Failed { // half a change is not worth testing
		err = errors.Join(err, fmt.Errorf("%s was not written: %w", disk.DisplayPath(failure.Path), failure.Err))
	}
	var after testRun
	if err == nil {
		after, err = runTests(ctx, command, later, rewrites)
	}
	tests.Before, tests.After = before.result(), after.result()
	tests.TakenBack = before.code == 0 && after.code != 0
	if err == nil && after.code != 0 {
		app.showFailure(tests, after.output)
	}
	if err == nil && !tests.TakenBack {
		return outcome, nil
	}
	defer dropBytecode(rewrites)
	if undoErr := takeBack(store, outcome.Done); undoErr != nil {
		return backup.Outcome{}, errors.Join(err, undoErr)
	} else if err != nil {
		return backup.Outcome{}, fmt.Errorf("%w\nNothing was changed", err)
	}
	return backup.Outcome{}, nil
}

// afterTakingBack suggests what to do about a change that broke the tests.
func afterTakingBack(preview []string) report.Step {
	return report.Step{Lead: "compare the tests' output with the change, which this prints:", Command: preview}
}

// untouched fails if the tests have changed a file whose rewrite was planned before they ran.
func untouched(rewrites []engine.Rewrite) error {
	for _, rw := range rewrites {
		if now, err := disk.ReadRegular(rw.Path); (err != nil) != rw.Create || !bytes.Equal(now, rw.Before) {
			return fmt.Errorf("%s changed while the tests ran; give --verify-with a command that edits no source", rw.File)
		}
	}
	return nil
}

// takeBack undoes the run that has just written the files.
func takeBack(store *backup.Store, files []string) error {
	if len(files) == 0 {
		return nil
	}
	places := slices.Clone(files)
	for i := range places {
		for !disk.IsFile(places[i]) && !disk.IsDir(places[i]) && places[i] != filepath.Dir(places[i]) { // the run may have removed it
			places[i] = filepath.Dir(places[i])
		}
	}
	folder, err := commonFolder(places)
	if err != nil {
		return fmt.Errorf("the change could not be taken back: %w", err)
	}
	outcome, err := store.Undo(folder)
	for _, failure := range outcome.Failed {
		err = errors.Join(err, fmt.Errorf("%s: %w", disk.DisplayPath(failure.Path), failure.Err))
	}
	if err != nil {
		return fmt.Errorf("the change could not all be taken back: %w", err)
	}
	return nil
}

// A testRun is the exit code of the user's command, and the end of what it printed.
type testRun struct {
	code   int
	output string
}

func (r testRun) result() string {
	if r.code == 0 {
		return report.Passed
	}
	return report.Failed
}

// runTests runs command in the working directory, on the files as they are now.
func runTests(ctx context.Context, command string, variables []string, rewrites []engine.Rewrite) (testRun, error) {
	const mostShown = 64 << 10
	// Unlike a pipe, a file is not held up by a server that the tests leave running.
	log, err := os.CreateTemp("", "hermes-compat-tests-")
	if err != nil {
		return testRun{}, err
	}
	defer func() { _, _ = log.Close(), os.Remove(log.Name()) }()

	dropBytecode(rewrites)
	cmd := shellCommand(ctx, command)
	cmd.Env = slices.Concat(os.Environ(), variables, []string{"PYTHONPYCACHEPREFIX=", "PYTHONDONTWRITEBYTECODE=1"})
	cmd.Stdout, cmd.Stderr = log, log
	var exit *exec.ExitError
	if err := cmd.Run(); ctx.Err() != nil {
		return testRun{}, errInterrupted
	} else if err != nil && !errors.As(err, &exit) {
		return testRun{}, fmt.Errorf("the command of --verify-with cannot be started: %w", err)
	}
	info, err := log.Stat()
	if err != nil {
		return testRun{}, err
	}
	skipped := max(info.Size()-mostShown, 0)
	output, err := io.ReadAll(io.NewSectionReader(log, skipped, mostShown))
	if skipped > 0 {
		output = append([]byte("[...] "), output...)
	}
	return testRun{cmd.ProcessState.ExitCode(), string(output)}, err
}

// dropBytecode removes what Python and pytest have cached of the files. They would take it for
// current after a rewrite that keeps a file's size and comes within the same second.
func dropBytecode(rewrites []engine.Rewrite) {
	stems := map[string][]string{}
	for _, rw := range rewrites {
		for _, path := range []string{rw.Path, rw.Via} {
			if stem, ok := strings.CutSuffix(filepath.Base(path), ".py"); ok {
				cache := filepath.Join(filepath.Dir(path), "__pycache__")
				stems[cache] = append(stems[cache], stem)
			}
		}
	}
	for cache, names := range stems {
		entries, _ := os.ReadDir(cache) // most folders have none
		for _, entry := range entries {
			if stem, _, _ := strings.Cut(entry.Name(), "."); filepath.Ext(entry.Name()) == ".pyc" && slices.Contains(names, stem) {
				_ = os.Remove(filepath.Join(cache, entry.Name())) // a cache that cannot be written is too old to pass for current
			}
		}
	}
}

// showFailure prints the output of failed tests on stderr, so that stdout keeps its format.
func (app *app) showFailure(tests *report.Tests, output string) {
	p := report.NewPrinter(app.stderr, report.Style{})
	if tests.TakenBack {
		p.Sentence("The tests passed before the change, and fail with it:")
	} else {
		p.Sentence("The tests failed before the change, and fail with it too:")
	}
	for line := range strings.Lines(output) {
		p.Line("  ", report.Escape(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
	}
	_ = p.Flush() // nowhere is left to report this failure
}
