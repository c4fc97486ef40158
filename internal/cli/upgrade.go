package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/mod/module"

	"github.com/hermes-compat/hermes-compat/internal/base/backup"
	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/golang/upgrade"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// upgradeFlags are the flags of upgrade.
type upgradeFlags struct {
	checkFlags
	from           string
	diff, verified bool
	keepOld        bool
}

func newUpgradeCommand(app *app) *cobra.Command {
	var flags upgradeFlags
	cmd := &cobra.Command{
		Use:   "upgrade NEW [PATH...]",
		Short: "Move code to another version of a library, and say what is left to do",
		Long: `Move the code at the given paths (default: the current folder) to another
version of a library. It mends what is certain and reports the rest, each with
its cause. "undo" takes all of it back.

For Python, NEW is name==version, a wheel, or a folder: a checkout, a package
or an environment. It is compared with what the project's environment has
installed. Your pip or uv fetches a release into a cache; nothing is installed
or built. The report names the requirement lines to change.

For Go, NEW is MODULE@VERSION. The go command updates go.mod, go.sum and vendor,
and the report has the compile errors that are new.

Exit codes: 0 nothing is left, 1 an error remains (with --strict, a warning
too; with --diff, there is something to change; with --verify-with, the tests
fail), 2 the job could not be done, and nothing has changed.`,
		Example: `  hermes-compat upgrade django==5.2
  hermes-compat upgrade --diff flask==3.1.0 --from flask==2.0.3
  hermes-compat upgrade ../new-venv src tests
  hermes-compat upgrade github.com/go-chi/chi/v5@v5.2.3
  hermes-compat upgrade --diff github.com/golang-jwt/jwt/v5@latest
  hermes-compat upgrade github.com/redis/go-redis/v9@latest --from github.com/go-redis/redis/v8
  hermes-compat upgrade --verify-with 'go test ./...' github.com/go-chi/chi/v5@latest`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) == 0:
				return errors.New("name the new version, as in: upgrade django==5.2, or upgrade github.com/go-chi/chi/v5@latest")
			case cmd.Flags().Changed("verify-with") && strings.TrimSpace(flags.tests) == "":
				return errors.New(`--verify-with needs a command, such as "go test ./..."`)
			case flags.tests != "" && flags.diff:
				return errors.New("--verify-with tests the changed files, so it does not go with --diff, which changes none")
			}
			if !namesGoModule(args[0]) {
				return app.upgradePython(&flags, args[0], orCurrentFolder(args[1:]))
			}
			for _, name := range []string{"keep-old", "exclude", "baseline"} {
				if flags.given(name) {
					return fmt.Errorf("--%s is for Python; a Go module is upgraded as a whole", name)
				}
			}
			target, err := goTarget(args[0])
			if err != nil {
				return err
			}
			return app.upgradeGo(&flags, target, orCurrentFolder(args[1:]))
		},
	}
	flags.manifests.addTo(cmd)
	cmd.Flags().Lookup("manifest").Usage = "also mend what the manifest `NAME|FILE` lists (repeatable)"
	flags.addVerdictTo(cmd)
	flags.addScopeTo(cmd)
	flags.addSettingsTo(cmd)
	cmd.Flags().StringVar(&flags.from, "from", "", "the `OLD` version: in Python as NEW; in Go the module, if its path has changed")
	cmd.Flags().BoolVar(&flags.keepOld, "keep-old", false, "in Python, fall back to the old path, so that the old version keeps working")
	cmd.Flags().BoolVar(&flags.diff, "diff", false, "change nothing: print a patch on stdout and the report on stderr")
	cmd.Flags().BoolVar(&flags.verified, "verify", false, "write nothing if a new compile error would remain, or a Python plugin would load worse")
	cmd.Flags().StringVar(&flags.tests, "verify-with", "", "run `COMMAND` before and after; take the change back if it passed and now fails")
	return cmd
}

func orCurrentFolder(paths []string) []string {
	if len(paths) == 0 {
		return []string{"."}
	}
	return paths
}

