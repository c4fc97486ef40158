package refs

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Cover says how well other code stands in for an old reference on a new host.
type Cover uint8

// The degrees of cover, from least to most.
const (
	// Uncovered means that nothing else gets the symbol from its new home.
	Uncovered Cover = iota
	// Miswired means that another arm gets it, but does not take over when the old one fails.
	Miswired
	// Gated means that the arm is chosen by a test which we cannot judge, such as a version number.
	Gated
	// Covered means that another arm, reached by the exception really raised or by a probe, gets it.
	Covered
)

// Fallback describes the code that stands in for an old reference on a new host.
type Fallback struct {
	Cover Cover
	// Arm is the code that holds the old reference and serves old hosts, if it is apart from the rest.
	Arm syntax.Node
	// Chooses says that the reference only decides which of the two modules the code after it uses.
	Chooses bool
	// Steers says that the reference is a probe whose "no" leads to the new module, though not to its own name there.
	Steers bool
	Choice
}

func (f Fallback) or(other Fallback) Fallback {
	if other.Cover > f.Cover {
		return other
	}
	return f
}

// nearby bounds how many statements away the other arm of a fallback may be.
const nearby = 4

// search is the look for one move's fallback.
type search struct {
	*Context
	from, to manifest.Symbol
	// wanted is the dotted path that the other arm must get.
	wanted string
}

// Fallback looks for the code that gets the new home of the reference's symbol.
func (c *Context) Fallback(r Ref, move manifest.Move) Fallback {
	if r.quoted != nil {
		return r.quoted.context.Fallback(r.quoted.ref, move)
	}
	if r.Patch {
		// Patching the new home too proves nothing: a reader may hold its own copy of the name.
		return Fallback{}
	}
	s := search{c, move.From, move.To, move.To.String()}
	return s.eitherModule(r).or(s.around(r)).or(s.aroundCalls(r))
}

// FallbackThrough judges the import of a module that is gone by one use of it, which takes a name that is now
// at home. The import fails first, so it is the import's exception that must lead to the other arm.
func (c *Context) FallbackThrough(imported, use Ref, home manifest.Symbol) Fallback {
	fallback := c.Fallback(imported, manifest.Move{From: imported.Symbol, To: home})
	arm, choice := fallback.Arm, fallback.Arm.Parent()
	within := func(n syntax.Node) bool {
		return arm.Contains(n) || choice.Kind() == syntax.Try && arm == choice.First() && syntax.TryElse(choice).Contains(n)
	}
	if use.Patch || !within(use.Node) {
		return Fallback{}
	}
	outside := func(n syntax.Node) bool { return !within(n) }
	// The failure loses what the arm goes on to bind. Code that reads it needs another value: from
	// the other arm if it is made of the use, and otherwise from anywhere. bindsSame has judged the imports.
	lost := func(n syntax.Node) bool {
		sym := n.Symbol()
		if n.Kind() == syntax.Alias || outside(n) || n.Start() < imported.Node.Start() || !slices.Contains(sym.BindingsIn(n), n) {
			return false
		}
		others := sym.Bindings()
		if n.Statement().Contains(use.Node) {
			others = sym.BindingsIn(choice)
		}
		return !slices.ContainsFunc(others, outside) && slices.ContainsFunc(slices.Collect(sym.Uses()), outside)
	}
	if anyNode(arm, lost) || choice.Kind() == syntax.Try && anyNode(syntax.TryElse(choice), lost) {
		return Fallback{}
	}
	return fallback
}

func (s search) around(r Ref) Fallback {
	if r.Soft {
		return s.afterProbe(r.Node).or(s.afterAttempt(r))
	}
	return s.afterFailure(r).or(s.afterAttempt(r))
}

// aroundCalls judges a reference in a function that is only ever called as the old arm of a fallback.
func (s search) aroundCalls(r Ref) Fallback {
	const mostCalls = 8
	body, calls := Function(r.Node), 0
	covered := Fallback{Cover: Covered, Arm: body}
	if body.Parent().Kind() != syntax.FunctionDef || body.Parent().Scope().Kind == syntax.ClassScope {
		return Fallback{}
	}
	for use := range body.Parent().Symbol().Uses() {
		call, judge := r, s.around
		if call.Node = use.Parent(); !runsNow(body, use) {
			judge = s.afterAttempt // its failure may come when the guard around the call has ended
		}
		if calls++; calls > mostCalls || call.Node.Kind() != syntax.Call {
			return Fallback{}
		}
		one := judge(call)
		if one.Cover != Covered {
			return Fallback{}
		}
		covered.Choice = covered.and(one.Choice)
	}
	if calls == 0 {
		return Fallback{}
	}
	return covered
}

