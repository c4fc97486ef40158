package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/base/version"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
)

// toolName is the command that help texts and suggested next steps name.
const toolName = "hermes-compat"

// The exit codes are a public contract.
const (
	exitOK       = 0
	exitProblems = 1
	exitFailed   = 2
)

// ErrProblems ends a command that did its job and has reported what is wrong. It prints nothing.
var ErrProblems = errors.New("problems were found")

// app is what every command shares. Reports go to stdout; progress and
// failures go to stderr. Text from users' files passes through report.Escape.
type app struct {
	stdout io.Writer
	stderr io.Writer
}

// Main runs hermes-compat with the arguments after the program name and
// returns its exit code.
func Main(args []string, stdout, stderr io.Writer) int {
	app := &app{stdout: stdout, stderr: stderr}
	return app.execute(newRootCommand(app, args), args)
}

// topCommands are the commands of hermes-compat, by name.
var topCommands = [...]struct {
	name  string
	build func(*app) *cobra.Command
}{
	{"check", newCheckCommand},
	{"fix", newFixCommand},
	{"upgrade", newUpgradeCommand},
	{"undo", newUndoCommand},
	{"plugins", newPluginsCommand},
	{"explain", newExplainCommand},
	{"manifest", newManifestCommand},
	{"shim", newShimCommand},
}

// newRootCommand returns the command tree. If args start with a command, the others are
// left out, which shortens the start.
func newRootCommand(app *app, args []string) *cobra.Command {
	root := &cobra.Command{
		Use:     toolName,
		Version: version.String(),
		Short:   "Find and fix the imports of a Hermes plugin that point at moved code",
		Long: `Find and fix the imports of a Hermes plugin that point at moved code.

Exit codes: 0 no error remains, 1 an error remains, 2 the job could not be done.`,
		Example: `  hermes-compat check my-plugin
  hermes-compat fix --diff my-plugin
  hermes-compat fix my-plugin
  hermes-compat explain tools.approval.set_current_session_key`,
	}
	for _, top := range topCommands {
		if len(args) > 0 && args[0] == top.name {
			root.AddCommand(top.build(app))
			root.CompletionOptions.DisableDefaultCmd = true
			return root
		}
	}
	for _, top := range topCommands {
		root.AddCommand(top.build(app))
	}
	return root
}

// execute runs a command tree and maps its outcome to an exit code.
func (app *app) execute(root *cobra.Command, args []string) int {
	root.SetArgs(append([]string{}, args...)) // with nil, cobra would read os.Args
	root.SetOut(app.stdout)
	root.SetErr(app.stderr)
	root.SilenceErrors = true
	root.SilenceUsage = true
	setUpUsage(root)

	err := root.Execute()
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, ErrProblems):
		return exitProblems
	}
	var text strings.Builder
	text.WriteString(root.Name() + ": ")
	for line := range strings.Lines(err.Error()) {
		text.WriteString(report.Escape(strings.TrimSuffix(line, "\n")) + "\n")
	}
	_, _ = io.WriteString(app.stderr, text.String()) // nowhere is left to report this failure
	return exitFailed
}

// interruptible returns a context that a signal ends, so that trial loads and copies
// of revisions are cleared away.
func interruptible() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), EndingSignals()...)
}

// EndingSignals returns the signals that ask a command to end.
func EndingSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as nohup asks
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

// written words the failure to print a report.
func written(err error) error {
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}

// warn prints a warning on stderr. Nowhere is left to report a failure to.
func (app *app) warn(text string) {
	_, _ = fmt.Fprintln(app.stderr, "warning:", report.Escape(text))
}
