// Package finding defines what a check reports. A finding is a plain value:
// analyzers make them and report formats print them, whatever the language.
package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Rule names the kind of problem.
type Rule string

// The rules.
const (
	Moved        Rule = "moved"         // a use of a name that has a new home
	Removed      Rule = "removed"       // a use of a name that has none
	Missing      Rule = "missing"       // a use of a name that the host lacks and no manifest lists
	Patch        Rule = "patch"         // a patch on a moved or removed name
	Member       Rule = "member"        // a use of a method, field or attribute that is gone
	Signature    Rule = "signature"     // a call that no longer binds, or binds to other parameters
	Override     Rule = "override"      // a method that refuses what its caller passes, is never called again, or is missing
	Build        Rule = "build"         // any other compile error, or what else stands between Go code and its build
	Unparsed     Rule = "unparsed"      // a file that could not be read or parsed
	Stub         Rule = "stub"          // a test's stand-in for an old module
	InString     Rule = "in-string"     // code inside a string that uses an old path
	SourcePath   Rule = "source-path"   // a path into the host's source files
	BadIgnore    Rule = "bad-ignore"    // an ignore comment that has no effect
	UnusedIgnore Rule = "unused-ignore" // one that covers no finding
	Fallback     Rule = "fallback"      // a fallback to an old path, where its removal was asked for
	Unchecked    Rule = "unchecked"     // a private name that nothing could check
)

// Severity says whether a finding fails the run.
type Severity string

// The severities. An error always fails a run, a warning only a strict one.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Effect says how a break shows itself.
type Effect string

// The effects.
const (
	Load   Effect = "load"   // fails when the file is imported
	Call   Effect = "call"   // fails when the line is reached
	Silent Effect = "silent" // guarded or probed, so a feature just stops
	Types  Effect = "types"  // only a type checker sees it
)

// Finding is one problem at one place. The JSON names are a public contract.
type Finding struct {
	// File is relative to the working directory, with forward slashes.
	File string `json:"file"`
	// Line and Column count from 1; columns count characters.
	Line   int `json:"line"`
	Column int `json:"column"`
	// Cell and CellLine are set in a notebook. They count from 1, and cells of every kind count.
	Cell     int      `json:"cell,omitempty"`
	CellLine int      `json:"cell_line,omitempty"`
	Rule     Rule     `json:"rule"`
	Severity Severity `json:"severity"`
	// Old and New are "module.name" paths; New is empty where there is no new home.
	Old     string `json:"old"`
	New     string `json:"new"`
	Effect  Effect `json:"effect"`
	Fixable bool   `json:"fixable"`
	// Message says what happened and what it costs. It stands without the other fields.
	Message string `json:"message"`
	// Decline and Reason say why an error is not rewritten, to programs and to people.
	Decline Code   `json:"decline,omitempty"`
	Reason  string `json:"reason,omitempty"`
	// Advice says what to do, or what else to do after the rewrite.
	Advice string `json:"advice,omitempty"`
	// Basis names what the verdict rests on, such as "manifest hermes".
	Basis string `json:"basis,omitempty"`

	// Upcoming says that the old path still works on the host, and breaks on its upgrade.
	Upcoming bool `json:"-"`
	// DropsOld says that the rewrite will not work on hosts from before the move.
	DropsOld bool `json:"-"`
	// Value is the expression that stands for a removed constant.
	Value string `json:"-"`
	// NoFallback says that --keep-old would decline it, so that flag is no remedy.
	NoFallback bool `json:"-"`
	// Source is the text of the line, as UTF-8. It is empty for a very long line.
	Source string `json:"-"`
	// Offset is the byte at which the finding starts, and Covered the text that it is about, as UTF-8.
	Offset  int    `json:"-"`
	Covered string `json:"-"`
	// In a notebook, Source and Covered are as the cell shows them. CellColumn is then the column
	// in Source, and Escapes how many more characters the file takes to spell Covered.
	CellColumn, Escapes int `json:"-"`
}

// Width returns the number of characters that the finding covers in its file.
func (f *Finding) Width() int { return utf8.RuneCountInString(f.Covered) + f.Escapes }

// InCell returns "cell 2, line 3: " for a finding in a notebook's cell, and otherwise "".
func (f *Finding) InCell() string {
	if f.Cell == 0 {
		return ""
	}
	return fmt.Sprintf("cell %d, line %d: ", f.Cell, f.CellLine)
}

// LongestSource is the length of the longest line that is kept as a Source.
const LongestSource = 2000

// Happened returns the start of a message: where old went, or with no new path that it is gone.
func Happened(oldPath, newPath string) string {
	if newPath == "" {
		return oldPath + " was removed"
	}
	return oldPath + " moved to " + newPath
}

// Join joins the clauses that are not empty.
func Join(clauses ...string) string {
	return strings.Join(slices.DeleteFunc(clauses, func(s string) bool { return s == "" }), "; ")
}

// Sort puts findings in report order: by file, line and column.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(a.File, b.File),
			cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Column, b.Column),
			cmp.Compare(a.Old, b.Old),
		)
	})
}

// Count returns how many findings have the given severity.
func Count(findings []Finding, severity Severity) int {
	n := 0
	for i := range findings {
		if findings[i].Severity == severity {
			n++
		}
	}
	return n
}
