package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/goplugin"
	"github.com/hermes-compat/hermes-compat/internal/hermes/installed"
	"github.com/hermes-compat/hermes-compat/internal/hermes/pluginreport"
	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/manifest"
)

func newCompatCommand(app *app, profile *string) *cobra.Command {
	var (
		flags  scanFlags
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "compat [PATH]",
		Short: "Report what breaks a plugin at run time, as Hermes once did",
		Long: `Report what breaks the plugin in the folder PATH at run time, with the JSON and
exit code of the former "hermes plugins compat". Warnings, and tests that the
plugin does not import, are left out. File names are relative to the plugin.

Without PATH, check every plugin that is installed in your Hermes home, enabled
or not, and say for each what is lost. No plugin is run.

A plugin in Go is checked against the manifests for Go that --manifest or
HERMES_COMPAT_MANIFEST names.

Exit codes: 0 no hit, 1 a hit or a file that could not be checked, 2 the check
could not be done.`,
		Example: `  hermes-compat plugins compat
  hermes-compat plugins compat --profile work
  hermes-compat plugins compat my-plugin
  hermes-compat plugins compat --json .`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: FirstOnly(completeFolders),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return app.compatInstalled(&flags, *profile, asJSON)
			}
			if *profile != "" {
				return errors.New("give a path or --profile, not both")
			}
			return app.compat(&flags, args[0], asJSON)
		},
	}
	flags.addTo(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print Hermes's JSON report")
	return cmd
}

func (app *app) compat(flags *scanFlags, path string, asJSON bool) error {
	named, err := moveset.Named(flags.manifests, moveset.Load)
	if err != nil {
		return err
	}
	moves, err := flags.manifests.forPlugins(named)
	if err != nil {
		return err
	}
	language := manifest.Python
	if goplugin.Is(path) {
		language = manifest.Go
	}
	if language == manifest.Go && moveset.For(moves, language).Empty() {
		return fmt.Errorf("%s is a plugin in Go, and no manifest describes Go; name one with --manifest or HERMES_COMPAT_MANIFEST", path)
	}
	// For one Python plugin, flags that name manifests for Go alone are a mistake.
	if language == manifest.Python && len(flags.manifests) > 0 && !slices.ContainsFunc(named, isPython) {
		return errors.New("no manifest describes Python; leave out --manifest, or name one that does")
	}
	host, err := flags.host.open([]string{path}, moves)
	if err != nil {
		return err
	}
	r, err := app.checkPlugin(path, engine.Options{Exclude: flags.exclude, Moves: moves, Host: host})
	if err != nil {
		return err
	}
	name, err := pluginName(path)
	if err != nil {
		return err
	}
	if asJSON {
		err = compatJSON(app.stdout, moves, language, map[string][]finding.Finding{name: r.Findings})
	} else {
		r.Next = flags.nextAfterCheck(r.Findings, []string{path})
		err = report.Text(app.stdout, r, flags.style(app.stdout))
	}
	if err != nil {
		return written(err)
	}
	if hasErrors(r.Findings) {
		return ErrProblems
	}
	return nil
}

func compatJSON(w io.Writer, moves *manifest.Set, language manifest.Language, plugins map[string][]finding.Finding) error {
	today, err := shim.Today()
	if err != nil {
		return err
	}
	date := removalDate(moves, language)
	return pluginreport.CompatJSON(w, &pluginreport.Compat{RemovalDate: date, InEffect: date <= today, Plugins: plugins})
}

// checkPlugin reports on the run-time files of the plugin in folder, by their
// names within it.
func (app *app) checkPlugin(folder string, opts engine.Options) (*report.Report, error) {
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%q is not a folder; name the plugin's folder, or use '%s check' for one file", folder, toolName)
	}
	opts.Paths, opts.RuntimeOnly = []string{folder}, true
	result, err := app.scan(opts)
	if err != nil {
		return nil, err
	}
	within, err := namesWithin(folder)
	if err != nil {
		return nil, err
	}
	r := newReport(opts, result)
	for i := range r.Findings {
		r.Findings[i].File = within(r.Findings[i].File)
	}
	for i := range r.Skipped {
		r.Skipped[i].Path = within(r.Skipped[i].Path)
	}
	r.Findings = installed.AtRunTime(r.Findings)
	finding.Sort(r.Findings)
	return r, nil
}

// pluginName returns the folder's name as typed, unless that is "." or "..".
func pluginName(folder string) (string, error) {
	if name := filepath.Base(folder); strings.Trim(name, ".") != "" {
		return name, nil
	}
	path, err := disk.RealPath(folder)
	return filepath.Base(path), err
}

// removalDate returns the first day on which an old path of a language stops working, or "" if no manifest says.
func removalDate(moves *manifest.Set, language manifest.Language) string {
	first := ""
	for _, m := range moves.Manifests() {
		if m.Language == language && m.Removal != "" && (first == "" || m.Removal < first) {
			first = m.Removal
		}
	}
	return first
}
