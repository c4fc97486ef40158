package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Verification is what "fix --verify" found out about the rewrites.
type Verification struct {
	// Files counts the changed files that were checked.
	Files int
	// Errors are those that the rewrites would cause.
	Errors []NewError
	// OldErrors counts the errors that were there before and would remain.
	OldErrors int
	// Unverified are the changed files that could not be checked.
	Unverified []Skipped
	// Loads has an entry for each Python plugin that was tried.
	Loads []Load
}

// Load is how a plugin's trial load went without and with the rewrites.
type Load struct {
	Plugin  string `json:"plugin"`
	Before  string `json:"before"`
	After   string `json:"after"`
	Against string `json:"against,omitempty"`
	// Reason explains After, unless that is "loaded".
	Reason string `json:"reason,omitempty"`
	// Lines counts the rewritten lines of code, and LinesRan those that the load ran without an exception.
	Lines    int `json:"lines"`
	LinesRan int `json:"lines_ran"`
	// Extensions are the adapters and providers that were called, with the rewrites.
	Extensions []Extension `json:"extensions,omitempty"`
}

// doubt says why the load does not show that the rewrites work, or is "".
func (l Load) doubt() string {
	switch {
	case l.After == "not tried":
		return "was not tried"
	case l.After == "failed":
		return "still does not load"
	case l.After != "loaded":
		return "had an inconclusive trial"
	case slices.ContainsFunc(l.Extensions, func(x Extension) bool { return x.Outcome == Breaks }):
		return Breaks
	case slices.ContainsFunc(l.Extensions, func(x Extension) bool { return x.Outcome == Fails }):
		return "fails in a call"
	case l.LinesRan < l.Lines:
		return "has " + Count(l.Lines-l.LinesRan, "rewritten line") + " that its trial did not run"
	}
	return ""
}

// NewError is an error at its position in the rewritten content.
type NewError struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

// Verified reports whether all rewrites were shown to be right: the Go compiles, and each line of Python ran in a plugin that loaded.
func (v *Verification) Verified() bool {
	return v.Passed() && v.Files > 0 && v.OldErrors == 0 && len(v.doubts()) == 0
}

func (v *Verification) doubts() (doubts []string) {
	for _, l := range v.Loads {
		if doubt := l.doubt(); doubt != "" {
			doubts = append(doubts, Escape(l.Plugin)+" "+doubt)
		}
	}
	return doubts
}

// Passed reports whether the rewrites may be written: no check of them has failed, or found a new error.
func (v *Verification) Passed() bool { return len(v.Errors) == 0 && len(v.Unverified) == 0 }

// Verification prints the outcome of checking the rewritten code.
func (p *Printer) Verification(v *Verification) {
	p.EndBlock()
	for _, l := range v.Loads {
		outcome := l.After
		if l.After != "not tried" {
			outcome = fmt.Sprintf("%s before, %s after; %d of %s ran",
				l.Before, p.Verdict(l.After, l.Against), l.LinesRan, Count(l.Lines, "rewritten line"))
		}
		p.Line(p.Paint(Bold, Escape(l.Plugin)+":"), " trial load: ", outcome)
		p.detail("", l.Reason)
		p.Extensions(l.Extensions)
	}
	if len(v.Loads) > 0 {
		p.Sentence(Caveat(slices.ContainsFunc(v.Loads, func(l Load) bool { return len(l.Extensions) > 0 })))
	}
	for _, e := range v.Errors {
		position := Escape(e.File) + ":" + strconv.Itoa(e.Line) + ":" + strconv.Itoa(e.Column) + ":"
		p.Line(p.Paint(Bold, position), " ", p.Paint(Red, "after the rewrite:"), " ", Escape(e.Message))
	}
	for _, s := range v.Unverified {
		p.Line(p.Paint(Bold, Escape(s.Path)+":"), " ", p.Paint(Yellow, "not verified:"), " ", Escape(s.Reason))
	}
}

func verificationSentence(v *Verification) string {
	switch {
	case len(v.Errors) > 0:
		return fmt.Sprintf("Verification failed: the rewrites would cause %s.", Count(len(v.Errors), "new error"))
	case len(v.Unverified) > 0:
		return fmt.Sprintf("Verification is incomplete: %s could not be checked.", Count(len(v.Unverified), "changed file"))
	case v.Files == 0:
		return "There was no rewrite to verify."
	case len(v.doubts()) > 0:
		return fmt.Sprintf("Not verified: no new error was seen, but %s.", strings.Join(v.doubts(), ", and "))
	case v.OldErrors > 0:
		return fmt.Sprintf("Not verified: no new error was seen, but the code still has %s from before, which may hide others.", Count(v.OldErrors, "error"))
	}
	return fmt.Sprintf("Verified %s: no new errors.", Count(v.Files, "changed file"))
}

func (j *jsonWriter) verification(v *Verification) {
	j.raw(",\n \"verify\": {\"passed\": ")
	j.value(v.Passed())
	j.raw(`, "files": `)
	j.value(v.Files)
	j.raw(`, "old_errors": `)
	j.value(v.OldErrors)
	j.raw(`, "verified": `)
	j.value(v.Verified())
	jsonArray(j, "errors", v.Errors)
	jsonArray(j, "unverified", v.Unverified)
	jsonArray(j, "loads", v.Loads)
	j.raw("}")
}

// TrialCaveat says how little it shows that a plugin loads.
const TrialCaveat = "A trial load runs import and register only: that a plugin loads does not show that it works."

func verdictColor(verdict string) Color {
	return cmp.Or(map[string]Color{"loaded": Green, "failed": Red, "degraded": Yellow, "inconclusive": Yellow}[verdict], Dim)
}

// Verdict returns the outcome of a trial load in its colour, with what it was tried against, if that is known.
func (p *Printer) Verdict(load, against string) string {
	verdict := p.Paint(verdictColor(load), load)
	if against != "" {
		verdict += " (against the " + Escape(against) + ")"
	}
	return verdict
}
