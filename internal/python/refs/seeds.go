package refs

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// This file chooses the attributes and calls that are worth following, which are few.

// NarrowWatch is a Watch to which only some of the host's modules matter.
type NarrowWatch interface {
	// Narrow is told all that a file gets of the host: its imports. It returns a test
	// for the watched names that may then be a finding, or nil if none can be.
	Narrow(imports []Import) func(name string) bool
}

// An Import is what a statement binds: a module of the host or, if Name is set, something in one.
type Import struct{ Module, Name string }

// AnyName is the test that narrows nothing.
func AnyName(string) bool { return true }

// narrow returns the test for the names that may be a finding as a member of something, or nil if none can be.
func (c *collector) narrow() func(string) bool {
	switch watch, narrows := c.watch.(NarrowWatch); {
	case c.flow.GetsModulesIndirectly():
		return AnyName
	case len(c.imported) == 0:
		return nil
	case narrows:
		return watch.Narrow(c.imported)
	}
	return AnyName
}

func (c *collector) watchesMember(name string) bool {
	return c.members != nil && c.watch.Watches(name) && c.members(name)
}

// callees are the names of the functions that [collector.call] knows.
var callees = [...]string{
	"import_module", "__import__", "importorskip", "find_spec", "getattr", "hasattr", "setattr", "delattr", "vars", "dir",
	"patch", "object", "dict", "multiple", "spy",
	"files", "get_data", "run_module", "read_text", "read_binary", "open_text", "open_binary",
}

// calls returns the calls that may make a reference, inner ones first.
func (c *collector) calls() (calls []syntax.Node) {
	if c.file.HasName("ModuleType") || c.renames("patch") || c.renames("import_module") {
		return slices.Collect(c.file.Nodes(syntax.Call))
	}
	for _, name := range callees {
		if c.members == nil && (name == "getattr" || name == "hasattr") {
			continue
		}
		for n := range c.file.Named(name) {
			if call := n.Parent(); call.Callee() == n {
				calls = append(calls, call)
			}
		}
	}
	slices.SortFunc(calls, syntax.Node.Compare)
	return calls
}

// renames reports whether the file may have a function under another name.
func (c *collector) renames(name string) bool {
	for n := range c.file.Named(name) {
		switch user := n.Parent(); {
		case user.Callee() == n, user.Kind() == syntax.Attribute:
		case user.Kind() == syntax.Dotted && !user.Parent().Rename().Exists():
		default:
			return true
		}
	}
	return false
}
