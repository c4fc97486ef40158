package cli

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/agent/diagnose"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/pluginreport"
)

// listFlags choose the rows of "plugins list", and how they are found out and printed.
type listFlags struct {
	enabled, user       bool
	plain, asJSON       bool
	noLoad, loadBundled bool
}

func newListCommand(app *app, profile *string) *cobra.Command {
	var (
		scan  scanFlags
		flags listFlags
	)
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the installed plugins, and say which load and why not",
		Long: `List the installed plugins. Each enabled one gets a trial load, and is shown as
loaded, degraded (it loads, and holds a broken reference), failed or
inconclusive, with the exception, its place and the new path.

` + trialHelp + `

Exit codes: 0 whatever state the plugins are in, 2 the job could not be done.`,
		Example: `  hermes-compat plugins list
  hermes-compat plugins list --enabled --json
  hermes-compat plugins list --no-load`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(*cobra.Command, []string) error { return app.listPlugins(&scan, *profile, flags) },
	}
	scan.addEvidenceTo(cmd)
	set := cmd.Flags()
	set.BoolVar(&flags.enabled, "enabled", false, "list only the enabled plugins")
	set.BoolVar(&flags.user, "user", false, "leave out the plugins that come with Hermes")
	set.BoolVar(&flags.user, "no-bundled", false, "the same as --user")
	set.BoolVar(&flags.plain, "plain", false, "print status, source, version and name only; loads nothing")
	set.BoolVar(&flags.asJSON, "json", false, "print a JSON array")
	set.BoolVar(&flags.noLoad, "no-load", false, "only read the plugins; run none")
	set.BoolVar(&flags.loadBundled, "load-bundled", false, "also try the enabled plugins that come with Hermes")
	cmd.MarkFlagsMutuallyExclusive("no-load", "load-bundled")
	return cmd
}

func (f listFlags) depth(p *discover.Plugin) diagnose.Depth {
	switch {
	case f.plain && !f.asJSON, p.Source == discover.Bundled && !f.loadBundled:
		return diagnose.Skip
	case f.noLoad || !p.IsEnabled():
		return diagnose.Read
	}
	return diagnose.Load
}

func (app *app) listPlugins(scan *scanFlags, profile string, flags listFlags) error {
	c, err := app.openPluginSet(scan, profile)
	if err != nil {
		return err
	}
	app.mentionFaults(c.Inventory)
	plugins := slices.DeleteFunc(slices.Clone(c.Plugins), func(p *discover.Plugin) bool {
		return p.State == discover.Replaced || flags.user && p.Source == discover.Bundled || flags.enabled && c.status(p) != discover.Enabled
	})
	ctx, stop := interruptible()
	defer stop()
	diagnoses, err := c.All(ctx, plugins, flags.depth)
	if err != nil {
		return err
	}
	rows := make([]pluginreport.Plugin, len(diagnoses))
	for i, d := range diagnoses {
		rows[i] = *c.row(d)
	}
	switch {
	case flags.asJSON:
		err = report.IndentedJSON(app.stdout, rows)
	case len(c.Plugins) == 0:
		_, err = io.WriteString(app.stdout, "No plugins installed.\n")
	case flags.plain:
		err = pluginreport.PluginsPlain(app.stdout, rows)
	default:
		var findings []finding.Finding
		for _, d := range diagnoses {
			if d.Plugin.Source != discover.Bundled {
				findings = append(findings, d.Findings...)
			}
		}
		overview := overviewOf(diagnoses)
		overview.Next = scan.repairStep(findings)
		err = pluginreport.PluginsText(app.stdout, rows, overview, scan.style(app.stdout))
	}
	return written(err)
}

func newShowCommand(app *app, profile *string) *cobra.Command {
	var (
		scan  scanFlags
		flags = listFlags{loadBundled: true}
	)
	cmd := &cobra.Command{
		Use:     "show NAME",
		Aliases: []string{"info"},
		Short:   "Describe one plugin: its events, what it registers and whether it loads",
		Long: `Describe the installed plugin with that name or key. If it is enabled, it gets a
trial load.

` + trialHelp + `

Exit codes: 0 it was found, 1 it was not, 2 the job could not be done.`,
		Example:           `  hermes-compat plugins show calculator`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: FirstOnly(CompletePlugins),
		RunE:              func(_ *cobra.Command, args []string) error { return app.showPlugin(&scan, *profile, args[0], flags) },
	}
	scan.addEvidenceTo(cmd)
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, `print its object of "plugins list --json"`)
	cmd.Flags().BoolVar(&flags.noLoad, "no-load", false, "only read the plugin; do not run it")
	return cmd
}

func (app *app) showPlugin(scan *scanFlags, profile, name string, flags listFlags) error {
	c, err := app.openPluginSet(scan, profile)
	if err != nil {
		return err
	}
	app.mentionFaults(c.Inventory)
	p, err := pluginNamed(c.Inventory, name)
	if err != nil {
		return err
	} else if p == nil && flags.asJSON {
		_, _ = io.WriteString(app.stdout, "null\n") // the exit code says it too
		return notFound(app.stderr, c.Inventory, name)
	} else if p == nil {
		return notFound(app.stdout, c.Inventory, name)
	}
	ctx, stop := interruptible()
	defer stop()
	d, err := c.One(ctx, p, flags.depth(p))
	if err != nil {
		return err
	}
	if flags.asJSON {
		return written(report.IndentedJSON(app.stdout, c.row(d)))
	}
	return written(pluginreport.PluginText(app.stdout, c.row(d), nextFor(scan, d), scan.style(app.stdout)))
}
