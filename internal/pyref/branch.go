package pyref

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/pyflow"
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
	test, _ = pyflow.Condition(test)
	if test.Kind() != python.Compare {
		return false
	}
	switch pyflow.Operator(test) {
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
	within := sym.BindingsIn(n)
	return len(within) > 0 && n.Contains(within[0])
}

// setIn reports whether a test reads a variable that the statement binds.
func setIn(test, stmt python.Node) bool {
	return anyNode(test, func(n python.Node) bool { return n.Kind() == python.Name && binds(stmt, n.Symbol()) })
}

func isProbe(n python.Node) bool {
	name := n.First().Name()
	return n.Kind() == python.Call && (name == "hasattr" || name == "getattr" || name == "find_spec")
}

// ignoresHost reports whether a test surely comes out the same on old and new hosts: it asks only about Python or the system.
func ignoresHost(test python.Node) bool {
	return !anyNode(test, func(n python.Node) bool {
		member := n.Name() + "." + n.Parent().Name()
		return n.Kind() == python.Name && n.Name() != "TYPE_CHECKING" && n.Parent().Name() != "TYPE_CHECKING" &&
			!slices.Contains([]string{"sys.platform", "sys.version_info", "os.name", "platform.system"}, member)
	})
}

// exitsOf returns the statements of a block that leave it when their first clause succeeds.
func (c *Context) exitsOf(block python.Node) []python.Node {
	exits, ok := c.exits[block]
	if ok {
		return exits
	}
	for stmt := range block.Children() {
		switch kind := stmt.Kind(); {
		case kind == python.Try && (pyflow.Leaves(stmt.First()) || pyflow.Leaves(pyflow.TryElse(stmt))),
			kind == python.With && pyflow.Leaves(stmt.Last()),
			kind == python.If && pyflow.Leaves(stmt.Child(1)):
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
func (s search) armFor(branch python.Node, host era) python.Node {
	meant, _ := s.eraOf(testOf(branch), 0)
	if meant == anyHost {
		return python.Node{}
	}
	return armOf(branch, meant == host)
}

// armGets reports whether an arm gets the new path.
func (s search) armGets(branch, arm python.Node) bool {
	return inArm(branch, arm, func(n python.Node) bool { return s.gets(n, s.wanted) })
}

// inArm reports whether an arm of a branch satisfies is. After a body that leaves, what follows is the missing else.
func inArm(branch, arm python.Node, is func(python.Node) bool) bool {
	if arm.Exists() || !pyflow.Leaves(branch.Child(1)) {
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
func (s search) eraOf(test python.Node, depth int) (meant era, asks python.Node) {
	const deepest = 4
	test, negated := pyflow.Condition(test)
	switch kind := test.Kind(); {
	case depth > deepest:
	case kind == python.Compare && test.Last().Text() == "None":
		meant, asks = s.eraOf(test.First(), depth+1)
	case kind == python.And:
		if meant, asks = s.eraOf(test.Last(), depth+1); meant == anyHost {
			meant, asks = s.eraOf(test.First(), depth+1)
		}
	case kind == python.NamedExpr, pyflow.IsBuiltinCall(test, "callable"), pyflow.IsBuiltinCall(test, "bool"):
		meant, asks = s.eraOf(test.Last(), depth+1)
	default:
		paths := s.fetched(test)
		if kind == python.Call && test.First().Name() == "find_spec" {
			paths, _ = s.flow.Strings(pyflow.Argument(test, 0, "name"))
		}
		meant, asks = s.eraOfPaths(func(path string) bool { return slices.Contains(paths, path) }), test
		if meant == anyHost && isProbe(test) && slices.ContainsFunc(paths, s.gone) {
			meant = oldHost // one name that moved stands for the layout
		}
		if meant == anyHost && kind == python.Name {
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
func (s search) eraOfFlag(flag python.Node, depth int) (era, python.Node) {
	for _, b := range s.flow.Reaching(flag.Symbol(), flag) {
		stmt := b.Statement()
		if stmt.Kind() != python.Assign && stmt.Kind() != python.AnnAssign {
			continue
		}
		meant, asks := s.eraOf(stmt.Last(), depth+1)
		if try := stmt.Parent().Parent(); try.Kind() == python.Try && stmt.Last().Kind() == python.Constant {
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
	return anyHost, python.Node{}
}
