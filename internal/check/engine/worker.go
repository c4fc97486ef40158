package engine

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/backup"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// maxRounds bounds how often a file is rewritten before it must have settled.
// A second round is needed when a module moves and then some of its names move again,
// and more where a fallback is unwrapped or a line is broken up first.
const maxRounds = 8

// A job is a file to check.
type job struct {
	source walk.File
	lang   *language
}

// worker checks files on one goroutine, reusing its memory.
type worker struct {
	// Only the latest analyzer of each language is kept: a project's files mostly come together.
	langs     map[manifest.Language]*language
	analyzers map[manifest.Language]analyzer
	rewrites  bool
	buf       []byte
	// ties are those of the file at hand, if it is checked for the second time.
	ties []finding.Tie
	// told holds the ties without a place that the outcomes have. Many files make each, and one is enough.
	told map[finding.Tie]bool
	// outcomes are those of the files that had anything to report.
	outcomes []outcome
}

// outcome is what is kept of one file.
type outcome struct {
	job
	findings []finding.Finding
	seams    []finding.Seam
	ties     []finding.Tie
	ignored  int
	rewrite  *Rewrite
}

func (o outcome) empty() bool {
	return len(o.findings) == 0 && len(o.seams) == 0 && len(o.ties) == 0 && o.ignored == 0 && o.rewrite == nil
}

func newWorker(rewrites bool) *worker {
	return &worker{
		langs: map[manifest.Language]*language{}, analyzers: map[manifest.Language]analyzer{},
		told: map[finding.Tie]bool{}, rewrites: rewrites,
	}
}

// take checks a file, and keeps its outcome if it has one.
func (w *worker) take(j job) {
	o := w.check(j)
	o.ties = slices.DeleteFunc(o.ties, func(tie finding.Tie) bool { return w.told[tie] })
	for _, tie := range o.ties {
		if tie.Place == "" {
			w.told[tie] = true
		}
	}
	if !o.empty() {
		w.outcomes = append(w.outcomes, o)
	}
}

func (w *worker) check(j job) outcome {
	file, lang := j.source, j.lang
	src, err := walk.Read(file.Path, w.buf, lang.maxSize)
	if err != nil {
		return outcome{job: j, findings: []finding.Finding{unreadable(file.Name, err)}}
	}
	w.buf = src
	if w.langs[lang.id] != lang {
		w.langs[lang.id], w.analyzers[lang.id] = lang, lang.newAnalyzer()
	}
	if a, ok := w.analyzers[lang.id].(tied); ok {
		a.Heed(w.ties)
	}
	o := examine(w.analyzers[lang.id], file, src, w.rewrites)
	o.job = j
	return o
}

// examine analyzes one file and verifies its rewrite, which it keeps if asked to.
func examine(a analyzer, file walk.File, src []byte, keep bool) (o outcome) {
	defer func() {
		// A fault of ours must not pass for a clean file, nor cost the user the other files' results.
		if fault := recover(); fault != nil {
			o = outcome{findings: []finding.Finding{unreadable(file.Name, fmt.Errorf("internal error: %v", fault))}}
			o.findings[0].Advice = "please report this; leave the file out with --exclude meanwhile"
		}
	}()
	report := a.Analyze(file, src)
	o = outcome{findings: report.Findings, seams: report.Seams, ties: report.Ties, ignored: report.Ignored}
	if len(report.Edits) == 0 {
		return o
	}
	if file.Outside {
		decline(o.findings, "a link leads to this file from outside the paths given", "name "+file.Path+" itself")
		return o
	}
	after, remaining, err := settle(a, file, src, report, keep)
	if err != nil {
		decline(o.findings, "the rewritten file failed its check: "+err.Error(), "change it by hand")
		return o
	}
	credit(o.findings, remaining)
	if keep {
		finding.Sort(remaining)
		change := backup.Change{Path: file.Path, Via: file.Name, Before: bytes.Clone(src), After: after}
		o.rewrite = &Rewrite{Change: change, File: file.Name, Remaining: remaining}
	}
	return o
}

// settle applies a report's edits and checks the result again, until nothing is left to rewrite.
func settle(a analyzer, file walk.File, src []byte, report finding.Report, tidy bool) ([]byte, []finding.Finding, error) {
	declined := 0
	for _, f := range report.Findings {
		if f.Severity == finding.Error && !f.Fixable {
			declined++
		}
	}
	for range maxRounds {
		after, err := rewrite.Apply(src, report.Edits)
		if t, ok := a.(tidier); ok && tidy && err == nil {
			after, err = t.Tidy(src, after)
		}
		if err != nil {
			return nil, nil, err
		}
		src = after
		report = a.Analyze(file, src)
		switch {
		case slices.ContainsFunc(report.Findings, func(f finding.Finding) bool { return f.Rule == finding.Unparsed }):
			return nil, nil, errors.New("it would not parse")
		case len(report.Edits) > 0:
		case finding.Count(report.Findings, finding.Error) > declined:
			return nil, nil, errors.New("it would have a new error")
		default:
			return src, report.Findings, nil
		}
	}
	return nil, nil, errors.New("it would need rewriting again")
}

// credit marks as fixable the errors that were declined at first and that a later round mended:
// one rewrite can clear the way for another. An error that remains is known by its path, and then by its line's text.
func credit(findings, remaining []finding.Finding) {
	declined := func(f finding.Finding) bool { return f.Severity == finding.Error && !f.Fixable }
	type line struct{ old, text string }
	mended, left := map[string]int{}, map[line]int{}
	for _, f := range findings {
		if declined(f) {
			mended[f.Old]++
		}
	}
	for _, f := range remaining {
		if declined(f) {
			mended[f.Old]--
			left[line{f.Old, f.Source}]++
		}
	}
	for i := range findings {
		switch f := &findings[i]; {
		case !declined(*f):
		case left[line{f.Old, f.Source}] > 0:
			left[line{f.Old, f.Source}]--
		case mended[f.Old] > 0:
			mended[f.Old]--
			f.Fixable, f.Reason, f.Advice = true, "", ""
		}
	}
}

func decline(findings []finding.Finding, reason, advice string) {
	for i := range findings {
		if f := &findings[i]; f.Fixable {
			f.Fixable, f.Reason, f.Advice = false, reason, advice
		}
	}
}
