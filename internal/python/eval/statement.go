package eval

import (
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// block follows a Block or Module, or the If of an elif.
func (r *runner) block(n syntax.Node) {
	switch {
	case !r.live || !n.Exists():
	case n.Kind() == syntax.If:
		r.firstVisit(n)
		r.statement(n)
	default:
		r.firstVisit(n)
		r.statements(n.First())
	}
}

// An exit is a branch of an unknown test that leaves the block, so that the rest of the block is its other branch.
type exit struct {
	test syntax.Node
	log  []logged
	rest int
}

func (r *runner) statements(n syntax.Node) {
	var exits, guards []exit
	for ; !n.IsNil(); n = n.Next() {
		before, why, logged := r.state, r.cause(), len(r.log)
		r.frame.at = n
		left := r.statement(n)
		if left && len(r.log) > logged && len(exits) < mostThings {
			exits = append(exits, exit{n.AsIf().Test, r.log[logged:], len(r.log)})
		}
		if left && syntax.Leaves(n.AsIf().Then) && len(guards) < mostThings {
			guards = append(guards, exit{n.AsIf().Test, nil, len(r.log)})
		}
		rest := n.Next()
		if r.live && !rest.IsNil() && n.Kind() >= syntax.If && n.Kind() <= syntax.Match {
			r.firstVisit(rest)
		} else if !r.live {
			if !rest.IsNil() {
				r.skip(rest, before, r.died.without(why), r.diedUnsure, func() { r.statements(rest) })
			}
			break
		}
	}
	for _, stmt := range guards {
		r.gateByVersion(stmt.test, nil, r.log[stmt.rest:])
	}
	for _, e := range exits {
		r.gate(e.test, e.log, r.log[e.rest:])
	}
}

// statement follows one, and reports whether it is an unknown test with a branch that leaves.
func (r *runner) statement(n syntax.Node) bool {
	r.steps++
	switch n.Kind() {
	case syntax.ExprStmt:
		if n.First().Kind() != syntax.String {
			r.eval(n.First())
		}
	case syntax.Assign:
		v := r.eval(n.Last())
		for target := n.First(); target != n.Last(); target = target.Next() {
			r.assign(target, v)
		}
	case syntax.AnnAssign:
		if r.annotation(n.Child(1)); n.Last().Exists() {
			r.assign(n.First(), r.eval(n.Last()))
		}
	case syntax.AugAssign:
		r.assign(n.First(), r.binary(n, r.eval(n.First()), r.eval(n.Last())))
	case syntax.Return:
		r.leave(n)
	case syntax.Raise:
		r.raiseStatement(n)
	case syntax.Assert:
		r.assert(n)
	case syntax.Break, syntax.Continue:
		if l := r.frame.loop; l != nil && n.Kind() == syntax.Break {
			l.broken = l.broken.join(r.leaving())
		} else if l != nil {
			l.continued = l.continued.join(r.leaving())
		}
		r.end(nil)
	case syntax.Import, syntax.ImportFrom:
		r.importStatement(n)
	case syntax.If:
		return r.branch(n, r.block)
	case syntax.While, syntax.For:
		r.loop(n)
	case syntax.With:
		r.with(n)
	case syntax.Try:
		r.try(n)
	case syntax.Match:
		r.match(n)
	case syntax.FunctionDef:
		r.store(r.variable(n), r.decorate(n, r.function(n)))
	case syntax.ClassDef:
		r.store(r.variable(n), r.decorate(n, r.class(n)))
	case syntax.TypeAlias:
		r.annotation(n.Last())
	}
	return false
}

// leaving returns the state in which the path leaves the try statements around it.
func (r *runner) leaving() state {
	s := r.state
	s.why = r.cause()
	return s
}

func (r *runner) leave(n syntax.Node) {
	v := none
	if n.First().Exists() {
		v = r.eval(n.First())
	}
	if r.live {
		r.frame.result, r.frame.returned = r.frame.result.or(v.because(r.cause())), r.frame.returned.join(r.state)
		r.end(nil)
	}
}

func (r *runner) assert(n syntax.Node) {
	test := r.eval(n.First())
	if r.live && r.truth(test) == falsy && len(test.why) > 0 {
		r.fail(n, "AssertionError", "the assertion fails", test.why)
	} else if to := r.catching("AssertionError"); to != nil && len(test.why) > 0 {
		to.pass(test.why)
	}
}

// pass notes that the failure of some sites would have come to this clause.
func (c *clause) pass(sites Cause) {
	c.passed, c.of.passed = c.passed.with(sites), c.of.passed.with(sites)
}

// branch follows an If or IfExp, and reports whether its test is unknown and just one branch goes on.
func (r *runner) branch(n syntax.Node, follow func(syntax.Node)) bool {
	parts := n.AsIf()
	test := r.eval(parts.Test)
	if !r.live {
		return false
	}
	before := r.state
	r.why = r.why.with(test.why)
	if outcome := r.truth(test); outcome != either {
		taken, other := parts.Then, parts.Else
		if outcome == falsy {
			taken, other = other, taken
		}
		if len(test.why) > 0 {
			r.decided = test.why
		}
		if other.Exists() {
			r.skip(other, before, test.why, false, func() { follow(other) })
			r.skipped(other, test.why, 0)
		}
		follow(taken)
		r.rejoin(n, before)
		return false
	}
	r.decided = nil
	start, first := r.state, len(r.log)
	follow(parts.Then)
	then, second := r.state, len(r.log)
	r.state = start
	follow(parts.Else)
	oneLeaves := then.live != r.live
	r.state = then.join(r.state)
	r.gateByVersion(parts.Test, r.log[first:second], r.log[second:])
	r.gate(parts.Test, r.log[first:second], r.log[second:])
	r.rejoin(n, before)
	return oneLeaves
}

// rejoin forgets what decided the way through a statement, unless another way would have left.
func (r *runner) rejoin(n syntax.Node, before state) {
	if r.live && (len(r.why) > 0 || len(r.decided) > 0) && !r.shapeOf(n).leaves {
		r.why, r.decided = before.why, before.decided
	}
}

// A shape is what the syntax of some code tells: what it assigns, and whether it may jump out.
type shape struct {
	targets []syntax.Node
	leaves  bool
}

func (r *runner) shapeOf(code syntax.Node) *shape {
	if kind := code.Kind(); kind < syntax.If && kind > syntax.Block || kind == syntax.FunctionDef || kind == syntax.ClassDef {
		return &simple
	}
	s := r.shapes[code]
	if s != nil {
		return s
	}
	s = &shape{}
	r.shapes[code] = s
	code.Walk(func(n syntax.Node) bool {
		switch n.Kind() {
		case syntax.Return, syntax.Raise, syntax.Break, syntax.Continue:
			s.leaves = true
		case syntax.Call:
			s.leaves = s.leaves || n.Callee().Name() == "exit"
		case syntax.FunctionDef, syntax.ClassDef, syntax.Alias:
			s.targets = append(s.targets, n)
			return false
		case syntax.Name, syntax.Attribute, syntax.Subscript:
			if n.Has(syntax.FlagStore) {
				s.targets = append(s.targets, n)
			}
		}
		return n.Kind() != syntax.Lambda && n.Kind() != syntax.CompFor
	})
	return s
}

// simple is the shape of a statement that has no block to run. Nothing changes it.
var simple shape

// skipped notes, on all that the code from an offset on would have assigned, the sites that kept it from running.
func (r *runner) skipped(code syntax.Node, why Cause, from int) {
	if len(why) == 0 || !r.live || !code.Exists() {
		return
	}
	for _, target := range r.shapeOf(code).targets {
		if target.End() < from {
			continue
		}
		c := r.cellOf(target)
		if c == nil {
			continue
		}
		v := r.load(c)
		if len(v.things) == 0 {
			v = nothing
		}
		v = v.because(why)
		r.cells = r.cells.set(c.id, v)
		r.noteHeld(v)
	}
}

// cellOf returns what an assignment would set, if that takes no more than reading a variable to tell.
func (r *runner) cellOf(target syntax.Node) *cell {
	switch base := target.First(); {
	case target.Name() == "*":
		return r.attr(&r.frame.vars, "*")
	case target.Kind() != syntax.Attribute && target.Kind() != syntax.Subscript:
		return r.variable(target)
	case base.Kind() == syntax.Name && base.Symbol() != nil:
		switch t := r.load(r.variable(base)).only(); {
		case t == nil:
		case t.kind == dict && target.Kind() == syntax.Subscript:
			return t.held
		case t.kind == instance, t.kind == class, t.kind == dict:
			return r.attr(&t.attrs, target.Name())
		}
	}
	return nil
}

func (r *runner) loop(n syntax.Node) {
	before, outer, l := r.state, r.frame.loop, &loop{}
	body, orElse := n.AsFor().Body, n.AsFor().Else
	if n.Kind() == syntax.While {
		body, orElse = n.AsIf().Then, n.AsIf().Else
	}
	round := func() {
		r.frame.loop = l
		r.block(body)
		r.state, l.continued, r.frame.loop = r.join(l.continued), state{}, outer
	}
	if n.Kind() == syntax.For {
		r.each(n, body, round)
	} else if test := r.eval(n.AsIf().Test); r.truth(test) == falsy {
		r.skip(body, r.state, test.why, false, round)
	} else {
		r.why = r.why.with(test.why)
		if r.repeat(round); r.truth(test) == truthy && n.AsIf().Test.Kind() == syntax.Constant {
			r.state = state{}
		}
	}
	if !r.live && orElse.Exists() {
		r.skip(orElse, before, r.died.without(before.why), false, func() { r.block(orElse) })
		r.state = l.broken
		r.skipped(orElse, r.why.without(before.why), 0)
		l.broken, r.state = r.state, state{}
	}
	r.block(orElse)
	r.state = r.join(l.broken)
	r.rejoin(n, before)
}

// each runs the rounds of a For or CompFor: one for each item of a known list.
func (r *runner) each(n, body syntax.Node, round func()) {
	parts := n.AsFor()
	iterable := r.eval(parts.Iterable)
	r.use(iterable, parts.Iterable)
	items, known := r.sequence(iterable)
	if !known || len(items) > mostItems || len(items) > 1 && !r.matters(iterable) || r.steps > r.budget {
		r.repeat(func() {
			r.assign(parts.Target, r.anyItem(iterable))
			round()
		})
		return
	}
	if len(items) == 0 && n.Kind() == syntax.For {
		r.skip(body, r.state, iterable.why, false, func() {
			r.assign(parts.Target, anything)
			round()
		})
	}
	for _, item := range items {
		r.assign(parts.Target, item.because(iterable.why))
		round()
	}
}

// repeat runs a loop's body any number of times: not at all, once, and again if the version mattered.
func (r *runner) repeat(round func()) {
	r.decided = nil
	r.loops++
	for range 2 {
		before, touches := r.state, r.touches
		round()
		if r.state = before.join(r.state); r.touches == touches || r.loops > 2 {
			break
		}
	}
	r.loops--
}

func (r *runner) match(n syntax.Node) {
	subject := r.eval(n.First())
	before := r.state
	r.why, r.decided = r.why.with(subject.why), nil
	var after state
	for c := n.First().Next(); !c.IsNil(); c = c.Next() {
		pattern, outcome := c.First(), either
		switch {
		case !r.live:
			r.skip(c.Last(), before, subject.why, false, func() { r.block(c.Last()) })
			continue
		case pattern.Kind() == syntax.String || pattern.Kind() == syntax.Constant || pattern.Kind() == syntax.Number:
			outcome = equal(subject, r.eval(pattern))
		case pattern.Text() == "_":
			outcome = truthy
		default:
			r.pattern(pattern)
		}
		if guard := c.Child(1); guard.Exists() {
			r.eval(guard)
			outcome |= falsy
		}
		start := r.state
		if outcome == falsy {
			r.skip(c.Last(), start, subject.why, false, func() { r.block(c.Last()) })
			continue
		}
		r.block(c.Last())
		if after, r.state = after.join(r.state), start; outcome == truthy {
			r.state = state{}
		}
	}
	r.state = r.join(after)
	r.rejoin(n, before)
}

func (r *runner) pattern(n syntax.Node) {
	switch {
	case n.Has(syntax.FlagStore):
		r.assign(n, anything)
	case n.Kind() == syntax.Pattern:
		for child := range n.Children() {
			r.pattern(child)
		}
	default:
		r.use(r.eval(n), n)
	}
}

func (r *runner) assign(target syntax.Node, v value) {
	if !r.live {
		return
	}
	switch target.Kind() {
	case syntax.Name:
		r.store(r.variable(target), v)
	case syntax.Paren:
		r.assign(target.First(), v)
	case syntax.Attribute:
		r.setAttribute(target, r.eval(target.First()), target.Name(), v)
	case syntax.Subscript:
		r.setItem(target, r.eval(target.First()), r.eval(target.Last()), v)
	case syntax.Starred:
		r.assign(target.First(), anything)
	case syntax.Tuple, syntax.List:
		i := 0
		for part := range target.Children() {
			if part.Kind() == syntax.Starred {
				i = -mostItems * mostItems // the positions after it are not known
			}
			r.assign(part, r.itemAt(v, i))
			i++
		}
	}
}

// annotation follows a type. Python may never evaluate it, so no handler is counted on.
func (r *runner) annotation(n syntax.Node) {
	if n.Exists() && n.Kind() != syntax.Name && n.Kind() != syntax.String && r.live {
		catchers := r.catchers
		r.catchers = nil
		r.eval(n)
		r.catchers = catchers
	}
}
