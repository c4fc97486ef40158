package eval

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Place is a node of a file.
type Place struct {
	Source *Source
	Node   syntax.Node
}

// Key identifies a site: the same expression may reach several names.
type Key struct {
	Node   syntax.Node
	Symbol manifest.Symbol
}

// A Site is a place where the program gets a name or module that differs between the versions.
type Site struct {
	Key
	Source *Source
	Answer
	// Raises is the exception that its absence raises, or "" if that only gives an answer, as hasattr does.
	Raises  string
	Reaches []*Reach

	order int
}

// Direct reports whether the run gets to the site with no answer of the version against it.
func (s *Site) Direct() bool {
	return slices.ContainsFunc(s.Reaches, func(r *Reach) bool { return r.detour.skips() == 0 && !r.detour.isFallback() })
}

// A Reach is one way in which a run gets to a site.
type Reach struct {
	detour *detour
	why    Cause
	// Catcher is the handler or with statement that would catch a failure. It is nil if nothing would, or if nothing is raised.
	Catcher Place
	// Named is where the name is written, if it gets here in a string.
	Named Place
	// Gate is an unknown test whose other branch gets the same object from where it is now.
	Gate Place
	// Outgrown says that a test of the version keeps the installed one from here, and every later one.
	Outgrown bool
}

// A detour is code that the run skipped, and followed afterwards. Nil is the run itself.
type detour struct {
	outer *detour
	// fork is the statement or expression at which the run went another way.
	fork syntax.Node
	// why holds the sites that caused the skip. With none, the code is dead on every version.
	why Cause
	// unsure marks a handler that other exceptions lead to as well, and fallback one that is for a version without some name.
	unsure, fallback bool
	// length counts the detours in the chain, and caused those that have a why.
	length, caused int
}

func (d *detour) depth() int {
	if d == nil {
		return 0
	}
	return d.length
}

// skips counts how often the version's answers kept the run from getting here.
func (d *detour) skips() int {
	if d == nil {
		return 0
	}
	return d.caused
}

// isFallback reports whether the way leads through code for a version that is neither of the two.
func (d *detour) isFallback() bool {
	return d != nil && (d.fallback && len(d.why) == 0 || d.outer.isFallback())
}

// forkOf returns the first fork on the way at which a site decided, or nil.
func (d *detour) forkOf(key Key) (fork syntax.Node) {
	for ; d != nil; d = d.outer {
		if slices.ContainsFunc(d.why, func(s *Site) bool { return s.Key == key }) {
			fork = d.fork
		}
	}
	return fork
}

// causes returns the sites behind all those skips.
func (d *detour) causes() (why Cause) {
	for ; d != nil; d = d.outer {
		why = why.with(d.why)
	}
	return why
}

// action is what an event does.
type action uint8

const (
	holds    action = iota // gets or stores one of the library's objects
	uses                   // calls it, subclasses it or hands it to unknown code
	calls                  // calls anything else, under a branch that a site decided
	loads                  // imports one of the program's modules
	chooses                // stores one of the program's functions, which imports the module in object
	fails                  // raises an exception that nothing catches; object says which
	unloaded               // reads a submodule that nothing has imported
	reads                  // reads a name from a module that a site chose
)

type eventKey struct {
	action action
	node   syntax.Node
	object string
}

// An event is something that a run does. Of several at one place, the nearest to the run itself is kept.
type event struct {
	eventKey
	source *Source
	detour *detour
	why    Cause
	// thing is the library's, if the event is about one.
	thing *thing
	// carried says that a site decided which object is used, and not just that the line runs.
	carried bool
	// handler is what would catch the failure of a read.
	handler syntax.Node
}

