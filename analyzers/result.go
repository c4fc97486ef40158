package analyzers

import (
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// Result is the outcome of a check. Its paths are relative to the working directory, with forward slashes.
type Result struct {
	// Findings describe the files as they are on disk, by file, line and column.
	Findings []Finding
	// Changes has the new content of each file with a fixable finding, by file.
	// That content has been parsed and checked again.
	Changes []rewrite.Change
	// Skipped lists what may hold source and was left out on purpose.
	Skipped []Skipped
}

// Finding is one problem at one place. It has the fields of the JSON report,
// which docs/commands.md describes with their values. Later releases may add values.
type Finding struct {
	File string `json:"file"`
	// Line and Column count from 1; columns count characters.
	Line   int `json:"line"`
	Column int `json:"column"`
	// Cell and CellLine are set in a notebook, and count from 1.
	Cell     int `json:"cell,omitempty"`
	CellLine int `json:"cell_line,omitempty"`
	// Rule is the kind of problem, such as "moved", "removed" or "unparsed".
	Rule string `json:"rule"`
	// Severity is "error", "warning" or "note".
	Severity string `json:"severity"`
	// Old and New are "module.name" paths; New is empty where there is no new home.
	Old string `json:"old"`
	New string `json:"new"`
	// Effect says how the break shows itself: "load", "call", "silent" or "types".
	Effect string `json:"effect"`
	// Fixable says that the file's entry in [Result.Changes] mends it.
	Fixable bool `json:"fixable"`
	// Message says what happened and what it costs. It stands without the other fields.
	Message string `json:"message"`
	// Decline and Reason say why an error is not rewritten, to programs and to people.
	Decline string `json:"decline,omitempty"`
	Reason  string `json:"reason,omitempty"`
	// Advice says what to do, or what else to do after the rewrite.
	Advice string `json:"advice,omitempty"`
	// Basis names what the verdict rests on, such as "manifest hermes".
	Basis string `json:"basis,omitempty"`
}

// Skipped is a file or folder that was not read.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func newResult(found *engine.Result) *Result {
	r := &Result{}
	for _, f := range found.Findings {
		r.Findings = append(r.Findings, Finding{
			File: f.File, Line: f.Line, Column: f.Column, Cell: f.Cell, CellLine: f.CellLine, Rule: string(f.Rule), Severity: string(f.Severity),
			Old: f.Old, New: f.New, Effect: string(f.Effect), Fixable: f.Fixable, Message: f.Message,
			Decline: string(f.Decline), Reason: f.Reason, Advice: f.Advice, Basis: f.Basis,
		})
	}
	for _, rw := range found.Rewrites {
		r.Changes = append(r.Changes, rewrite.Change{Path: rw.File, Before: rw.Before, After: rw.After})
	}
	for _, s := range scan.WorthNaming(found.Skipped) {
		r.Skipped = append(r.Skipped, Skipped(s))
	}
	return r
}
