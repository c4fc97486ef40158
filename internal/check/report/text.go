package report

import (
	"io"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// Text prints one headline per finding, with its details indented below it,
// and then a summary. A terminal also gets the line of source.
func Text(w io.Writer, r *Report, style Style) error {
	p := NewPrinter(w, style)
	p.report = r
	if style.Quiet {
		p.headlines(r)
		return p.Flush()
	}
	var fixed []finding.Finding
	if r.Fix != nil {
		fixed = r.Fix.Fixed
	}
	p.Findings(fixed, r.Findings, r.Fix)
	p.Skipped(r.Skipped)
	if r.Fix != nil && r.Fix.Verification != nil {
		p.Verification(r.Fix.Verification)
	}
	p.EndBlock()
	p.Summary(r)
	return p.Flush()
}

// Findings prints what a fix has rewritten, and then what is left. fix may be nil.
func (p *Printer) Findings(fixed, left []finding.Finding, fix *Fix) {
	for i := range fixed {
		p.rewritten("fixed", &fixed[i])
	}
	for i := range left {
		switch f := &left[i]; {
		case f.Rule == finding.Unchecked && !p.ListUnchecked:
			// Counted in the summary, so that it does not drown the errors.
		case f.Fixable && fix != nil && fix.Preview:
			p.rewritten("in the patch", f)
		default:
			p.Finding(f)
		}
	}
}

// Skipped lists what was left out, if that was asked for.
func (p *Printer) Skipped(paths []Skipped) {
	if p.ListUnchecked {
		for _, s := range paths {
			p.Line(p.Paint(Bold, Escape(s.Path)+":"), " ", p.Paint(Cyan, "skipped:"), " ", Escape(s.Reason))
		}
	}
}

// Finding prints one finding with its details.
func (p *Printer) Finding(f *finding.Finding) {
	if p.Interactive() {
		p.EndBlock()
	}
	p.Wrapped("", "  ", p.headline(f))
	if p.Interactive() {
		p.source(f)
	}
	p.detail("", beyondHeadline(f))
	p.detail("not rewritten: ", f.Reason)
	p.detail("advice: ", f.Advice)
	if p.Interactive() {
		p.EndBlock()
	}
}

func (p *Printer) headline(f *finding.Finding) string {
	label := ""
	if f.Severity != finding.Error {
		label = p.Paint(severityColor(f.Severity), string(f.Severity)+":") + " "
	}
	return p.position(f) + " " + label + p.subject(f) + Escape(p.report.tag(f))
}

// headlines prints one line for each error and warning, and why a verification failed.
func (p *Printer) headlines(r *Report) {
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Severity != finding.Note {
			p.Line(p.headline(f))
		}
	}
	if r.Fix != nil && r.Fix.Verification != nil && !r.Fix.Verification.Passed() {
		p.Verification(r.Fix.Verification)
	}
}

// beyondHeadline returns the message without what the headline has said. A
// message has to stand alone in other formats, so most begin by repeating it.
func beyondHeadline(f *finding.Finding) string {
	switch {
	case f.Old == "":
		return ""
	case f.New != "" || f.Rule == finding.Removed || f.Rule == finding.Member:
		return strings.TrimPrefix(f.Message, finding.Happened(f.Old, f.New)+"; ")
	}
	return f.Message
}

// rewritten prints a finding that is dealt with. Its advice still holds: it
// names, for one, the test stubs that the rewrite disconnects.
func (p *Printer) rewritten(label string, f *finding.Finding) {
	p.Wrapped("", "  ", p.position(f)+" "+p.Paint(Green, label+":")+" "+p.subject(f))
	p.detail("advice: ", f.Advice)
}

func (p *Printer) position(f *finding.Finding) string {
	// A finding about a whole file has no line; editors need one to jump to.
	line, column := max(f.Line, 1), max(f.Column, 1)
	return p.Paint(Bold, Escape(f.File)+":"+strconv.Itoa(line)+":"+strconv.Itoa(column)+":") + strings.TrimRight(" "+f.InCell(), " ")
}

func (p *Printer) subject(f *finding.Finding) string {
	if f.Old == "" {
		return Escape(f.Message)
	}
	old := p.Paint(severityColor(f.Severity), Escape(f.Old))
	switch {
	case f.New+f.Value != "":
		return old + " -> " + p.Paint(Green, Escape(f.New+f.Value))
	case f.Rule == finding.Removed, f.Rule == finding.Member:
		return old + " -> (removed)"
	case f.Rule == finding.Signature:
		return old + " (the call does not fit)"
	case f.Rule == finding.Override:
		return old + " (your class does not fit)"
	}
	return old
}

func (p *Printer) detail(label, text string) {
	if text != "" && p.Columns() == 0 {
		p.Line(Indent, label, Escape(text))
	} else if text != "" {
		p.Wrapped(Indent, Indent, label+Escape(text))
	}
}

func severityColor(s finding.Severity) Color {
	switch s {
	case finding.Error:
		return Red
	case finding.Warning:
		return Yellow
	default:
		return Cyan
	}
}
