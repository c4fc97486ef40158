package eval

import (
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// A cell is one variable or attribute. What it holds is in the state.
type cell struct {
	id int
	// ever is all that any path has stored. It stands in where this path has not, as for a closure that is followed later.
	ever value
}

// state is where one path through the program has got to. Copying it is cheap, and the zero state is unreachable.
type state struct {
	live  bool
	cells *trie
	// why holds the sites that decided that this path is taken, and decided those behind its latest branch, if that was certain.
	why, decided Cause
}

// A trie maps the ids of cells to values. Writing copies a path, so that states share what they have in common.
type trie struct {
	level int // of a leaf, 0
	below [fanOut]*trie
	value *value
}

const (
	fanBits = 3
	fanOut  = 1 << fanBits
)

func (t *trie) get(id int) value {
	if t == nil || id>>(fanBits*t.level) > 0 {
		return value{}
	}
	for t != nil && t.level > 0 {
		t = t.below[id>>(fanBits*(t.level-1))%fanOut]
	}
	if t == nil {
		return value{}
	}
	return *t.value
}

// raised returns the same map with at least that many levels.
func (t *trie) raised(level int) *trie {
	for t != nil && t.level < level {
		t = &trie{level: t.level + 1, below: [fanOut]*trie{t}}
	}
	return t
}

func (t *trie) set(id int, v value) *trie {
	level := 0
	if t != nil {
		level = t.level
	}
	for id>>(fanBits*level) > 0 {
		level++
	}
	return t.raised(level).put(level, id, &v)
}

func (t *trie) put(level, id int, v *value) *trie {
	out := &trie{level: level}
	if level == 0 {
		out.value = v
		return out
	}
	if t != nil {
		out.below = t.below
	}
	i := id >> (fanBits * (level - 1)) % fanOut
	out.below[i] = out.below[i].put(level-1, id, v)
	return out
}

// join returns the map in which each cell holds what it does in either. It looks only at where they differ.
func (t *trie) join(other *trie) *trie {
	switch {
	case t == other || other == nil:
		return t
	case t == nil:
		return other
	}
	t, other = t.raised(other.level), other.raised(t.level)
	out := &trie{level: t.level}
	if t.level == 0 {
		out.value = new(t.value.or(*other.value))
		return out
	}
	for i := range out.below {
		out.below[i] = t.below[i].join(other.below[i])
	}
	return out
}

// join returns the state of a place that both paths lead to.
func (s state) join(other state) state {
	switch {
	case !other.live:
		return s
	case !s.live:
		return other
	}
	return state{live: true, cells: s.cells.join(other.cells), why: s.why.with(other.why)}
}

func (r *runner) newCell() *cell {
	r.cellCount++
	return &cell{id: r.cellCount}
}

// load returns what a cell holds, which is no thing if it was never set.
func (r *runner) load(c *cell) value {
	if c == nil {
		return value{}
	}
	if v := r.cells.get(c.id); len(v.things) > 0 {
		return v
	}
	return c.ever
}

// store sets a cell. The value then also depends on whatever decided that this line runs.
func (r *runner) store(c *cell, v value) {
	if !r.live || len(v.things) == 0 {
		return
	}
	v = v.because(r.cause())
	c.ever = c.ever.or(v)
	r.cells = r.cells.set(c.id, v)
	r.noteHeld(v)
}

// A frame is one run of a module, a class body or a function.
type frame struct {
	source *Source
	scope  *syntax.Scope
	outer  *frame // where the function or class was defined
	vars   map[string]*cell
	// at is the statement that is running.
	at syntax.Node

	owner    *thing // the function or class
	self     *thing
	result   value
	yielded  value
	returned state
	loop     *loop
	handling *exception
}

type loop struct{ broken, continued state }

func (r *runner) attr(attrs *map[string]*cell, name string) *cell {
	c := (*attrs)[name]
	if c == nil {
		if *attrs == nil {
			*attrs = map[string]*cell{}
		}
		c = r.newCell()
		(*attrs)[name] = c
	}
	return c
}

// holder returns the frame that has a variable. Those of a comprehension are kept with the code around it.
func (f *frame) holder(sym *syntax.Symbol) *frame {
	for at := f; at != nil; at = at.outer {
		if at.scope == sym.Scope() {
			return at
		}
	}
	return nil
}

func (f *frame) module() *frame {
	for f.outer != nil {
		f = f.outer
	}
	return f
}

// variable returns the cell that a name, or any other binding, stands for.
func (r *runner) variable(n syntax.Node) *cell {
	sym := n.Symbol()
	if f := r.frame.holder(sym); f != nil {
		return r.attr(&f.vars, sym.Name())
	}
	return r.attr(&r.frame.vars, " "+n.Name())
}
