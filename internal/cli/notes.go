package cli

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
)

// summaryNotes words the parts of a summary that depend on the library, the languages and the files that were checked.
func summaryNotes(isHermes, hostMatters, runtimeOnly bool) (notes report.Notes) {
	older := "older versions of the library"
	if isHermes {
		older, notes.PrivateNames = "older Hermes", "private Hermes names"
	}
	notes.Caution = func(r *report.Report) string { return dropsOldSentence(r, older) }
	if hostMatters {
		notes.WithoutHost = "No host tree was read, so a move that no manifest lists is not seen."
	}
	if runtimeOnly {
		notes.LeftOut = []string{"test files that the plugin does not import"}
	}
	return notes
}

// dropsOldSentence warns that a rewrite, made or on offer, works only on hosts from after the move.
func dropsOldSentence(r *report.Report, older string) string {
	drops := func(f finding.Finding) bool { return f.Fixable && f.DropsOld }
	declines := func(f finding.Finding) bool { return f.Fixable && f.NoFallback }
	switch {
	case r.Fix != nil && !r.Fix.Preview && slices.ContainsFunc(r.Fix.Fixed, drops):
		if slices.ContainsFunc(r.Fix.Fixed, declines) {
			return "The fixed code no longer works on " + older + "."
		}
		remedy := "run undo and then fix --keep-old."
		if r.Fix.Printed { // an undo would take back some earlier fix
			remedy = "give the old source to fix --keep-old."
		}
		return "The fixed code no longer works on " + older + ". To serve both, " + remedy
	case slices.ContainsFunc(r.Findings, declines):
		return "A plain fix drops support for " + older + "."
	case slices.ContainsFunc(r.Findings, drops):
		return "A plain fix drops support for " + older + "; fix --keep-old serves both."
	}
	return ""
}
