package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/engine"
	"github.com/hermes-compat/hermes-compat/internal/finding"
	"github.com/hermes-compat/hermes-compat/internal/installed"
	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/report"
)

// newPluginsCommand returns the commands that bear the names of Hermes's own.
func newPluginsCommand(app *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plugins",
		Short: `Stand in for the "hermes plugins" commands`,
	}
	cmd.AddCommand(newCompatCommand(app))
	return cmd
}

func newCompatCommand(app *app) *cobra.Command {
	var (
		flags   scanFlags
		asJSON  bool
		profile string
	)
	cmd := &cobra.Command{
		Use:   "compat [PATH]",
		Short: "Report what breaks a plugin at run time, as Hermes once did",
		Long: `Report what breaks the plugin in the folder PATH at run time, with the JSON and
exit code of the former "hermes plugins compat". Tests and warnings are left
out, and file names are relative to the plugin.

Without PATH, check every plugin that is installed in your Hermes home, enabled
or not, and say for each what is lost. No plugin is run.

Exit codes: 0 no hit, 1 a hit or a file that could not be checked, 2 the check
could not be done.`,
		Example: `  hermes-compat plugins compat
  hermes-compat plugins compat --profile work
  hermes-compat plugins compat my-plugin
  hermes-compat plugins compat --json .`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return app.compatInstalled(&flags, profile, asJSON)
			}
			if profile != "" {
				return errors.New("give a path or --profile, not both")
			}
			return app.compat(&flags, args[0], asJSON)
		},
	}
	flags.addTo(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print Hermes's JSON report")
	cmd.Flags().StringVarP(&profile, "profile", "p", "", "without PATH, check the profile `NAME` instead of the active one")
	return cmd
}

func (app *app) compat(flags *scanFlags, path string, asJSON bool) error {
	moves, err := pythonMoves(flags.manifests)
	if err != nil {
		return err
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
		err = report.CompatJSON(app.stdout, newCompat(moves, map[string][]finding.Finding{name: r.Findings}))
	} else {
		r.Next = flags.nextAfterCheck(r.Findings, []string{path})
		err = report.Text(app.stdout, r, flags.style(app.stdout))
	}
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	if hasErrors(r.Findings) {
		return errProblems
	}
	return nil
}

func newCompat(moves *manifest.Set, plugins map[string][]finding.Finding) *report.Compat {
	date := removalDate(moves)
	return &report.Compat{RemovalDate: date, InEffect: date <= time.Now().Format(time.DateOnly), Plugins: plugins}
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
	path, err := realPath(folder)
	return filepath.Base(path), err
}

// pythonMoves loads the manifests that can concern a Hermes plugin.
func pythonMoves(flag manifestFlag) (*manifest.Set, error) {
	all, err := flag.load()
	if err != nil {
		return nil, err
	}
	python := slices.DeleteFunc(slices.Clone(all.Manifests()), func(m *manifest.Manifest) bool { return m.Language != manifest.Python })
	if len(python) == 0 {
		return nil, errors.New("no manifest describes Python; leave out --manifest, or name one that does")
	}
	return manifest.Chain(python...)
}

// removalDate returns the first day on which an old path stops working, or "" if no manifest says.
func removalDate(moves *manifest.Set) string {
	first := ""
	for _, m := range moves.Manifests() {
		if m.Removal != "" && (first == "" || m.Removal < first) {
			first = m.Removal
		}
	}
	return first
}
