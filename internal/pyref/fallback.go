package pyref

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/dotted"
	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/python"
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
	Arm python.Node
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
	inArm := func(n python.Node) bool {
		return arm.Contains(n) || choice.Kind() == python.Try && arm == choice.First() && pyflow.TryElse(choice).Contains(n)
	}
	if use.Patch || !inArm(use.Node) {
		return Fallback{}
	}
	outside := func(n python.Node) bool { return !inArm(n) }
	// The failure loses what the arm goes on to bind. Code that reads it needs another value: from
	// the other arm if it is made of the use, and otherwise from anywhere. bindsSame has judged the imports.
	lost := func(n python.Node) bool {
		sym := n.Symbol()
		if n.Kind() == python.Alias || outside(n) || n.Start() < imported.Node.Start() || !slices.Contains(sym.BindingsIn(n), n) {
			return false
		}
		others := sym.Bindings()
		if n.Statement().Contains(use.Node) {
			others = sym.BindingsIn(choice)
		}
		return !slices.ContainsFunc(others, outside) && slices.ContainsFunc(slices.Collect(sym.Uses()), outside)
	}
	if anyNode(arm, lost) || choice.Kind() == python.Try && anyNode(pyflow.TryElse(choice), lost) {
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
	if body.Parent().Kind() != python.FunctionDef || body.Parent().Scope().Kind == python.ClassScope {
		return Fallback{}
	}
	for use := range body.Parent().Symbol().Uses() {
		call, judge := r, s.around
		if call.Node = use.Parent(); !runsNow(body, use) {
			judge = s.afterAttempt // its failure may come when the guard around the call has ended
		}
		if calls++; calls > mostCalls || call.Node.Kind() != python.Call || judge(call).Cover != Covered {
			return Fallback{}
		}
	}
	if calls == 0 {
		return Fallback{}
	}
	return Fallback{Covered, body}
}

// runsNow reports whether a use of a function's name runs its body there: it is not handed on, nor left unawaited.
func runsNow(body, use python.Node) bool {
	call, async := use.Parent(), body.Parent().Has(python.FlagAsync)
	taker := call.Parent()
	if call.First() != use {
		name := call.First().Name()
		return !async && taker.Kind() == python.Await && (name == "to_thread" || name == "run_in_executor")
	}
	if !async || taker.Kind() == python.Await {
		return true
	}
	// What takes a coroutine as an argument, as asyncio.run does, is trusted to run it, unless it only makes a task.
	name := taker.First().Name()
	return taker.Kind() == python.Call && (name != "create_task" && name != "ensure_future" || taker.Parent().Kind() == python.Await)
}

// eitherModule judges a module expression that may be the old module or the new one.
func (s search) eitherModule(r Ref) Fallback {
	fresh, old := r.Values.Index(s.to.Module), r.Values.Index(r.Symbol.Module)
	if fresh < 0 || old < 0 || s.to.Name != r.Symbol.Name {
		return Fallback{}
	}
	standby := func(i int) bool { return r.Values[i].Via&pyflow.Standby != 0 }
	onlyStandby := !slices.ContainsFunc(r.Values, func(v pyflow.Value) bool {
		return v.Text == r.Symbol.Module && v.Via&pyflow.Standby == 0
	})
	switch {
	case r.Form == StarName, onlyStandby && !standby(fresh), s.newBindingWins(r):
		return Fallback{Cover: Covered}
	case r.Values[old].Via&pyflow.Listed != 0:
		if r.Soft || !s.Catcher(r.Node, r.Raises()).IsNil() || fresh < old && !inLoop(r.Node) {
			return Fallback{Cover: Covered}
		}
		return Fallback{}
	case standby(fresh) && !standby(old):
		return Fallback{Cover: Miswired} // the old module still imports, so its standby is never used
	}
	return Fallback{Cover: Gated}
}

// newBindingWins reports whether, on a new host, each binding of the module
// variable to the old module is skipped, or is overwritten by one to the new.
func (s search) newBindingWins(r Ref) bool {
	if r.Base.Kind() != python.Name {
		return false
	}
	modules := s
	modules.wanted = s.to.Module
	wins := true
	for _, b := range s.flow.Reaching(r.Base.Symbol(), r.Base) {
		switch values := s.flow.Bound(b); {
		case values.Index(s.from.Module) >= 0:
			wins = wins && modules.afterAttempt(Ref{Form: ImportModule, Node: b}).Cover == Covered
		case values.Index(s.to.Module) >= 0:
			block := b.Statement().Parent()
			owner := block.Parent()
			wins = wins || owner.Kind() == python.Try && owner.First() == block || s.armFor(owner, newHost) == block
		}
	}
	return wins
}

