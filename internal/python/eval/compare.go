package eval

import (
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// Outcome says what the absence of a name does to a program.
type Outcome uint8

// The outcomes.
const (
	// Unseen means that neither run got there with that name.
	Unseen Outcome = iota
	// Skipped means that only the other version runs the line.
	Skipped
	// Handled means that the code does as well another way.
	Handled
	// Gated means that an unknown test chooses between the line and one that gets the same object.
	Gated
	// Silent means that the failure is caught, or only asked about, and something no longer happens.
	Silent
	// Raises means that an exception gets out.
	Raises
)

// A Verdict is the outcome at one site, and the reason for it.
type Verdict struct {
	Outcome Outcome
	Site    *Site
	// At is the handler that hides the failure, or the test of a Gated one.
	At Place
	// Named is where the name is written, if it gets to the site in a string.
	Named Place
	// Lost is a use that no longer happens, and Object what it used. Fails is another line that now fails, as Failure says.
	Lost, Fails     Place
	Object, Failure string
	// Behind holds the failures that decide whether the line runs.
	Behind Cause
	// OldOnly says that the line runs only on the other version, though what runs in its place fails.
	OldOnly bool
}

// Broken reports whether the outcome is worse than on the other version.
func (v Verdict) Broken() bool { return v.Outcome >= Silent }

// A Comparison judges the failures of one run by a run on a version that has those names.
type Comparison struct {
	Bad *Run
	// Good makes its run when first called. Where nothing fails, that may be never.
	Good func() *Run
	// Unrelated says that nothing tells which of the two versions' names are one thing, so that any may stand in for another.
	Unrelated bool

	verdicts map[Key]*Verdict
}

// Compare follows a program against a version that has some names and one that lacks them.
func Compare(program Program, good, bad World) *Comparison {
	focus := newFocus(program, good, bad)
	c := &Comparison{Good: sync.OnceValue(func() *Run { return follow(focus, good) }), Bad: follow(focus, bad)}
	if c.Bad.Lacks() {
		c.Good() // it will be needed, and judging changes the suspects of the files that only it loads
	}
	return c
}

// Reversed returns the comparison that judges the good run by the bad one.
func (c *Comparison) Reversed() *Comparison {
	return &Comparison{Good: func() *Run { return c.Bad }, Bad: c.Good()}
}

// Lacks reports whether the run has asked for anything that its version may not have.
func (run *Run) Lacks() bool {
	return slices.ContainsFunc(run.Sites, func(s *Site) bool { return s.Presence != Present })
}

// of returns the events that a site had a part in.
func (run *Run) of(key Key) []*event {
	if run.bySite == nil {
		run.bySite, run.failsBy, run.usesAt = map[Key][]*event{}, map[Key][]*event{}, map[syntax.Node][]*event{}
		for _, e := range run.events {
			for _, site := range e.why {
				run.bySite[site.Key] = append(run.bySite[site.Key], e)
				if e.action == fails {
					run.failsBy[site.Key] = append(run.failsBy[site.Key], e)
				}
			}
			if e.action == uses || e.action == reads {
				run.usesAt[e.node] = append(run.usesAt[e.node], e)
			}
		}
	}
	return run.bySite[key]
}

// skips returns the fewest skips on any way to a site.
func (s *Site) skips() int {
	if s == nil {
		return 0
	}
	return slices.MinFunc(s.Reaches, func(a, b *Reach) int { return a.detour.skips() - b.detour.skips() }).detour.skips()
}

// depth returns the length of the shortest detour to a site.
func (s *Site) depth() int {
	return slices.MinFunc(s.Reaches, func(a, b *Reach) int { return a.detour.depth() - b.detour.depth() }).detour.depth()
}

// Runs reports whether the run itself gets to the site.
func (s *Site) Runs() bool { return s.depth() == 0 }

// Verdict judges the site of a name that the bad run's version lacks.
func (c *Comparison) Verdict(key Key) Verdict {
	if v := c.verdicts[key]; v != nil {
		return *v
	}
	if c.verdicts == nil {
		c.verdicts = map[Key]*Verdict{}
	}
	v := &Verdict{Outcome: Handled} // what a site that depends on itself sees
	c.verdicts[key] = v
	*v = c.judge(key)
	return *v
}

func (c *Comparison) judge(key Key) Verdict {
	site := c.Bad.sites[key]
	if site == nil && c.Bad.got[gotKey{key.Node, key.Symbol.Name}] {
		return Verdict{Outcome: Skipped} // on the bad version the line only ever asks the new home
	} else if site == nil {
		return c.judgeByOther(c.Good().sites[key])
	}
	v := Verdict{Outcome: Skipped, Site: site}
	for _, reach := range site.Reaches {
		one := c.judgeReach(site, reach)
		if one.Outcome > v.Outcome || one.Outcome == v.Outcome && len(one.Behind) < len(v.Behind) {
			v = one
		}
	}
	return v
}

// judgeByOther judges a site that only the good run has, as the module in a variable is another on the bad version.
func (c *Comparison) judgeByOther(site *Site) Verdict {
	if site == nil {
		return Verdict{}
	}
	v := Verdict{Outcome: Skipped, Site: site}
	for _, reach := range site.Reaches {
		why := reach.why.without(Cause{site})
		if len(why) == 0 {
			continue
		}
		if v.Behind = c.brokenOf(why, site); len(v.Behind) == 0 {
			return Verdict{Outcome: Skipped, Site: site}
		}
		v.Outcome = Silent
		if site.Raises != "" && reach.Catcher.Node.IsNil() {
			v.Outcome = Raises
		}
		v.At, v.Named = reach.Catcher, reach.Named
	}
	if v.Outcome == Skipped {
		v.Outcome = Unseen
	}
	return v
}

// brokenOf returns those of some sites, other than self, whose failure is not made up for.
func (c *Comparison) brokenOf(sites Cause, self *Site) (broken Cause) {
	for _, other := range sites {
		here := c.Bad.sites[other.Key]
		switch {
		case other.Key == self.Key:
		case here != nil && here.Presence != Absent:
		case here != nil && !here.Differs, c.Verdict(other.Key).Broken() && (here != nil || other.Presence != Absent):
			broken = append(broken, other)
		}
	}
	return broken
}

func (c *Comparison) judgeReach(site *Site, reach *Reach) Verdict {
	if reach.Outgrown {
		return Verdict{Outcome: Skipped, Site: site}
	}
	v := Verdict{Site: site, At: reach.Catcher, Named: reach.Named}
	for d := reach.detour; d != nil; d = d.outer {
		broken := c.brokenOf(d.why, site)
		sameObject := func(other *Site) bool { return other.Object == site.Object || other.Module || site.Module }
		replaced := d.fallback && site.Removed && len(broken) == 0 // the code tries its successor first
		if !replaced && (len(d.why) == 0 || len(broken) > 0 || d.unsure && !c.Unrelated && !slices.ContainsFunc(d.why, sameObject)) {
			v.Behind = v.Behind.with(broken)
			continue
		}
		// The version is known to take the other way. That must work, though.
		for _, other := range d.why {
			if e := c.newFailure(other.Key); e != nil && other.Presence != Absent && len(c.brokenOf(e.why, site)) == 0 {
				return Verdict{Outcome: Raises, Site: site, OldOnly: true, Fails: Place{e.source, e.node}, Failure: e.object}
			}
		}
		return Verdict{Outcome: Skipped, Site: site}
	}
	v.Behind = v.Behind.with(c.brokenOf(reach.why, site))
	switch {
	case !reach.Gate.Node.IsNil():
		v.Outcome, v.At = Gated, reach.Gate
		return v
	case site.Raises != "" && reach.Catcher.Node.IsNil():
		v.Outcome = Raises
		return v
	}
	v.Outcome = Silent
	if e := c.newFailure(site.Key); e != nil {
		v.Outcome, v.Fails, v.Failure = Raises, Place{e.source, e.node}, e.object
	} else if e := c.lost(site); e != nil {
		v.Lost, v.Object = Place{e.source, e.node}, e.object
	} else if c.knowsVersion(site) {
		v.Outcome = Handled
	}
	return v
}

// happens reports whether a run has an event, on a way that is as direct as that to a site.
func (run *Run) happens(key eventKey, site Key) bool {
	e := run.byKey[key]
	return e != nil && e.detour.skips() <= run.sites[site].skips()
}

// newFailure returns an exception that a site's outcome leads to in the bad run alone.
func (c *Comparison) newFailure(key Key) *event {
	c.Bad.of(key)
	for _, e := range c.Bad.failsBy[key] {
		if c.Bad.happens(e.eventKey, key) && !c.Good().happens(e.eventKey, key) {
			return e
		}
	}
	return nil
}

// only returns what one run does because of a site, and the other does not.
func only(run, other *Run, key Key, a action) (events []*event) {
	for _, e := range run.of(key) {
		if e.action == a && run.happens(e.eventKey, key) && !other.happens(e.eventKey, key) {
			events = append(events, e)
		}
	}
	return events
}

// lost returns something that the good run does because a site works, and that the bad run does not make up for.
func (c *Comparison) lost(site *Site) *event {
	gone, instead := only(c.Good(), c.Bad, site.Key, uses), only(c.Bad, c.Good(), site.Key, uses)
	madeUp := c.madeUp(site, gone, instead)
	isOther := func(e *event) bool {
		return e.thing.kind == hosted && !slices.ContainsFunc(c.Good().of(site.Key), func(old *event) bool { return old.object == e.object && c.Good().happens(old.eventKey, site.Key) })
	}
	for _, e := range gone {
		theirs := func(s *Site) bool { return s.Object == e.object && s.Key != site.Key && c.answers(s.Key, site) }
		switch {
		case e.thing.kind != hosted && !e.carried, madeUp(e), c.lostToOther(e, site):
		case e.object != site.Object && slices.ContainsFunc(e.why, theirs): // that site answers for it
		case c.Unrelated && len(instead) > 0:
		case e.object != site.Object && e.thing.answer.Removed && slices.ContainsFunc(instead, isOther): // that is used in its place
		default:
			return e
		}
	}
	if len(only(c.Bad, c.Good(), site.Key, calls)) == 0 {
		for _, e := range only(c.Good(), c.Bad, site.Key, calls) {
			if !c.lostToOther(e, site) {
				return e
			}
		}
	}
	return nil
}

// madeUp returns the test of whether the bad run uses an object in place of a use that is gone.
// What stands in for a use at its own fork does not also stand in for one at another.
func (c *Comparison) madeUp(site *Site, gone, instead []*event) func(*event) bool {
	type use struct {
		object string
		fork   syntax.Node
	}
	skippedBy := func(run *Run, e *event) use {
		if there := run.byKey[e.eventKey]; there != nil {
			return use{e.object, there.detour.forkOf(site.Key)}
		}
		return use{object: e.object}
	}
	wanted, made, spare := map[use]bool{}, map[use]bool{}, map[string]bool{}
	for _, e := range gone {
		wanted[skippedBy(c.Bad, e)] = true
	}
	for _, e := range instead {
		if u := skippedBy(c.Good(), e); e.detour.depth() <= site.depth() || c.Good().byKey[e.eventKey] == nil && e.carried {
			made[u], made[use{object: e.object}] = true, true
			spare[e.object] = spare[e.object] || u.fork.IsNil() || !wanted[u]
		}
	}
	return func(e *event) bool { return spare[e.object] || made[skippedBy(c.Bad, e)] }
}

// answers reports whether a site fails in the bad run by itself, and not only on a detour that another has caused.
func (c *Comparison) answers(key Key, other *Site) bool {
	site := c.Bad.sites[key]
	return site == nil || site.Presence == Absent && slices.ContainsFunc(site.Reaches, func(r *Reach) bool { return !slices.Contains(r.detour.causes(), other) })
}

// turnsTo reports whether an event is about the module to which a site's name has moved.
func (e *event) turnsTo(site *Site) bool {
	home := dotted.Parent(site.Object)
	return !site.Module && home != site.Symbol.Module && !site.Foreign &&
		(e.action == chooses && e.object == home || e.action == uses && e.thing.kind == hosted && dotted.Parent(e.thing.text) == home)
}

// lostToOther reports whether the bad run has an event on a detour that other sites have caused.
func (c *Comparison) lostToOther(e *event, site *Site) bool {
	there := c.Bad.byKey[e.eventKey]
	return there != nil && !slices.Contains(there.detour.causes(), site)
}

// knowsVersion reports whether the failure of a site leads to code that is written for the bad run's version.
func (c *Comparison) knowsVersion(site *Site) bool {
	good := only(c.Good(), c.Bad, site.Key, uses)
	return slices.ContainsFunc(c.Bad.of(site.Key), func(e *event) bool {
		if (e.turnsTo(site) || c.Unrelated && e.action == loads) && e.detour.depth() <= site.depth() && !c.Good().happens(e.eventKey, site.Key) {
			return true
		}
		if e.action != holds && e.action != uses || e.thing.ghost || e.detour.depth() > site.depth() {
			return false
		}
		return e.object == site.Object || !c.Good().happens(e.eventKey, site.Key) && e.thing.kind == hosted &&
			(e.thing.answer.Differs || slices.ContainsFunc(good, e.callsOtherwise))
	})
}

// callsOtherwise reports whether two events call one object with different arguments, as code for two versions of it does.
func (e *event) callsOtherwise(other *event) bool {
	arguments := func(call syntax.Node) string {
		return strings.Join(strings.Fields(call.Text()[call.Callee().End()-call.Start():]), "")
	}
	return e.action == uses && e.object == other.object && e.node.Kind() == syntax.Call && other.node.Kind() == syntax.Call && arguments(e.node) != arguments(other.node)
}

// DoesOtherwise reports whether the failure of a site leads to a call that is not made without it.
func (c *Comparison) DoesOtherwise(key Key) bool { return len(only(c.Bad, c.Good(), key, calls)) > 0 }

// A Stray is a name that is read from one module on the good version and from another on the bad, to which it has not moved.
type Stray struct {
	Place
	Before, After string
	// Object is where the name is on the bad version.
	Object string

	good *event
}

// providesFor reports whether the handler around a read asks for the name again.
func (e *event) providesFor(t *thing) (found bool) {
	if e.handler.Kind() == syntax.Handler {
		e.handler.Walk(func(n syntax.Node) bool {
			found = found || strings.Trim(n.Text(), `"'`) == dotted.Last(t.answer.Object)
			return !found
		})
	}
	return found
}

// Strays returns those of the two runs.
func (c *Comparison) Strays() (strays []Stray) {
	for _, e := range c.Bad.events {
		alsoBefore := func(old *event) bool {
			return old.action == reads && old.thing.answer.Object == e.thing.answer.Object && old.object != e.object
		}
		if e.action != reads || e.detour.skips() > 0 {
			continue
		}
		c.Good().of(Key{}) // makes usesAt
		if slices.ContainsFunc(c.Good().usesAt[e.node], alsoBefore) {
			continue
		}
		for _, old := range c.Good().usesAt[e.node] {
			if old.action == reads && c.Bad.byKey[old.eventKey] == nil && old.thing.answer.Object != e.thing.answer.Object && !old.thing.ghost && !e.providesFor(old.thing) {
				strays = append(strays, Stray{Place{e.source, e.node}, old.object, e.object, old.thing.answer.Object, old})
			}
		}
	}
	return strays
}
