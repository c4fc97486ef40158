package analyze

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sort"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/eval"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// maxRounds bounds how often the files are rewritten before they must have settled.
// A second round is needed when a module moves and then some of its names move again,
// and more where a fallback is unwrapped or a line is broken up first.
const maxRounds = 8

// A group is files that are followed and rewritten together.
type group struct {
	*job
	mode   engine.Mode
	roots  []*engine.File
	isTest bool

	// frozen holds the files whose rewrite has failed its check, and why.
	frozen map[string]error
	quoted map[quotedRun]*eval.Comparison
	// told is what the fix has changed.
	told readers
}

// run gives the group's files their findings and their rewrites.
func (g *group) run() {
	defer func() {
		if fault := recover(); fault != nil {
			for _, f := range g.roots {
				if factsOf(f).follow {
					f.Fail(fault)
				}
			}
		}
	}()
	g.frozen, g.quoted, g.told = map[string]error{}, map[quotedRun]*eval.Comparison{}, newReaders()
	g.report(g.solve(map[string]*eval.Source{}, nil))
	g.quoted = nil
}

// solve returns the first and the last round of a rewrite that passes its check. Its arguments are those of newRound.
func (g *group) solve(sources map[string]*eval.Source, same *round) (first, last *round) {
	for {
		first = g.newRound(sources, same)
		if last = first.settle(); g.passesCheck(first, last) {
			return first, last
		}
	}
}

// settle rewrites until nothing is left to rewrite, and returns the last round.
func (r *round) settle() *round {
	for i := 0; ; i++ {
		next := r.rewrite()
		if next == nil {
			return r
		}
		if i == maxRounds {
			for _, p := range r.passes {
				if len(p.edits) > 0 {
					r.frozen[p.place.Path] = errors.New("it would need rewriting again")
				}
			}
			return r
		}
		r = next
	}
}

// rewrite plans the edits, and returns the round that they lead to, or nil if there are none.
// Where the result would do worse, the sites to blame are declined and the rest planned again.
func (r *round) rewrite() *round {
	for {
		sources, changed := maps.Clone(r.sources), false
		r.plan()
		for _, p := range r.passes {
			if len(p.edits) == 0 {
				continue
			}
			text, err := rewrite.Apply(p.file.Src, p.edits)
			parsed := syntax.Parse(text)
			if err == nil && len(parsed.Errors) > 0 {
				err = errors.New("it would not parse")
			}
			if err != nil {
				r.frozen[p.place.Path] = err
				return nil
			}
			sources[p.place.Path], changed = &eval.Source{Path: p.place.Path, File: parsed}, true
		}
		if !changed {
			return nil
		}
		next := r.newRound(sources, nil)
		if !r.veto(next) {
			return next
		}
	}
}

// veto declines the sites whose rewrite makes the next round worse, and reports whether there were any.
func (r *round) veto(next *round) (vetoed bool) {
	changed, inFile := map[eval.Key]*item{}, map[string][]*item{}
	before, after := map[*eval.Source]*shift{}, map[*eval.Source]*shift{}
	for _, p := range r.passes {
		if len(p.edits) == 0 {
			continue
		}
		before[p.source], after[next.sources[p.place.Path]] = newShift(p.edits), newShift(p.edits)
		for _, c := range p.items {
			if c.open() && !p.unwraps {
				changed[c.key()], inFile[p.place.Path] = c, append(inFile[p.place.Path], c)
			}
		}
	}
	if len(changed) == 0 {
		return false
	}
	w := eval.Rewrite{
		Before: r.moves, After: next.moves,
		Changed: func(key eval.Key) bool { return changed[key] != nil },
		Spot: func(source *eval.Source, offset int) eval.Spot {
			if s := after[source]; s != nil {
				offset = s.back(offset)
			} else if s := before[source]; s != nil {
				offset = s.start(offset)
			}
			return eval.Spot{Path: source.Path, Offset: offset}
		},
	}
	for _, o := range w.Objections(r.mode == engine.KeepOld) {
		blamed := inFile[o.Path]
		if len(o.Blame) > 0 {
			blamed = nil
			for _, key := range o.Blame {
				blamed = append(blamed, changed[key])
			}
		} else if len(blamed) == 0 {
			blamed = slices.Collect(maps.Values(changed))
		}
		for _, c := range blamed {
			if c.Reason.IsZero() {
				if r.sources[o.Spot.Path] == nil {
					r.source(o.Spot.Path)
				}
				c.refuse(objection(o, r.where(c.pass, o.Spot.Path, o.Spot.Offset)))
				vetoed = true
			}
		}
	}
	return vetoed
}