func inLoop(n python.Node) bool {
	for ; !n.IsNil() && !isBody(n); n = n.Parent() {
		if n.Kind() == python.For && !pyflow.Leaves(n.Child(2)) {
			return true
		}
	}
	return false
}

// afterFailure judges an old path that is tried first, by where its failure leads.
func (s search) afterFailure(r Ref) Fallback {
	catcher := s.Catcher(r.Node, r.Raises())
	attempt, body := catcher, catcher.Last()
	if catcher.Kind() == python.Handler {
		attempt, body = catcher.Parent(), catcher.Parent().First()
		if s.surelyGets(catcher.Last()) && s.bindsSame(r, body, catcher.Last(), true) {
			return Fallback{Covered, body}
		}
		if pyflow.Leaves(catcher.Last()) {
			return Fallback{}
		}
	}
	// The next statements try again: because success would have returned, or under a test of what the attempt set.
	read := r.Node.Kind() != python.Alias // once the name is read, binding it again comes too late
	for i, next := 0, attempt.Next(); i < nearby && !next.IsNil(); i, next = i+1, next.Next() {
		retries := pyflow.Leaves(body) || next.Kind() == python.If && setIn(next.First(), attempt) ||
			!read && binds(next, r.Node.Symbol())
		if retries && s.gets(next, s.wanted) {
			return Fallback{Covered, body}
		}
		read = read || anyNode(next, func(n python.Node) bool {
			return n.Kind() == python.Name && !n.Has(python.FlagStore) && n.Symbol() == r.Node.Symbol()
		})
	}
	return Fallback{}
}

// surelyGets reports whether the code at n gets the new path on a new host, whatever its other tests say.
func (s search) surelyGets(n python.Node) bool {
	switch n.Kind() {
	case python.Block:
		return slices.ContainsFunc(slices.Collect(n.Children()), s.surelyGets)
	case python.If:
		if arm := s.armFor(n, newHost); !arm.IsNil() {
			return s.gets(n.First(), s.wanted) || s.surelyGets(arm)
		}
		return s.surelyGets(n.Child(1)) && s.surelyGets(n.Last())
	}
	return s.gets(n, s.wanted)
}

// afterProbe judges a probe of the old path by what its caller turns to when it finds nothing.
func (s search) afterProbe(probe python.Node) Fallback {
	const mostUses = 16
	answers := []python.Node{probe}
	if stmt := probe.Statement(); stmt.Kind() == python.Assign || stmt.Kind() == python.AnnAssign {
		for use := range stmt.First().Symbol().Uses() {
			if len(answers) > mostUses {
				break
			}
			answers = append(answers, use)
		}
	}
	if probe.Kind() == python.Call && s.gets(pyflow.Argument(probe, 2, ""), s.wanted) || slices.ContainsFunc(answers, s.leadsToNew) {
		return Fallback{Cover: Covered}
	}
	return Fallback{}
}

// leadsToNew reports whether a probe's answer is followed, when it is no, by code that gets the new path.
func (s search) leadsToNew(answer python.Node) bool {
	for n := answer; !n.IsNil() && !n.IsStatement(); n = n.Parent() {
		switch parent := n.Parent(); {
		case parent.Kind() == python.Or && s.gets(n.Next(), s.wanted):
			return true
		case n == testOf(parent):
			arm := s.armFor(parent, newHost)
			return !arm.IsNil() && s.armGets(parent, arm)
		}
	}
	return false
}

// afterAttempt looks for an attempt at the new path whose success keeps the old reference from running.
func (s search) afterAttempt(r Ref) (best Fallback) {
	for child, parent := r.Node, r.Node.Parent(); !parent.IsNil() && best.Cover < Covered; child, parent = parent, parent.Parent() {
		switch parent.Kind() {
		case python.Try:
			best = best.or(s.otherClause(r, child))
		case python.Or:
			// After "new.f() or", what follows runs whenever the call returns nothing.
			first := pyflow.Unparen(parent.First())
			called := first.Kind() == python.Call && slices.Contains(s.fetched(first.First()), s.wanted)
			if child != parent.First() && !called && s.gets(first, s.wanted) {
				best.Cover = Covered
			}
		case python.If, python.IfExp:
			if child != testOf(parent) {
				best = best.or(Fallback{s.otherBranch(parent, child), child})
			}
		case python.Block:
			best = best.or(Fallback{s.earlierExit(child), child})
		}
	}
	return best
}

// otherClause judges a Try, one of whose clauses holds the old reference.
func (s search) otherClause(r Ref, clause python.Node) Fallback {
	body := clause.Parent().First()
	if clause.Kind() == python.Handler && s.catchesAbsence(clause) && s.attempts(body, s.wanted) {
		if s.bindsSame(r, clause, body, false) {
			return Fallback{Covered, clause}
		}
		return Fallback{Cover: Miswired}
	}
	for handler := clause.Next(); clause == body && handler.Kind() == python.Handler; handler = handler.Next() {
		if s.attempts(handler, s.wanted) {
			return Fallback{Cover: Miswired}
		}
	}
	return Fallback{}
}

