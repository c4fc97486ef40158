package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
	"github.com/hermes-compat/hermes-compat/internal/shim/policy"
)

func newShimPolicyCommand(app *app) *cobra.Command {
	var name shimFlag
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "policy --manifest NAME|FILE [DIR]",
		Short: "Check the four conditions of a deprecation",
		Long: `Check the four conditions of a deprecation: a replacement and a guide; one
warning per process that names the earliest removal release; two more minor
releases of support; tests of both paths. It reads the manifest's guide,
deprecated_in and removed_in, and runs none of the project's code.

Exit codes: 0 all four hold, 1 one does not, 2 the check could not be done.`,
		Example: `  hermes-compat shim policy --manifest moves.yaml .`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			project, err := app.openShim(cmd, name, args)
			if err != nil {
				return err
			}
			conditions, err := policy.Check(project.dir, scan.AliasFile, project.manifest)
			if err != nil {
				return err
			}
			passed := !slices.ContainsFunc(conditions, func(c policy.Condition) bool { return !c.Passed })
			if asJSON {
				err = report.IndentedJSON(app.stdout, struct {
					Version    int                `json:"version"`
					Passed     bool               `json:"passed"`
					Conditions []policy.Condition `json:"conditions"`
				}{1, passed, conditions})
			} else {
				_, err = io.WriteString(app.stdout, policyText(conditions))
			}
			if err == nil && !passed {
				return ErrProblems
			}
			return err
		},
	}
	name.addTo(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the verdicts as JSON")
	return cmd
}

func policyText(conditions []policy.Condition) string {
	const mostNamed = 8
	var out strings.Builder
	for _, c := range conditions {
		if c.Passed {
			fmt.Fprintf(&out, "passed: %s\n  %s\n", c.Title, report.Escape(c.Reason))
			continue
		}
		fmt.Fprintf(&out, "failed: %s\n", c.Title)
		for _, p := range c.Problems {
			text := p.Reason
			if len(p.Paths) > 0 {
				text += ": " + strings.Join(p.Paths[:min(len(p.Paths), mostNamed)], ", ")
			}
			if more := len(p.Paths) - mostNamed; more > 0 {
				text += fmt.Sprintf(" and %d more (--json lists all)", more)
			}
			fmt.Fprintf(&out, "  %s\n    next: %s\n", report.Escape(text), p.Next)
		}
	}
	return out.String()
}
