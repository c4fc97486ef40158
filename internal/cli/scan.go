package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/baseline"
	"github.com/hermes-compat/hermes-compat/internal/engine"
	"github.com/hermes-compat/hermes-compat/internal/finding"
	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/report"
)

// scanFlags are the flags of every command that scans source.
type scanFlags struct {
	manifests     manifestFlag
	host          hostFlag
	exclude       []string
	listUnchecked bool
	// modeFlag is --keep-old or --drop-old, if given: a suggested fix must repeat it.
	modeFlag string
}

// addEvidenceTo adds only the flags that say what to check against.
func (f *scanFlags) addEvidenceTo(cmd *cobra.Command) {
	f.manifests.addTo(cmd)
	f.host = autoHost
	cmd.Flags().Var(&f.host, "host", "check against the Hermes in `DIR|auto|none`; auto finds the installed one")
}

func (f *scanFlags) addTo(cmd *cobra.Command) {
	f.addEvidenceTo(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.exclude, "exclude", nil, "skip what matches `PATTERN`, written as in .gitignore (repeatable)")
	flags.BoolVar(&f.listUnchecked, "list-unchecked", false, "list the private names and skipped paths that the summary counts")
}

// command returns the words that run verb with the same scope, for a suggestion.
func (f *scanFlags) command(verb string, paths []string) []string {
	words := []string{toolName, verb}
	if verb == "fix" && f.modeFlag != "" {
		words = append(words, f.modeFlag)
	}
	for _, m := range f.manifests {
		words = append(words, "--manifest", filepath.ToSlash(m))
	}
	if f.host != autoHost {
		words = append(words, "--host", filepath.ToSlash(string(f.host)))
	}
	for _, pattern := range f.exclude {
		words = append(words, "--exclude", pattern)
	}
	for _, path := range paths {
		words = append(words, pathArgument(path))
	}
	return words
}

// style returns how to print a report on w.
func (f *scanFlags) style(w io.Writer) report.Style {
	return report.Style{Terminal: report.DetectTerminal(w), ListUnchecked: f.listUnchecked}
}

// formatFlag is the value of --format.
type formatFlag struct{ report.Format }

func (f *formatFlag) String() string { return f.Name }
func (f *formatFlag) Type() string   { return "string" }

func (f *formatFlag) Set(name string) error {
	i := slices.Index(formatNames(), name)
	if i < 0 {
		return fmt.Errorf("use one of %s", strings.Join(formatNames(), ", "))
	}
	f.Format = report.Formats()[i]
	return nil
}

func formatNames() []string {
	var names []string
	for _, format := range report.Formats() {
		names = append(names, format.Name)
	}
	return names
}

// checkFlags are the flags that check and fix share.
type checkFlags struct {
	scanFlags
	format formatFlag
	strict bool

	quiet, noSettings bool
	baselineFile      string
	writeBaseline     bool
	stdinName         string
	// given reports whether a flag is on the command line, and stdin returns the command's input.
	given func(flag string) bool
	stdin func() io.Reader

	// settingsFile and baseline are set by options.
	settingsFile string
	baseline     *baseline.Baseline
}

func (f *checkFlags) addTo(cmd *cobra.Command) {
	f.scanFlags.addTo(cmd)
	f.format.Format = report.Formats()[0]
	cmd.Flags().Var(&f.format, "format", "print the report as `"+strings.Join(formatNames(), "|")+"`")
	cmd.Flags().BoolVar(&f.strict, "strict", false, "exit 1 for a warning too")
	cmd.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "print one line per error or warning, and nothing else")
	cmd.Flags().BoolVar(&f.noSettings, "no-settings", false, "do not read .hermes-compat.yaml or pyproject.toml")
	cmd.Flags().StringVar(&f.baselineFile, "baseline", "", "report only the findings that are not in this `FILE`")
	cmd.Flags().StringVar(&f.stdinName, "stdin-filename", "", "the `NAME` of the source that the path \"-\" reads from standard input")
	f.given, f.stdin = cmd.Flags().Changed, cmd.InOrStdin
}

// finish prints a report on w, and returns errProblems if it fails the run.
func (f *checkFlags) finish(w io.Writer, r *report.Report) error {
	f.applySettings(r)
	style := f.style(w)
	style.Quiet = f.quiet
	if err := f.format.Write(w, r, style); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	if hasErrors(r.Findings) || f.strict && finding.Count(r.Findings, finding.Warning) > 0 {
		return errProblems
	}
	return nil
}

func hasErrors(findings []finding.Finding) bool { return finding.Count(findings, finding.Error) > 0 }

// scan runs the engine, with a progress line if someone is watching.
func (app *app) scan(opts engine.Options) (*engine.Result, error) {
	app.mentionWarnings(opts.Moves.Manifests()...)
	if report.DetectTerminal(app.stderr).Interactive() {
		progress := report.NewProgress(app.stderr)
		defer progress.Clear()
		opts.Progress = progress.Update
	}
	return engine.Check(opts)
}

// newReport describes a result as the engine left it, with nothing written.
func newReport(opts engine.Options, result *engine.Result) *report.Report {
	r := &report.Report{Findings: result.Findings, Files: result.Files, Ignored: result.Ignored, RuntimeOnly: opts.RuntimeOnly}
	r.GoOnly = slices.Equal(result.Languages, []manifest.Language{manifest.Go})
	for _, m := range opts.Moves.Manifests() {
		if len(result.Languages) == 0 || slices.Contains(result.Languages, m.Language) {
			r.Manifests = append(r.Manifests, m.Name)
		}
	}
	if host := opts.Host; host != nil && !r.GoOnly {
		r.Host = &report.Host{Name: host.Name, Version: host.Version, Path: filepath.ToSlash(host.Tree.Dir)}
	}
	r.Rewrites = make(map[string]report.Rewrite, len(result.Rewrites))
	for _, rw := range result.Rewrites {
		r.Rewrites[rw.File] = report.Rewrite{Before: rw.Before, After: rw.After}
	}
	for _, s := range result.Skipped {
		r.Skipped = append(r.Skipped, report.Skipped{Path: s.Name, Reason: s.Reason})
	}
	return r
}
