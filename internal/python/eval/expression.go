package eval

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// longestText bounds the strings whose value is kept. Only names and paths matter.
const longestText = 300

func (r *runner) eval(n syntax.Node) value {
	if !r.live {
		return value{}
	}
	r.steps++
	switch n.Kind() {
	case syntax.Name:
		return r.name(n)
	case syntax.Attribute:
		return r.attribute(access{node: n, raises: "AttributeError"}, r.eval(n.First()), n.Name())
	case syntax.Call:
		return r.call(n)
	case syntax.String:
		return r.text(n)
	case syntax.Constant, syntax.Number:
		return literal(n)
	case syntax.Unary:
		if n.Text() == "-1" { // the usual index of the last item
			return literal(n)
		}
	case syntax.Paren, syntax.Await:
		return r.eval(n.First())
	case syntax.NamedExpr:
		v := r.eval(n.Last())
		r.assign(n.First(), v)
		return v
	case syntax.IfExp:
		var v value
		r.branch(n, func(arm syntax.Node) { v = v.or(r.eval(arm).because(r.why)) })
		return v
	case syntax.And, syntax.Or:
		return r.shortCircuit(n)
	case syntax.Not:
		v := r.eval(n.First())
		return r.truth(v).not().value(v.why)
	case syntax.Compare:
		return r.compare(n)
	case syntax.Binary:
		return r.binary(n, r.eval(n.First()), r.eval(n.Last()))
	case syntax.Subscript:
		return r.item(access{node: n, raises: "KeyError"}, r.eval(n.First()), r.eval(n.Last()))
	case syntax.Tuple, syntax.List, syntax.Set, syntax.Dict:
		return r.display(n)
	case syntax.ListComp, syntax.SetComp, syntax.DictComp, syntax.GeneratorExp:
		return r.comprehension(n)
	case syntax.Lambda:
		return r.function(n)
	case syntax.Yield:
		r.frame.yielded = r.frame.yielded.or(r.eval(n.First()).because(r.cause()))
		return anything
	}
	for child := range n.Children() {
		r.use(r.eval(child), child)
	}
	return anything
}

func literal(n syntax.Node) value {
	switch n.Text() {
	case "None":
		return none
	case "True":
		return yes
	case "False":
		return no
	}
	if number, err := strconv.Atoi(n.Text()); err == nil {
		return of(&thing{kind: constant, text: strconv.Itoa(number)})
	}
	return anything
}

func (r *runner) name(n syntax.Node) value {
	sym, name := n.Symbol(), n.Name()
	global := r.frame.module()
	var v value
	if sym != nil {
		v = r.load(r.variable(n))
	}
	if len(v.things) == 0 && (sym == nil || sym.Scope().Kind == syntax.ClassScope) {
		v = r.load(global.vars[name]) // a star import or another file may have set it
	}
	if r.frame.holder(sym) != r.frame && r.depends(v) {
		r.touches++
	}
	switch bound := withoutUnbound(v); {
	case len(bound.things) > 0:
		return bound
	case name == "__name__", name == "__package__":
		return of(&thing{kind: external, text: name})
	case syntax.IsBuiltin(name):
		return r.external("builtins." + name)
	case global.vars["*"] != nil:
		if found := r.starred(n, global, name); len(found.things) > 0 || !r.live {
			return found.because(v.why)
		}
	case sym == nil, len(v.things) == 0 && r.frame.holder(sym) == r.frame && r.detour == nil:
		r.note(fails, n, "NameError: "+name+" is not defined", nil, nil)
	}
	if v.is(unbound) {
		return r.fail(n, "NameError", name+" is not set", v.why)
	}
	return anything
}

// depends reports whether a value may be another on another version, in a way that a test could tell.
func (r *runner) depends(v value) bool {
	plain := true
	for _, t := range v.things {
		if t.answer.Differs || t.answer.Split {
			return true
		}
		plain = plain && t.kind != unknown && t.kind <= class
	}
	// All that is computed under a branch depends on its test. That tells nothing while the branch runs.
	return plain && len(v.why) > 0 && len(v.why.without(r.cause())) > 0
}

// matters reports whether code that gets a value may, through it, depend on the version.
func (r *runner) matters(v value) bool { return r.mattersWithin(v, 2) }

func (r *runner) mattersWithin(v value, depth int) bool {
	return r.depends(v) || slices.ContainsFunc(v.things, func(t *thing) bool {
		switch t.kind {
		case str:
			return r.world.Mentions(t.text)
		case instance:
			return !t.of.sym.IsZero()
		case list, dict:
			for _, c := range r.contents(t).things {
				for _, item := range c.items[:min(len(c.items), 2*mostThings)] {
					if depth > 0 && r.mattersWithin(item, depth-1) {
						return true
					}
				}
			}
		}
		return false
	})
}

func withoutUnbound(v value) value {
	if v.has(unbound) {
		v.things = slices.DeleteFunc(slices.Clone(v.things), func(t *thing) bool { return t.kind == unbound })
	}
	return v
}

func (r *runner) string(s string, at syntax.Node) value {
	if len(s) > longestText {
		return anything
	}
	return of(&thing{kind: str, text: s, node: at, frame: r.frame})
}

