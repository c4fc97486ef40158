package refs

import (
	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// gets reports whether the code at n fetches the dotted path or something inside it, or reads a variable that holds it.
func (c *Context) gets(n syntax.Node, path string) bool {
	_, ok := c.pathsAt(n)[path]
	return ok
}

// attempts is like gets, but for a fetch that can fail there: reading a variable does not count.
func (c *Context) attempts(n syntax.Node, path string) bool { return c.pathsAt(n)[path] }

// attemptsGone reports whether the code at n makes a fetch that fails on a new host.
func (c *Context) attemptsGone(n syntax.Node) bool {
	for path, attempted := range c.pathsAt(n) {
		if attempted && c.gone(path) {
			return true
		}
	}
	return false
}

func (c *Context) gone(path string) bool { return c.Gone != nil && c.Gone(path) }

func (c *Context) pathsAt(n syntax.Node) map[string]bool {
	paths, ok := c.gotten[n]
	if ok {
		return paths
	}
	paths = map[string]bool{}
	n.Walk(func(n syntax.Node) bool {
		for _, path := range c.fetched(n) {
			for ; path != ""; path = dotted.Parent(path) {
				paths[path] = paths[path] || n.Kind() != syntax.Name
			}
		}
		return true
	})
	c.gotten[n] = paths
	return paths
}

// ModuleAt returns the part of a chain such as "a.b.c", which starts at the Name root, that may be the module; or nil.
func (c *Context) ModuleAt(root syntax.Node, module string) syntax.Node {
	for n := root; n == root || n.Kind() == syntax.Attribute; n = n.Parent() {
		if c.flow.Of(n).Index(module) >= 0 {
			return n
		}
	}
	return syntax.Node{}
}

// fetched returns the dotted paths that one node imports, reads or probes.
func (c *Context) fetched(n syntax.Node) (paths []string) {
	switch kind := n.Kind(); {
	case n.Has(syntax.FlagStore | syntax.FlagDelete): // a target reads nothing
	case kind == syntax.Alias && n.Parent().Kind() == syntax.Import:
		return []string{syntax.ImportedModule(n)}
	case flow.IsBuiltinCall(n, "hasattr"):
		name, _ := flow.Argument(n, 1, "").StringValue()
		for _, module := range c.fetched(flow.Argument(n, 0, "")) {
			paths = append(paths, module+"."+name)
		}
	case kind == syntax.Alias, kind == syntax.Name, kind == syntax.Attribute, kind == syntax.Subscript, kind == syntax.Call:
		for _, v := range c.flow.Of(n) {
			if v.Kind == flow.Path {
				paths = append(paths, v.Text)
			}
		}
	}
	return paths
}
