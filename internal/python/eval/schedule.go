package eval

import (
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// schedule holds the code that is still to be followed.
type schedule struct {
	// base is the state after all entries so far.
	base state
	// queue holds the detours, and the functions that were handed to unknown code.
	queue []func()
	// visited holds, for each block and rest of a block, the depth of the shortest detour on which it has run.
	visited map[syntax.Node]int
	called  map[syntax.Node]bool
	// defined holds the functions that nothing may have called, in the order of their files.
	defined map[*Source][]syntax.Node
	waiting map[syntax.Node]definition
	// madeOn holds, for a class, the shortest detour on which it was put to use.
	madeOn  map[*thing]definition
	escaped map[*thing]int
	later   map[laterKey]int
	results map[syntax.Node]*result
	active  map[syntax.Node]bool
	// budget is the number of steps after which the running entry calls no function again.
	steps, budget int
}

// A laterKey counts how often a function is handed to unknown code, in the run itself or after a skip.
type laterKey struct {
	def   syntax.Node
	skips int
}

// A definition is a function or class, with the path that led to it.
type definition struct {
	thing  *thing
	detour *detour
	why    Cause
}

func newSchedule() schedule {
	return schedule{
		base:    state{live: true},
		visited: map[syntax.Node]int{}, called: map[syntax.Node]bool{}, defined: map[*Source][]syntax.Node{}, waiting: map[syntax.Node]definition{},
		madeOn: map[*thing]definition{}, escaped: map[*thing]int{}, later: map[laterKey]int{}, results: map[syntax.Node]*result{}, active: map[syntax.Node]bool{},
	}
}

// followAll loads each root, and then calls its functions that nothing else has.
func (r *runner) followAll() {
	roots := r.program.Roots()
	for _, source := range roots {
		if path := modulePath(source); r.modules[path] == nil {
			r.enter(&frame{source: source}, nil, nil, source.File.Root(), func() { r.loadRoot(path, source) })
		}
		r.callRest(source)
	}
	for _, source := range roots { // a later root may have run more of an earlier one
		r.callRest(source)
	}
}

func (r *runner) callRest(source *Source) {
	for len(r.defined[source]) > 0 {
		defs := r.defined[source]
		r.defined[source] = nil
		for _, def := range defs {
			r.callUnlessCalled(def)
		}
	}
}

// callUnlessCalled follows a function with unknown arguments, after the functions of its file that may call it.
func (r *runner) callUnlessCalled(def syntax.Node) {
	d, ok := r.waiting[def]
	if !ok {
		return
	}
	delete(r.waiting, def)
	owner := d.thing.frame.owner
	r.callMentioners(def)
	if owner != nil && owner.kind == class {
		r.callMentioners(owner.node)
	}
	if r.called[def] {
		return
	}
	if made, ok := r.madeOn[owner]; ok {
		d.detour, d.why = made.detour, made.why
	}
	r.enter(d.thing.frame, d.detour, d.why, def, func() { r.callBlindly(d.thing) })
}

func (r *runner) callMentioners(def syntax.Node) {
	const mostMentions = 64
	count := 0
	for mention := range def.File().Named(def.Name()) {
		if count++; count > mostMentions {
			return
		}
		for outer := mention.Enclosing(syntax.FunctionDef); mention.Kind() != syntax.Ident && !outer.IsNil(); outer = outer.Enclosing(syntax.FunctionDef) {
			r.callUnlessCalled(outer)
		}
	}
}

// enter follows code that starts by itself, and then all that this has put off.
func (r *runner) enter(f *frame, d *detour, why Cause, code syntax.Node, follow func()) {
	r.start(f, d, why, code, follow)
	for i := 0; i < len(r.queue); i++ {
		r.queue[i]()
	}
	r.queue = nil
}

func (r *runner) start(f *frame, d *detour, why Cause, code syntax.Node, follow func()) {
	r.state, r.frame, r.catchers, r.detour = state{live: true, cells: r.base.cells, why: why}, f, nil, d
	r.patched = nil // it may run before the code that sets them
	r.allow(code)
	follow()
	if r.live && d.skips() == 0 {
		r.base.cells = r.base.cells.join(r.cells)
	}
}

// allow gives an entry a number of steps that grows with its size.
func (r *runner) allow(code syntax.Node) {
	r.log, r.sent, r.budget = nil, nil, r.steps+200_000+200*(code.End()-code.Start())
}

// firstVisit records that the code at n runs, and reports whether it has not on a way as short as this.
func (r *runner) firstVisit(n syntax.Node) bool {
	if depth, ok := r.visited[n]; ok && depth <= r.detour.depth() {
		return false
	}
	r.visited[n] = r.detour.depth()
	return true
}

// skip puts off code that does not run from the given state, to be followed on a detour unless it runs some other time.
func (r *runner) skip(code syntax.Node, from state, why Cause, unsure bool, follow func()) {
	if len(why) == 0 && !r.focus.covers(r.frame.source, code.Start(), code.Parent().End()) {
		return
	}
	d := &detour{outer: r.detour, fork: forkBefore(code, r.frame.at), why: why, unsure: unsure, length: r.detour.depth() + 1, caused: r.detour.skips() + min(len(why), 1)}
	if depth, ok := r.visited[code]; ok && depth <= d.length || !from.live {
		return
	}
	f, catchers := *r.frame, r.catchers.frozen()
	original := r.frame
	r.queue = append(r.queue, func() {
		r.detour = d
		if !r.firstVisit(code) {
			return
		}
		original.loop, original.handling, original.at = &loop{}, f.handling, code
		r.state, r.frame, r.catchers = from, original, catchers
		r.decided = why
		r.allow(code)
		follow()
	})
}

// forkBefore returns where the ways part if some code is skipped. The rest of a block is skipped by the statement before it.
func forkBefore(code, last syntax.Node) syntax.Node {
	switch block := code.Parent(); {
	case block.Kind() == syntax.Handler:
		return block.Parent()
	case block.Kind() != syntax.Block && block.Kind() != syntax.Module:
		return block
	case block.Parent().Kind() == syntax.Try && block.Parent().First() == block:
		return block.Parent()
	}
	for !last.IsNil() && last.Next() != code {
		last = last.Parent()
	}
	return last
}

// define notes a function, to be called if nothing else does.
func (r *runner) define(t *thing) {
	if d, ok := r.waiting[t.node]; ok && d.detour.depth() <= r.detour.depth() {
		return
	}
	if !r.called[t.node] && r.inFocus(r.frame.source, t.node) {
		r.waiting[t.node] = definition{t, r.detour, r.cause()}
		r.defined[r.frame.source] = append(r.defined[r.frame.source], t.node)
	}
}

// putToUse notes that a class gets an object or is handed on, so that its methods may run.
func (r *runner) putToUse(c *thing) {
	if made, ok := r.madeOn[c]; ok && made.detour.depth() <= r.detour.depth() {
		return
	}
	r.madeOn[c] = definition{c, r.detour, r.cause()}
	for _, base := range c.items {
		for _, t := range base.things {
			if t.kind == class {
				r.putToUse(t)
			}
		}
	}
}

// escape notes that unknown code gets a value at n, and may do anything with it.
func (r *runner) escape(v value, n syntax.Node) {
	r.use(v, n)
	for _, t := range v.things {
		if t.kind == hosted && t.answer.Split && r.detour.skips() == 0 && r.Escapes[t.text].Source == nil {
			r.Escapes[t.text] = r.place(n)
		}
		if t.kind < function || t.kind > dict {
			continue
		}
		if depth, ok := r.escaped[t]; ok && depth <= r.detour.depth() && t.kind < list || r.active[n] && t.kind >= list && ok {
			continue
		}
		r.escaped[t] = r.detour.depth()
		switch t.kind {
		case function:
			r.callLater(t, v.why)
		case class:
			r.putToUse(t)
			r.noteMade(t)
		case list, dict:
			was := r.active[n]
			r.active[n] = true
			items, _ := r.items(t)
			for _, item := range items {
				r.escape(item.because(v.why), n)
			}
			if !was {
				delete(r.active, n)
			}
		}
	}
}

// callLater has unknown code call a function, once the running entry has ended.
func (r *runner) callLater(t *thing, why Cause) {
	d, why := r.detour, why.with(r.cause())
	if !r.program.IsRoot(t.frame.source) || !r.inFocus(t.frame.source, t.node) && !isSmall(t.node) {
		return
	}
	// Each closure or bound method is a new thing, and may hand out the next.
	key := laterKey{t.node, min(d.skips(), 1)}
	if r.later[key]++; r.later[key] > fewTimes {
		return
	}
	r.queue = append(r.queue, func() { r.start(t.frame, d, why, t.node, func() { r.callBlindly(t) }) })
}
