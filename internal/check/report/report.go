// Package report prints the outcome of a run, for people and for programs.
// It decides nothing: what a finding is, and what to do next, arrive as values.
//
// Every format streams, and none lets a file name or a line of source act on
// the terminal that shows it.
package report

import (
	"cmp"
	"io"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// Report is everything that a format may print.
type Report struct {
	// Findings describe the files as they are on disk now, in report order.
	Findings []finding.Finding
	// Fix is nil for a run that only checks.
	Fix *Fix
	// Rewrites holds, by file, what would mend its fixable findings. It may be nil.
	Rewrites map[string]Rewrite
	// Files counts the source files that were checked.
	Files int
	// Manifests names the evidence that the verdicts rest on.
	Manifests []string
	// Host is the tree that they were checked against too, or nil.
	Host *Host
	// Hosts takes its place where there are several; see [Report.Combine].
	Hosts    []Verdict
	versions map[finding.Finding]*Versions
	// Ignored and Baselined count the findings that comments and the baseline have set aside.
	Ignored, Baselined int
	// Settings names the files of settings in use.
	Settings []string
	// Skipped lists what was left out on purpose.
	Skipped []Skipped
	// Uncovered names the modules that the code imports and the evidence says nothing or too little about.
	Uncovered []string
	// Notes are the caller's words for the summary.
	Notes Notes
	// Next is the suggested next step, or zero.
	Next Step
	// Undo is the command that takes back what was written, or nil.
	Undo []string
	// InRepository, if set, turns a file's name into that from its repository's root, which GitHub goes by.
	InRepository func(name string) string
}

// Notes are the parts of a summary that depend on what was checked. Each may be zero.
type Notes struct {
	// PrivateNames is what to call the names that nothing could check, as in "3 uses of private Acme names".
	PrivateNames string
	// WithoutHost is the sentence on what may have been missed where no host was read.
	WithoutHost string
	// Evidence takes the place of the sentence on manifests and hosts.
	Evidence string
	// LeftOut names what was not checked, beyond the files in Skipped.
	LeftOut []string
	// Blind says that the evidence covers none of the code's libraries.
	Blind bool
	// Caution returns a warning about the finished report, to follow the counts, or "".
	Caution func(*Report) string
}

func (r *Report) inRepository(name string) string {
	if r.InRepository == nil {
		return name
	}
	return r.InRepository(name)
}

// Host names the tree that a report holds for.
type Host struct {
	Name string `json:"name"`
	// Version is empty if the tree does not say.
	Version string `json:"version"`
	Path    string `json:"path"`
	// Unnamed says that Name only repeats the folder.
	Unnamed bool `json:"-"`
}

// Rewrite is a file's content before and after its rewrites.
type Rewrite struct{ Before, After []byte }

// Fix is what a run of "fix" did.
type Fix struct {
	// Preview says that nothing was written: the fixable findings are in a patch.
	Preview bool
	// Printed says that the result went to stdout, so there is nothing to undo.
	Printed bool
	// Done, if set, says what was written, in place of the count of Fixed.
	Done string
	// Fixed are the findings that were rewritten, at their old positions.
	Fixed []finding.Finding
	// Failed are the files that could not be written. They keep their findings.
	Failed []Failure
	// Verification is nil unless it was asked for.
	Verification *Verification
	// Tests is nil unless they were asked for.
	Tests *Tests
}

// Failure is a file that could not be written.
type Failure struct {
	File  string `json:"file"`
	Error string `json:"error"`
}

// Skipped is a file or folder that was not read.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Step is a command to suggest.
type Step struct {
	// Lead introduces the command, as in "to rewrite them, run".
	Lead string
	// Command holds the words of the command, not yet quoted.
	Command []string
}

// Style says how to print for people. Formats for programs ignore it.
type Style struct {
	Terminal
	// ListUnchecked prints each note and skipped path instead of counting them.
	ListUnchecked bool
	// Quiet prints the headlines of what needs attention, and nothing else.
	Quiet bool
	// Fold, if set, is the width to wrap at where there is no terminal.
	Fold int
}

// Fitted returns the style for a report that a person reads even from a file or a pipe.
func (s Style) Fitted() Style {
	s.Fold = 100
	return s
}

// Columns returns the width that lines are to fit, or 0 for any.
func (s Style) Columns() int { return cmp.Or(s.Width, s.Fold) }

// Format is one way to print a report.
type Format struct {
	Name  string
	Write func(io.Writer, *Report, Style) error
}

// Formats returns the values of --format, the default first.
func Formats() []Format {
	return []Format{{"text", Text}, {"json", JSON}, {"sarif", SARIF}, {"github", GitHub}}
}