func (s search) catchesAbsence(handler python.Node) bool {
	types := handler.First()
	return !types.Exists() || s.catches(types, "ModuleNotFoundError", 0) || s.catches(types, "AttributeError", 0)
}

// otherBranch judges an If or IfExp, one of whose arms holds the old reference.
func (s search) otherBranch(branch, arm python.Node) Cover {
	test := testOf(branch)
	other := s.armGets(branch, armOf(branch, arm != armOf(branch, true)))
	switch old := s.armFor(branch, oldHost); {
	case old == arm && (other || s.gets(test, s.wanted)):
		return Covered
	case !other:
		return Uncovered
	case !old.IsNil(), anyNode(test, isProbe):
		return Miswired
	}
	return Gated
}

// earlierExit judges the statements shortly before stmt that get the new path and leave when that works.
func (s search) earlierExit(stmt python.Node) (best Cover) {
	exits := s.exitsOf(stmt.Parent())
	end, _ := slices.BinarySearchFunc(exits, stmt.Start(), func(n python.Node, offset int) int { return n.Start() - offset })
	for _, exit := range exits[max(end-nearby, 0):end] {
		switch {
		case exit.Kind() != python.If:
			if s.attempts(exit, s.wanted) {
				return Covered
			}
		case !exit.Last().Exists():
			best = max(best, s.otherBranch(exit, exit.Last()))
		}
	}
	return best
}

// bindsSame reports whether the other arm binds what the old import does, where the code after them needs it.
// If the import is tried first, its failure loses every name of its statement, and of the imports that follow it.
func (s search) bindsSame(r Ref, arm, other python.Node, triedFirst bool) bool {
	if r.Form != FromImport && r.Form != ImportModule || r.Node.Kind() != python.Alias && r.Node.Kind() != python.ImportFrom {
		return true
	}
	// settled is the code that never runs after the other arm, or is part of an arm.
	settled := arm.Parent()
	if pyflow.Leaves(other) {
		if settled = loopLeftBy(other); settled.IsNil() {
			return true
		}
	}
	if slices.ContainsFunc(s.flow.Stars(), other.Contains) {
		return true // it may bind any name
	}
	lost := []python.Node{r.Node}
	if triedFirst {
		lost = nil
		for stmt := r.Node.Statement(); !stmt.IsNil(); stmt = stmt.Next() {
			if stmt.Kind() == python.Import || stmt.Kind() == python.ImportFrom {
				lost = append(lost, stmt)
			}
		}
	}
	missed := func(alias python.Node) bool {
		switch {
		case alias.Kind() != python.Alias:
			return false
		case ImportsSubmodule(alias): // that the other arm binds the "a" of "a.b" is not enough
			return !s.attempts(other, pyflow.ImportedModule(alias)) && s.neededAfter(settled, alias)
		}
		bound := binds(other, alias.Symbol()) || !triedFirst && binds(pyflow.TryElse(arm.Parent()), alias.Symbol())
		return !bound && s.neededAfter(settled, alias)
	}
	return !slices.ContainsFunc(lost, func(n python.Node) bool { return anyNode(n, missed) })
}

// loopLeftBy returns the body of the loop around a block, if the block holds a "break" or "continue".
func loopLeftBy(block python.Node) python.Node {
	if !anyNode(block, func(n python.Node) bool { return n.Kind() == python.Break || n.Kind() == python.Continue }) {
		return python.Node{}
	}
	for n := block; !n.IsNil() && !isBody(n); n = n.Parent() {
		if kind := n.Parent().Kind(); kind == python.For || kind == python.While {
			return n
		}
	}
	return python.Node{}
}

// neededAfter reports whether code outside settled, which runs on a new host too, depends on an import in it.
func (s search) neededAfter(settled, alias python.Node) bool {
	path := pyflow.ImportedModule(alias)
	repeats := func(b python.Node) bool { // "import a.b" also does what "import a" does
		return b.Kind() == python.Alias && !settled.Contains(b) && dotted.Within(pyflow.ImportedModule(b), path) &&
			(pyflow.ImportedModule(b) == path || ImportsSubmodule(b))
	}
	for use := range alias.Symbol().Uses() {
		if settled.Contains(use) || ImportsSubmodule(alias) && s.ModuleAt(use, path).IsNil() {
			continue
		}
		reaching := s.flow.Reaching(alias.Symbol(), use)
		if slices.Contains(reaching, alias) && !slices.ContainsFunc(reaching, repeats) &&
			s.afterAttempt(Ref{Form: Attribute, Node: use}).Cover != Covered {
			return true
		}
	}
	return false
}