// namesGoModule reports whether the new version is meant as one: it is nothing on disk, and starts with a host's name.
func namesGoModule(arg string) bool {
	path, _, versioned := strings.Cut(arg, "@")
	host, _, nested := strings.Cut(path, "/")
	isFile := strings.HasSuffix(arg, ".whl") || strings.HasSuffix(arg, ".tar.gz") || disk.IsFile(arg) || disk.IsDir(arg) && !versioned
	return !isFile && (versioned || nested) && strings.Contains(host, ".") && module.CheckPath(host) == nil && !strings.Contains(path, "==")
}

// goTarget reads the new version as a Go module.
func goTarget(arg string) (module.Version, error) {
	path, version, _ := strings.Cut(arg, "@")
	switch err := module.CheckPath(path); {
	case err != nil:
		return module.Version{}, fmt.Errorf("%w; name the new version as MODULE@VERSION", err)
	case version == "" || version == "none":
		return module.Version{}, fmt.Errorf("name the version too, as in %s@latest", path)
	}
	return module.Version{Path: path, Version: version}, nil
}

func (app *app) upgradeGo(flags *upgradeFlags, target module.Version, paths []string) error {
	named, err := moveset.Named(flags.manifests, moveset.Load)
	if err != nil {
		return err
	}
	app.mentionDoubts(named...)
	moves, err := manifest.Chain(named...)
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	from, _, _ := strings.Cut(flags.from, "@")
	progress, done := app.steps(flags.quiet)
	plan, err := upgrade.Plan(ctx, upgrade.Options{Target: target, From: from, Paths: paths, Moves: moves, Progress: progress})
	if done(); ctx.Err() != nil {
		err = errInterrupted
	}
	if err != nil {
		return fmt.Errorf("%w\nNothing was changed", err)
	}

	r := &report.Report{Findings: plan.Left, Files: plan.Files, Fix: &report.Fix{Preview: flags.diff}}
	r.Notes.Evidence = fmt.Sprintf("Evidence: the Go type checker, with %s and with %s. A change of behaviour is not seen.", strings.Join(plan.Old, ", "), plan.New)
	for _, m := range named {
		r.Manifests = append(r.Manifests, m.Name)
	}
	changes := slices.Concat(plan.Changes, plan.Vendor)
	// The paths may be parts of a module or workspace, all of which changes.
	places := slices.Clone(paths)
	for _, c := range plan.Changes {
		places = append(places, filepath.Dir(c.Via))
	}
	root, err := commonFolder(places)
	if err != nil {
		return err
	}
	out, failed := app.stdout, plan.Earlier > 0
	switch {
	case flags.verified && hasErrors(plan.Left):
		r.Notes.Caution = saying("Nothing was written, as these errors would be new. Leave out --verify to upgrade and mend them by hand.")
		if flags.diff {
			out = app.stderr
		}
	case flags.diff:
		out, failed = app.stderr, failed || len(changes) > 0
		err = app.previewUpgrade(plan, root, r)
	default:
		err = app.applyUpgrade(ctx, flags.tests, plan, root, r)
	}
	if err == nil {
		err = flags.finish(out, r, nil)
	}
	if err == nil && failed {
		return ErrProblems
	}
	return err
}

// previewUpgrade prints the patch, which leaves vendor folders to the go command.
func (app *app) previewUpgrade(plan *upgrade.Result, root string, r *report.Report) error {
	r.Findings = slices.Concat(plan.Fixed, plan.Left)
	finding.Sort(r.Findings)
	if len(plan.Changes) == 0 {
		return nil
	}
	next := `Run this again without --diff, or apply the patch with "git apply"`
	if cwd, err := disk.RealPath("."); err == nil && contains(cwd, root) {
		root = cwd
	} else {
		next += " in " + disk.DisplayPath(root)
	}
	if len(plan.Vendor) > 0 {
		next += " and vendor the dependencies again"
	}
	r.Notes.Caution = saying(next + ".")
	return written(app.printPatch(root, rewritesOf(plan.Changes)))
}

