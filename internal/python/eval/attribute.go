package eval

import (
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// attribute follows base.name. If the access only asks, an absent one gives no thing, or among others an unbound one.
func (r *runner) attribute(a access, base value, name string) (out value) {
	if t := base.only(); t != nil {
		a.why = a.why.with(base.why)
		return r.attributeOf(a, t, name).because(base.why)
	}
	a.why = a.why.with(base.why)
	before, first := r.state, len(r.log)
	var after state
	a.amongOthers = len(slices.DeleteFunc(slices.Clone(base.things), func(t *thing) bool { return t.kind == constant })) > 1
	for _, t := range base.things {
		if t.kind == constant && a.raises != "" && !base.is(constant) {
			continue // the code has tested for it, or fails on every version
		}
		r.state = before
		v := r.attributeOf(a, t, name)
		if len(v.things) == 0 && r.live {
			v = nothing.because(v.why)
		}
		out, after = out.or(v), after.join(r.state)
	}
	if len(base.things) > 0 {
		r.state = after
	}
	r.gate(a.node, r.log[first:], r.log[first:])
	if out.is(unbound) {
		out.things = nil
	}
	return out.because(base.why)
}

func (r *runner) attributeOf(a access, t *thing, name string) value {
	if r.world.Renames(name) {
		r.read[a.node]++
	}
	switch t.kind {
	case hosted:
		return r.hostAttribute(a, t, name)
	case external:
		if name == "TYPE_CHECKING" {
			return no
		} else if a.raises == "" {
			return anything
		} else if t.text == "sys.modules" && name == "get" {
			return of(&thing{kind: method, text: name, of: t})
		} else if len(t.text) < longestText {
			return r.external(t.text + "." + name)
		}
	case module:
		return r.moduleAttribute(a, t, name)
	case class, instance, super:
		return r.member(a, t, name)
	case list, dict, space, str:
		return of(&thing{kind: method, text: name, of: t})
	case constant:
		if t.text == "None" && a.raises == "" {
			return value{}
		} else if t.text == "None" && len(a.why) > 0 {
			return r.fail(a.node, "AttributeError", "None has no "+name, a.why)
		}
	case unknown:
		if r.detour.skips() == 0 && r.world.Mentions(name) {
			r.Blind = append(r.Blind, Blind{r.place(a.node), name})
		}
	}
	return anything
}

func (r *runner) hostAttribute(a access, t *thing, name string) value {
	if t.of == nil && t.sym.Name != "" && !t.answer.Module && !syntax.IsDunder(name) || name == "__init__" && r.isHostClass(t) {
		if v, ok := r.memberOfName(a, t, name); ok {
			return v
		}
	}
	switch sym := (manifest.Symbol{Module: t.text, Name: name}); {
	case name == "__dict__":
		return of(&thing{kind: space, of: t})
	case name == "__name__" && t.answer.Module:
		return r.string(t.text, a.node)
	case t.answer.Differs && !t.answer.Module, t.of != nil:
		// What an object has is its own matter, wherever the object lives.
		if len(t.text) > longestText {
			return anything
		}
		inner := Answer{Differs: t.answer.Differs, Foreign: t.answer.Foreign, Object: t.answer.Object + "." + name}
		return of(&thing{kind: hosted, text: sym.String(), answer: inner, ghost: t.ghost, of: t})
	case a.node.Kind() != syntax.Alias && r.isImported(sym.String()):
		return of(r.hostThing(manifest.Symbol{Module: sym.String()}))
	default:
		v := r.get(a, sym)
		switch got := v.only(); {
		case got != nil && got.ghost && a.node.Kind() == syntax.Attribute && r.failed[got.text] != nil:
			r.note(fails, a.node, "AttributeError: "+got.text+" was not imported", nil, r.failed[got.text])
		case got == nil || got.ghost:
		case got.answer.Module && a.node.Kind() == syntax.Alias:
			r.noteImported(got.text)
		case got.answer.Module && a.raises != "" && !got.answer.Attached:
			return r.readUnloaded(a, got)
		case len(a.why) > 0 && a.raises != "":
			r.note(reads, a.node, got.text, got, a.why.with(r.cause()))
			if handler := r.catching(a.raises); handler != nil {
				r.byKey[eventKey{reads, a.node, got.text}].handler = handler.node
			}
		}
		return v
	}
}

// readUnloaded follows "package.module" where the program has not imported the module. That works if the library has.
func (r *runner) readUnloaded(a access, t *thing) value {
	r.note(unloaded, a.node, t.text, t, r.cause())
	if t.answer.NeedsImport {
		return r.fail(a.node, "AttributeError", "nothing imports "+t.text, a.why.with(r.cause()))
	}
	return of(t)
}

func (r *runner) moduleAttribute(a access, t *thing, name string) value {
	if name == "__dict__" {
		return of(&thing{kind: space, of: t})
	}
	var v value
	if t.frame != nil {
		if v = r.load(t.frame.vars[name]); r.depends(v) {
			r.touches++
		}
	}
	if bound := withoutUnbound(v); len(bound.things) > 0 && a.raises != "" {
		return bound
	} else if len(bound.things) > 0 {
		return v
	}
	if _, ok := r.program.Module(filepath.Join(t.text, name)); ok {
		return r.loadModule(a, filepath.Join(t.text, name))
	}
	switch {
	case t.frame == nil || syntax.IsDunder(name):
		return anything
	case t.frame.vars["*"] != nil:
		return r.starred(a.node, t.frame, name).or(value{why: v.why}).orUnknown()
	case t.frame.vars["__getattr__"] != nil:
		return r.apply(a.node, r.load(t.frame.vars["__getattr__"]), arguments{plain: []value{r.string(name, a.node)}})
	case v.is(unbound) && a.raises == "":
		return value{why: v.why}
	case v.is(unbound):
		return r.fail(a.node, a.raises, name+" is not set", v.why)
	case t.frame.scope.Local(name) == nil && a.raises != "":
		r.note(fails, a.node, a.raises+": "+filepath.Base(t.frame.source.Path)+" has no "+name, t, nil)
	}
	return anything
}

func (v value) orUnknown() value {
	if len(v.things) == 0 {
		return anything.because(v.why)
	}
	return v
}

// member follows an attribute of one of the program's classes or their objects.
func (r *runner) member(a access, t *thing, name string) value {
	self, owner := t, t
	var own value
	switch t.kind {
	case instance:
		if own, owner = r.load(t.attrs[name]), t.of; r.depends(own) {
			r.touches++
		}
		if bound := withoutUnbound(own); len(bound.things) > 0 {
			return bound
		}
	case super:
		self, owner = t.self, t.of
	}
	found, closed := r.inherited(owner, name, t.kind == super, 0)
	if r.depends(found) {
		r.touches++
	}
	why := own.why.with(found.why)
	if bound := withoutUnbound(found); len(bound.things) > 0 {
		return r.bind(a.node, bound, self).because(why)
	}
	if fallback, _ := r.inherited(owner, "__getattr__", false, 0); t.kind == instance && fallback.is(function) {
		if a.amongOthers || isTested(a.node) {
			return anything // the name may be meant for another class
		}
		return r.apply(a.node, r.bind(a.node, fallback, self), arguments{plain: []value{r.string(name, a.node)}})
	}
	if !closed && len(why) == 0 && (!syntax.IsDunder(name) || name == "__init__" && t.kind == super) {
		if v, ok := r.inheritedFromHost(a, t, owner, name); ok {
			return v
		}
	}
	switch {
	case !closed || len(why) == 0:
		return anything.because(why)
	case a.raises == "":
		return value{why: why}
	}
	return r.fail(a.node, "AttributeError", name+" is not set", why)
}

// inherited looks a name up in a class and its bases, and reports whether all of those are the program's.
func (r *runner) inherited(c *thing, name string, basesOnly bool, depth int) (found value, closed bool) {
	const deepest = 32
	if !basesOnly {
		if found = r.load(c.attrs[name]); len(withoutUnbound(found).things) > 0 {
			return found, true
		}
	}
	closed = true
	for _, base := range c.items {
		for _, t := range base.things {
			if t.kind != class || depth > deepest {
				closed = closed && t.text == "builtins.object"
				continue
			}
			v, ok := r.inherited(t, name, false, depth+1)
			found, closed = found.or(v).because(base.why), closed && ok
		}
		if len(withoutUnbound(found).things) > 0 {
			break
		}
	}
	return found, closed
}

// bind turns the functions of a class into methods of self, and reads its properties.
func (r *runner) bind(n syntax.Node, v value, self *thing) (out value) {
	for _, t := range v.things {
		if t.kind != function || self == nil || t.text == "staticmethod" || self.kind == class && t.text != "classmethod" {
			out = out.or(of(t))
			continue
		}
		bound := &thing{kind: function, text: t.text, node: t.node, frame: t.frame, items: t.items, self: self}
		if t.text == "classmethod" && self.kind == instance {
			bound.self = self.of
		}
		if t.text == "property" {
			out = out.or(r.apply(n, of(bound), arguments{}))
		} else {
			out = out.or(of(bound))
		}
	}
	return out.because(v.why)
}

func (r *runner) setAttribute(n syntax.Node, base value, name string, v value) {
	for _, t := range base.things {
		var c *cell
		if t.kind == hosted || t.kind == instance {
			r.replaceMember(n, t, name, v)
		}
		switch {
		case t.kind == instance, t.kind == class:
			c = r.attr(&t.attrs, name)
		case t.kind == module && t.frame != nil:
			c = r.attr(&t.frame.vars, name)
		default:
			if sym := (manifest.Symbol{Module: t.text, Name: name}); t.kind == hosted && t.answer.Split && r.hostThing(sym).answer.Differs {
				r.reach(Key{n, sym}, r.hostThing(sym).answer, "", base.why, Place{})
				r.store(r.attr(&r.patched, sym.String()), yes)
			}
			r.escape(v, n)
			continue
		}
		if len(base.things) > 1 {
			r.store(c, r.load(c).or(v))
		} else {
			r.store(c, v)
		}
	}
}
