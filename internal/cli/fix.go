package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/base/backup"
	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/golang/analyze"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

func newFixCommand(app *app) *cobra.Command {
	var (
		flags            checkFlags
		diff, verified   bool
		keepOld, dropOld bool
		installed        bool
	)
	cmd := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Rewrite the references whose new path is certain",
		Long: `Rewrite the references whose new path is certain, in the given files and folders
(default: the current folder), and report the rest with the reason. Each file
is backed up first, outside the project; "undo" restores it.

With --host repeated, it writes what --keep-old would for the version with the
most to mend, and nothing if that gives another version a new error.

With --verify, the changed Go packages, their tests and their importers are
type-checked first, which runs the go command. A copy of each changed Python
plugin is loaded without and with the rewrites, which runs its code. Nothing is
written unless every changed file was checked and there is no new error.

With --verify-with, your shell runs COMMAND in the current folder before and
after the change. If it passed and now fails, the change is taken back.

Exit codes: 0 no error remains, 1 an error remains (with --strict, a warning
too; with --diff, there is something to change; with --verify, a rewrite would
cause one; with --verify-with, the tests fail), 2 the job could not be done, or
a file could not be written or verified.`,
		Example: `  hermes-compat fix my-plugin
  hermes-compat fix --diff > fix.patch; git apply fix.patch
  hermes-compat fix --installed
  hermes-compat fix --verify my-module
  hermes-compat fix --verify-with pytest
  hermes-compat fix --format json my-plugin`,
		RunE: func(_ *cobra.Command, args []string) error {
			var mode engine.Mode
			if keepOld {
				mode, flags.modeFlag = engine.KeepOld, "--keep-old"
			} else if dropOld {
				mode, flags.modeFlag = engine.DropOld, "--drop-old"
			}
			switch {
			case flags.given("verify-with") && strings.TrimSpace(flags.tests) == "":
				return errors.New(`--verify-with needs a command, such as "pytest -q"`)
			case flags.tests != "" && diff:
				return errors.New("--verify-with tests the changed files, so it does not go with --diff, which changes none")
			case len(flags.hosts) > 1 && dropOld && !installed:
				return errors.New("--drop-old takes one --host; name the oldest version that you still serve")
			case installed:
				return app.fixInstalled(&flags, args, mode, diff, verified)
			}
			return app.fix(&flags, args, mode, diff, verified)
		},
	}
	flags.addTo(cmd)
	cmd.Flags().BoolVar(&diff, "diff", false, "change nothing: print a patch on stdout and the report on stderr")
	cmd.Flags().BoolVar(&keepOld, "keep-old", false, "in Python, fall back to the old path, so that older hosts keep working")
	cmd.Flags().BoolVar(&dropOld, "drop-old", false, "in Python, also remove the fallbacks to old paths")
	cmd.MarkFlagsMutuallyExclusive("keep-old", "drop-old")
	cmd.Flags().BoolVar(&verified, "verify", false, "first type-check rewritten Go and load rewritten plugins; write nothing if they got worse")
	cmd.Flags().StringVar(&flags.tests, "verify-with", "", "run `COMMAND` before and after; take the change back if it passed and now fails")
	cmd.Flags().BoolVar(&installed, "installed", false, "fix the plugins of every profile of your Hermes, instead of paths")
	return cmd
}

