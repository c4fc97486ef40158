package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/base/snapshot"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
	"github.com/hermes-compat/hermes-compat/internal/shim/audit"
)

func newShimAuditCommand(app *app) *cobra.Command {
	var entry, repo string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "audit OLD NEW --entry FILE",
		Short: "Find the imports that fail when a running program's source is replaced",
		Long: `Find the imports that fail when a running Python program, such as an updater,
has its source replaced: the lazy imports of the old code that the new tree no
longer serves, and what new modules need from old ones that are still in memory.
OLD and NEW are folders, or with --repo git revisions. Neither is run.

Exit codes: 0 every import is served, 1 one is not or could not be resolved,
2 the audit could not be done.`,
		Example: `  hermes-compat shim audit acme-1.4 acme-2.0 --entry acme/update.py
  hermes-compat shim audit v1.4.0 HEAD --repo . --entry acme/update.py`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if entry == "" {
				return usageError(cmd, errors.New("name the updater's file with --entry FILE"))
			}
			var result *audit.Result
			err := compareVersions(args[0], args[1], repo, func(before, after *snapshot.Snapshot) (err error) {
				result, err = audit.Run(before.Dir, after.Dir, entry, scan.AliasFile)
				return err
			})
			switch {
			case err != nil:
				return err
			case asJSON:
				err = report.IndentedJSON(app.stdout, struct {
					Version int `json:"version"`
					*audit.Result
				}{1, result})
			default:
				_, err = io.WriteString(app.stdout, auditText(result))
			}
			if err == nil && len(result.Findings) > 0 {
				return ErrProblems
			}
			return err
		},
	}
	cmd.Flags().StringVar(&entry, "entry", "", "the `FILE` that the program starts from, relative to OLD (required)")
	cmd.Flags().StringVar(&repo, "repo", "", repoUsage)
	completeFlag(cmd, "repo", completeFolders)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	return cmd
}

func auditText(result *audit.Result) string {
	var out strings.Builder
	counts := map[audit.Kind]int{}
	for _, f := range result.Findings {
		counts[f.Kind]++
		notes := []string{f.Tree + " tree"}
		if f.Kind != audit.Unresolved {
			guard, memory := "unguarded", "on some runs"
			if f.Guarded {
				guard = "guarded"
			}
			if f.Always {
				memory = "always loaded"
			}
			notes = append(notes, guard, memory)
		}
		fmt.Fprintf(&out, "%s:%d: %s: %s (%s)\n", report.Escape(f.File), f.Line, f.Kind, report.Escape(f.Message), strings.Join(notes, ", "))
	}
	fmt.Fprintf(&out, "%d gone, %d stale, %d unresolved; checked %s in %s, %d of them always loaded.\n",
		counts[audit.Gone], counts[audit.Stale], counts[audit.Unresolved],
		report.Count(result.Imports, "lazy import"), report.Count(result.Reachable, "old module"), result.Loaded)
	for _, step := range []struct {
		kind audit.Kind
		text string
	}{
		{audit.Gone, "keep each name in the new tree, if only as an inert stub"},
		{audit.Stale, "guard the import in the new tree, or put the name in a new module"},
		{audit.Unresolved, "check these by hand"},
	} {
		if counts[step.kind] > 0 {
			fmt.Fprintf(&out, "%s: %s.\n", step.kind, step.text)
		}
	}
	return out.String()
}
