package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/installed"
	"github.com/hermes-compat/hermes-compat/internal/hermes/pluginreport"
	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// An installation is the checked plugins of some homes.
type installation struct {
	*installed.Survey
	flags    *scanFlags
	opts     engine.Options
	homes    []home.Home
	today    string
	checkout *checkout.Checkout // nil if none was found
	// reports has the report of each of Plugins.
	reports []*report.Report
}

// survey checks the plugins of homes.
func (app *app) survey(flags *scanFlags, homes []home.Home, opts engine.Options) (*installation, error) {
	in, err := app.openInstallation(flags, homes, opts)
	if err != nil {
		return nil, err
	}
	return in, in.check()
}

// openInstallation completes opts from the flags, and checks nothing yet.
func (app *app) openInstallation(flags *scanFlags, homes []home.Home, opts engine.Options) (*installation, error) {
	var err error
	if opts.Moves, err = pluginMoves(flags.manifests); err != nil {
		return nil, err
	}
	if opts.Host, err = flags.host.open(nil, opts.Moves); err != nil {
		return nil, err
	}
	if opts.Host == nil && opts.Mode == engine.Plain {
		opts.Mode = engine.KeepOld // the Hermes that runs these plugins may be of any age
	}
	opts.Exclude, opts.RuntimeOnly = flags.exclude, true
	app.mentionWarnings(opts.Moves.Manifests()...)

	today, err := shim.Today()
	return &installation{flags: flags, opts: opts, homes: homes, today: today, checkout: installedCheckout(flags.host)}, err
}

func (in *installation) check() (err error) {
	if in.Survey, err = installed.Check(in.homes, in.checkout, in.opts); err != nil {
		return err
	}
	if _, err := os.Stat(in.homes[0].Dir); err != nil && len(in.Plugins) == 0 {
		return fmt.Errorf("there is no Hermes home at %s; set HERMES_HOME to yours, or name a plugin's folder", in.homes[0].Dir)
	}
	if in.checkout == nil || len(in.checkout.SitePackages()) == 0 {
		in.Warnings = append(in.Warnings, "no Python environment of Hermes was found, so plugins installed with pip were not checked; "+
			"set HERMES_INSTALL_DIR to its checkout")
	}
	in.keep(func(*installed.Plugin) bool { return true })
	return nil
}

// keep narrows the installation to some plugins, and makes their reports.
func (in *installation) keep(wanted func(*installed.Plugin) bool) {
	in.Plugins, in.reports = slices.DeleteFunc(in.Plugins, func(p *installed.Plugin) bool { return !wanted(p) }), nil
	for _, p := range in.Plugins {
		in.reports = append(in.reports, newReport(in.opts, &p.Result))
	}
}

// profileFlag returns the value of --profile that chooses one of the homes, or "" if it needs none.
func (in *installation) profileFlag(h home.Home) string {
	if active, err := home.Select(""); err == nil && active.Dir == h.Dir {
		return ""
	}
	return h.Profile
}

// installedCheckout returns the Hermes whose environment holds the user's plugins,
// or nil. A --host without an environment is only a tree to check against.
func installedCheckout(host hostFlag) *checkout.Checkout {
	var named *checkout.Checkout
	if host != autoHost && host != noHost {
		named, _ = checkout.Open(string(host)) // opening the host has reported a failure
	}
	if named == nil || named.Venv() == "" {
		if found, ok := checkout.Find(); ok {
			return found
		}
	}
	return named
}

// compatInstalled is "plugins compat" without a path.
func (app *app) compatInstalled(flags *scanFlags, profile string, asJSON bool) error {
	h, err := home.Select(profile)
	if err != nil {
		return err
	}
	in, err := app.survey(flags, []home.Home{h}, engine.Options{})
	if err != nil {
		return err
	}
	total := in.total(nil)
	if asJSON || flags.quiet { // neither report has a place for them
		for _, warning := range in.Warnings {
			app.warn(warning)
		}
	}
	if asJSON {
		err = compatJSON(app.stdout, in.opts.Moves, manifest.Python, in.byName())
	} else {
		err = pluginreport.InstalledText(app.stdout, in.describe(total, in.stepsAfterCheck()), flags.style(app.stdout))
	}
	if err != nil {
		return written(err)
	}
	if hasErrors(total.Findings) {
		return ErrProblems
	}
	return nil
}

// surveyAll checks the plugins of every profile, for --installed.
func (app *app) surveyAll(flags *checkFlags, args []string, opts engine.Options) (*installation, error) {
	if len(args) > 0 {
		return nil, errors.New("--installed takes no path; set HERMES_HOME to choose the installation")
	} else if len(flags.hosts) > 1 {
		return nil, errOneHost
	}
	for _, name := range []string{"baseline", "write-baseline", "stdin-filename", "build"} {
		if flags.given(name) {
			return nil, fmt.Errorf("--%s does not go with --installed; leave it out, or name a plugin's folder instead", name)
		}
	}
	homes, err := AllHomes()
	if err != nil {
		return nil, err
	}
	return app.survey(&flags.scanFlags, homes, opts)
}

// checkInstalled is "check --installed".
func (app *app) checkInstalled(flags *checkFlags, args []string) error {
	in, err := app.surveyAll(flags, args, engine.Options{})
	if err != nil {
		return err
	}
	return in.finish(app.stdout, flags, in.total(nil), in.stepsAfterCheck())
}