// fix plans the rewrites of the arguments, and prints or writes them.
func (app *app) fix(flags *checkFlags, args []string, mode engine.Mode, diff, verified bool) error {
	opts, result, err := app.planFix(flags, args, mode)
	if err != nil {
		return err
	}
	r := newReport(opts, result)
	r.Fix = &report.Fix{Preview: diff}
	if opts.Input != nil && (verified || flags.tests != "") {
		return errors.New("--verify needs files on disk, as does --verify-with: neither can check standard input")
	} else if opts.Input != nil {
		return app.fixInput(flags, opts.Input, result.Rewrites, r)
	}
	if verified {
		if r.Fix.Verification, err = verifyRewrites(&flags.scanFlags, opts.Paths, result.Rewrites, func(file string) *manifest.Set { return result.ScopeOf[file].Moves }, nil); err != nil {
			return err
		} else if !r.Fix.Verification.Passed() {
			return app.refuseFix(flags, flags.command("fix", opts.Paths), r)
		}
	}
	if diff {
		return app.previewFix(flags, opts.Paths, result.Rewrites, r)
	}
	noteMethod(result.Rewrites, opts.Mode, func(file string) *manifest.Set {
		return cmp.Or(result.ScopeOf[file], &engine.Scope{Moves: opts.Moves}).Moves
	})
	return app.applyFix(flags, opts.Paths, result.Rewrites, r)
}

// planFix checks the arguments and plans their rewrites.
func (app *app) planFix(flags *checkFlags, args []string, mode engine.Mode) (engine.Options, *engine.Result, error) {
	if len(flags.hosts) > 1 {
		return app.planForHosts(flags, args)
	}
	return app.scanPaths(flags, args, mode, true)
}

// applyFix writes the rewrites and reports what is left. The report comes even
// after a failure, as some files may have been written by then.
func (app *app) applyFix(flags *checkFlags, paths []string, rewrites []engine.Rewrite, r *report.Report) error {
	outcome, writeErr := app.writeAndSettle(flags, r, rewrites)
	tests := r.Fix.Tests
	if (tests != nil || flags.upgrade != nil) && writeErr != nil {
		return writeErr
	}
	err := flags.finish(app.stdout, r, func(left []finding.Finding) report.Step {
		var next report.Step
		switch {
		case writeFailed(outcome, writeErr):
			next = report.Step{Lead: "clear the failure named below, then try again:", Command: flags.command("fix", paths)}
		case tests != nil && tests.TakenBack:
			next = afterTakingBack(flags.fixCommand(paths, "--diff"))
		case hasErrors(left):
			next = flags.nextAfterCheck(left, paths)
		case len(outcome.Done) > 0 && flags.upgrade != nil:
			return report.Step{Lead: "install the new version, review the change and run the tests. To take it back:", Command: undoCommand(paths)}
		case len(outcome.Done) > 0 && tests != nil:
			return report.Step{Lead: "review the change. To take it back:", Command: undoCommand(paths)}
		case len(outcome.Done) > 0:
			return report.Step{Lead: "review the change and run the tests. To take it back:", Command: undoCommand(paths)}
		}
		if len(outcome.Done) > 0 {
			r.Undo = undoCommand(paths)
		}
		return next
	})
	if writeErr != nil {
		return writeErr
	}
	return err
}

// writeAndSettle writes rewrites and brings r up to date. The error names each file that was not written.
func (app *app) writeAndSettle(flags *checkFlags, r *report.Report, rewrites []engine.Rewrite) (outcome backup.Outcome, err error) {
	if flags.tests != "" {
		outcome, err = app.writeTested(flags.tests, flags.upgrade.testVariables(), r.Fix, rewrites)
	} else if flags.upgrade != nil && len(rewrites) > 0 {
		ctx, stop := interruptible()
		defer stop()
		outcome, err = writeWhole(ctx, changesOf(rewrites))
	} else {
		outcome, err = write(rewrites)
	}
	settle(r, rewrites, outcome)
	for _, failure := range r.Fix.Failed {
		err = errors.Join(err, fmt.Errorf("%s was not written: %s", report.Escape(failure.File), failure.Error))
	}
	return outcome, err
}

