package eval

import (
	"slices"
	"strconv"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// mostItems bounds a container that grows, and a loop that is followed round by round.
const mostItems = 256

func (r *runner) container(k kind, c *thing) value {
	t := &thing{kind: k, held: r.newCell()}
	c.kind, t.held.ever = contents, of(c)
	return of(t)
}

func (r *runner) contents(t *thing) value { return r.load(t.held) }

// change replaces the contents of a container.
func (r *runner) change(t *thing, edit func(c *thing)) {
	var out value
	old := r.contents(t)
	if len(old.things) > 0 {
		c := old.things[0]
		next := &thing{kind: contents, open: true}
		if len(old.things) == 1 {
			next.items, next.keys, next.open = withRoom(c.items), withRoom(c.keys), c.open || c.kind != contents
		} else { // several paths have changed it
			next.items, _ = r.items(t)
		}
		if edit(next); len(next.items) > mostItems || next.open && next.keys == nil {
			next.items, next.keys, next.open = []value{union(next.items)}, nil, true
		}
		out = of(next)
	}
	if r.live {
		r.cells = r.cells.set(t.held.id, out.because(old.why).because(r.cause()))
	}
}

// withRoom returns a copy to which one more item can be added.
func withRoom[T any](items []T) []T {
	if items == nil {
		return nil
	}
	return append(make([]T, 0, len(items)+1), items...)
}

func union(values []value) (out value) {
	for _, v := range values {
		out = out.or(v)
	}
	return out
}

// items returns what a list or dict holds, and whether that is all of it, in order.
func (r *runner) items(t *thing) (items []value, known bool) {
	held := r.contents(t)
	if c := held.only(); c != nil && len(held.why) == 0 {
		return c.items, !c.open && c.kind == contents
	}
	count := 1 // one may be added
	for _, c := range held.things {
		count += len(c.items)
	}
	items = make([]value, 0, count)
	for _, c := range held.things {
		for _, item := range c.items {
			items = append(items, item.because(held.why))
		}
	}
	return items, held.only() != nil && !held.only().open
}

// sequence returns what a loop over v gets.
func (r *runner) sequence(v value) (items []value, known bool) {
	switch t := v.only(); {
	case t == nil:
	case t.kind == list:
		return r.items(t)
	case t.kind == dict:
		if c := r.contents(t).only(); c != nil {
			for _, key := range c.keys {
				items = append(items, of(key))
			}
			return items, !c.open
		}
	}
	return nil, false
}

func (r *runner) anyItem(v value) value { return r.itemAt(v, -1) }

// itemAt returns item i of a sequence, or any of them if there is none such.
func (r *runner) itemAt(v value, i int) (out value) {
	for _, t := range v.things {
		switch items, known := r.sequence(of(t)); {
		case known && 0 <= i && i < len(items):
			out = out.or(items[i])
		case known && len(items) > 0:
			out = out.or(union(items))
		default:
			out = out.or(union(items)).or(anything)
		}
	}
	return out.because(v.why)
}

func (r *runner) display(n syntax.Node) value {
	c, k := &thing{}, list
	if n.Kind() == syntax.Dict {
		k = dict
	}
	for child := range n.Children() {
		switch child.Kind() {
		case syntax.KeyValue:
			c.put(r.eval(child.First()), r.eval(child.Last()))
		case syntax.Starred, syntax.DoubleStarred:
			c.put(anything, r.anyItem(r.eval(child.First())))
		default:
			c.items = append(c.items, r.eval(child))
		}
	}
	return r.container(k, c)
}

// put sets an entry of a dict's contents, or adds to a list in an unknown place.
func (c *thing) put(key, v value) {
	k := key.only()
	if k == nil || k.kind != str && k.kind != constant {
		k, c.open = anything.only(), true
	} else if i := slices.IndexFunc(c.keys[:min(len(c.keys), mostItems)], k.same); i >= 0 && len(c.keys) == len(c.items) {
		c.items[i] = v
		return
	}
	c.keys, c.items = append(c.keys, k), append(c.items, v)
}

func (r *runner) joined(left, right value) value {
	a, knownA := r.sequence(left)
	b, knownB := r.sequence(right)
	if len(a)+len(b) > mostItems {
		a, b, knownA = []value{union(a).or(union(b))}, nil, false
	}
	return r.container(list, &thing{items: slices.Concat(a, b), open: !knownA || !knownB}).because(left.why).because(right.why)
}

func (r *runner) comprehension(n syntax.Node) value {
	c, k := &thing{}, list
	if n.Kind() == syntax.DictComp {
		k = dict
	}
	before, loops := r.state, r.loops
	var why Cause
	var clause func(syntax.Node)
	clause = func(at syntax.Node) {
		switch {
		case at.IsNil() && (n.First().Kind() == syntax.Starred || n.First().Kind() == syntax.DoubleStarred):
			c.open = true
			r.escape(r.eval(n.First().First()), n)
		case at.IsNil() && k == dict:
			c.put(r.eval(n.First().First()), r.eval(n.First().Last()))
		case at.IsNil():
			c.items = append(c.items, r.eval(n.First()))
		default:
			r.each(at, at, func() {
				for test := at.Child(2); !test.IsNil(); test = test.Next() {
					v := r.eval(test)
					if why = why.with(v.why); r.truth(v) == falsy && len(v.why) > 0 {
						return
					}
					c.open = c.open || r.truth(v) != truthy
				}
				c.open = c.open || r.loops > loops
				clause(at.Next())
			})
		}
	}
	clause(n.First().Next())
	r.rejoin(n, before)
	return r.container(k, c).because(why)
}

// item follows base[key]. If the access only asks, a missing key gives no thing.
func (r *runner) item(a access, base, key value) (out value) {
	for _, t := range base.things {
		switch {
		case t.kind == external && t.text == "sys.modules":
			out = out.or(r.byName(a, key, r.loadedModule))
		case t.kind == space:
			out = out.or(r.byName(a, key, func(a access, name string) value { return r.attribute(a, of(t.of), name) }))
		case t.kind == dict:
			out = out.or(r.entry(a, t, key))
		case t.kind == list && key.is(constant):
			i, _ := strconv.Atoi(key.things[0].text)
			if items, known := r.items(t); known && i < 0 {
				i += len(items)
			}
			out = out.or(r.itemAt(of(t), i))
		case t.kind == list:
			out = out.or(r.anyItem(of(t))).or(anything)
		default:
			r.use(of(t).because(base.why), a.node)
			out = out.or(anything)
		}
	}
	return out.because(base.why).because(key.why)
}

func (r *runner) entry(a access, t *thing, key value) (out value) {
	held, k := r.contents(t), key.only()
	for _, c := range held.things {
		i := -1
		if k != nil && len(c.keys) == len(c.items) && (k.kind == str || k.kind == constant) {
			i = slices.IndexFunc(c.keys, k.same)
		}
		switch {
		case i >= 0:
			out = out.or(c.items[i])
		case c.open || k == nil || k.kind > str || k.kind == unknown || len(held.things) > 1:
			out = out.or(union(c.items)).or(anything)
		case len(held.why) == 0:
			out = out.or(anything) // code that is not followed may have set it
		case a.raises != "":
			return r.fail(a.node, "KeyError", strconv.Quote(k.text)+" is not set", held.why)
		}
	}
	return out.because(held.why)
}

// byName makes an access for each string that a value may be.
func (r *runner) byName(a access, names value, get func(access, string) value) (out value) {
	before := r.state
	var after state
	for _, t := range names.things {
		if r.state = before; t.kind != str {
			out = out.or(anything)
		} else {
			a.named, a.why = t, a.why.with(names.why)
			out = out.or(get(a, t.text))
		}
		after = after.join(r.state)
	}
	r.state = after
	return out
}

// loadedModule follows a look into sys.modules. A module that the version has counts as loaded.
func (r *runner) loadedModule(a access, path string) value {
	if !r.world.Owns(dotted.Root(path)) {
		return anything
	}
	v := r.hostModule(a, path)
	if t := v.only(); t != nil && !t.answer.Differs && a.raises == "" {
		return v.or(anything)
	}
	return v
}

func (r *runner) setItem(n syntax.Node, base, key, v value) {
	for _, t := range base.things {
		switch {
		case t.kind == dict, t.kind == list:
			r.change(t, func(c *thing) { c.put(key, v) })
		case t.kind == space && key.is(str):
			r.setAttribute(n, of(t.of), key.things[0].text, v)
		case t.kind != external || t.text != "sys.modules":
			r.escape(v, n)
		}
	}
}

func (r *runner) contains(n syntax.Node, container, key value) (truth, Cause) {
	t := container.only()
	switch {
	case t == nil:
	case t.kind == space, t.kind == dict, t.kind == external && t.text == "sys.modules":
		v := r.item(access{node: n}, container, key)
		return presence(v), v.why
	case t.kind == list:
		items, known := r.items(t)
		outcome, why := falsy, container.why.with(key.why).with(r.contents(t).why)
		for _, item := range items {
			if why = why.with(item.why); equal(item, key) == truthy {
				return truthy, why
			}
			outcome |= equal(item, key)
		}
		if known && len(why) > 0 {
			return outcome, why
		}
		return either, why
	}
	r.use(container, n)
	return either, key.why
}

// presence says whether an access that only asks has found something.
func presence(v value) truth {
	switch {
	case len(v.things) == 0:
		return falsy
	case v.has(unknown) || v.has(unbound) || slices.ContainsFunc(v.things, func(t *thing) bool { return t.answer.Presence == Maybe }):
		return either
	}
	return truthy
}

// callMethod follows a method of a list, a dict or a namespace.
func (r *runner) callMethod(n syntax.Node, m *thing, args arguments) value {
	t := m.of
	if t.kind == str {
		return r.textMethod(n, t, m.text, args)
	}
	switch m.text {
	case "get", "pop", "setdefault":
		if t.kind == list {
			break
		}
		found := r.orDefault(r.item(access{node: n}, of(t), args.at(0)), args.or(1, none))
		if m.text == "setdefault" {
			r.setItem(n, of(t), args.at(0), found)
		}
		return found
	case "append", "add":
		r.change(t, func(c *thing) { c.items, c.open = append(c.items, args.at(0)), c.open || r.loops > 0 })
		return none
	case "values", "items":
		c := r.contents(t).only()
		items, known := r.items(t)
		if m.text == "items" && len(items) > mostItems {
			return anything
		} else if m.text == "items" {
			items = slices.Clone(items)
		}
		for i := 0; m.text == "items" && i < len(items); i++ {
			key := anything
			if c != nil && len(c.keys) == len(items) {
				key = of(c.keys[i])
			}
			items[i] = r.container(list, &thing{items: []value{key, items[i]}})
		}
		return r.container(list, &thing{items: items, open: !known})
	case "keys", "copy":
		return of(t)
	}
	if t.kind == list || t.kind == dict {
		r.change(t, func(c *thing) { c.put(anything, r.anyItem(union(args.all())).or(union(args.all()))) })
		return r.anyItem(of(t))
	}
	return anything
}

// orDefault returns what an access that only asks has found, or the default if it may have found nothing.
func (r *runner) orDefault(found, otherwise value) value {
	if presence(found) == truthy {
		return found
	}
	return withoutUnbound(found).or(otherwise)
}