// text follows a literal, or an f-string whose fields are plain expressions.
func (r *runner) text(n syntax.Node) value {
	raw := n.Text()
	if n.First().IsNil() {
		if len(raw) <= longestText {
			if s, ok := n.StringValue(); ok {
				return r.string(s, n)
			}
		}
		return anything
	}
	out, done := r.string("", n), 2
	if raw[0] != 'f' || strings.ContainsAny(raw, "\\\n") {
		out = anything
	}
	for field := range n.Children() {
		v := r.eval(field)
		r.use(v, field)
		start, end := field.Start()-n.Start(), field.End()-n.Start()
		if start <= done || raw[start-1] != '{' || raw[end] != '}' {
			out = anything
		} else {
			out, done = r.concat(n, r.concat(n, out, r.string(raw[done:start-1], n)), v), end+1
		}
	}
	return r.concat(n, out, r.string(raw[min(done, len(raw)-1):len(raw)-1], n))
}

func (r *runner) concat(n syntax.Node, left, right value) (out value) {
	if !left.is(str) || !right.is(str) {
		return anything
	}
	for _, a := range left.things {
		for _, b := range right.things {
			out = out.or(r.string(a.text+b.text, n))
		}
	}
	return out.because(left.why).because(right.why)
}

func (r *runner) binary(n syntax.Node, left, right value) value {
	r.use(left.or(right), n)
	if op := syntax.Operator(n); op == "%" {
		return r.fill(n, left.only(), "%s", right)
	} else if op != "+" && op != "+=" {
		return anything
	}
	if left.is(list) {
		return r.joined(left, right)
	}
	return r.concat(n, left, right)
}

func (r *runner) shortCircuit(n syntax.Node) (out value) {
	stopsAt := truthOf(n.Kind() == syntax.Or)
	before := r.state
	var stopped state
	for operand := range n.Children() {
		v := r.eval(operand)
		if operand == n.Last() || !r.live {
			out = out.or(v)
			break
		}
		out = out.because(v.why)
		for _, t := range v.things {
			switch outcome := r.truthOfThing(t); {
			case outcome == stopsAt:
				out = out.or(of(t))
			case outcome == either && t.kind == hosted:
				out = out.or(of(t))
			case outcome == either:
				out = out.or(anything)
			}
		}
		if outcome := r.truth(v); outcome&stopsAt != 0 {
			if stopped = stopped.join(r.state); outcome == stopsAt {
				rest := operand.Next()
				r.skip(rest, r.state, out.why, false, func() {
					for next := rest; !next.IsNil(); next = next.Next() {
						r.eval(next)
					}
				})
				r.state = state{}
				break
			}
		}
		r.why = r.why.with(v.why)
		r.firstVisit(operand.Next())
	}
	if r.state = r.join(stopped); r.live {
		r.why, r.decided = before.why, before.decided
	}
	return out
}

func (r *runner) compare(n syntax.Node) value {
	if n.First().Next() != n.Last() {
		for operand := range n.Children() {
			r.eval(operand)
		}
		return anything
	}
	left, right := r.eval(n.First()), r.eval(n.Last())
	var outcome truth
	why := left.why.with(right.why)
	op := syntax.Operator(n)
	switch op {
	case "is", "is not", "==", "!=":
		if outcome = equal(left, right); !right.is(constant) {
			r.use(left.or(right), n)
		}
	case "in", "not in":
		outcome, why = r.contains(n, right, left)
	default:
		r.use(left.or(right), n)
		outcome = ordered(left.only(), op, right.only())
	}
	if op == "is not" || op == "!=" || op == "not in" {
		outcome = outcome.not()
	}
	return outcome.value(why)
}

func equal(left, right value) (outcome truth) {
	known := func(t *thing) bool {
		return t.kind != unknown && t.kind != external && (t.kind != hosted || t.answer.Differs || t.answer.Module || !t.node.IsNil())
	}
	for _, a := range left.things {
		for _, b := range right.things {
			switch {
			case !known(a) || !known(b):
				return either
			case a.kind <= str && b.kind <= str:
				outcome |= truthOf(a.same(b))
			case a.text == "None" && a.kind == constant, b.text == "None" && b.kind == constant:
				outcome |= falsy
			default:
				return either
			}
		}
	}
	if outcome == 0 {
		return either
	}
	return outcome
}

func ordered(a *thing, op string, b *thing) truth {
	if a == nil || b == nil || a.kind != constant || b.kind != constant {
		return either
	}
	x, errX := strconv.Atoi(a.text)
	y, errY := strconv.Atoi(b.text)
	if errX != nil || errY != nil {
		return either
	}
	return truthOf(x < y && op[0] == '<' || x > y && op[0] == '>' || x == y && len(op) == 2)
}

// sorted yields the cells by name, so that every run takes them in one order.
func sorted(cells map[string]*cell) iter.Seq2[string, *cell] {
	return func(yield func(string, *cell) bool) {
		for _, name := range slices.Sorted(maps.Keys(cells)) {
			if !yield(name, cells[name]) {
				return
			}
		}
	}
}
