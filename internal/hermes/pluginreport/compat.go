package pluginreport

import (
	"cmp"
	"io"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
)

// Compat is the report of "plugins compat".
type Compat struct {
	// RemovalDate is when the old paths stop working, as YYYY-MM-DD, or empty.
	RemovalDate string
	InEffect    bool
	// Plugins holds each plugin's findings by its name. Files are relative to the plugin.
	Plugins map[string][]finding.Finding
}

// removedSuffix follows the old path in "new", where there is no new one.
// Readers of upstream's JSON know it.
const removedSuffix = " (removed; no replacement — vendor a copy)"

type compatHit struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Old  string `json:"old"`
	New  string `json:"new"`
	// Error is our addition, for a file that could not be checked.
	Error string `json:"error,omitempty"`
	// Rule and Message are ours too, for a method or call, of which Old and New say too little.
	Rule    finding.Rule `json:"rule,omitempty"`
	Message string       `json:"message,omitempty"`
}

// CompatJSON prints the object of upstream's "hermes plugins compat --json",
// with its key order and indentation. Notes and plugins without hits are left out.
func CompatJSON(w io.Writer, c *Compat) error {
	object := struct {
		RemovalDate *string                `json:"removal_date"`
		InEffect    bool                   `json:"in_effect"`
		Plugins     map[string][]compatHit `json:"plugins"`
	}{InEffect: c.InEffect, Plugins: map[string][]compatHit{}}
	if c.RemovalDate != "" {
		object.RemovalDate = &c.RemovalDate
	}
	for name, findings := range c.Plugins {
		if hits := compatHits(findings); len(hits) > 0 {
			object.Plugins[name] = hits
		}
	}
	return report.IndentedJSON(w, object)
}

// compatHits has no columns, so two uses of a name on one line are one hit.
func compatHits(findings []finding.Finding) []compatHit {
	var hits []compatHit
	for i := range findings {
		f := &findings[i]
		hit := compatHit{File: f.File, Line: max(f.Line, 1), Old: f.Old, New: f.New}
		switch {
		case f.Severity == finding.Note:
			continue
		case f.Old == "":
			hit.Error = f.Message
		case f.Rule.AboutMembers():
			hit.New, hit.Rule, hit.Message = cmp.Or(f.New, f.Old+" (changed)"), f.Rule, f.Message
		case f.New == "":
			hit.New = f.Old + removedSuffix
		}
		hits = append(hits, hit)
	}
	slices.SortStableFunc(hits, func(a, b compatHit) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Old, b.Old))
	})
	return slices.Compact(hits)
}
