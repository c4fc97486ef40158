package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
	"github.com/hermes-compat/hermes-compat/internal/python/site"
	"github.com/hermes-compat/hermes-compat/internal/python/upgrade"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A pythonUpgrade makes a fix go by the difference between two versions.
type pythonUpgrade struct {
	flags *upgradeFlags
	paths []string
	// arguments name the two versions, for a suggested command.
	arguments []string
	// exclude holds patterns for the versions themselves.
	exclude []string
	// chosen says why the old version was taken, or is "" if the user named it.
	chosen string
	// plan is nil until the versions have been compared.
	plan *upgrade.Plan
	// own holds the top-level names of the project itself.
	own map[string]bool
}

func (app *app) upgradePython(flags *upgradeFlags, target string, paths []string) error {
	u := &pythonUpgrade{flags: flags, paths: paths, arguments: []string{pathArgument(target)}}
	if flags.given("from") {
		u.arguments = append(u.arguments, "--from", pathArgument(flags.from))
	}
	mode := engine.Plain
	if flags.keepOld {
		mode, flags.modeFlag = engine.KeepOld, "--keep-old"
	}
	flags.upgrade, flags.host = u, autoHost
	u.exclude = foldersBelow(paths, target, flags.from)
	begin, done := app.steps(flags.quiet)
	err := u.compare(target, begin)
	if done(); err != nil {
		return fmt.Errorf("%w\nNothing was changed", err)
	}
	if scan.IsHermes(u.plan.New) { // for the trial loads of --verify
		flags.host = hostFlag(u.plan.New.Dirs[0])
	}
	return app.fix(&flags.checkFlags, paths, mode, flags.diff, flags.verified)
}

// foldersBelow returns a pattern for each version that is a folder below one of the paths. It is not the user's code.
func foldersBelow(paths []string, versions ...string) (patterns []string) {
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	for _, path := range paths {
		for _, version := range versions {
			top, err1 := disk.RealPath(path)
			dir, err2 := disk.RealPath(version)
			if version != "" && err1 == nil && err2 == nil && dir != top && disk.IsDir(dir) && contains(top, dir) {
				rel, _ := filepath.Rel(top, dir) // one is in the other
				patterns = append(patterns, "/"+literal.Replace(filepath.ToSlash(rel))+"/")
			}
		}
	}
	return patterns
}

// compare makes the plan. It reads the code first, so that a wrong path costs no download.
func (u *pythonUpgrade) compare(target string, begin func(step string)) error {
	if slices.Contains(u.paths, stdinPath) {
		return errors.New("upgrade needs files on disk, not standard input")
	}
	begin("Reading the imports")
	first := u.flags.checkFlags
	opts, err := first.options(u.paths)
	if err != nil {
		return err
	}
	usage, err := scan.Survey(opts)
	if err != nil {
		return err
	}
	project := site.FindProject(u.paths[0])
	project.Progress = begin
	ctx, stop := interruptible()
	old, now, err := u.open(ctx, project, target)
	if ctx.Err() != nil {
		err = errInterrupted
	}
	if stop(); err != nil {
		return err
	}
	begin("Comparing the two versions")
	versions := []string{now.Dirs[0]}
	if old != nil {
		versions = append(versions, old.Dirs[0])
	}
	u.own = site.Own(u.paths, versions...)
	u.plan, err = upgrade.Compare(old, now, usage, u.own, scan.AliasFile)
	return err
}

// open returns the two versions. Hermes needs no old one, as its manifest is built in.
func (u *pythonUpgrade) open(ctx context.Context, project *site.Project, target string) (old, now *site.Site, err error) {
	if now, err = project.Open(ctx, target); err != nil {
		return nil, nil, err
	}
	if u.flags.given("from") {
		if old, err = project.Open(ctx, u.flags.from); err != nil {
			return nil, nil, fmt.Errorf("--from: %w", err)
		}
	} else {
		old, err = project.Installed(ctx)
		u.chosen = project.Why
	}
	if err == nil {
		err = upgrade.Comparable(old, now)
	}
	switch {
	case u.chosen != "" && scan.IsHermes(now) && (err != nil || !old.Has("hermes_cli")):
		return nil, now, nil
	case err == nil:
		return old, now, nil
	case u.chosen != "" && old != nil:
		err = fmt.Errorf("%w; it was taken as %s", err, u.chosen)
	}
	return nil, nil, fmt.Errorf("%w\nName the version that the code was written for with --from, as %s; or check the code against one version with: %s check --host ENVIRONMENT",
		err, site.Forms, toolName)
}

