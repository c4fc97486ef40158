package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/manifest"
)

func newManifestCommand(app *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "manifest",
		Short: "List, show, check, convert and generate manifests of moves",
		Long: `List, show, check, convert and generate manifests of moves.

A manifest says where names went. It is a built-in one, a YAML file in the format
of docs/manifest.md, or Hermes's compat_manifest.json or COMPAT_MANIFEST.md.`,
		Example: `  hermes-compat manifest list
  hermes-compat manifest lint moves.yaml
  hermes-compat manifest convert compat_manifest.json -o moves.yaml`,
	}
	cmd.AddCommand(
		newManifestListCommand(app),
		newManifestShowCommand(app),
		newManifestLintCommand(app),
		newManifestConvertCommand(app),
		newManifestGenCommand(app),
	)
	return cmd
}

func newManifestListCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:               "list",
		Short:             "List the built-in manifests",
		Example:           "  hermes-compat manifest list",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			table := tabwriter.NewWriter(app.stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "NAME\tLANGUAGE\tROWS\tREMOVAL")
			for _, m := range moveset.Defaults() {
				fmt.Fprintf(table, "%s\t%s\t%d\t%s\n", m.Name, m.Language, len(m.Moves)+len(m.Changes), m.Removal)
			}
			return table.Flush()
		},
	}
}

func newManifestShowCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:   "show NAME|FILE",
		Short: "Print what a manifest covers, and its rows",
		Example: `  hermes-compat manifest show hermes | grep kanban_db
  hermes-compat manifest show moves.yaml`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: FirstOnly(CompleteManifests),
		RunE: func(_ *cobra.Command, args []string) error {
			m, err := moveset.Load(args[0])
			if err != nil {
				return err
			}
			app.mentionDoubts(m)
			return app.printLines(describeManifest(m))
		},
	}
}

func describeManifest(m *manifest.Manifest) []string {
	var lines []string
	for _, field := range [][2]string{
		{"name", m.Name},
		{"language", string(m.Language)},
		{"removal", m.Removal},
		{"covers", m.Description},
		{"credit", m.Credit},
		{"rows", countRows(m)},
	} {
		if field[1] != "" {
			lines = append(lines, fmt.Sprintf("%-9s %s", field[0]+":", field[1]))
		}
	}
	lines = append(lines, "")
	for _, move := range moveset.Sorted(m) {
		line := move.String()
		if needs := moveset.Requirement(move); needs != "" {
			line += " (needs " + needs + ")"
		}
		if move.Note != "" {
			line += ": " + move.Note
		}
		lines = append(lines, line)
	}
	for _, c := range moveset.SortedChanges(m) {
		line := moveset.Subject(c).String() + " " + strings.Join(moveset.Facts(c), "; ")
		lines = append(lines, strings.TrimSuffix(line+": "+c.Note, ": "))
	}
	var aliases []string
	for alias, sym := range m.Aliases {
		aliases = append(aliases, alias.String()+" is "+sym.String())
	}
	slices.Sort(aliases)
	lines = append(lines, aliases...)
	if m.Language == manifest.Go {
		for _, sym := range m.Kept {
			lines = append(lines, sym.String()+" (kept)")
		}
	}
	for _, pkg := range m.Packages {
		lines = append(lines, pkg.Path+" is package "+pkg.Name)
	}
	return lines
}

func countRows(m *manifest.Manifest) string {
	manual, removed := 0, 0
	for _, move := range m.Moves {
		if move.Removed() {
			removed++
		} else if move.Manual {
			manual++
		}
	}
	counts := fmt.Sprintf("%d moved, %d manual, %d removed", len(m.Moves)-manual-removed, manual, removed)
	if len(m.Changes) > 0 {
		counts += fmt.Sprintf(", %d about members or calls", len(m.Changes))
	}
	return counts
}

func newManifestLintCommand(app *app) *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:   "lint NAME|FILE...",
		Short: "Check manifests, each alone and all as one chain",
		Long: `Check manifests, each alone and all as one chain.

Exit codes: 0 they can be used, 1 there is a warning and --strict is given,
2 a manifest is faulty or they do not chain.`,
		Example: `  hermes-compat manifest lint moves.yaml
  hermes-compat manifest lint --strict hermes later-moves.yaml`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: CompleteManifests,
		RunE:              func(_ *cobra.Command, args []string) error { return app.lintManifests(args, strict) },
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	return cmd
}

func (app *app) lintManifests(names []string, strict bool) error {
	var (
		loaded []*manifest.Manifest
		faults []error
		lines  []string
		warned bool
	)
	for _, name := range names {
		m, err := moveset.Load(name)
		if err != nil {
			faults = append(faults, err)
			continue
		}
		for _, warning := range m.Warnings {
			lines, warned = append(lines, warningLine(warning)), true
		}
		loaded, lines = append(loaded, m), append(lines, name+": "+countRows(m))
	}
	_, chainErr := manifest.Chain(loaded...)
	if err := errors.Join(append(faults, chainErr, app.printLines(lines))...); err != nil {
		return err
	}
	if strict && warned {
		return ErrProblems
	}
	return nil
}

func warningLine(p manifest.Problem) string { return p.Position() + ": warning: " + p.Message }

// mentionWarnings is mentionDoubts for a check. It also says which rows the check does not apply.
func (app *app) mentionWarnings(manifests ...*manifest.Manifest) {
	app.mentionDoubts(manifests...)
	for _, m := range manifests {
		i := slices.IndexFunc(m.Changes, func(c manifest.Change) bool { return c.From.IsZero() })
		if m.Language == manifest.Go && i >= 0 {
			fmt.Fprintln(app.stderr, report.Escape(warningLine(manifest.Problem{
				File: m.File, Line: m.Changes[i].Line, Message: "Go code is not checked against rows about members and calls, except where it spells out the type; hermes-compat upgrade checks all their uses",
			})))
		}
	}
}

// mentionDoubts says on stderr that manifests in use raised doubts or were
// corrected. It is brief, because Hermes's own manifest always has corrections.
func (app *app) mentionDoubts(manifests ...*manifest.Manifest) {
	for _, m := range manifests {
		if len(m.Warnings) == 0 {
			continue
		}
		line := warningLine(m.Warnings[0])
		if more := len(m.Warnings) - 1; more > 0 {
			line += fmt.Sprintf(" (and %d more, which '%s manifest lint' lists)", more, toolName)
		}
		fmt.Fprintln(app.stderr, report.Escape(line))
	}
}

// printLines writes lines that hold users' text to stdout.
func (app *app) printLines(lines []string) error {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(report.Escape(line) + "\n")
	}
	_, err := io.WriteString(app.stdout, text.String())
	return err
}
