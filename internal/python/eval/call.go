package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// arguments are those of a call.
type arguments struct {
	plain, named []value
	names        []string
	// open says that there may be more, as after a star.
	open bool
}

func (a arguments) all() []value { return slices.Concat(a.plain, a.named) }

func (a arguments) at(i int) value { return a.or(i, anything) }

func (a arguments) or(i int, otherwise value) value {
	if i < len(a.plain) {
		return a.plain[i]
	}
	return otherwise
}

// get returns an argument that may be given by position or by name, and no thing if it is not.
func (a arguments) get(i int, name string) value {
	if at := slices.Index(a.names, name); at >= 0 {
		return a.named[at]
	}
	return a.or(i, value{})
}

func (r *runner) arguments(n syntax.Node) (args arguments) {
	for arg := range n.Arguments() {
		switch arg.Kind() {
		case syntax.Keyword:
			args.names, args.named = append(args.names, arg.Name()), append(args.named, r.eval(arg.First()))
		case syntax.Starred, syntax.DoubleStarred:
			v := r.eval(arg.First())
			if items, known := r.sequence(v); known && !args.open && arg.Kind() == syntax.Starred {
				args.plain = append(args.plain, items...)
			} else if arg.Kind() != syntax.DoubleStarred || !r.addKeywords(&args, arg.First(), v) {
				args.open = true
				r.escape(v, arg)
			}
		default:
			if v := r.eval(arg); args.open {
				r.escape(v, arg)
			} else {
				args.plain = append(args.plain, v)
			}
		}
	}
	return args
}

// addKeywords adds the entries of a dictionary to some arguments, if it is written out there and its keys are known.
func (r *runner) addKeywords(args *arguments, written syntax.Node, v value) bool {
	if t := v.only(); t == nil || t.kind != dict || written.Kind() != syntax.Dict && written.Callee().Name() != "dict" {
		return false
	}
	c := r.contents(v.only()).only()
	if c == nil || c.open || len(c.keys) != len(c.items) || slices.ContainsFunc(c.keys, func(key *thing) bool { return key.kind != str }) {
		return false
	}
	for i, key := range c.keys {
		args.names, args.named = append(args.names, key.text), append(args.named, c.items[i])
	}
	return true
}

func (r *runner) call(n syntax.Node) value {
	callee := r.eval(n.Callee())
	args := r.arguments(n)
	return r.apply(n, callee, args)
}

// callUnknown notes a call that may do anything.
func (r *runner) callUnknown(n syntax.Node) {
	r.unknownCalls++
	if why := r.cause(); len(why) > 0 && r.live && n.Kind() == syntax.Call && !logs(n) {
		r.note(calls, n, "", nil, why)
	}
}

// logs reports whether a call only writes to a log.
func logs(call syntax.Node) bool {
	switch call.Callee().Name() {
	case "debug", "info", "warning", "warn", "error", "exception":
		return true
	}
	return false
}

// apply calls each thing that the callee may be.
func (r *runner) apply(n syntax.Node, callee value, args arguments) (out value) {
	before := r.state
	var after state
	for _, t := range callee.things {
		if t.kind == constant && !callee.is(constant) || !before.live {
			continue
		}
		r.state = before
		r.why = r.why.with(callee.why)
		r.oneOfSeveral = len(callee.things) > 1 && !callee.has(constant) || len(callee.things) > 2
		out = out.or(r.applyOne(n, of(t).because(callee.why), args))
		after = after.join(r.state)
	}
	if len(callee.things) > 0 {
		r.state = after
	}
	if r.live {
		r.why = before.why
	}
	return out
}

