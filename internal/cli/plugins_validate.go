package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/agent/validate"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/pluginreport"
)

func newValidateCommand(app *app) *cobra.Command {
	var (
		flags               scanFlags
		format              formatFlag
		installDeps, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "validate PATH",
		Short: "Run the plugin catalog's checks, and those of the plugin contract",
		Long: `Check the plugin in the folder PATH as Hermes's catalog does: its manifest, a
trial load, what it declares against what it registers, a security scan of its
files, and that it overrides nothing of Hermes. A broken import, call or method
fails it too; the other rules of the plugin contract warn. The scan is your
Hermes's own if it has one, and the report says which was used.

` + trialHelp + `

Exit codes: 0 no check failed, 1 a check failed, 2 the job could not be done.`,
		Example: `  hermes-compat plugins validate my-plugin
  hermes-compat plugins validate --install-deps --json .`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: FirstOnly(completeFolders),
		RunE: func(_ *cobra.Command, args []string) error {
			v, err := app.validate(&flags, args[0], installDeps)
			if err != nil {
				return err
			}
			switch style := flags.style(app.stdout); {
			case asJSON || format.Name == "json":
				err = pluginreport.ValidationJSON(app.stdout, v)
			case format.Name == "text":
				err = pluginreport.ValidationText(app.stdout, v, style)
			default:
				err = format.Write(app.stdout, v.Report, style)
			}
			if err == nil && v.Failed() {
				return ErrProblems
			}
			return written(err)
		},
	}
	flags.addEvidenceTo(cmd)
	cmd.Flags().BoolVar(&flags.listUnchecked, "list-unchecked", false, "list the private names that the summary counts")
	cmd.Flags().BoolVar(&installDeps, "install-deps", false, "load with the plugin's dependencies, installed by pip into a throw-away environment")
	cmd.Flags().BoolVar(&asJSON, "json", false, "the same as --format json")
	format.addTo(cmd)
	cmd.MarkFlagsMutuallyExclusive("json", "format")
	return cmd
}

func (app *app) validate(flags *scanFlags, path string, installDeps bool) (*pluginreport.Validation, error) {
	moves, err := pluginMoves(flags.manifests)
	if err != nil {
		return nil, err
	}
	app.mentionWarnings(moves.Manifests()...)
	examiner, err := newExaminer(flags.host, moves)
	if err != nil {
		return nil, err
	}
	check := engine.Options{Moves: moves, RuntimeOnly: true}
	if check.Host, err = flags.host.open(nil, moves); err != nil {
		return nil, err
	}
	ctx, stop := interruptible()
	defer stop()
	result, err := validate.Plugin(ctx, path, validate.Options{
		Launch: examiner.Host.Launch, Checkout: examiner.Checkout, Check: check, InstallDeps: installDeps,
		NotInstalled: func(err error) {
			app.warn("going on without the dependencies, which were not installed: " + err.Error())
		},
	})
	if err != nil {
		return nil, err
	}
	v := &pluginreport.Validation{Report: newReport(check, &result.Source), Restated: []finding.Rule{validate.Catalog, validate.Security}}
	v.Findings, v.Omitted = result.Findings, result.Omitted
	for _, c := range result.Checks {
		v.Checks = append(v.Checks, pluginreport.Check(c))
	}
	if slices.ContainsFunc(v.Findings, isFixable) {
		v.Next = report.Step{Lead: fixLead, Command: flags.command("fix", []string{path})}
	}
	return v, nil
}
