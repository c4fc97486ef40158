package engine

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/backup"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// maxRounds bounds how often a file is rewritten before it must have settled.
// A second round is needed when a module moves and then some of its names move again,
// and more where a fallback is unwrapped or a line is broken up first.
const maxRounds = 8

// A File is one that is checked, and its outcome.
type File struct {
	walk.File
	Findings []finding.Finding
	// Ignored counts the findings that comments have set aside.
	Ignored int
	// Rewrite is nil if nothing is fixable, or if no rewrites were asked for.
	Rewrite *Rewrite
	// Facts are those of the analyzer's report.
	Facts any

	lang *language
	// input is its content, if that is not on disk.
	input *Input
	// partial is set for a document that has source beyond its text.
	partial bool
}

// Read returns the file's content, in the memory of buf if it fits. Of a [Document] it returns the text.
func (f *File) Read(buf []byte) ([]byte, error) {
	src, _, err := f.read(buf)
	return src, err
}

func (f *File) read(buf []byte) (src []byte, partial bool, err error) {
	if f.isDocument() {
		doc, err := f.unpack()
		if err != nil {
			return nil, false, err
		}
		return append(buf[:0], doc.Text()...), doc.Partial(), nil
	}
	if f.input != nil {
		return append(buf[:0], f.input.Text...), false, nil
	}
	src, err = walk.Read(f.Path, buf, f.lang.MaxSize)
	return src, false, err
}

// worker checks files on one goroutine, reusing its memory.
type worker struct {
	// Only the latest analyzer of each language is kept: a project's files mostly come together.
	langs     map[*Language]*language
	analyzers map[*Language]Analyzer
	buf       []byte
}

func newWorker() *worker {
	return &worker{langs: map[*Language]*language{}, analyzers: map[*Language]Analyzer{}}
}

func (w *worker) check(f *File, keep bool) {
	src, partial, err := f.read(w.buf)
	if err != nil {
		f.Unreadable(err)
		return
	}
	w.buf, f.partial = src, partial
	kind := f.lang.Language
	if w.langs[kind] != f.lang {
		w.langs[kind], w.analyzers[kind] = f.lang, f.lang.NewAnalyzer()
	}
	f.Examine(w.analyzers[kind], src, keep)
}

// Examine analyzes src as the file's content and verifies its rewrite, which it keeps if asked to.
func (f *File) Examine(a Analyzer, src []byte, keep bool) {
	defer func() {
		if fault := recover(); fault != nil {
			f.Fail(fault)
		}
	}()
	report := a.Analyze(f.File, src)
	f.Findings, f.Ignored, f.Facts, f.Rewrite = report.Findings, report.Ignored, report.Facts, nil
	if len(report.Edits) == 0 {
		return
	}
	if f.Outside {
		refuse(f.Findings, finding.NotOurs.Because("a link leads to this file from outside the paths given"), "name "+f.Path+" itself")
		return
	}
	after, remaining, err := settle(a, f.File, src, report, keep)
	if err != nil {
		refuse(f.Findings, finding.FailedCheck.Because("the rewritten file failed its check: %v", err), "change it by hand")
		return
	}
	f.Rewritten(src, after, remaining, keep)
}

// Rewritten records the file's new content and the findings that remain in it. The content is kept only if asked for.
func (f *File) Rewritten(before, after []byte, remaining []finding.Finding, keep bool) {
	var next Document
	if f.isDocument() {
		old, doc, err := f.repack(before, after)
		if err != nil {
			refuse(f.Findings, finding.Spelling.Because("%v", err), "change that by hand, and run fix again")
			return
		}
		before, after, next = old.Raw(), doc.Raw(), doc
	}
	markFixedLater(f.Findings, remaining)
	if keep {
		if next != nil {
			remaining = next.Place(f.Name, remaining)
		}
		finding.Sort(remaining)
		change := backup.Change{Path: f.Path, Via: f.Name, Before: bytes.Clone(before), After: after}
		f.Rewrite = &Rewrite{Change: change, File: f.Name, Remaining: remaining}
	}
}

// Unreadable records that [File.Read] failed.
func (f *File) Unreadable(err error) {
	f.Findings, f.Facts = []finding.Finding{unreadable(f.Name, err)}, nil
}

// Fail records a fault of ours. It must not pass for a clean file, nor cost the user the other files' results.
func (f *File) Fail(fault any) {
	f.Findings, f.Rewrite = []finding.Finding{unreadable(f.Name, fmt.Errorf("internal error: %v", fault))}, nil
	f.Findings[0].Advice = "please report this; leave the file out with --exclude meanwhile"
}

// settle applies a report's edits and checks the result again, until nothing is left to rewrite.
func settle(a Analyzer, file walk.File, src []byte, report finding.Report, tidy bool) ([]byte, []finding.Finding, error) {
	declined := countErrors(a, slices.DeleteFunc(slices.Clone(report.Findings), func(f finding.Finding) bool { return f.Fixable }))
	for range maxRounds {
		after, err := rewrite.Apply(src, report.Edits)
		if t, ok := a.(Tidier); ok && tidy && err == nil {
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
		case countErrors(a, report.Findings) > declined:
			return nil, nil, errors.New("it would have a new error")
		default:
			return src, report.Findings, nil
		}
	}
	return nil, nil, errors.New("it would need rewriting again")
}

// countErrors counts the errors that a rewrite must not add to.
func countErrors(a Analyzer, findings []finding.Finding) (n int) {
	r, reveals := a.(Revealer)
	for _, f := range findings {
		if f.Severity == finding.Error && (!reveals || !r.Reveals(f.Rule)) {
			n++
		}
	}
	return n
}

// markFixedLater marks as fixable the errors that were declined at first and that a later round mended:
// one rewrite can clear the way for another. An error that remains is known by its path, and then by its line's text.
func markFixedLater(findings, remaining []finding.Finding) {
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
			f.Fixable, f.Decline, f.Reason, f.Advice = true, "", "", ""
		}
	}
}

func refuse(findings []finding.Finding, why finding.Decline, advice string) {
	for i := range findings {
		if f := &findings[i]; f.Fixable {
			f.Refuse(why, advice)
		}
	}
}
