package eval

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file judges tests of the library's own version constant, such as "lib.VERSION < (3, 0)".

// gateByVersion marks what lies in a branch that the installed version does not take.
// Where that version is not known, it marks the branch for older versions as uncertain.
func (r *runner) gateByVersion(test syntax.Node, then, otherwise []logged) {
	if len(then)+len(otherwise) == 0 {
		return
	}
	installed, latest := r.versionTest(test)
	for i, arm := range [...][]logged{then, otherwise} {
		avoids := truthOf(i == 1)
		if installed != avoids && (installed != either || latest != avoids) {
			continue
		}
		for _, l := range arm {
			l.reach.Gate, l.reach.Outgrown = r.place(test), l.reach.Outgrown || installed == avoids && latest == avoids
		}
	}
}

// versionTest returns the outcome of a test on the installed version, and on one later than any that it names.
func (r *runner) versionTest(test syntax.Node) (installed, latest truth) {
	test = syntax.Unparen(test)
	if test.Kind() == syntax.Not {
		installed, latest = r.versionTest(test.First())
		return installed.not(), latest.not()
	} else if test.Kind() != syntax.Compare || test.First().Next() != test.Last() {
		return either, either
	}
	op, left, named := syntax.Operator(test), test.First(), syntax.LiteralItems(test.Last())
	var index syntax.Node
	if left.Kind() == syntax.Subscript {
		left, index = left.Object(), left.Index()
	}
	sym := r.hostName(left)
	if !strings.Contains(strings.ToLower(sym.Name), "version") || named == nil || !strings.ContainsAny(op, "<=>") {
		return either, either
	}
	holds := func(order int) truth {
		return truthOf(order < 0 && strings.ContainsAny(op, "<!") || order > 0 && strings.ContainsAny(op, ">!") || order == 0 && op != "!=" && len(op) == 2)
	}
	items := r.world.Literal(sym)
	if index.Exists() {
		count, err := strconv.Atoi(strings.TrimPrefix(strings.TrimPrefix(index.Text(), "0:"), ":"))
		switch {
		case err != nil, count < 0, len(items) == 1, index.Kind() != syntax.Slice && count != 0:
			return either, either // only the leading items grow from one version to the next
		case index.Kind() == syntax.Slice:
			items = items[:min(count, len(items))]
		default:
			items = items[:min(1, len(items))]
		}
	}
	if order, ok := compareItems(items, named); ok {
		return holds(order), holds(1)
	}
	return either, holds(1)
}

// hostName returns the name in the library that a variable, or an attribute of one, stands for, or zero.
func (r *runner) hostName(n syntax.Node) manifest.Symbol {
	variable := n
	if n.Kind() == syntax.Attribute {
		variable = n.Object()
	}
	if variable.Kind() != syntax.Name || variable.Symbol() == nil {
		return manifest.Symbol{}
	}
	switch t := withoutUnbound(r.load(r.variable(variable))).only(); {
	case t == nil || t.kind != hosted || t.of != nil:
		return manifest.Symbol{}
	case variable == n:
		return t.sym
	default:
		return manifest.Symbol{Module: t.text, Name: n.Name()}
	}
}

// compareItems orders two sequences of whole numbers and plain strings as Python does, if their source tells.
func compareItems(a, b []string) (order int, ok bool) {
	isPlain := func(s string) bool {
		return len(s) >= 2 && strings.ContainsAny(s[:1], `"'`) && !strings.ContainsAny(s[1:len(s)-1], `"'\`)
	}
	for i := range min(len(a), len(b)) {
		x, errX := strconv.Atoi(a[i])
		y, errY := strconv.Atoi(b[i])
		switch {
		case errX == nil && errY == nil:
			order = cmp.Compare(x, y)
		case isPlain(a[i]) && isPlain(b[i]):
			order = cmp.Compare(a[i][1:len(a[i])-1], b[i][1:len(b[i])-1])
		default:
			return 0, false
		}
		if order != 0 {
			return order, true
		}
	}
	return cmp.Compare(len(a), len(b)), len(a) > 0
}
