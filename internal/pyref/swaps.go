package pyref

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/python"
)

// This file finds the patches that are made "where it is used": on the variable
// in which a file of the project holds a module of the host, or through it.

// SwapWatch is a Watch that also wants to know of such variables.
type SwapWatch interface {
	// Swapped is told that the code at n patches by way of variable, a global of the file at path that holds
	// something of the host. It is a dotted path if the patch reaches into that.
	Swapped(n python.Node, path, variable string)
}

// swappedMember reports the write to base.name, if base is a module of the project.
func (c *collector) swappedMember(n, base python.Node, name string) {
	root := base
	for root.Kind() == python.Attribute {
		root = root.First()
	}
	switch {
	case root.Kind() == python.Name && root.Name() != "self" && c.isForeign(root.Name()):
		for _, module := range c.flow.Spellings(base) {
			c.swapped(n, module, name)
		}
	case base.Kind() == python.Subscript && base.Last().Text() == "__name__" && c.flow.Is(base.First(), "sys.modules"):
		c.swapped(n, c.flow.Itself(), name)
	}
}

// ownTarget matches a patch target in the file's own module: __name__ + ".a.b" or f"{__name__}.a.b".
var ownTarget = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:__name__\s*\+\s*["']|[fF]["']\{__name__\})(\.[\pL\pN_.]+)["']$`)
})

// throughItself does what throughProject does, for a target that starts at __name__.
func (c *collector) throughItself(ref Ref) {
	if text := ref.Node.Text(); strings.Contains(text, "__name__") {
		if match := ownTarget().FindStringSubmatch(text); match != nil {
			c.throughProject(ref, c.flow.Itself()+match[1])
		}
	}
}

// isForeign reports whether an import from outside the host binds the name somewhere. That spares most writes a look at scopes.
func (c *collector) isForeign(name string) bool {
	if c.foreign == nil {
		c.foreign = make(map[string]bool, len(c.foreignImports))
		for _, alias := range c.foreignImports {
			c.foreign[alias.Name()] = true
		}
	}
	return c.foreign[name]
}

func (c *collector) swapped(n python.Node, module, variable string) {
	watch, ok := c.watch.(SwapWatch)
	ofHost := func(v pyflow.Value) bool { return v.Kind == pyflow.Path && c.owned(v.Text) }
	if file, steps := c.flow.Locate(module); ok && file != "" && len(steps) == 0 && slices.ContainsFunc(c.flow.Follow(module, variable), ofHost) {
		watch.Swapped(n, file, variable)
	}
}

// throughProject lists the steps of a patch target such as "plugin.kb.connect" that come after the project's variable.
func (c *collector) throughProject(ref Ref, path string) {
	file, steps := c.flow.Locate(path)
	if file == "" || len(steps) == 0 {
		return
	}
	module := strings.TrimSuffix(path, "."+strings.Join(steps, "."))
	c.swapped(ref.Node, module, strings.Join(steps, "."))
	if !slices.ContainsFunc(steps[1:], c.watch.Watches) {
		return
	}
	ref.Span, _ = LiteralSpan(ref.Node)
	ref.BaseSpan, ref.Computed = ref.Span, true // the host's path is not what is written
	for _, v := range c.flow.Follow(module, steps[0]) {
		for i, name := range steps[1:] {
			if v.Kind == pyflow.Path && c.owned(v.Text) && c.watch.Watches(name) {
				ref.Symbol = manifest.Symbol{Module: v.Text, Name: name}
				c.refs = append(c.refs, ref)
				c.swapped(ref.Node, module, strings.Join(steps[:i+2], "."))
			}
			v.Text += "." + name
		}
	}
}
