package pyref

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/python"
)

// Fallback describes the code that stands in for an old reference on a new host.
type Fallback struct {
	// Works is set when another arm, reached by the exception really raised or
	// by a probe, gets the same symbol from its new home.
	Works bool
	// Gated is set when the other arm is chosen by a test that we cannot judge, such as a version number.
	Gated bool
	// Miscaught is set when a handler gets the new symbol but does not catch the exception really raised.
	Miscaught bool
	// Arm is the code that holds the old reference and serves old hosts, if it is apart from the rest.
	Arm python.Node
}

// nearby bounds how many statements away the other arm of a fallback may be.
const nearby = 4

// Fallback looks for the code that gets to, the new home of the reference's symbol.
func (c *Context) Fallback(r Ref, to manifest.Symbol) Fallback {
	if r.quoted != nil {
		return r.quoted.context.Fallback(r.quoted.ref, to)
	}
	path := to.String()
	if r.Patch {
		// Patching the new home too proves nothing: a reader may hold its own copy of the name.
		return Fallback{}
	}
	if c.prefersNew(r, to) {
		return Fallback{Works: true}
	}
	if arm, ok := c.afterFailure(r, path); ok {
		return Fallback{Works: true, Arm: arm}
	}
	return c.afterAttempt(r, path)
}

// prefersNew reports whether the module expression is the new module wherever that exists.
func (c *Context) prefersNew(r Ref, to manifest.Symbol) bool {
	fresh, old := r.Values.Index(to.Module), r.Values.Index(r.Symbol.Module)
	if fresh < 0 || old < 0 || to.Name != r.Symbol.Name {
		return false
	}
	if r.Form == StarName {
		return true
	}
	tried := r.Soft || !c.Catcher(r.Node, r.Raises()).IsNil()
	for _, v := range r.Values {
		if v.Kind != pyflow.Path || v.Text != r.Symbol.Module {
			continue
		}
		standby := v.Via&pyflow.Standby != 0 && r.Values[fresh].Via&pyflow.Standby == 0
		listed := v.Via&pyflow.Listed != 0 && (tried || fresh < old && !inLoop(r.Node))
		if !standby && !listed {
			return false
		}
	}
	return true
}

func inLoop(n python.Node) bool {
	for ; !n.IsNil() && !isBody(n); n = n.Parent() {
		if n.Kind() == python.For && !pyflow.Leaves(n.Child(2)) {
			return true
		}
	}
	return false
}

// afterFailure reports whether the old path is tried first, and its failure leads to the new one.
func (c *Context) afterFailure(r Ref, path string) (arm python.Node, ok bool) {
	if r.Soft {
		return python.Node{}, c.afterProbe(r.Node, path)
	}
	catcher := c.Catcher(r.Node, r.Raises())
	switch catcher.Kind() {
	case python.Handler:
		try := catcher.Parent()
		if c.gets(catcher, path) {
			return try.First(), c.bindsSame(r, try.First(), catcher)
		}
		return try.First(), !pyflow.Leaves(catcher.Last()) && c.retried(r, try, path)
	case python.With:
		return catcher.Last(), c.retried(r, catcher, path)
	}
	return python.Node{}, false
}

// retried reports whether the statements after a failed attempt get path, either
// because success would have returned or under a test of what the attempt set.
func (c *Context) retried(r Ref, attempt python.Node, path string) bool {
	body := attempt.First()
	if attempt.Kind() == python.With {
		body = attempt.Last()
	}
	for i, next := 0, attempt.Next(); i < nearby && !next.IsNil(); i, next = i+1, next.Next() {
		retries := pyflow.Leaves(body) || next.Kind() == python.If && setIn(next.First(), attempt) ||
			r.Node.Kind() == python.Alias && binds(next, r.Node.Symbol())
		if retries && c.gets(next, path) {
			return true
		}
	}
	return false
}

// afterProbe reports whether the new path is what a probe's caller turns to when the probe finds nothing.
func (c *Context) afterProbe(probe python.Node, path string) bool {
	if probe.Kind() == python.Call && c.gets(pyflow.Argument(probe, 2, ""), path) {
		return true
	}
	stmt := probe.Statement()
	for child, parent := probe, probe.Parent(); child != stmt; child, parent = parent, parent.Parent() {
		switch {
		case parent.Kind() == python.Or && slices.ContainsFunc(slices.Collect(parent.Children()), func(n python.Node) bool { return c.gets(n, path) }):
			return true
		case child == testOf(parent):
			_, negated := condition(child)
			if absent(child) {
				negated = !negated
			}
			if c.gets(armOf(parent, negated), path) {
				return true
			}
			return parent.Kind() == python.If && !negated && pyflow.Leaves(parent.Child(1)) && c.getsSoon(parent, path)
		}
	}
	// The result is kept, and tested a little later.
	for i, next := 0, stmt.Next(); i < nearby && !next.IsNil(); i, next = i+1, next.Next() {
		if next.Kind() != python.If || !setIn(next.First(), stmt) {
			continue
		}
		_, negated := condition(next.First())
		negated = negated != absent(next.First())
		return c.gets(armOf(next, negated), path) || !negated && pyflow.Leaves(next.Child(1)) && c.getsSoon(next, path)
	}
	return false
}