// applyUpgrade writes all of an upgrade or none of it, and brings r up to date.
func (app *app) applyUpgrade(ctx context.Context, tests string, plan *upgrade.Result, root string, r *report.Report) (err error) {
	changes := slices.Concat(plan.Changes, plan.Vendor)
	var outcome backup.Outcome
	if tests != "" {
		outcome, err = app.writeTested(tests, nil, r.Fix, rewritesOf(changes))
	} else if len(changes) > 0 {
		outcome, err = writeWhole(ctx, changes)
	}
	if err != nil {
		return err
	}
	if r.Fix.Tests != nil && r.Fix.Tests.TakenBack {
		r.Notes.Caution = saying("To see the change, run this again with --diff in place of --verify-with.")
		return nil
	}
	folder := pathArgument(disk.DisplayPath(root))
	if len(outcome.Done) > 0 {
		r.Fix.Fixed, r.Fix.Done = plan.Fixed, fmt.Sprintf("Upgraded to %s; %s changed.", plan.New, report.Count(len(outcome.Done), "file"))
		r.Undo = []string{toolName, "undo", folder}
	}
	if hasErrors(plan.Left) || plan.Earlier > 0 {
		r.Next = report.Step{Lead: "mend the errors by hand. To list those that are left:", Command: []string{toolName, "check", "--build", folder}}
	} else if r.Undo != nil {
		r.Next, r.Undo = report.Step{Lead: "review the change and run the tests. To take it back:", Command: r.Undo}, nil
	}
	return nil
}

// writeWhole writes changes, and takes them back if one fails or ctx ends meanwhile.
func writeWhole(ctx context.Context, changes []backup.Change) (backup.Outcome, error) {
	store, err := backup.OpenStore()
	if err != nil {
		return backup.Outcome{}, err
	}
	outcome, err := store.Write(changes)
	for _, failure := range outcome.Failed {
		err = errors.Join(err, fmt.Errorf("%s was not written: %w", disk.DisplayPath(failure.Path), failure.Err))
	}
	if err == nil && ctx.Err() != nil {
		err = errInterrupted
	}
	if err == nil {
		return outcome, nil
	}
	if undoErr := takeBack(store, outcome.Done); undoErr != nil {
		return backup.Outcome{}, errors.Join(err, undoErr)
	}
	return backup.Outcome{}, fmt.Errorf("%w\nNothing was changed", err)
}

func saying(sentence string) func(*report.Report) string {
	return func(*report.Report) string { return sentence }
}

func rewritesOf(changes []backup.Change) []engine.Rewrite {
	rewrites := make([]engine.Rewrite, len(changes))
	for i, c := range changes {
		rewrites[i] = engine.Rewrite{Change: c, File: disk.DisplayPath(c.Path)}
	}
	return rewrites
}

// steps returns a function that names on stderr each step that turns out long, and one to call after the last step.
func (app *app) steps(quiet bool) (begin func(step string), done func()) {
	const long = time.Second
	stop := func() {}
	return func(step string) {
		if stop(); quiet {
			return
		}
		printed := make(chan struct{})
		timer := time.AfterFunc(long, func() {
			_, _ = fmt.Fprintln(app.stderr, report.Escape(step)+" ...") // the run matters more than its progress
			close(printed)
		})
		stop = func() {
			if !timer.Stop() {
				<-printed
			}
		}
	}, func() { stop() }
}

// checkBuild is "check --build".
func (app *app) checkBuild(flags *checkFlags, paths []string) error {
	ctx, stop := interruptible()
	defer stop()
	begin, done := app.steps(flags.quiet)
	begin("Type-checking")
	found, files, err := upgrade.Check(ctx, orCurrentFolder(paths))
	if done(); ctx.Err() != nil {
		return errInterrupted
	} else if err != nil {
		return err
	}
	r := &report.Report{Findings: found, Files: files, Notes: report.Notes{Evidence: "Evidence: the Go type checker."}}
	return flags.finish(app.stdout, r, nil)
}
