package refs

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file finds the code by which a fallback's test asks the host, and tells when some of that may be out of sight.

// Choice is how a fallback picks its arm.
type Choice struct {
	// Tests is the code by which it tells old hosts from new. Rewriting that would upset it.
	Tests []syntax.Node
	// Opaque is set to a part of it that may also rest on other code, anywhere in the project.
	Opaque syntax.Node
}

func (c Choice) and(other Choice) Choice {
	if c.Tests = append(c.Tests, other.Tests...); c.Opaque.IsNil() {
		c.Opaque = other.Opaque
	}
	return c
}

// branchOfMove is what a Choice depends on.
type branchOfMove struct {
	branch   syntax.Node
	from, to manifest.Symbol
}

// choiceOf returns how an If or IfExp picks its arm.
func (s search) choiceOf(branch syntax.Node) Choice {
	const mostVariables = 32
	key := branchOfMove{branch, s.from, s.to}
	if choice, ok := s.choices[key]; ok {
		return choice
	}
	test, t := testOf(branch), trace{search: s, budget: mostVariables}
	if meant, asks := s.eraOf(test, 0); meant != anyHost {
		t.Tests = []syntax.Node{asks}
	}
	if !t.inSight(test) {
		t.Opaque = test
	}
	t.Tests = slices.Clip(t.Tests) // callers append to it
	s.choices[key] = t.Choice
	return t.Choice
}

// trace follows a test back to what it depends on. It gives up at anything but imports and plain assignments.
type trace struct {
	search
	Choice
	budget int
}

// inSight reports whether all that an expression depends on is known, and collects its probes.
func (t *trace) inSight(code syntax.Node) bool {
	known := true
	code.Walk(func(n syntax.Node) bool {
		paths := t.fetched(n)
		meant := t.eraOfPaths(func(path string) bool { return slices.Contains(paths, path) })
		switch {
		case !known, meant == newHost:
			return false
		case isProbe(n):
			t.Tests = append(t.Tests, n)
			return meant == anyHost && !slices.ContainsFunc(paths, t.gone)
		case looksUp(n):
			t.Tests = append(t.Tests, n)
		case n.Kind() == syntax.Name && !n.Has(syntax.FlagStore):
			known = t.variableInSight(n)
		}
		return true
	})
	return known
}

// looksUp reports whether n asks a table for a key, which is how sys.modules and vars() are probed.
func looksUp(n syntax.Node) bool {
	return n.Kind() == syntax.Compare && strings.HasSuffix(syntax.Operator(n), "in") || n.Kind() == syntax.Call && n.First().Name() == "get"
}

func (t *trace) variableInSight(name syntax.Node) bool {
	bindings := t.flow.Reaching(name.Symbol(), name)
	switch t.budget--; {
	case len(bindings) == 0:
		return syntax.IsBuiltin(name.Name())
	case name.Symbol().Scope().Kind == syntax.ComprehensionScope:
		return true // what it runs over is part of the same expression
	}
	// No one tests a variable that never changes: if it is given only literals, other code must set or fill it.
	varies := func(b syntax.Node) bool {
		return b.Kind() == syntax.Alias || !setsLiteral(b) || !unconditional(b.Statement())
	}
	return t.budget >= 0 && slices.ContainsFunc(bindings, varies) &&
		!slices.ContainsFunc(bindings, func(b syntax.Node) bool { return !t.bindingInSight(b) })
}

func (t *trace) bindingInSight(b syntax.Node) bool {
	switch stmt := b.Statement(); {
	case b.Kind() == syntax.Alias:
		return t.fromOutside(b) && (unconditional(stmt) || t.inKnownAttempt(stmt))
	case b.Kind() != syntax.Name, stmt.Kind() != syntax.Assign && stmt.Kind() != syntax.AnnAssign, stmt.Scope() != b.Symbol().Scope():
		return false
	default:
		return (unconditional(stmt) || t.inKnownAttempt(stmt)) && t.inSight(stmt.Last())
	}
}

// inKnownAttempt reports whether a statement is in a clause of a try that is one of the tests, tries only the new
// layout, or only imports from outside. The last kind becomes one of the tests.
func (t *trace) inKnownAttempt(stmt syntax.Node) bool {
	try := stmt.Parent().Parent()
	if try.Kind() == syntax.Handler {
		try = try.Parent()
	}
	doesMore := func(n syntax.Node) bool {
		if syntax.IsImport(n) {
			return t.ImportsOwn(n)
		}
		return n.Kind() != syntax.Assign || !setsFlag(n.First())
	}
	switch body := try.First(); {
	case try.Kind() != syntax.Try || !unconditional(try), anyNode(body, t.callsGetter):
		return false
	case slices.Contains(t.Tests, body):
		return true
	case t.attemptsGone(body):
		return false
	case t.attempts(body, t.to.Module):
		return true
	case slices.ContainsFunc(slices.Collect(body.Children()), doesMore):
		return false
	default:
		t.Tests = append(t.Tests, body)
		return true
	}
}

// callsGetter reports whether n gets a path by way of a function of the project, whose own code is out of sight.
func (t *trace) callsGetter(n syntax.Node) bool {
	return n.Kind() == syntax.Call && len(t.fetched(n)) > 0 &&
		!slices.Contains([]string{"getattr", "hasattr", "import_module", "__import__", "get"}, n.First().Name())
}

// unconditional reports whether a statement stands directly in its function or module.
func unconditional(stmt syntax.Node) bool { return stmt.Parent() == Function(stmt) }
