package refs

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// testOf returns the test of an If or IfExp, and nil for any other node.
func testOf(n syntax.Node) syntax.Node {
	switch n.Kind() {
	case syntax.If:
		return n.First()
	case syntax.IfExp:
		return n.Child(1)
	}
	return syntax.Node{}
}

// armOf returns the arm of an If or IfExp that runs when its test has the given truth.
func armOf(n syntax.Node, truth bool) syntax.Node {
	switch {
	case !truth:
		return n.Last()
	case n.Kind() == syntax.If:
		return n.Child(1)
	}
	return n.First()
}

// absent reports whether a test, any "not" aside, is true when something is missing: "x is None" or "x not in y".
func absent(test syntax.Node) bool {
	test, _ = syntax.Condition(test)
	if test.Kind() != syntax.Compare {
		return false
	}
	switch syntax.Operator(test) {
	case "is", "==":
		return test.Last().Text() == "None"
	case "not in":
		return true
	}
	return false
}

// anyNode reports whether some node at or below n satisfies is.
func anyNode(n syntax.Node, is func(syntax.Node) bool) (found bool) {
	n.Walk(func(n syntax.Node) bool {
		found = found || is(n)
		return !found
	})
	return found
}

// binds reports whether the code at n binds sym.
func binds(n syntax.Node, sym *syntax.Symbol) bool {
	within := sym.BindingsIn(n)
	return len(within) > 0 && n.Contains(within[0])
}

// setIn reports whether a test reads a variable that the statement binds.
func setIn(test, stmt syntax.Node) bool {
	return anyNode(test, func(n syntax.Node) bool { return n.Kind() == syntax.Name && binds(stmt, n.Symbol()) })
}

func isProbe(n syntax.Node) bool {
	name := n.First().Name()
	return n.Kind() == syntax.Call && (name == "hasattr" || name == "getattr" || name == "find_spec")
}

// ignoresHost reports whether a test surely comes out the same on old and new hosts: it asks only about Python or the system.
func ignoresHost(test syntax.Node) bool {
	return !anyNode(test, func(n syntax.Node) bool {
		member := n.Name() + "." + n.Parent().Name()
		return n.Kind() == syntax.Name && n.Name() != "TYPE_CHECKING" && n.Parent().Name() != "TYPE_CHECKING" &&
			!slices.Contains([]string{"sys.platform", "sys.version_info", "os.name", "platform.system"}, member)
	})
}

// exitsOf returns the statements of a block that leave it when their first clause succeeds.
func (c *Context) exitsOf(block syntax.Node) []syntax.Node {
	exits, ok := c.exits[block]
	if ok {
		return exits
	}
	for stmt := range block.Children() {
		switch kind := stmt.Kind(); {
		case kind == syntax.Try && (syntax.Leaves(stmt.First()) || syntax.Leaves(syntax.TryElse(stmt))),
			kind == syntax.With && syntax.Leaves(stmt.Last()),
			kind == syntax.If && syntax.Leaves(stmt.Child(1)):
			exits = append(exits, stmt)
		}
	}
	c.exits[block] = exits
	return exits
}

// era is the layout of the host that a test stands for when it is true.
type era int8

const (
	oldHost era = -1
	anyHost era = 0
	newHost era = 1
)

// armFor returns the arm of a branch that runs on the given host, or nil if its test does not tell hosts apart.
func (s search) armFor(branch syntax.Node, host era) syntax.Node {
	meant, _ := s.eraOf(testOf(branch), 0)
	if meant == anyHost {
		return syntax.Node{}
	}
	return armOf(branch, meant == host)
}

// armGets reports whether an arm gets the new path.
func (s search) armGets(branch, arm syntax.Node) bool {
	return inArm(branch, arm, func(n syntax.Node) bool { return s.gets(n, s.wanted) })
}

// inArm reports whether an arm of a branch satisfies is. After a body that leaves, what follows is the missing else.
func inArm(branch, arm syntax.Node, is func(syntax.Node) bool) bool {
	if arm.Exists() || !syntax.Leaves(branch.Child(1)) {
		return is(arm)
	}
	for i, next := 0, branch.Next(); i < nearby && !next.IsNil(); i, next = i+1, next.Next() {
		if is(next) {
			return true
		}
	}
	return false
}

// eraOf says which host makes a test true: it probes one of the two paths, or reads a flag that was set so.
// It also returns the code that asks the host.
func (s search) eraOf(test syntax.Node, depth int) (meant era, asks syntax.Node) {
	const deepest = 4
	test, negated := syntax.Condition(test)
	switch kind := test.Kind(); {
	case depth > deepest:
	case kind == syntax.Compare && test.Last().Text() == "None":
		meant, asks = s.eraOf(test.First(), depth+1)
	case kind == syntax.And:
		if meant, asks = s.eraOf(test.Last(), depth+1); meant == anyHost {
			meant, asks = s.eraOf(test.First(), depth+1)
		}
	case kind == syntax.NamedExpr, flow.IsBuiltinCall(test, "callable"), flow.IsBuiltinCall(test, "bool"):
		meant, asks = s.eraOf(test.Last(), depth+1)
	default:
		paths := s.fetched(test)
		if kind == syntax.Call && test.First().Name() == "find_spec" {
			paths, _ = s.flow.Strings(flow.Argument(test, 0, "name"))
		}
		meant, asks = s.eraOfPaths(func(path string) bool { return slices.Contains(paths, path) }), test
		if meant == anyHost && isProbe(test) && slices.ContainsFunc(paths, s.gone) {
			meant = oldHost // one name that moved stands for the layout
		}
		if meant == anyHost && kind == syntax.Name {
			meant, asks = s.eraOfFlag(test, depth)
		}
	}
	if negated != absent(test) {
		return -meant, asks
	}
	return meant, asks
}

// eraOfPaths says on which host a fetch succeeds.
func (s search) eraOfPaths(fetches func(path string) bool) era {
	switch {
	case fetches(s.from.String()):
		return oldHost
	case fetches(s.to.String()), fetches(s.to.Module):
		return newHost
	}
	return anyHost
}

// eraOfFlag says on which host a variable is true: it holds a probe's answer, or a try sets it after an import.
func (s search) eraOfFlag(flag syntax.Node, depth int) (era, syntax.Node) {
	for _, b := range s.flow.Reaching(flag.Symbol(), flag) {
		stmt := b.Statement()
		if stmt.Kind() != syntax.Assign && stmt.Kind() != syntax.AnnAssign {
			continue
		}
		meant, asks := s.eraOf(stmt.Last(), depth+1)
		if try := stmt.Parent().Parent(); try.Kind() == syntax.Try && stmt.Last().Kind() == syntax.Constant {
			body := try.First()
			if meant = s.eraOfPaths(func(path string) bool { return s.attempts(body, path) }); meant == anyHost && s.attemptsGone(body) {
				meant = oldHost
			}
			if meant == oldHost { // in an attempt at the new layout, an old path is a fault like any other
				asks = body
			}
			if stmt.Last().Text() != "True" {
				meant = -meant
			}
		}
		if meant != anyHost {
			return meant, asks
		}
	}
	return anyHost, syntax.Node{}
}
