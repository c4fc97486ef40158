package eval

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

type kind uint8

const (
	unknown  kind = iota
	unbound       // a variable whose assignment was skipped
	constant      // text: None, True, False or a number
	str           // text: its value; node: where it is written
	hosted        // text: a dotted path into the library
	external      // text: a dotted path into anything else, "builtins.print" for one
	module        // text: the path of one of the program's own
	function      // node: its definition
	class         // node: its definition
	instance      // of: its class
	list          // also a tuple or set; its contents are in held
	dict          // likewise
	contents      // items, and for a dict their keys
	method        // text: a method of the list, dict, string or namespace in of
	getter        // text: the function that made it, or that it calls; items: the arguments so far
	space         // the vars() or dir() of the module in of
	super         // of: the class to search after
	raised        // text: the class of an exception
)

// A thing is one that an expression may be.
type thing struct {
	kind kind
	// A ghost is a hosted thing that is not there, and stands in for it so that the run can go on.
	ghost bool
	open  bool // the contents may be more than is listed
	text  string
	node  syntax.Node
	of    *thing
	// answer describes a hosted thing.
	answer Answer
	// sym names a hosted thing, or the library's class that a class with no node stands for.
	sym manifest.Symbol

	frame *frame // where a function or class was defined
	self  *thing // what a method is bound to
	attrs map[string]*cell
	held  *cell
	// items holds the contents of a container, the defaults of a function or the bases of a class.
	items []value
	keys  []*thing
}

func (t *thing) same(other *thing) bool {
	return t == other || t.kind == other.kind && t.kind <= module && t.text == other.text
}

// A value is all that an expression may be, and the sites that decided so. With no things, it is never computed.
type value struct {
	things []*thing
	why    Cause
}

// The values that need no memory of their own. Nothing changes them.
var (
	anything = of(&thing{kind: unknown})
	nothing  = of(&thing{kind: unbound})
	none     = of(&thing{kind: constant, text: "None"})
	yes      = of(&thing{kind: constant, text: "True"})
	no       = of(&thing{kind: constant, text: "False"})
)

func of(t *thing) value { return value{things: []*thing{t}} }

func (v value) because(why Cause) value { return value{v.things, v.why.with(why)} }

// only returns the thing that v must be, or nil.
func (v value) only() *thing {
	if len(v.things) != 1 {
		return nil
	}
	return v.things[0]
}

// is reports whether v must be of one kind.
func (v value) is(k kind) bool {
	return len(v.things) > 0 && !slices.ContainsFunc(v.things, func(t *thing) bool { return t.kind != k })
}

func (v value) has(k kind) bool {
	return slices.ContainsFunc(v.things, func(t *thing) bool { return t.kind == k })
}

// mostThings bounds a value. Past it, what is not the library's becomes unknown.
const mostThings = 8

// or returns what is either v or other. It changes neither.
func (v value) or(other value) value {
	if len(v.things) == 0 {
		return other.because(v.why)
	}
	things := slices.Clip(v.things)
	for _, t := range other.things {
		if len(things) >= mostThings && (t.kind != hosted || len(things) >= 8*mostThings) {
			t = anything.things[0]
		}
		if !slices.ContainsFunc(things, t.same) {
			things = append(things, t)
		}
	}
	return value{things, v.why.with(other.why)}
}

// truth is the set of outcomes that a test may have.
type truth uint8

const (
	truthy truth = 1 << iota
	falsy
	either = truthy | falsy
)

func truthOf(b bool) truth {
	if b {
		return truthy
	}
	return falsy
}

func (t truth) not() truth { return t&truthy<<1 | t&falsy>>1 }

func (t truth) value(why Cause) value {
	switch t {
	case truthy:
		return yes.because(why)
	case falsy:
		return no.because(why)
	}
	return anything.because(why)
}

func (r *runner) truth(v value) (t truth) {
	for _, one := range v.things {
		t |= r.truthOfThing(one)
	}
	if t == 0 {
		return either
	}
	return t
}

func (r *runner) truthOfThing(t *thing) truth {
	switch t.kind {
	case constant:
		return truthOf(t.text != "None" && t.text != "False" && t.text != "0")
	case str:
		return truthOf(t.text != "")
	case hosted:
		if !t.answer.Differs && !t.answer.Module && !t.ghost && t.node.Kind() != syntax.Alias {
			return either // an attribute may hold anything; what is imported by name is rarely false
		}
		return truthy
	case module, function, class, method, getter, raised:
		return truthy
	case list, dict:
		if items, known := r.items(t); known {
			return truthOf(len(items) > 0)
		}
	}
	return either
}

// Cause is a set of sites: those whose working or failing decided something. Only the latest are kept.
type Cause []*Site

const mostCauses = 16

func (c Cause) with(other Cause) Cause {
	if len(c) == 0 {
		return other
	}
	out := slices.Clip(c)
	for _, s := range other {
		if !slices.Contains(c, s) {
			out = append(out, s)
		}
	}
	if len(out) > mostCauses {
		slices.SortFunc(out, func(a, b *Site) int { return a.order - b.order })
		out = out[len(out)-mostCauses:]
	}
	return out
}

func (c Cause) without(other Cause) (out Cause) {
	for _, s := range c {
		if !slices.Contains(other, s) {
			out = append(out, s)
		}
	}
	return out
}
