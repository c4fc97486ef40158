package cli

import (
	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
	"github.com/hermes-compat/hermes-compat/internal/shim/lint"
	"github.com/hermes-compat/hermes-compat/manifest"
)

func newShimLintCommand(app *app) *cobra.Command {
	var name shimFlag
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "lint --manifest NAME|FILE [DIR]",
		Short: "Fail if the project's own code uses an old path",
		Long: `Fail if the project's own code or tests use an old path outside the marked
blocks. A test file with "compat" in its name may: it is there to test them.
It reads no settings file and no baseline.

Exit codes: 0 no use, 1 a use (with --strict, a warning too), 2 the check could
not be done.`,
		Example: `  hermes-compat shim lint --manifest moves.yaml .`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			project, err := app.openShim(cmd, name, args)
			if err != nil {
				return err
			}
			moves, err := manifest.Chain(project.manifest)
			if err != nil {
				return err
			}
			result, err := lint.Run(project.dir, scan.AliasFile, project.manifest, flags.exclude)
			if err != nil {
				return err
			}
			r := newReport(engine.Options{Moves: moves}, result.Result)
			if hasErrors(r.Findings) {
				r.Next = report.Step{Lead: "use the new paths, then run again:", Command: lintCommand(name, flags.exclude, args)}
			}
			return flags.finish(app.stdout, r, nil)
		},
	}
	name.addTo(cmd)
	flags.addScopeTo(cmd)
	flags.addVerdictTo(cmd)
	return cmd
}

func lintCommand(name shimFlag, exclude, paths []string) []string {
	scope := scanFlags{manifests: manifestFlag{string(name)}, hostFlags: hostFlags{host: autoHost}, exclude: exclude}
	return append([]string{toolName, "shim"}, scope.command("lint", paths)[1:]...)
}