// runsNow reports whether a use of a function's name runs its body there: it is not handed on, nor left unawaited.
func runsNow(body, use syntax.Node) bool {
	call, async := use.Parent(), body.Parent().Has(syntax.FlagAsync)
	taker := call.Parent()
	if call.First() != use {
		name := call.First().Name()
		return !async && taker.Kind() == syntax.Await && (name == "to_thread" || name == "run_in_executor")
	}
	if !async || taker.Kind() == syntax.Await {
		return true
	}
	// What takes a coroutine as an argument, as asyncio.run does, is trusted to run it, unless it only makes a task.
	name := taker.First().Name()
	return taker.Kind() == syntax.Call && (name != "create_task" && name != "ensure_future" || taker.Parent().Kind() == syntax.Await)
}

// afterFailure judges an old path that is tried first, by where its failure leads.
func (s search) afterFailure(r Ref) Fallback {
	catcher := s.Catcher(r.Node, r.Raises())
	attempt, body := catcher, catcher.Last()
	if catcher.Kind() == syntax.Handler {
		attempt, body = catcher.Parent(), catcher.Parent().First()
		gets := s.surelyGets(catcher.Last())
		if (gets || s.swapsModule(catcher.Last())) && s.bindsSame(r, body, catcher.Last(), true) {
			return Fallback{Cover: Covered, Arm: body, Chooses: !gets}
		}
		if syntax.Leaves(catcher.Last()) {
			return Fallback{}
		}
	}
	// A lone import that fails changes nothing, so what an earlier one got from the new home stays.
	if !catcher.IsNil() && r.Node == syntax.LoneImport(body) && r.Node.Parent().Kind() == syntax.ImportFrom &&
		bindsOnly(attempt, r.Node) && s.boundEarlier(r) {
		return Fallback{Cover: Covered, Arm: body}
	}
	// The next statements try again: because success would have returned, or under a test of what the attempt set.
	read := r.Node.Kind() != syntax.Alias // once the name is read, binding it again comes too late
	for i, next := 0, attempt.Next(); i < nearby && !next.IsNil(); i, next = i+1, next.Next() {
		retries := syntax.Leaves(body) || next.Kind() == syntax.If && setIn(next.First(), attempt) ||
			!read && binds(next, r.Node.Symbol())
		if retries && s.gets(next, s.wanted) {
			return Fallback{Cover: Covered, Arm: body}
		}
		read = read || anyNode(next, func(n syntax.Node) bool {
			return n.Kind() == syntax.Name && !n.Has(syntax.FlagStore) && n.Symbol() == r.Node.Symbol()
		})
	}
	return Fallback{}
}

// bindsOnly reports whether b is the only binding in the code at n.
func bindsOnly(n, b syntax.Node) bool {
	return !anyNode(n, func(other syntax.Node) bool { return other != b && isBinding(other) })
}

// boundEarlier reports whether the variable that an old import binds may hold the new path by then.
func (s search) boundEarlier(r Ref) bool {
	return r.Node.Kind() == syntax.Alias && slices.ContainsFunc(s.flow.Reaching(r.Node.Symbol(), r.Node.Statement()), func(b syntax.Node) bool {
		return b.Start() < r.Node.Start() && s.flow.Bound(b).Index(s.wanted) >= 0
	})
}

// surelyGets reports whether the code at n gets the new path on a new host, whatever its other tests say.
func (s search) surelyGets(n syntax.Node) bool {
	switch n.Kind() {
	case syntax.Block:
		return slices.ContainsFunc(slices.Collect(n.Children()), s.surelyGets)
	case syntax.If:
		if arm := s.armFor(n, newHost); !arm.IsNil() {
			return s.gets(n.First(), s.wanted) || s.surelyGets(arm)
		}
		return s.surelyGets(n.Child(1)) && s.surelyGets(n.Last())
	}
	return s.gets(n, s.wanted)
}

