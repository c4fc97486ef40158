package eval

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// An exception is one that is on its way.
type exception struct {
	// class is its name, followed by those of its bases.
	class []string
	why   Cause
}

// sent is an exception that went to a catcher.
type sent struct {
	to *catcher
	exception
}

// A catcher is a try statement, or a with that suppresses, whose body is running.
type catcher struct {
	outer   *catcher
	frame   *frame
	clauses []*clause
	// passed holds the sites that have worked, and whose failure would have come here.
	passed Cause
}

// A clause is a Handler, or that With.
type clause struct {
	of   *catcher
	node syntax.Node
	// types are the names that it catches.
	types []string
	// entered is the state in which it starts, caught what it may get, and from the first statement that may have raised.
	entered state
	caught  exception
	from    int
	passed  Cause
	// fallback says that it is for the absence of a name that every version is taken to have.
	fallback bool
}

// frozen returns a copy for a detour, which must leave no mark on the run itself.
func (c *catcher) frozen() *catcher {
	if c == nil {
		return nil
	}
	out := &catcher{outer: c.outer.frozen(), frame: c.frame, passed: c.passed}
	for _, one := range c.clauses {
		out.clauses = append(out.clauses, &clause{of: out, node: one.node, types: one.types})
	}
	return out
}

// lineage returns a built-in exception with its bases.
func lineage(name string) []string {
	switch name {
	case "ModuleNotFoundError":
		return []string{name, "ImportError", "Exception"}
	case "KeyError", "IndexError":
		return []string{name, "LookupError", "Exception"}
	case "UnboundLocalError":
		return []string{name, "NameError", "Exception"}
	case "SystemExit", "KeyboardInterrupt":
		return []string{name}
	}
	return []string{name, "Exception"}
}

func (r *runner) catching(name string) *clause {
	if r.catchers == nil {
		return nil
	}
	return r.catchingAny(lineage(name))
}

func (r *runner) catchingAny(classes []string) *clause {
	for c := r.catchers; c != nil; c = c.outer {
		for _, one := range c.clauses {
			if slices.ContainsFunc(one.types, func(t string) bool { return t == "BaseException" || slices.Contains(classes, t) }) {
				return one
			}
		}
	}
	return nil
}

// send lets an exception go to a clause from here. The path itself goes on, unless the caller ends it.
func (r *runner) send(to *clause, e exception) {
	if !r.live {
		return
	}
	if at := to.of.frame.at.Start(); !to.entered.live || at < to.from {
		to.from = at
	}
	entered := r.state
	entered.why, entered.decided = r.cause().with(e.why), e.why
	to.entered, to.caught = to.entered.join(entered), exception{e.class, to.caught.why.with(e.why)}
	r.sent = append(r.sent, sent{to.of, e})
}

// end ends the path.
func (r *runner) end(why Cause) {
	r.died, r.diedUnsure = r.cause().with(why), false
	r.state = state{}
}

// fail raises an exception that the program does not mean to, such as a NameError. If nothing catches it, the run goes on.
func (r *runner) fail(n syntax.Node, class, what string, why Cause) value {
	if to := r.catching(class); to != nil {
		r.send(to, exception{lineage(class), why})
		r.end(why)
		return value{}
	}
	r.note(fails, n, class+": "+what, nil, why)
	return anything
}

// raise raises an exception that the program means to. It counts as a failure if a site's outcome led straight here.
func (r *runner) raise(n syntax.Node, e exception) {
	e.why = e.why.with(r.decided)
	if to := r.catchingAny(e.class); to != nil {
		r.send(to, e)
	} else if len(e.why) > 0 && r.live && !r.detour.isFallback() {
		r.note(fails, n, e.class[0]+": the code raises it", nil, e.why)
	}
	r.end(e.why)
}

func (r *runner) raiseStatement(n syntax.Node) {
	e := exception{class: lineage("Exception")}
	if !n.First().Exists() {
		if r.frame.handling != nil {
			e.class = r.frame.handling.class
		}
	} else {
		r.eval(n.First())
		if names := r.classNames(n.First(), nil); len(names) > 0 {
			e.class = append(names, lineage(names[len(names)-1])...)
		}
	}
	r.raise(n, e)
}

// classNames adds the exception classes that an expression names. For a raise of the program's own class, its bases follow.
func (r *runner) classNames(n syntax.Node, names []string) []string {
	switch n.Kind() {
	case syntax.Call:
		return r.classNames(n.Callee(), names)
	case syntax.Attribute:
		return append(names, n.Name())
	case syntax.Name:
		if n.Symbol() == nil {
			return append(names, n.Name())
		}
		return r.namesOf(r.load(r.variable(n)), names, n.Enclosing(syntax.Raise).Exists(), 0)
	}
	for child := range n.Children() {
		names = r.classNames(child, names)
	}
	return names
}