// objection words the harm that a rewrite would do at a place.
func objection(o eval.Objection, place string) (finding.Decline, string) {
	switch o.Harm {
	case eval.WouldReach:
		return finding.MakesWorse.Because("%s would then run, and it still uses %s", place, o.What), "change them together"
	case eval.WouldSkip:
		return finding.MakesWorse.Because("%s is written for the new version, and would no longer run", place),
			"add what is missing to the code for the new version"
	case eval.WouldUnload:
		return finding.MakesWorse.Because("%s reads %s, which only this import loads", place, o.What), `add "import ` + o.What + `" there, and run fix again`
	case eval.WouldDiffer:
		return finding.MakesWorse.Because("older versions would no longer run %s", place), ""
	}
	return finding.MakesWorse.Because("%s would then raise %s", place, o.What), "change them together"
}

// A shift maps the offsets of a file between before and after some edits.
type shift struct {
	edits []rewrite.Edit
	// starts holds where the text of each edit is afterwards.
	starts []int
}

func newShift(edits []rewrite.Edit) *shift {
	s := &shift{edits: slices.Clone(edits)}
	slices.SortStableFunc(s.edits, func(a, b rewrite.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	s.edits = slices.Compact(s.edits)
	grown := 0
	for _, e := range s.edits {
		s.starts = append(s.starts, e.Start+grown)
		grown += len(e.Text) - (e.End - e.Start)
	}
	return s
}

// start returns an offset from before the edits, or the start of the edit that covers it.
func (s *shift) start(offset int) int {
	if i := sort.Search(len(s.edits), func(i int) bool { return s.edits[i].End > offset }); i < len(s.edits) && s.edits[i].Start <= offset {
		return s.edits[i].Start
	}
	return offset
}

// back does the same for an offset from after the edits.
func (s *shift) back(offset int) int {
	i := sort.SearchInts(s.starts, offset+1) - 1
	if i < 0 {
		return offset
	}
	if past := offset - s.starts[i] - len(s.edits[i].Text); past >= 0 {
		return s.edits[i].End + past
	}
	return s.edits[i].Start
}

// passesCheck reports whether no rewritten file has more errors than it was to keep. It freezes those that have.
func (g *group) passesCheck(first, last *round) bool {
	kept, passes := map[string]int{}, true
	for _, p := range first.passes {
		kept[p.place.Path] = p.errors(true)
		if g.frozen[p.place.Path] != nil && len(p.edits) > 0 {
			return false
		}
	}
	for _, p := range last.passes {
		if p.errors(false) <= kept[p.place.Path] || first == last {
			continue
		}
		for _, edited := range first.passes {
			// If the file itself was not rewritten, any other may be the cause.
			if len(edited.edits) > 0 && (edited.place.Path == p.place.Path || first.sources[p.place.Path] == p.source) {
				g.frozen[edited.place.Path], passes = p.newError(), false
			}
		}
	}
	return passes
}

// A laterVeto is a decline that only a later round has found.
type laterVeto struct{ finding.Decline }

func (v laterVeto) Error() string { return v.String() }

// newError says why a rewritten file has more errors than it was to keep.
func (p *pass) newError() error {
	for _, c := range p.items {
		if c.Reason.Code == finding.MakesWorse {
			return laterVeto{c.Reason}
		}
	}
	return errors.New("it would have a new error")
}

func (g *group) report(first, last *round) {
	for _, p := range first.passes {
		f, after := g.files[p.place.Path], last.sources[p.place.Path]
		report := last.pass(after).report() // without what only follows from another file's error
		if after != p.source {
			for _, c := range p.items {
				c.keepsOld = g.mode == engine.Plain && c.open() && p.needsOld(c) && first.withKeepOld(c).IsZero()
			}
			remaining := report.Findings
			report = p.report()
			f.Findings = report.Findings
			f.Rewritten(p.file.Src, after.File.Src, remaining, g.opts.Rewrites)
		}
		f.Findings, f.Ignored = report.Findings, report.Ignored
		if !g.isTest {
			g.told.note(p)
		}
	}
}