// write goes to the store even with nothing to write, since that clears up
// after a run that was cut short.
func write(rewrites []engine.Rewrite) (backup.Outcome, error) {
	store, err := backup.OpenStore()
	if err != nil {
		if len(rewrites) == 0 {
			err = nil // no backup is needed, so having no place for one is no failure
		}
		return backup.Outcome{}, err
	}
	interrupted := holdSignals(store)
	outcome, err := store.Write(changesOf(rewrites))
	if interrupted() && err == nil && len(outcome.Done) > 0 {
		undo := report.Step{Lead: "To take that back:", Command: undoCommand(outcome.Done)}
		err = fmt.Errorf("%w after writing had begun, so it was finished: %s changed. %s", errInterrupted, report.Count(len(outcome.Done), "file"), undo)
	}
	return outcome, err
}

var errInterrupted = errors.New("interrupted")

// writeFailed reports whether something is left to write. An interrupted run has written everything.
func writeFailed(outcome backup.Outcome, err error) bool {
	return len(outcome.Failed) > 0 || err != nil && !errors.Is(err, errInterrupted)
}

// holdSignals keeps Ctrl-C and its like from ending the program while the store changes files, which would leave a
// migration half done and unreported. Call the result when the store is done: it tells whether a signal has come,
// and lets the one after the first end the program again.
func holdSignals(store *backup.Store) (interrupted func() bool) {
	ctx, release := context.Background(), func() {}
	store.Changing = func() { ctx, release = interruptible() }
	return func() bool {
		came := ctx.Err() != nil
		context.AfterFunc(ctx, release)
		return came
	}
}

// settle makes a report describe the disk after writing. A written file has
// the findings of its new content; every other file keeps those that it had.
func settle(r *report.Report, rewrites []engine.Rewrite, outcome backup.Outcome) {
	byPath := make(map[string]*engine.Rewrite, len(rewrites))
	for i := range rewrites {
		byPath[rewrites[i].Path] = &rewrites[i]
	}
	var left []finding.Finding
	written := make(map[string]bool, len(outcome.Done))
	for _, path := range outcome.Done {
		written[byPath[path].File] = true
		left = append(left, byPath[path].Remaining...)
	}
	for _, failure := range outcome.Failed {
		r.Fix.Failed = append(r.Fix.Failed, report.Failure{File: byPath[failure.Path].File, Error: failure.Err.Error()})
	}
	for _, f := range r.Findings {
		if !written[f.File] {
			left = append(left, f)
		} else if f.Fixable {
			f.Advice, _ = analyze.CutCommand(f.Advice)
			r.Fix.Fixed = append(r.Fix.Fixed, f)
		}
	}
	finding.Sort(left)
	r.Findings = left
}

// previewFix prints the rewrites as a patch, and nothing else, on stdout.
func (app *app) previewFix(flags *checkFlags, paths []string, rewrites []engine.Rewrite, r *report.Report) error {
	r.Next = flags.nextAfterCheck(r.Findings, paths)
	if len(rewrites) == 0 {
		return flags.finish(app.stderr, r, nil)
	}
	// Git refuses a name with ".." or a link in it, so a patch for files
	// outside the working directory is made for their own folder.
	root, err := commonFolder(paths)
	if err != nil {
		return err
	}
	r.Next.Lead = `apply the patch with "git apply" in ` + disk.DisplayPath(root) + ", or run:"
	if cwd, err := disk.RealPath("."); err == nil && contains(cwd, root) {
		root, r.Next.Lead = cwd, `apply the patch with "git apply", or run:`
	}
	if err := app.printPatch(root, rewrites); err != nil {
		return fmt.Errorf("writing the patch: %w", err)
	}
	if err := flags.finish(app.stderr, r, nil); err != nil {
		return err
	}
	return ErrProblems
}

// printPatch names files relative to root.
func (app *app) printPatch(root string, rewrites []engine.Rewrite) error {
	terminal := report.DetectTerminal(app.stdout)
	for _, rw := range rewrites {
		name, err := filepath.Rel(root, rw.Path)
		if err != nil {
			return err
		}
		if err := report.Patch(app.stdout, rewrite.Diff(filepath.ToSlash(name), rw.Before, rw.After), terminal); err != nil {
			return err
		}
	}
	return nil
}