// afterAttempt looks for an attempt at the new path whose success keeps the old reference from running.
func (s search) afterAttempt(r Ref) (best Fallback) {
	for child, parent := r.Node, r.Node.Parent(); !parent.IsNil() && best.Cover < Covered; child, parent = parent, parent.Parent() {
		switch parent.Kind() {
		case syntax.Try:
			best = best.or(s.otherClause(r, child))
		case syntax.Or:
			// After "new.f() or", what follows runs whenever the call returns nothing.
			first := syntax.Unparen(parent.First())
			called := first.Kind() == syntax.Call && slices.Contains(s.fetched(first.First()), s.wanted)
			if child != parent.First() && !called && s.gets(first, s.wanted) {
				best.Cover = Covered
			}
		case syntax.If, syntax.IfExp:
			if child != testOf(parent) {
				best = best.or(s.otherBranch(r, parent, child))
			}
		case syntax.Block:
			after := s.earlierExit(r, child)
			after.Arm = child
			best = best.or(after)
		}
	}
	return best
}

// otherClause judges a Try, one of whose clauses holds the old reference.
func (s search) otherClause(r Ref, clause syntax.Node) Fallback {
	body, success := clause.Parent().First(), syntax.TryElse(clause.Parent())
	if clause == success && s.attemptsGone(body) {
		for handler := body.Next(); handler.Kind() == syntax.Handler; handler = handler.Next() {
			if s.catchesAbsence(handler) && s.surelyGets(handler.Last()) && s.bindsSame(r, clause, handler.Last(), false) {
				return Fallback{Cover: Covered, Arm: clause, Choice: Choice{Tests: []syntax.Node{body}}}
			}
		}
	}
	// The body may only try the new layout, and leave the rest to the else.
	triesLayout := func() bool {
		return (s.attempts(body, dotted.Root(s.wanted)) || s.attempts(body, dotted.Root(s.from.Module))) && !s.attemptsGone(body)
	}
	if clause.Kind() == syntax.Handler && s.catchesAbsence(clause) && (s.attempts(body, s.wanted) || s.gets(success, s.wanted) && triesLayout()) {
		if s.bindsSame(r, clause, body, false) {
			return Fallback{Cover: Covered, Arm: clause}
		}
		return Fallback{Cover: Miswired}
	}
	for handler := clause.Next(); clause == body && handler.Kind() == syntax.Handler; handler = handler.Next() {
		if s.attempts(handler, s.wanted) {
			return Fallback{Cover: Miswired}
		}
	}
	return Fallback{}
}

func (s search) catchesAbsence(handler syntax.Node) bool {
	types := handler.First()
	return !types.Exists() || s.catches(types, "ModuleNotFoundError", 0) || s.catches(types, "AttributeError", 0)
}

// otherBranch judges an If or IfExp, one of whose arms holds the old reference.
func (s search) otherBranch(r Ref, branch, arm syntax.Node) Fallback {
	test := testOf(branch)
	other := s.armGets(branch, armOf(branch, arm != armOf(branch, true)))
	whole := Choice{Tests: []syntax.Node{test}}
	switch old := s.armFor(branch, oldHost); {
	case old == arm && (other || s.gets(test, s.wanted) || s.boundEarlier(r)):
		return Fallback{Cover: Covered, Arm: arm, Choice: s.choiceOf(branch)}
	case !other, old.IsNil() && ignoresHost(test):
		return Fallback{}
	case !old.IsNil(), anyNode(test, isProbe):
		return Fallback{Cover: Miswired, Arm: arm, Choice: s.choiceOf(branch).and(whole)}
	}
	return Fallback{Cover: Gated, Arm: arm, Choice: s.choiceOf(branch).and(whole)}
}

// earlierExit judges the statements shortly before stmt that get the new path and leave when that works.
func (s search) earlierExit(r Ref, stmt syntax.Node) (best Fallback) {
	exits := s.exitsOf(stmt.Parent())
	end, _ := slices.BinarySearchFunc(exits, stmt.Start(), func(n syntax.Node, offset int) int { return n.Start() - offset })
	for _, exit := range exits[max(end-nearby, 0):end] {
		switch {
		case exit.Kind() != syntax.If:
			if s.attempts(exit, s.wanted) {
				return Fallback{Cover: Covered}
			}
		case !exit.Last().Exists():
			best = best.or(s.otherBranch(r, exit, exit.Last()))
		}
	}
	return best
}
