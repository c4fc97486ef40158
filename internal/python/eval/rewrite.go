package eval

import (
	"slices"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A Spot is a position that is the same before and after a rewrite.
type Spot struct {
	Path   string
	Offset int
}

// Harm says what a rewrite would lose.
type Harm uint8

// The harms.
const (
	// WouldReach means that a line with a name that is still gone would run.
	WouldReach Harm = iota
	// WouldFail means that a line would raise some other exception.
	WouldFail
	// WouldSkip means that code which is written for the new version would no longer run.
	WouldSkip
	// WouldUnload means that nothing would import a module that a line reads.
	WouldUnload
	// WouldDiffer means that the old version would no longer run a line.
	WouldDiffer
)

// An Objection is one harm that a rewrite does.
type Objection struct {
	Harm Harm
	Spot Spot
	// What names the module, object or exception.
	What string
	// Blame holds the rewritten sites that cause it. With none, it is some rewrite in the file Path.
	Blame []Key
	Path  string
}

// A Rewrite is a program before and after some sites were changed.
type Rewrite struct {
	Before, After *Comparison
	// Changed reports whether a site of Before is one of them.
	Changed func(Key) bool
	// Spot maps an offset in a file of either program. All that an edit covers or inserts has one spot.
	Spot func(*Source, int) Spot
}

type siteSpot struct {
	Spot
	manifest.Symbol
}

type eventSpot struct {
	Spot
	action action
	object string
}

func (w Rewrite) sitesOf(run *Run) map[siteSpot]*Site {
	sites := map[siteSpot]*Site{}
	for _, s := range run.Sites {
		sites[siteSpot{w.end(Place{s.Source, s.Node}), s.Symbol}] = s
	}
	return sites
}

func (w Rewrite) end(p Place) Spot {
	if p.Source == nil {
		return Spot{}
	}
	return w.Spot(p.Source, p.Node.End()-1)
}

// spotOf leaves out what a use is of: a rewrite may rightly change that.
func (w Rewrite) spotOf(e *event) eventSpot {
	at := eventSpot{w.end(Place{e.source, e.node}), e.action, e.object}
	if e.action == uses {
		at.object = ""
	}
	return at
}

func (w Rewrite) eventsOf(run *Run) map[eventSpot]*event {
	events := map[eventSpot]*event{}
	for _, e := range run.events {
		if at := w.spotOf(e); e.action != holds && (events[at] == nil || e.detour.skips() < events[at].detour.skips()) {
			events[at] = e
		}
	}
	return events
}

func (w Rewrite) blame(why Cause) (keys []Key) {
	for _, s := range why {
		if w.Changed(s.Key) {
			keys = append(keys, s.Key)
		}
	}
	return keys
}

// Objections returns what the rewritten program would do worse on the bad version, and if asked on the good one.
func (w Rewrite) Objections(bothVersions bool) []Objection {
	good := sync.OnceValue(func() map[eventSpot]*event { return w.eventsOf(w.Before.Good()) })
	before, after := w.eventsOf(w.Before.Bad), w.eventsOf(w.After.Bad)
	objections := slices.Concat(w.newlyReached(), w.newStrays(good), w.newFailures(w.After.Bad, before, good), w.newlySkipped(after))
	if !bothVersions {
		return objections
	}
	after = w.eventsOf(w.After.Good())
	for _, e := range w.Before.Good().events {
		at := w.spotOf(e)
		if now := after[at]; e.action == uses && e.thing.answer.Differs && !e.thing.answer.Foreign && !e.thing.ghost && e.detour.skips() == 0 && (now == nil || now.detour.skips() > 0) {
			objections = append(objections, Objection{WouldDiffer, at.Spot, e.object, w.blame(e.why), e.source.Path})
		}
	}
	return append(objections, w.newFailures(w.After.Good(), good(), good)...)
}

// newlyReached objects to the failures that a rewrite lays open, unless they end as the rewritten one did.
func (w Rewrite) newlyReached() (objections []Objection) {
	if !w.After.Bad.Lacks() {
		return nil
	}
	bad, good := w.sitesOf(w.Before.Bad), w.sitesOf(w.Before.Good())
	for _, site := range w.After.Bad.Sites {
		at := siteSpot{w.end(Place{site.Source, site.Node}), site.Symbol}
		was := bad[at]
		if site.Presence != Absent || site.skips() > 0 || was != nil && was.skips() == 0 || was == nil && good[at] == nil {
			continue
		}
		now := w.After.Verdict(site.Key)
		var why Cause
		for _, old := range []*Site{was, good[at]} {
			for i := 0; old != nil && i < len(old.Reaches); i++ {
				why, was = why.with(old.Reaches[i].detour.causes()).with(old.Reaches[i].why), old
			}
		}
		blame := w.blame(why.without(Cause{bad[at], good[at]}))
		endedSo := func(key Key) bool {
			v := w.Before.Verdict(key)
			ends := v.Outcome == Raises && (v.Fails.Node.IsNil() || v.Fails.Node.Kind() == syntax.Raise) && v.Site.skips() == 0
			return ends || now.Outcome == Silent && !now.At.Node.IsNil() && w.end(v.At) == w.end(now.At)
		}
		harmless := w.Before.Verdict(was.Key).Broken() && (slices.ContainsFunc(blame, endedSo) || site.Raises == "" && now.Outcome == Silent)
		if (now.Broken() || w.losesUse(blame)) && !harmless && !w.Changed(was.Key) {
			objections = append(objections, Objection{WouldReach, at.Spot, site.Symbol.String(), blame, site.Source.Path})
		}
	}
	return objections
}

// losesUse reports whether the failure of some sites led to a use of one of the library's objects, and none is left.
func (w Rewrite) losesUse(keys []Key) bool {
	direct := func(e *event) bool {
		return e.action == uses && e.thing.kind == hosted && !e.thing.ghost && e.detour.depth() == 0
	}
	used := map[string]bool{}
	for _, key := range keys {
		for _, e := range w.Before.Bad.of(key) {
			if direct(e) {
				used[e.object] = true
			}
		}
	}
	for i := 0; i < len(w.After.Bad.events) && len(used) > 0; i++ {
		if e := w.After.Bad.events[i]; direct(e) {
			delete(used, e.object)
		}
	}
	return len(used) > 0
}

// newFailures objects to the other exceptions that a run has only after the rewrite.
func (w Rewrite) newFailures(run *Run, before map[eventSpot]*event, good func() map[eventSpot]*event) (objections []Objection) {
	for _, e := range run.events {
		at := w.spotOf(e)
		was := before[at]
		if e.action != fails && e.action != unloaded || e.detour.skips() > 0 || was != nil && (was.detour.skips() == 0 || len(e.why) == 0) {
			continue
		}
		o := Objection{Harm: WouldFail, Spot: at.Spot, What: e.object, Path: e.source.Path}
		for _, old := range []*event{was, good()[at]} {
			if old != nil {
				o.Blame = append(o.Blame, w.blame(old.why.with(old.detour.causes()))...)
			}
		}
		switch {
		case e.action == unloaded && was != nil:
			continue
		case e.action == unloaded:
			o.Harm, o.Blame = WouldUnload, nil
			for _, s := range w.Before.Good().Sites {
				if w.Changed(s.Key) && dotted.Within(s.Symbol.Module, e.object) && s.Node != e.node {
					o.Blame = append(o.Blame, s.Key)
				}
			}
		case e.thing != nil:
			o.Path = e.thing.frame.source.Path // the module that lacks the name
		}
		objections = append(objections, o)
	}
	return objections
}

// newStrays objects where a rewrite leads to the read of a name from a module that it has not moved to.
func (w Rewrite) newStrays(good func() map[eventSpot]*event) (objections []Objection) {
	known := map[Spot]bool{}
	for _, stray := range w.Before.Strays() {
		known[w.end(stray.Place)] = true
	}
	for _, stray := range w.After.Strays() {
		if at := w.end(stray.Place); !known[at] {
			o := Objection{Harm: WouldReach, Spot: at, What: stray.After, Path: at.Path}
			if was := good()[w.spotOf(stray.good)]; was != nil {
				o.Blame = w.blame(was.why)
			}
			objections = append(objections, o)
		}
	}
	return objections
}

// newlySkipped objects where a failure leads to code for the new version, which would no longer run.
func (w Rewrite) newlySkipped(after map[eventSpot]*event) (objections []Objection) {
	for _, e := range w.Before.Bad.events {
		if e.action != uses && e.action != loads && e.action != chooses || e.detour.skips() > 0 || e.action == uses && (e.thing.kind != hosted || e.thing.ghost) {
			continue
		}
		at, blame := w.spotOf(e), w.blame(e.why)
		if now := after[at]; len(blame) == 0 || now != nil && now.detour.skips() == 0 && now.detour.depth() <= e.detour.depth() {
			continue
		}
		// The same object in both branches means that each version is called in its own way.
		inBoth := func(key Key) bool {
			return slices.ContainsFunc(only(w.Before.Good(), w.Before.Bad, key, e.action), func(old *event) bool {
				return e.action == loads || e.callsOtherwise(old)
			})
		}
		turns := func(key Key) bool { return e.turnsTo(w.Before.Bad.sites[key]) }
		replaces := e.action == uses && slices.ContainsFunc(e.why, func(s *Site) bool { return s.Removed && s.Presence == Absent })
		if replaces || e.action == uses && e.thing.answer.Differs || slices.ContainsFunc(blame, inBoth) || slices.ContainsFunc(blame, turns) {
			objections = append(objections, Objection{WouldSkip, at.Spot, e.object, blame, e.source.Path})
		}
	}
	return objections
}