// A Run is what following a program against one version shows.
type Run struct {
	Sites []*Site
	// Escapes holds, for each split module that is handed to unknown code, the first place where it is.
	Escapes map[string]Place
	// Blind are the reads of an attribute of an unknown object.
	Blind []Blind
	// Stopped holds the files in which following was given up.
	Stopped map[*Source]bool
	// Subclasses, Replacements and Slips are what the program does with the library's classes and functions, beside its Sites.
	Subclasses   []*Subclass
	Replacements []Replacement
	Slips        []Slip

	// read counts how often an attribute was followed, and asMember how often as a member that differs.
	read, asMember map[syntax.Node]int
	sites          map[Key]*Site
	// got holds the names that each node has found in a module that differs.
	got    map[gotKey]bool
	events []*event
	byKey  map[eventKey]*event
	// bySite, failsBy and usesAt index the events, once that is needed.
	bySite, failsBy map[Key][]*event
	usesAt          map[syntax.Node][]*event
}

type gotKey struct {
	node syntax.Node
	name string
}

// Blind is the read of a name from an object that is not known.
type Blind struct {
	Place
	Name string
}

// runner makes a Run.
type runner struct {
	*Run
	state
	program Program
	world   World
	focus   *focus

	frame    *frame
	catchers *catcher
	detour   *detour
	// died holds why the path last ended, and diedUnsure whether another exception could have kept it going.
	died       Cause
	diedUnsure bool

	cellCount int
	things    map[manifest.Symbol]*thing
	externals map[string]value
	modules   map[string]*loaded
	imported  map[string]*cell
	// patched marks the names that the program has itself set on the library's modules.
	patched map[string]*cell
	// failed holds the sites of the library's modules whose import has failed.
	failed     map[string]Cause
	objects    map[objectKey]*thing
	subclasses map[syntax.Node]*Subclass
	slipped    map[syntax.Node]bool
	supplied   map[string]int
	shapes     map[syntax.Node]*shape
	// log lists the reaches of the running entry, in order.
	log  []logged
	sent []sent
	// touches counts the steps that depended on the version, and unknownCalls those that may raise anything.
	touches, unknownCalls int
	// oneOfSeveral says that what is being called is only one of the things that the callee may be.
	oneOfSeveral bool
	// loops counts the loops of unknown length that are running.
	loops int

	schedule
}

type logged struct {
	site  *Site
	reach *Reach
}

// follow follows a program against one version.
func follow(focus *focus, world World) *Run {
	r := &runner{
		Run: &Run{
			Escapes: map[string]Place{}, Stopped: map[*Source]bool{},
			read: map[syntax.Node]int{}, asMember: map[syntax.Node]int{},
			sites: map[Key]*Site{}, got: map[gotKey]bool{}, byKey: map[eventKey]*event{},
		},
		program: focus.program, world: world, focus: focus,
		things: map[manifest.Symbol]*thing{}, externals: map[string]value{}, modules: map[string]*loaded{},
		imported: map[string]*cell{}, failed: map[string]Cause{}, shapes: map[syntax.Node]*shape{},
		objects: map[objectKey]*thing{}, subclasses: map[syntax.Node]*Subclass{}, slipped: map[syntax.Node]bool{}, supplied: map[string]int{},
		schedule: newSchedule(),
	}
	r.followAll()
	return r.Run
}

// inFocus reports whether some code of a file can have to do with the difference between the versions.
func (r *runner) inFocus(source *Source, n syntax.Node) bool {
	return r.focus.covers(source, n.Start(), n.End())
}

func (r *runner) place(n syntax.Node) Place { return Place{r.frame.source, n} }

// cause returns the sites that decided that the run is here.
func (r *runner) cause() Cause {
	why := r.why
	for c := r.catchers; c != nil; c = c.outer {
		why = why.with(c.passed)
	}
	return why
}

func (r *runner) note(a action, n syntax.Node, object string, t *thing, why Cause) {
	key := eventKey{a, n, object}
	switch e := r.byKey[key]; {
	case e == nil:
		e = &event{eventKey: key, source: r.frame.source, detour: r.detour, why: why, thing: t}
		r.byKey[key], r.events = e, append(r.events, e)
	case r.detour.skips() < e.detour.skips():
		e.detour, e.why, e.thing = r.detour, why, t
	case r.detour.skips() == e.detour.skips():
		e.why = e.why.with(why)
	}
}