// fixInstalled is "fix --installed". All files are written in one run, so that one undo takes it back.
func (app *app) fixInstalled(flags *checkFlags, args []string, mode engine.Mode, diff, verified bool) error {
	in, err := app.surveyAll(flags, args, engine.Options{Mode: mode, Rewrites: true})
	if err != nil {
		return err
	}
	fix := &report.Fix{Preview: diff}
	if verified {
		if fix.Verification, err = verifyRewrites(&flags.scanFlags, nil, in.rewrites(), func(string) *manifest.Set { return in.opts.Moves }, in.Plugins); err != nil {
			return err
		} else if !fix.Verification.Passed() {
			return app.refuseFix(flags, flags.fixCommand(nil, "--installed"), in.total(fix))
		}
	}
	if diff {
		return app.previewInstalled(flags, in, fix)
	}
	for _, p := range in.Plugins {
		p.Unshare()
	}
	rewrites := in.rewrites()
	noteMethod(rewrites, in.opts.Mode, func(string) *manifest.Set { return in.opts.Moves })
	total := in.total(fix)
	outcome, writeErr := app.writeAndSettle(flags, total, rewrites)
	if fix.Tests != nil && writeErr != nil {
		return writeErr
	}
	for i, p := range in.Plugins {
		own := outcome
		own.Failed = nil
		own.Done = slices.DeleteFunc(slices.Clone(outcome.Done), func(path string) bool {
			return !slices.ContainsFunc(p.Rewrites, func(rw engine.Rewrite) bool { return rw.Path == path })
		})
		in.reports[i].Fix = &report.Fix{}
		settle(in.reports[i], p.Rewrites, own)
	}
	err = in.finish(app.stdout, flags, total, in.stepsAfterFix(total, writeFailed(outcome, writeErr)))
	if writeErr != nil {
		return writeErr
	}
	return err
}

// AllHomes returns every profile. That of HERMES_HOME comes first, so that an undo
// of it covers the plugins that the profiles share.
func AllHomes() ([]home.Home, error) {
	root, err := home.Root()
	if err != nil {
		return nil, err
	}
	homes, err := home.Profiles(root)
	if dir := home.FromEnv(); dir != "" && err == nil {
		first := home.Home{Profile: filepath.Base(dir), Dir: dir, Root: root}
		if i := slices.IndexFunc(homes, func(h home.Home) bool { return home.Resolve(h.Dir) == home.Resolve(dir) }); i >= 0 {
			first = homes[i]
			homes = slices.Delete(homes, i, i+1)
		}
		homes = slices.Insert(homes, 0, first)
	}
	return homes, err
}

// previewInstalled prints one patch for all plugins, and nothing else, on stdout.
func (app *app) previewInstalled(flags *checkFlags, in *installation, fix *report.Fix) error {
	total, rewrites := in.total(fix), in.rewrites()
	if len(rewrites) == 0 {
		return in.finish(app.stderr, flags, total, in.stepsAfterCheck())
	}
	var paths []string
	if _, err := os.Stat(in.homes[0].Root); err == nil {
		paths = append(paths, in.homes[0].Root)
	}
	for _, rw := range rewrites {
		paths = append(paths, rw.Path)
	}
	root, err := commonFolder(paths)
	if err != nil {
		return err
	}
	if err := app.printPatch(root, rewrites); err != nil {
		return fmt.Errorf("writing the patch: %w", err)
	}
	steps := append([]report.Step{{Lead: "The names in the patch are relative to " + root + "."}}, in.stepsAfterCheck()...)
	if err := in.finish(app.stderr, flags, total, steps); err != nil {
		return err
	}
	return ErrProblems
}

// rewrites returns the rewrites of all plugins. Two entry points of one package have the same ones.
func (in *installation) rewrites() []engine.Rewrite {
	var all []engine.Rewrite
	seen := map[string]bool{}
	for _, p := range in.Plugins {
		for _, rw := range p.Rewrites {
			if !seen[rw.Path] {
				seen[rw.Path] = true
				all = append(all, rw)
			}
		}
	}
	return all
}

// total joins the reports of the plugins.
func (in *installation) total(fix *report.Fix) *report.Report {
	total := newReport(in.opts, &engine.Result{})
	total.Fix = fix
	seen := map[finding.Finding]bool{}
	for _, r := range in.reports {
		total.Files += r.Files
		total.Skipped = append(total.Skipped, r.Skipped...)
		for _, f := range r.Findings {
			if !seen[f] {
				seen[f] = true
				total.Findings = append(total.Findings, f)
			}
		}
	}
	finding.Sort(total.Findings)
	return total
}

// finish prints a report: as text plugin by plugin, in other formats as any check or fix does.
func (in *installation) finish(w io.Writer, flags *checkFlags, total *report.Report, steps []report.Step) error {
	chosen := *flags
	if chosen.format.Name == report.Formats()[0].Name {
		chosen.format.Write = func(w io.Writer, _ *report.Report, style report.Style) error {
			return pluginreport.InstalledText(w, in.describe(total, steps), style)
		}
	}
	return chosen.finish(w, total, nil)
}
