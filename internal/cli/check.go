package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
)

func newCheckCommand(app *app) *cobra.Command {
	var flags checkFlags
	var build, installed bool
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Report references to names that moved or were removed",
		Long: `Report references to names that moved or were removed, in the given files and
folders (default: the current folder). It changes nothing and runs none of the
code that it reads. With --host repeated, it says for each version whether the
code works there.

Exit codes: 0 no error, 1 an error (with --strict, a warning too), 2 the check
could not be done.`,
		Example: `  hermes-compat check my-plugin
  hermes-compat check --strict --exclude 'examples/'
  hermes-compat check --host hermes-old --host hermes-new my-plugin
  hermes-compat check --format json my-plugin
  hermes-compat check --manifest hermes --manifest our-moves.yaml
  hermes-compat check --baseline baseline.json --write-baseline
  hermes-compat check --stdin-filename tools.py - < tools.py`,
		RunE: func(_ *cobra.Command, args []string) error {
			if installed {
				return app.checkInstalled(&flags, args)
			}
			if build {
				return app.checkBuild(&flags, args)
			}
			if len(flags.hosts) > 1 {
				return app.checkHosts(&flags, args)
			}
			opts, result, err := app.scanPaths(&flags, args, engine.Plain, flags.format.Name == "sarif") // which carries the fixes
			if err != nil {
				return err
			}
			r := newReport(opts, result)
			if flags.writeBaseline {
				if err := flags.projects.accept(r.Findings); err != nil {
					return err
				}
			}
			if opts.Input != nil {
				return flags.finish(app.stdout, r, nil) // no command can be suggested for standard input
			}
			return flags.finish(app.stdout, r, func(left []finding.Finding) report.Step { return flags.nextAfterCheck(left, opts.Paths) })
		},
	}
	flags.addTo(cmd)
	cmd.Flags().BoolVar(&flags.writeBaseline, "write-baseline", false, "accept the present findings: write them to the baseline")
	cmd.Flags().BoolVar(&installed, "installed", false, "check the plugins of every profile of your Hermes, instead of paths")
	cmd.Flags().BoolVar(&build, "build", false, "instead, list the compile errors of the Go modules; this runs the go command")
	for _, other := range []string{"manifest", "host", "exclude", "baseline", "write-baseline", "stdin-filename"} {
		cmd.MarkFlagsMutuallyExclusive("build", other)
	}
	return cmd
}

// nextAfterCheck suggests what to do about findings that are still on disk.
func (f *scanFlags) nextAfterCheck(findings []finding.Finding, paths []string) report.Step {
	switch {
	case slices.ContainsFunc(findings, isFixable):
		return report.Step{Lead: "rewrite what is certain (add --diff to see it first):", Command: f.command("fix", paths)}
	case hasErrors(findings):
		return report.Step{Lead: "mend the errors by hand, then check again:", Command: f.command("check", paths)}
	}
	return report.Step{}
}