func (r *runner) namesOf(v value, names []string, withBases bool, depth int) []string {
	for _, t := range v.things {
		var more []value
		switch t.kind {
		case external, raised:
			names = append(names, dotted.Last(t.text))
		case hosted:
			names = append(names, dotted.Last(t.answer.Object))
		case class:
			if names = append(names, t.node.Name()); withBases {
				more = t.items
			}
		case list:
			more, _ = r.items(t)
		}
		for _, item := range more {
			if depth < mostThings {
				names = r.namesOf(item, names, withBases, depth+1)
			}
		}
	}
	return names
}

func (r *runner) try(n syntax.Node) {
	parts, before := n.AsTry(), r.state
	c := &catcher{outer: r.catchers, frame: r.frame}
	for handler := range parts.Handlers() {
		types := []string{"BaseException"}
		if listed := handler.AsHandler().Types; listed.Exists() {
			types = r.classNames(listed, nil)
		}
		c.clauses = append(c.clauses, &clause{of: c, node: handler, types: types})
	}
	risky := r.guarded(c, parts.Body)
	passed := r.state
	for _, one := range c.clauses {
		r.skipped(one.node, one.passed, 0)
	}
	r.block(parts.Else)
	after, died, unsure := r.state, r.died, false
	for _, one := range c.clauses {
		handle := func() { r.handle(one) }
		open := risky && (slices.Contains(one.types, "Exception") || slices.Contains(one.types, "BaseException"))
		if !one.entered.live {
			unsure = unsure || open
			r.skip(one.node, passed.join(before), one.passed, open, func() {
				r.detour.fallback = one.fallback
				handle()
			})
			continue
		}
		r.state = one.entered
		r.firstVisit(one.node)
		r.skipped(parts.Body, one.caught.why, one.from)
		if r.skipped(parts.Else, one.caught.why, 0); !passed.live && parts.Else.Exists() {
			r.skip(parts.Else, r.state, one.caught.why, false, func() { r.block(parts.Else) })
		}
		handle()
		after, died = after.join(r.state), r.died
	}
	r.state, r.died, r.diedUnsure = after, died, unsure
	if parts.Finally.Exists() && !r.live {
		// The path that leaves runs it too; what it changes there is not followed.
		r.state = before
		r.block(parts.Finally)
		r.state, r.died, r.diedUnsure = after, died, unsure
	}
	r.rejoin(n, before)
	r.block(parts.Finally)
}

// guarded follows the body of a catcher, and reports whether unknown code ran there.
func (r *runner) guarded(c *catcher, body syntax.Node) bool {
	calls := r.unknownCalls
	r.catchers = c
	r.block(body)
	r.catchers = c.outer
	if r.live && len(c.passed) > 0 {
		r.why, r.decided = r.why.with(c.passed), c.passed
	}
	return r.unknownCalls != calls
}

func (r *runner) handle(c *clause) {
	parts, outer := c.node.AsHandler(), r.frame.handling
	if parts.Types.Exists() {
		r.use(r.eval(parts.Types), parts.Types)
	}
	caught := c.caught
	if caught.class == nil {
		caught.class = lineage(append(c.types, "Exception")[0])
	}
	if parts.Name.Exists() {
		r.store(r.variable(parts.Name), of(&thing{kind: raised, text: caught.class[0]}))
	}
	r.frame.handling = &caught
	r.block(parts.Body)
	r.frame.handling = outer
}

// entered returns what a with statement binds.
func (r *runner) entered(with syntax.Node, context value) value {
	if t := context.only(); t != nil && t.kind == instance && !t.of.sym.IsZero() && !with.Has(syntax.FlagAsync) {
		return r.hostObject(r.world.Describe(memberOf(t.of.sym, "__enter__")).Returns, false).because(context.why)
	}
	return r.anyItem(context)
}

func (r *runner) with(n syntax.Node) {
	before, c := r.state, &catcher{outer: r.catchers, frame: r.frame}
	suppress := &clause{of: c, node: n}
	for item := n.First(); item.Kind() == syntax.WithItem; item = item.Next() {
		context := item.First()
		entered := r.eval(context)
		if name := context.Callee().Name(); name == "suppress" || name == "raises" || strings.HasPrefix(name, "assertRaises") {
			for arg := range context.Arguments() {
				suppress.types = r.classNames(arg, suppress.types)
			}
		}
		if r.use(entered, context); item.Last().Exists() {
			r.assign(item.Last(), r.entered(n, entered))
		}
	}
	if len(suppress.types) == 0 {
		r.block(n.Last())
		return
	}
	c.clauses = []*clause{suppress}
	r.guarded(c, n.Last())
	if after := r.state; suppress.entered.live {
		r.state = suppress.entered
		r.skipped(n.Last(), suppress.caught.why, suppress.from)
		r.state = r.join(after)
	}
	r.rejoin(n, before)
}
