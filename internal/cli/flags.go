package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
)

// scanFlags are the flags of every command that scans source.
type scanFlags struct {
	manifests manifestFlag
	hostFlags
	exclude       []string
	listUnchecked bool
	quiet         bool
	// settingsFlags are --baseline and --no-settings, if given: a suggested command must repeat them.
	settingsFlags []string
	// modeFlag is --keep-old or --drop-old, if given: a suggested fix must repeat it.
	modeFlag string
	// profile is the value of --profile, if given: a suggested "plugins" command must repeat it.
	profile string
	// upgrade is set where a fix is that of "upgrade" for Python.
	upgrade *pythonUpgrade
}

// addEvidenceTo adds only the flags that say what to check against.
func (f *scanFlags) addEvidenceTo(cmd *cobra.Command) {
	f.manifests.addTo(cmd)
	f.host = autoHost
	cmd.Flags().Var(&f.hostFlags, "host", "check against the Hermes or Python environment in `DIR`; auto finds the installed Hermes, none goes by the manifests alone")
	completeFlag(cmd, "host", completeHosts)
}

func (f *scanFlags) addTo(cmd *cobra.Command) {
	f.addEvidenceTo(cmd)
	f.addScopeTo(cmd)
}

// addScopeTo adds only the flags that say how much to read and to print.
func (f *scanFlags) addScopeTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.exclude, "exclude", nil, "skip what matches `PATTERN`, written as in .gitignore (repeatable)")
	flags.BoolVar(&f.listUnchecked, "list-unchecked", false, "list the private names and skipped paths that the summary counts")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print one line per error or warning, and nothing else")
}

// command returns the words that run verb with the same scope, for a suggestion.
func (f *scanFlags) command(verb string, paths []string) []string {
	words := []string{toolName, verb}
	if f.upgrade != nil { // only that knows the moves
		words = append([]string{toolName, "upgrade"}, f.upgrade.arguments...)
	}
	if (verb == "fix" || f.upgrade != nil) && f.modeFlag != "" {
		words = append(words, f.modeFlag)
	}
	for _, m := range f.manifests {
		words = append(words, "--manifest", filepath.ToSlash(m))
	}
	for _, host := range f.hosts {
		if host != autoHost || len(f.hosts) > 1 {
			words = append(words, "--host", filepath.ToSlash(string(host)))
		}
	}
	words = append(words, f.settingsFlags...)
	for _, pattern := range f.exclude {
		words = append(words, "--exclude", pattern)
	}
	for _, path := range paths {
		words = append(words, pathArgument(path))
	}
	return words
}

// fixCommand returns a fix of paths with the same scope and one more flag.
func (f *scanFlags) fixCommand(paths []string, flag string) []string {
	return slices.Insert(f.command("fix", paths), 2, flag)
}

// style returns how to print a report on w.
func (f *scanFlags) style(w io.Writer) report.Style {
	return report.Style{Terminal: report.DetectTerminal(w), ListUnchecked: f.listUnchecked, Quiet: f.quiet}
}

// formatFlag is the value of --format.
type formatFlag struct{ report.Format }

func (f *formatFlag) addTo(cmd *cobra.Command) {
	f.Format = report.Formats()[0]
	cmd.Flags().Var(f, "format", "print the report as `FORMAT`: "+strings.Join(formatNames(), ", "))
	completeFlag(cmd, "format", completeWords(formatNames()...))
}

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

	noSettings    bool
	allowEmpty    bool
	baselineFile  string
	writeBaseline bool
	stdinName     string
	// tests is the command of --verify-with, or "".
	tests string
	// given reports whether a flag is on the command line, and stdin returns the command's input.
	given func(flag string) bool
	stdin func() io.Reader

	// projects is set by options.
	projects *projects
	// coverage is set by scanPaths.
	coverage *scan.Coverage
	// settleHosts is set where there are several hosts. It gives a report the findings of them all.
	settleHosts func(*report.Report) error
}

func (f *checkFlags) addTo(cmd *cobra.Command) {
	f.scanFlags.addTo(cmd)
	f.repeatable = true
	cmd.Flags().Lookup("host").Usage += " (repeatable)"
	f.addVerdictTo(cmd)
	f.addSettingsTo(cmd)
	cmd.Flags().BoolVar(&f.allowEmpty, "allow-empty", false, "exit 0, not 2, if the paths hold nothing to check, as a commit hook needs")
	cmd.Flags().StringVar(&f.stdinName, "stdin-filename", "", "the `NAME` of the source that the path \"-\" reads from standard input")
}

// addSettingsTo adds only the flags that override a project's settings.
func (f *checkFlags) addSettingsTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.noSettings, "no-settings", false, "do not read .hermes-compat.yaml or pyproject.toml")
	cmd.Flags().StringVar(&f.baselineFile, "baseline", "", "report only the findings that are not in this `FILE`")
	f.given, f.stdin = cmd.Flags().Changed, cmd.InOrStdin
}

// addVerdictTo adds only the flags that say how to report, and when to fail.
func (f *checkFlags) addVerdictTo(cmd *cobra.Command) {
	f.format.addTo(cmd)
	cmd.Flags().BoolVar(&f.strict, "strict", false, "exit 1 for a warning too")
}

// finish prints a report on w, and returns ErrProblems if it fails the run.
// next, if set, makes the suggestion from the findings that the baseline leaves.
func (f *checkFlags) finish(w io.Writer, r *report.Report, next func(left []finding.Finding) report.Step) error {
	if f.upgrade != nil {
		f.upgrade.complete(r)
	}
	if f.settleHosts != nil {
		if err := f.settleHosts(r); err != nil {
			return err
		}
	} else if f.projects != nil {
		f.projects.apply(r)
	}
	if next != nil {
		r.Next = next(r.Findings)
	}
	f.mentionUncovered(r)
	if err := f.format.Write(w, r, f.style(w)); err != nil {
		return written(err)
	}
	if slices.ContainsFunc(r.Findings, f.fails) || r.Fix != nil && r.Fix.Tests != nil && r.Fix.Tests.After == report.Failed {
		return ErrProblems
	}
	return nil
}

// fails reports whether a finding fails the run.
func (f *checkFlags) fails(found finding.Finding) bool {
	switch {
	case found.Severity != finding.Warning:
		return found.Severity == finding.Error
	case f.projects != nil:
		return f.projects.of(found.File).strict
	}
	return f.strict
}