func (r *runner) applyOne(n syntax.Node, callee value, args arguments) value {
	switch t := callee.only(); t.kind {
	case function:
		return r.callFunction(n, t, args)
	case class:
		return r.instantiate(n, t, args)
	case method:
		return r.callMethod(n, t, args).because(callee.why)
	case getter:
		return r.callGetter(n, t, args).because(callee.why)
	case instance:
		if call, _ := r.inherited(t.of, "__call__", false, 0); call.is(function) {
			return r.apply(n, r.bind(n, call, t), args)
		}
	case constant:
		if len(callee.why) > 0 {
			return r.fail(n, "TypeError", t.text+" is not callable", callee.why)
		}
	case external:
		if v, ok := r.callBuiltin(n, t.text, args); ok {
			return v
		}
	}
	result := anything
	if t := callee.only(); t.kind == hosted {
		if result = r.callHost(n, t, args); !r.live {
			return result
		}
	} else if r.followPatch(n, args); !r.live {
		return value{}
	}
	r.callUnknown(n)
	r.use(callee, n)
	for _, arg := range args.all() {
		if t := callee.only(); t.kind == external && onlyLooks(t.text) || logs(n) {
			r.use(arg, n)
		} else {
			r.escape(arg, n)
		}
	}
	return result
}

// A result is how a function or module ended, kept so that it need not be followed again.
type result struct {
	value value
	// raised are the exceptions that left it, and returned says whether any path did so without one.
	raised   []exception
	returned bool
	// touched says that it depended on the version.
	touched            bool
	steps, skips, runs int
}

// invoke follows the code of a frame.
func (r *runner) invoke(f *frame, follow func()) *result {
	caller, before, sent, touches, steps := r.frame, r.state, len(r.sent), r.touches, r.steps
	r.frame = f
	follow()
	if r.live {
		f.result, f.returned = f.result.or(none.because(r.cause().without(before.why))), f.returned.join(r.state)
	}
	out := &result{value: f.result, returned: f.returned.live, touched: r.touches != touches, steps: r.steps - steps, skips: r.detour.skips()}
	for _, s := range r.sent[sent:] {
		for c := r.catchers; c != nil && len(out.raised) < mostThings; c = c.outer {
			if c == s.to {
				out.raised = append(out.raised, s.exception)
			}
		}
	}
	r.state, r.frame = f.returned, caller
	if !r.live && len(out.raised) == 0 && len(r.died.without(before.why)) == 0 {
		// It raises whatever the version, as an abstract method does. The caller has surely provided for that.
		r.state, out.value, out.returned = before, anything, true
	}
	if r.live {
		r.why, r.decided = before.why, before.decided
	}
	return out
}

// replay does again what a function or module did to its caller.
func (r *runner) replay(done *result) value {
	if done.touched {
		r.touches++
	}
	var why Cause
	for _, e := range done.raised {
		why = why.with(e.why)
		if to := r.catchingAny(e.class); to != nil {
			r.send(to, e)
			continue
		}
		for _, site := range e.why {
			if site.Presence == Absent && site.Raises != "" {
				r.reach(site.Key, site.Answer, site.Raises, nil, Place{})
			}
		}
		return anything
	}
	if !done.returned && len(done.raised) > 0 {
		r.end(why)
	}
	return done.value.orUnknown()
}

// The limits on following a function again when its arguments do not matter.
const (
	cheap    = 60  // steps: always
	costly   = 600 // steps: above that, only a few times
	fewTimes = 4
	deepest  = 150 // calls within calls
)

