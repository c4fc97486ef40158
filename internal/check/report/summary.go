package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// namedSkips is how many skipped paths a summary names.
const namedSkips = 3

// Summary says what was found, on what evidence, what was not checked, and what to do next.
func (p *Printer) Summary(r *Report) {
	t := tallyOf(r.Findings)
	if r.Fix != nil && !r.Fix.Preview {
		p.Sentence(cmp.Or(r.Fix.Done, fixedSentence(r.Fix)))
	}
	if r.Fix != nil && r.Fix.Verification != nil {
		p.Sentence(verificationSentence(r.Fix.Verification))
	}
	if r.Fix != nil && r.Fix.Tests != nil {
		p.Sentence(testsSentence(r.Fix.Tests))
	}
	p.Sentence(countsSentence(r, t))
	for _, sentence := range verdictSentences(r) {
		p.Sentence(sentence)
	}
	if r.Notes.Caution != nil {
		p.Sentence(r.Notes.Caution(r))
	}
	p.Sentence(setAsideSentence(r))
	p.Coverage(r)
	p.Step(r.Next)
	if len(r.Undo) > 0 {
		p.Sentence("To take the fix back:")
		p.Command(r.Undo)
	}
}

// Coverage says what the verdicts rest on, and what was not checked.
func (p *Printer) Coverage(r *Report) {
	p.Sentence(cmp.Or(r.Notes.Evidence, evidenceSentence(r)))
	p.Sentence(uncheckedSentence(r, tallyOf(r.Findings), p.ListUnchecked))
}

type tally struct {
	errors, warnings, fixable, unchecked int
	unparsedFiles                        int
}

func tallyOf(findings []finding.Finding) tally {
	t := tally{
		errors:   finding.Count(findings, finding.Error),
		warnings: finding.Count(findings, finding.Warning),
	}
	lastUnparsed := ""
	for i := range findings {
		switch f := &findings[i]; {
		case f.Fixable:
			t.fixable++
		case f.Rule == finding.Unchecked:
			t.unchecked++
		case f.Rule == finding.Unparsed && f.File != lastUnparsed:
			t.unparsedFiles++
			lastUnparsed = f.File
		}
	}
	return t
}

func fixedSentence(fix *Fix) string {
	text := "Changed nothing."
	if len(fix.Fixed) > 0 {
		files := 0
		for i := range fix.Fixed {
			if i == 0 || fix.Fixed[i].File != fix.Fixed[i-1].File {
				files++
			}
		}
		text = fmt.Sprintf("Fixed %s in %s.", Count(len(fix.Fixed), "reference"), Count(files, "file"))
	}
	if len(fix.Failed) > 0 {
		text += fmt.Sprintf(" Could not write %s.", Count(len(fix.Failed), "file"))
	}
	return text
}

func countsSentence(r *Report, t tally) string {
	if r.Files == 0 && len(r.Findings) == 0 {
		return "No file was checked."
	}
	text := "No errors"
	if t.errors > 0 {
		text = Count(t.errors, "error")
	}
	if t.warnings > 0 {
		text += " and " + Count(t.warnings, "warning")
	}
	if r.Fix != nil && !r.Fix.Preview {
		text += " left"
	} else {
		text += " found"
	}
	text += " in " + Count(r.Files, "file")
	switch {
	case r.Notes.Blind:
		text += ", but none of the libraries that the code imports was checked"
	case t.fixable > 0 && r.Fix != nil && r.Fix.Preview:
		text += fmt.Sprintf("; the patch fixes %d", t.fixable)
	case t.fixable > 0:
		text += fmt.Sprintf("; %d can be rewritten", t.fixable)
	}
	return text + "."
}

func setAsideSentence(r *Report) string {
	var parts, sentences []string
	if r.Ignored > 0 {
		parts = append(parts, Count(r.Ignored, "finding")+" by ignore comments")
	}
	if r.Baselined > 0 {
		parts = append(parts, Count(r.Baselined, "finding")+" by the baseline")
	}
	if len(parts) > 0 {
		sentences = append(sentences, "Set aside: "+strings.Join(parts, ", ")+".")
	}
	if len(r.Settings) > 0 {
		sentences = append(sentences, "Settings: "+strings.Join(r.Settings, ", ")+".")
	}
	return strings.Join(sentences, " ")
}

func evidenceSentence(r *Report) string {
	noun := "manifest "
	if len(r.Manifests) > 1 {
		noun = "manifests "
	}
	text := "Evidence: " + noun + strings.Join(r.Manifests, ", ")
	if len(r.Hosts) > 0 {
		var paths []string
		for _, h := range r.Hosts {
			paths = append(paths, h.Path)
		}
		return text + ", and the source in " + strings.Join(paths, ", ") + ". The verdicts hold for those trees."
	}
	if r.Host != nil {
		name := r.Host.Name
		if r.Host.Unnamed {
			name = "the source"
		}
		return text + ", and " + name + " in " + r.Host.Path + ". The verdicts hold for that tree."
	}
	return text + ". " + cmp.Or(r.Notes.WithoutHost, "A move that no manifest lists is not seen.")
}

func uncheckedSentence(r *Report, t tally, listed bool) string {
	var parts []string
	if t.unparsedFiles > 0 {
		parts = append(parts, Count(t.unparsedFiles, "file")+" that could not be read or parsed")
	}
	if t.unchecked > 0 {
		what := " of " + cmp.Or(r.Notes.PrivateNames, "the library's private names")
		if r.Host != nil || len(r.Hosts) > 0 {
			what = " of names that reading the host cannot confirm"
		}
		parts = append(parts, Count(t.unchecked, "use")+what)
	}
	parts = append(parts, r.Notes.LeftOut...)
	if len(r.Skipped) > 0 {
		parts = append(parts, skippedPhrase(r.Skipped))
	}
	if len(parts) == 0 {
		return ""
	}
	text := "Not checked: " + strings.Join(parts, "; ") + "."
	if !listed && (t.unchecked > 0 || len(r.Skipped) > namedSkips) {
		text += " List them with --list-unchecked."
	}
	return text
}

func skippedPhrase(skipped []Skipped) string {
	var names []string
	for _, s := range skipped[:min(len(skipped), namedSkips)] {
		names = append(names, s.Path+" ("+s.Reason+")")
	}
	text := "skipped " + strings.Join(names, ", ")
	if more := len(skipped) - len(names); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

// Count returns a number with its regular noun: "1 file", "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