// noteHeld records that a site's outcome leaves one of the library's objects at hand.
func (r *runner) noteHeld(v value) {
	if len(v.why) == 0 {
		return
	}
	for _, t := range v.things {
		if t.kind == hosted && t.answer.Differs && !t.ghost {
			r.note(holds, r.frame.at, t.answer.Object, t, v.why)
		} else if t.kind == external {
			r.note(holds, r.frame.at, t.text, t, v.why)
		} else if t.kind == function {
			for _, n := range r.shapeOf(t.node.AsDef().Body).targets {
				if n.Kind() == syntax.Alias && n.Parent().Kind() == syntax.ImportFrom {
					r.note(chooses, r.frame.at, syntax.ImportedModule(n.Parent()), nil, v.why)
				}
			}
		}
	}
}

// use records that the code at n does something with a value.
func (r *runner) use(v value, n syntax.Node) {
	for _, t := range v.things {
		object := t.answer.Object
		if t.kind == external && len(v.why)+len(r.cause()) > 0 {
			object = t.text
		} else if t.kind != hosted || t.answer.Module {
			continue
		}
		r.note(uses, n, object, t, v.why.with(r.cause()))
		if len(v.why) > 0 {
			r.byKey[eventKey{uses, n, object}].carried = true
		}
	}
}

// reach records that the run gets to a site, and returns what would catch its failure.
func (r *runner) reach(key Key, answer Answer, raises string, why Cause, named Place) (*Site, *clause) {
	site := r.sites[key]
	if site == nil {
		site = &Site{Key: key, Source: r.frame.source, Answer: answer, Raises: raises, order: len(r.Sites)}
		r.sites[key], r.Sites = site, append(r.Sites, site)
		if answer.Presence == Present && key.Symbol.Name != "" {
			r.got[gotKey{key.Node, key.Symbol.Name}] = true
		}
	}
	r.touches++
	reach := &Reach{detour: r.detour, why: why.with(r.cause()), Named: named}
	var handler *clause
	if raises != "" {
		if handler = r.catching(raises); handler != nil {
			reach.Catcher = Place{handler.of.frame.source, handler.node}
		}
	}
	const mostReaches = 8
	alike := func(other *Reach) bool {
		return other.detour == reach.detour && other.Catcher == reach.Catcher && other.Named == named && other.Gate.Node.IsNil()
	}
	if i := slices.IndexFunc(site.Reaches, alike); i >= 0 {
		site.Reaches[i].why = site.Reaches[i].why.with(reach.why)
		return site, handler
	}
	if len(site.Reaches) < mostReaches || r.detour.skips() == 0 && handler == nil && len(site.Reaches) < 2*mostReaches {
		site.Reaches = append(site.Reaches, reach)
	}
	r.log = append(r.log, logged{site, reach})
	return site, handler
}

// gate marks the failures on each side of an unknown test whose object the other side gets.
func (r *runner) gate(test syntax.Node, one, other []logged) {
	for _, l := range slices.Concat(one, other) {
		if l.site.Member && l.site.Presence == Absent && l.reach.Gate.Node.IsNil() && asksLibrary(test) {
			l.reach.Gate = r.place(test)
		}
	}
	if len(one) == 0 || len(other) == 0 || asksSystem(test) {
		return
	}
	for range 2 {
		got := map[string]bool{}
		for _, l := range other {
			got[l.site.Object] = got[l.site.Object] || l.site.Presence != Absent
		}
		for _, l := range one {
			if l.site.Presence == Absent && got[l.site.Object] && l.reach.Gate.Node.IsNil() {
				l.reach.Gate = r.place(test)
			}
		}
		one, other = other, one
	}
}

// asksLibrary reports whether a test is about a version, or about what some object has.
func asksLibrary(test syntax.Node) bool {
	text := strings.ToLower(test.Text())
	return strings.Contains(text, "version") || strings.Contains(text, "hasattr(") || strings.Contains(text, "getattr(")
}

// asksSystem reports whether a test is about the machine or the settings, and so says nothing of the library's version.
func asksSystem(test syntax.Node) (asks bool) {
	test.Walk(func(n syntax.Node) bool {
		switch n.Name() {
		case "platform", "version_info", "environ", "getenv", "argv":
			asks = asks || n.First().Name() == "sys" || n.First().Name() == "os"
		}
		return !asks
	})
	return asks
}