// evidence returns what a project is checked against, given the manifests that flags and its settings name.
func (u *pythonUpgrade) evidence(flagged, set []string) (*manifest.Set, *resolve.Host, error) {
	named, err := moveset.Named(flagged, moveset.Load)
	if err == nil && len(named) == 0 {
		named, err = moveset.Named(set, moveset.Load)
	}
	if err != nil {
		return nil, nil, err
	}
	if u.plan == nil { // the survey judges nothing
		moves, err := manifest.Chain(moveset.Defaults()...)
		return moves, nil, err
	}
	if scan.IsHermes(u.plan.New) && !slices.ContainsFunc(named, func(m *manifest.Manifest) bool { return slices.Contains(m.Roots, "hermes_cli") }) {
		named = slices.Concat(moveset.Defaults(), named)
	}
	moves, err := u.plan.Chain(slices.DeleteFunc(slices.Clone(named), func(m *manifest.Manifest) bool { return !isPython(m) }))
	if err != nil {
		return nil, nil, err
	}
	host := scan.HostOf(u.plan.New, u.own, moves)
	if named := u.plan.New.Named; named != nil && !host.Known {
		host.Name, host.Version = named.String(), named.Version
	}
	return moves, host, nil
}

// testVariables puts the new version before the installed one, for the tests that run after the change. u may be nil.
func (u *pythonUpgrade) testVariables() []string {
	if u == nil {
		return nil
	}
	dirs := slices.Concat(u.plan.New.Dirs, filepath.SplitList(os.Getenv("PYTHONPATH")))
	return []string{"PYTHONPATH=" + strings.Join(dirs, string(filepath.ListSeparator))}
}

// complete adds to a fix's report the requirements that must change, what was compared, and what was not.
func (u *pythonUpgrade) complete(r *report.Report) {
	plan := u.plan
	plan.Excuse(r.Findings)
	ours := strings.NewReplacer("fix --keep-old", "upgrade --keep-old", "run fix again", "run upgrade again")
	for i := range r.Findings {
		r.Findings[i].Advice = ours.Replace(r.Findings[i].Advice)
	}
	omit := u.flags.projects.all[0].Omit
	requirements := upgrade.ReadRequirements(u.paths, slices.Concat(u.flags.exclude, u.exclude), func(path string) bool { return omit != nil && omit(path) })
	left, ignored := plan.Judge(requirements, slices.Concat(r.Fix.Fixed, r.Findings), u.flags.keepOld)
	r.Findings, r.Ignored, r.Files = append(r.Findings, left...), r.Ignored+ignored, r.Files+requirements.Files()
	finding.Sort(r.Findings)

	for _, gap := range plan.Gaps {
		r.Uncovered, r.Notes.LeftOut = append(r.Uncovered, gap.Module), append(r.Notes.LeftOut, gap.Module+" ("+gap.Reason+")")
	}
	if len(plan.New.Distributions()) == 0 && !scan.IsHermes(plan.New) {
		r.Notes.LeftOut = append(r.Notes.LeftOut, "the requirements, as "+plan.New.Label+" does not say which version it is")
	}
	if caution := r.Notes.Caution; caution != nil {
		r.Notes.Caution = func(r *report.Report) string { return ours.Replace(caution(r)) }
	}
	if plan.Old == nil {
		return
	}
	old := plan.Old.Label
	if u.chosen != "" {
		old += " (" + u.chosen + ")"
	}
	compared := "The code imports nothing that differs."
	if versions := plan.Versions(); len(versions) > 0 {
		compared = "Compared: " + strings.Join(versions, ", ") + ". A change of behaviour is not seen."
	}
	now := plan.New.Label
	if dir := disk.DisplayPath(plan.New.Dirs[0]); strings.Contains(now, "==") {
		now += " in " + dir
	}
	r.Notes.Evidence = fmt.Sprintf("Evidence: the source of the old version, %s, and of the new, %s. %s", old, now, compared)
	if others := slices.DeleteFunc(slices.Clone(r.Manifests), func(name string) bool { return name == upgrade.ManifestName }); len(others) > 0 {
		r.Notes.Evidence += " Manifests: " + strings.Join(others, ", ") + "."
	}
}
