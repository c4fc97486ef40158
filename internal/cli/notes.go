package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/python/site"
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

// mentionUncovered names the imported libraries that the evidence does not cover, where that would come as a surprise.
func (f *checkFlags) mentionUncovered(r *report.Report) {
	if f.coverage == nil || f.upgrade != nil {
		return
	}
	roots, all := f.coverage.Uncovered()
	if len(roots) == 0 || all && (hasErrors(r.Findings) || r.Baselined > 0) {
		return
	}
	r.Uncovered, r.Notes.Blind = roots, all
	r.Notes.LeftOut = append(r.Notes.LeftOut, "the imports of "+someOf(roots))
	if paths := f.projects.args; all && len(r.Next.Command) == 0 {
		other := f.scanFlags
		other.hosts = []hostFlag{"ENVIRONMENT"}
		if prefix := site.FindProject(paths[0]).Prefix; prefix != "" && len(f.hosts) == 0 {
			other.hosts[0] = hostFlag(disk.DisplayPath(prefix))
		}
		r.Next = report.Step{Lead: `for a new version of one, run "hermes-compat upgrade NAME==VERSION". To check against an environment that has them:`, Command: other.command("check", paths)}
	}
}

// someOf lists the first few names, and counts the rest.
func someOf(names []string) string {
	const most = 6
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
