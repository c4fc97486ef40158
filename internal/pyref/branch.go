package pyref

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python"
)

// testOf returns the test of an If or IfExp, and nil for any other node.
func testOf(n python.Node) python.Node {
	switch n.Kind() {
	case python.If:
		return n.First()
	case python.IfExp:
		return n.Child(1)
	}
	return python.Node{}
}

// armOf returns the arm of an If or IfExp that runs when its test has the given truth.
func armOf(n python.Node, truth bool) python.Node {
	switch {
	case !truth:
		return n.Last()
	case n.Kind() == python.If:
		return n.Child(1)
	}
	return n.First()
}

// absent reports whether a test, any "not" aside, is true when something is missing: "x is None" or "x not in y".
func absent(test python.Node) bool {
	test, _ = condition(test)
	if test.Kind() != python.Compare {
		return false
	}
	between := test.File().Src[test.First().End():test.Last().Start()]
	switch strings.Join(strings.Fields(string(between)), " ") {
	case "is", "==":
		return test.Last().Text() == "None"
	case "not in":
		return true
	}
	return false
}

// anyNode reports whether some node at or below n satisfies is.
func anyNode(n python.Node, is func(python.Node) bool) (found bool) {
	n.Walk(func(n python.Node) bool {
		found = found || is(n)
		return !found
	})
	return found
}

// binds reports whether the code at n binds sym.
func binds(n python.Node, sym *python.Symbol) bool {
	return sym != nil && slices.ContainsFunc(sym.Bindings(), n.Contains)
}

// setIn reports whether a test reads a variable that the statement binds.
func setIn(test, stmt python.Node) bool {
	return anyNode(test, func(n python.Node) bool { return n.Kind() == python.Name && binds(stmt, n.Symbol()) })
}

// probes reports whether a test asks what the host has: directly, or through a flag that an attempt has set.
func (c *Context) probes(test python.Node) bool {
	isProbe := func(n python.Node) bool {
		name := n.First().Name()
		return n.Kind() == python.Call && (name == "hasattr" || name == "getattr" || name == "find_spec")
	}
	return anyNode(test, func(n python.Node) bool {
		if n.Kind() != python.Name {
			return isProbe(n)
		}
		return slices.ContainsFunc(c.flow.Reaching(n.Symbol(), n), func(b python.Node) bool {
			owner := b.Statement().Parent().Parent().Kind()
			return b.Kind() != python.Param && (owner == python.Try || owner == python.Handler || b.Kind() == python.Name && anyNode(b.Parent(), isProbe))
		})
	})
}
