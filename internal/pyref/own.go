package pyref

import (
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/python"
)

// This file tells imports of the project's own files from those of the host and of libraries.

// ImportsOwn reports whether the code at n imports one of the project's own files.
func (c *Context) ImportsOwn(n python.Node) bool {
	return anyNode(n, func(alias python.Node) bool { return alias.Kind() == python.Alias && !c.fromOutside(alias) })
}

// OwnFile returns the project's file from which an Alias imports, or "".
func (c *Context) OwnFile(alias python.Node) string {
	path, _ := c.flow.Locate(moduleOf(alias))
	return path
}

func (c *Context) fromOutside(alias python.Node) bool {
	module := moduleOf(alias)
	_, steps := c.flow.Locate(module)
	return steps == nil && !strings.HasPrefix(module, ".")
}

func moduleOf(alias python.Node) string {
	if alias.Parent().Kind() == python.Import {
		return pyflow.ImportedModule(alias)
	}
	return pyflow.ImportedModule(alias.Parent())
}
