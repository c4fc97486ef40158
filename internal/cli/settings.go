package cli

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/baseline"
	"github.com/hermes-compat/hermes-compat/internal/engine"
	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/report"
	"github.com/hermes-compat/hermes-compat/internal/settings"
	"github.com/hermes-compat/hermes-compat/internal/stat"
)

// options returns what the engine needs for the command's arguments. A flag
// beats the environment, which beats the settings of the first path's project.
func (f *checkFlags) options(args []string) (opts engine.Options, err error) {
	if len(args) == 0 {
		args = []string{"."}
	}
	opts = engine.Options{Paths: args, Exclude: f.exclude}
	if slices.Contains(args, stdinPath) {
		if opts.Input, err = f.readInput(args); err != nil {
			return opts, err
		}
		args = []string{opts.Input.Name}
	} else if f.given("stdin-filename") {
		return opts, errors.New(`--stdin-filename names the source on standard input; give "-" as the path to read it`)
	}
	if f.noSettings {
		f.settingsFlags = append(f.settingsFlags, "--no-settings")
	}
	if f.given("baseline") {
		f.settingsFlags = append(f.settingsFlags, "--baseline", filepath.ToSlash(f.baselineFile))
	}
	var project settings.Settings
	if !f.noSettings {
		if project, err = settings.Find(args[0]); err != nil {
			return opts, err
		}
	}
	f.settingsFile = project.File

	host := f.host
	if project.Host != "" && !f.given("host") {
		host = hostFlag(project.Host)
	}
	if !f.given("strict") {
		f.strict = project.Strict
	}
	if project.Excludes != nil && !slices.ContainsFunc(args, func(path string) bool { return isExcludedFolder(project, path) }) {
		opts.Omit = func(path string) bool { return project.Excludes(path, false) }
	}
	if err := f.openBaseline(project.Baseline); err != nil {
		return opts, err
	}
	if opts.Moves, err = manifest.Choose(f.manifests, project.Manifests, manifest.Load); err != nil {
		return opts, err
	}
	opts.Host, err = host.open(args, opts.Moves)
	return opts, err
}

// isExcludedFolder reports whether the user has named a folder that the settings leave out, and so wants it after all.
// A file is different: a commit hook names every changed one.
func isExcludedFolder(project settings.Settings, path string) bool {
	abs, err := realPath(path)
	return err == nil && stat.IsDir(abs) && project.Excludes(abs, true)
}

// openBaseline opens the file of --baseline, or else that of the settings. An empty flag means none.
func (f *checkFlags) openBaseline(fromSettings string) (err error) {
	path := f.baselineFile
	if !f.given("baseline") {
		path = fromSettings
	}
	switch {
	case path != "":
		f.baseline, err = baseline.Open(path, f.writeBaseline)
	case f.writeBaseline:
		err = errors.New(`--write-baseline needs a file: give --baseline FILE, or set "baseline" in the settings`)
	}
	return err
}

// applySettings takes the baseline's findings out of a report, and names the settings in it.
func (f *checkFlags) applySettings(r *report.Report) {
	if f.settingsFile != "" {
		r.Settings = displayPath(f.settingsFile)
	}
	if f.baseline != nil {
		before := len(r.Findings)
		r.Findings = f.baseline.Filter(r.Findings)
		r.Baselined = before - len(r.Findings)
	}
}