func (r *runner) callFunction(n syntax.Node, t *thing, args arguments) value {
	done := r.results[t.node]
	matters := slices.ContainsFunc(args.plain, r.matters) || slices.ContainsFunc(args.named, r.matters)
	switch {
	case r.active[t.node]:
		return anything
	case !matters && !isSmall(t.node) && !r.inFocus(t.frame.source, t.node):
		return r.passOver(n, t, args)
	case len(r.active) > deepest, done != nil && done.steps >= cheap && r.steps > r.budget:
		r.Stopped[r.frame.source] = r.Stopped[r.frame.source] || matters
		return r.passOver(n, t, args)
	case done == nil || done.steps < cheap || matters && (done.touched || done.steps < costly || done.runs < fewTimes):
	case !done.touched:
		return r.passOver(n, t, args)
	case done.skips <= r.detour.skips() && (done.steps > costly && done.runs >= fewTimes || done.steps > 10*costly):
		r.called[t.node] = true
		return r.replay(done)
	}
	r.called[t.node] = true
	f := &frame{source: t.frame.source, scope: t.node.Inner(), outer: t.frame, owner: t, self: t.self}
	catchers := r.catchers
	if runsLater(n, t.node) {
		r.catchers = nil
	}
	r.active[t.node] = true
	fresh := r.invoke(f, func() {
		r.bindParams(t, args)
		if body := t.node.AsDef().Body; t.node.Kind() == syntax.Lambda {
			if v := r.eval(body); r.live {
				f.result, f.returned, r.state = v, r.state, state{}
			}
		} else {
			r.block(body)
		}
	})
	delete(r.active, t.node)
	r.catchers = catchers
	if len(f.yielded.things) > 0 {
		fresh.value = r.container(list, &thing{items: []value{f.yielded}, open: true})
	}
	if done != nil {
		fresh.runs, fresh.touched = done.runs+1, fresh.touched || done.touched
		fresh.steps, fresh.skips = max(fresh.steps, done.steps), min(fresh.skips, done.skips)
	}
	r.results[t.node] = fresh
	return fresh.value
}

// isSmall reports whether a function is so short that it is followed whatever it is about: it may hand on a flag.
func isSmall(def syntax.Node) bool { return len(def.AsDef().Body.Text()) <= 160 }

// passOver takes a function for unknown code.
func (r *runner) passOver(n syntax.Node, t *thing, args arguments) value {
	r.callUnknown(n)
	r.called[t.node] = true
	for _, arg := range args.all() {
		if r.matters(arg) || arg.has(function) {
			r.escape(arg, n)
		}
	}
	return anything
}

// runsLater reports whether a call only makes a coroutine, which may run when the guards around the call have ended.
func runsLater(call, def syntax.Node) bool {
	taker := call.Parent()
	if !def.Has(syntax.FlagAsync) || taker.Kind() == syntax.Await {
		return false
	}
	name := taker.Callee().Name()
	return taker.Kind() != syntax.Call || (name == "create_task" || name == "ensure_future") && taker.Parent().Kind() != syntax.Await
}

// callBlindly calls a function as unknown code would, which also gets what it returns.
func (r *runner) callBlindly(t *thing) {
	v := of(t)
	if owner := t.frame.owner; t.self == nil && owner != nil && owner.kind == class && t.node.Kind() == syntax.FunctionDef {
		if owner.self == nil && t.node.Name() != "__init__" {
			before := r.state
			if r.instantiate(t.node, owner, arguments{open: true}); !r.live {
				r.state = before
			}
		}
		if owner.self == nil {
			owner.self = &thing{kind: instance, of: owner}
		}
		if v = r.bind(t.node, v, owner.self); t.text == "property" {
			r.use(v, t.node)
			return
		}
	}
	r.use(r.apply(t.node, v, arguments{open: true}), t.node)
}

func (r *runner) bindParams(t *thing, args arguments) {
	plain := args.plain
	if t.self != nil {
		plain = slices.Insert(slices.Clone(plain), 0, of(t.self))
	}
	i := 0
	for param := range t.node.AsDef().Params.Children() {
		v := args.get(len(args.plain), param.Name())
		switch {
		case param.Has(syntax.FlagStar):
			v, plain = r.container(list, &thing{items: plain, open: args.open}), nil
		case param.Has(syntax.FlagDoubleStar):
			rest := &thing{open: args.open}
			for j, name := range args.names {
				rest.put(r.string(name, param), args.named[j])
			}
			v = r.container(dict, rest)
		case len(plain) > 0 && !param.Has(syntax.FlagKeywordOnly):
			v, plain = plain[0], plain[1:]
		case len(v.things) == 0 && args.open:
			v = t.items[i].or(anything)
		case len(v.things) == 0:
			v = t.items[i].orUnknown()
		}
		if annotation := param.AsParam().Annotation; annotation.Exists() && v.has(unknown) && !param.Has(syntax.FlagStar|syntax.FlagDoubleStar) {
			if typed := r.annotated(annotation); !typed.has(unknown) {
				v = typed.because(v.why)
			}
		}
		// A parameter is set once before anything reads it, so it needs no place in the state.
		r.variable(param).ever = v
		i++
	}
}

