package cli

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// options returns what the engine needs for the command's arguments. Its Moves and Host are those of the first path.
func (f *checkFlags) options(args []string) (opts engine.Options, err error) {
	if len(args) == 0 {
		args = []string{"."}
	}
	opts = engine.Options{Paths: args, Exclude: f.exclude, AllowEmpty: f.allowEmpty}
	if f.upgrade != nil {
		opts.Exclude = slices.Concat(f.exclude, f.upgrade.exclude)
	}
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
	f.projects = newProjects(f, args)
	folder, err := commonFolder(args[:1])
	if err != nil { // the walk will say what is wrong with the path, and the name of standard input need not exist
		folder = args[0]
	}
	first, err := f.projects.at(folder)
	if err != nil {
		return opts, err
	}
	opts.Moves, opts.Host, opts.Scopes = first.Moves, first.Host, f.projects
	if f.writeBaseline {
		opts.Checking = func(name string) { f.projects.checked = append(f.projects.checked, name) }
	}
	return opts, nil
}

// scanPaths checks the command's arguments.
func (app *app) scanPaths(f *checkFlags, args []string, mode engine.Mode, rewrites bool) (engine.Options, *engine.Result, error) {
	opts, err := f.options(args)
	if err != nil {
		return opts, nil, err
	}
	opts.Mode, opts.Rewrites = mode, rewrites
	f.coverage = scan.NewCoverage(opts.Paths)
	result, err := app.scanWith(f.coverage.Check, opts)
	if err != nil {
		return opts, nil, err
	}
	f.projects.scopeOf = result.ScopeOf
	mentioned := slices.Clone(opts.Moves.Manifests()) // by the scan
	for _, scope := range result.Scopes {
		for _, m := range scope.Moves.Manifests() {
			if !slices.ContainsFunc(mentioned, func(other *manifest.Manifest) bool { return other.File == m.File }) {
				mentioned = append(mentioned, m)
				app.mentionWarnings(m)
			}
		}
	}
	return opts, result, nil
}
