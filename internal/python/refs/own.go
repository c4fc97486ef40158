package refs

import (
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// This file tells imports of the project's own files from those of the host and of libraries.

// ImportsOwn reports whether the code at n imports one of the project's own files.
func (c *Context) ImportsOwn(n syntax.Node) bool {
	return anyNode(n, func(alias syntax.Node) bool { return alias.Kind() == syntax.Alias && !c.fromOutside(alias) })
}

// OwnFile returns the project's file from which an Alias imports, or "".
func (c *Context) OwnFile(alias syntax.Node) string {
	path, _ := c.flow.Locate(moduleOf(alias))
	return path
}

func (c *Context) fromOutside(alias syntax.Node) bool {
	module := moduleOf(alias)
	_, steps := c.flow.Locate(module)
	return steps == nil && !strings.HasPrefix(module, ".")
}

func moduleOf(alias syntax.Node) string {
	if alias.Parent().Kind() == syntax.Import {
		return syntax.ImportedModule(alias)
	}
	return syntax.ImportedModule(alias.Parent())
}