// afterAttempt looks for an attempt at the new path whose success keeps the old reference from running.
func (c *Context) afterAttempt(r Ref, path string) Fallback {
	var doubtful Fallback
	for child, parent := r.Node, r.Node.Parent(); !parent.IsNil(); child, parent = parent, parent.Parent() {
		switch parent.Kind() {
		case python.Try:
			if child.Kind() == python.Handler && c.gets(parent.First(), path) && c.bindsSame(r, child, parent.First()) {
				return Fallback{Works: true, Arm: child}
			}
			for handler := child.Next(); child == parent.First() && handler.Kind() == python.Handler; handler = handler.Next() {
				doubtful.Miscaught = doubtful.Miscaught || c.gets(handler, path)
			}
		case python.Or:
			if child != parent.First() && c.gets(parent.First(), path) {
				return Fallback{Works: true}
			}
		case python.If, python.IfExp:
			if found := c.otherBranch(r, child, path); found.Works {
				return found
			} else if found.Gated {
				doubtful = found
			}
		case python.Block:
			if c.returnsEarlier(child, path) {
				return Fallback{Works: true, Arm: child}
			}
		}
	}
	return doubtful
}

// otherBranch judges an If or IfExp, one of whose arms holds the old reference.
func (c *Context) otherBranch(r Ref, arm python.Node, path string) Fallback {
	branch := arm.Parent()
	test := testOf(branch)
	if arm == test {
		return Fallback{}
	}
	_, negated := condition(test)
	onFailure := (arm == armOf(branch, true)) == (negated != absent(test))
	if onFailure && c.gets(test, path) {
		return Fallback{Works: true, Arm: arm}
	}
	other := c.gets(armOf(branch, arm != armOf(branch, true)), path)
	// Under a probe of the old name, the old name is there.
	if !onFailure && c.gets(test, r.Symbol.String()) && (other || pyflow.Leaves(arm) && c.getsSoon(branch, path)) {
		return Fallback{Works: true, Arm: arm}
	}
	return Fallback{Works: other && c.probes(test), Gated: other, Arm: arm}
}

// returnsEarlier reports whether a statement shortly before stmt gets path and leaves when that works.
func (c *Context) returnsEarlier(stmt python.Node, path string) bool {
	block := stmt.Parent()
	if block.Parent().Kind() != python.FunctionDef {
		return false
	}
	const shortFunction = 4 * nearby
	for i, before := 0, block.First(); before != stmt && i < shortFunction; i, before = i+1, before.Next() {
		var leaves bool
		switch before.Kind() {
		case python.Try:
			leaves = pyflow.Leaves(before.First()) || pyflow.Leaves(pyflow.TryElse(before))
		case python.With:
			leaves = pyflow.Leaves(before.Last())
		case python.If:
			_, negated := condition(before.First())
			leaves = negated == absent(before.First()) && pyflow.Leaves(before.Child(1)) &&
				(c.probes(before.First()) || c.gets(before.First(), path))
		}
		if leaves && c.gets(before, path) {
			return true
		}
	}
	return false
}

func (c *Context) getsSoon(stmt python.Node, path string) bool {
	for i, next := 0, stmt.Next(); i < nearby && !next.IsNil(); i, next = i+1, next.Next() {
		if c.gets(next, path) {
			return true
		}
	}
	return false
}

// bindsSame reports whether the other arm binds what the old import does, if the code after them needs it.
func (c *Context) bindsSame(r Ref, arm, other python.Node) bool {
	sym := r.Node.Symbol()
	if r.Form != FromImport || sym == nil || binds(other, sym) {
		return true
	}
	for use := range sym.Uses() {
		if !arm.Contains(use) && !arm.Parent().Contains(use) && slices.Contains(c.flow.Reaching(sym, use), r.Node) {
			return false
		}
	}
	return true
}

// gets reports whether the code at n fetches the dotted path, or something inside it.
func (c *Context) gets(n python.Node, path string) bool {
	paths, ok := c.gotten[n]
	if !ok {
		paths = map[string]bool{}
		n.Walk(func(n python.Node) bool {
			for _, gotten := range c.fetched(n) {
				for ; gotten != "" && !paths[gotten]; gotten = gotten[:max(strings.LastIndexByte(gotten, '.'), 0)] {
					paths[gotten] = true
				}
			}
			return true
		})
		c.gotten[n] = paths
	}
	return paths[path]
}

// fetched returns the dotted paths that one node imports, reads or probes.
func (c *Context) fetched(n python.Node) (paths []string) {
	var values pyflow.Values
	switch n.Kind() {
	case python.Alias:
		if n.Parent().Kind() == python.Import {
			return []string{pyflow.ImportedModule(n)}
		}
		values = c.flow.Of(n)
	case python.Name, python.Attribute, python.Subscript:
		values = c.flow.Of(n)
	case python.Call:
		if !pyflow.IsBuiltinCall(n, "hasattr") {
			values = c.flow.Of(n)
			break
		}
		name, _ := pyflow.Argument(n, 1, "").StringValue()
		for _, module := range c.fetched(pyflow.Argument(n, 0, "")) {
			paths = append(paths, module+"."+name)
		}
	}
	for _, v := range values {
		if v.Kind == pyflow.Path {
			paths = append(paths, v.Text)
		}
	}
	return paths
}