// function follows the definition of a function or lambda.
func (r *runner) function(n syntax.Node) value {
	t := &thing{kind: function, node: n, frame: r.frame}
	for param := range n.AsDef().Params.Children() {
		var v value
		parts := param.AsParam()
		if r.annotation(parts.Annotation); parts.Default.Exists() {
			v = r.eval(parts.Default)
		}
		t.items = append(t.items, v)
	}
	r.annotation(n.AsDef().Returns)
	r.define(t)
	return of(t)
}

func (r *runner) decorate(def syntax.Node, v value) value {
	for _, decorator := range slices.Backward(slices.Collect(def.AsDef().Decorators.Children())) {
		by, t := r.eval(decorator), v.only()
		name := decorator.Name() + decorator.Callee().Name()
		switch {
		case t == nil || !r.live:
		case name == "staticmethod", name == "classmethod":
			t.text = name
		case strings.HasSuffix(name, "property"):
			t.text = "property"
		case by.is(function):
			if wrapped := r.apply(decorator, by, arguments{plain: []value{v}}); wrapped.is(function) || wrapped.is(class) {
				if w := wrapped.only(); w != nil && w != t && w.kind == function && handsOn(w.node) {
					w.of = cmp.Or(t.of, t)
				}
				v = wrapped
			}
		default:
			r.use(by, decorator) // it may wrap the function, which is then called as before
			t.open = t.open || t.kind == function && name != "override" && name != "wraps" && name != "abstractmethod"
		}
	}
	return v
}

func (r *runner) class(n syntax.Node) value {
	parts := n.AsDef()
	t := &thing{kind: class, node: n, frame: r.frame, items: r.arguments(parts.Bases).plain, attrs: map[string]*cell{}}
	r.use(union(t.items), n)
	outer := r.frame
	r.frame = &frame{source: outer.source, scope: n.Inner(), outer: outer, owner: t, vars: t.attrs}
	r.block(parts.Body)
	r.frame = outer
	r.noteSubclass(t)
	return of(t)
}

func (r *runner) instantiate(n syntax.Node, c *thing, args arguments) value {
	t := &thing{kind: instance, of: c}
	r.putToUse(c)
	if n.Kind() == syntax.Call {
		r.noteMade(c)
	}
	if r.detour.skips() == 0 || c.self == nil {
		c.self = t
	}
	if init, _ := r.inherited(c, "__init__", false, 0); init.is(function) {
		r.apply(n, r.bind(n, init, t), args)
		return of(t)
	}
	if bases, complete := r.hostBases(c, 0); complete && len(bases) == 1 && !c.node.AsDef().Decorators.First().Exists() && !strings.Contains(c.node.Text(), "__new__") {
		r.callHost(n, &thing{kind: hosted, text: bases[0].String(), sym: bases[0], answer: Answer{Object: bases[0].String()}}, args)
	}
	// As in a dataclass, the arguments become the fields.
	i := 0
	for stmt := range c.node.AsDef().Body.Children() {
		if name := stmt.First().Name(); stmt.Kind() == syntax.AnnAssign && name != "" {
			r.setAttribute(n, of(t), name, args.get(i, name))
			i++
		}
	}
	for _, arg := range args.all() {
		if i == 0 || len(c.items) > 0 {
			r.escape(arg, n)
		}
	}
	return of(t)
}

// onlyLooks reports whether an external function keeps nothing of its arguments.
func onlyLooks(path string) bool {
	switch dotted.Last(path) {
	case "print", "isinstance", "issubclass", "type", "id", "repr", "str", "len", "delattr":
		return true
	}
	return dotted.Root(path) == "inspect"
}
