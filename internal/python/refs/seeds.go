package refs

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file chooses the attributes and calls that are worth following, which are few.

// NarrowWatch is a Watch to which only some of the host's modules matter.
type NarrowWatch interface {
	// Narrow is told all that a file gets of the host: its imports. It appends
	// the names that may then be a finding, or says that any watched one may.
	Narrow(names []string, imports []Import) (_ []string, anyName bool)
	// Ignores reports whether an import or a dotted path need not be listed.
	Ignores(sym manifest.Symbol) bool
}

func (c *collector) ignores(sym manifest.Symbol) bool {
	return c.narrower != nil && c.narrower.Ignores(sym)
}

// An Import is what a statement binds: a module of the host or, if Name is set, something in one.
type Import struct {
	Module, Name string
	// Quoted says that a string names the module, and no statement.
	Quoted bool
}

// narrow returns the names that may be a finding as a member of something, or says that any may.
func (c *collector) narrow() (names []string, anyName bool) {
	c.quotedImports()
	switch {
	case c.anyMember, len(c.flow.Stars()) > 0, c.flow.ImportsProject():
		return c.members, true
	case c.narrower != nil && len(c.imported) > 0:
		return c.narrower.Narrow(c.members, c.imported)
	}
	return c.members, len(c.imported) > 0
}

// quotedImports adds the modules that calls import, or make a stand-in for, by name. If one is not spelt out, any member may matter.
func (c *collector) quotedImports() {
	for _, name := range [...]string{"import_module", "__import__", "importorskip", "ModuleType"} {
		for n := range c.file.Named(name) {
			module, _ := n.Next().StringValue()
			switch {
			case isPlainImport(n):
			case n.Parent().Callee() != n || !syntax.IsDottedName(module):
				c.anyMember = true
			case c.owned(module):
				c.imported = append(c.imported, Import{Module: module, Quoted: true})
				if name == "__import__" {
					c.imported = append(c.imported, Import{Module: dotted.Root(module), Quoted: true})
				}
			}
		}
	}
}

func (c *collector) hasMembers() bool { return c.anyMember || len(c.members) > 0 }

func (c *collector) watchesMember(name string) bool {
	return c.hasMembers() && c.watch.Watches(name) && (c.anyMember || slices.Contains(c.members, name))
}

// attributes yields those that may make a reference.
func (c *collector) attributes(yield func(syntax.Node) bool) {
	if c.anyMember {
		c.file.Nodes(syntax.Attribute)(yield)
	} else if c.hasMembers() {
		var seen []string // several modules may have had a name
		for _, name := range append(c.members, "__dict__") {
			if !c.file.HasName(name) || slices.Contains(seen, name) {
				continue
			}
			seen = append(seen, name)
			for n := range c.file.Named(name) {
				if n.Kind() == syntax.Attribute && !yield(n) {
					return
				}
			}
		}
	}
}

// callees are the names of the functions that [collector.call] knows.
var callees = [...]string{
	"import_module", "__import__", "importorskip", "find_spec", "getattr", "hasattr", "setattr", "delattr", "vars", "dir",
	"patch", "object", "dict", "multiple", "spy",
}

// packageReaders are the functions of Python's own that import the package whose name they get.
var packageReaders = []string{"files", "get_data", "run_module", "read_text", "read_binary", "open_text", "open_binary"}

// mayReadPackages reports whether the file names a module that has one of the packageReaders.
func (c *collector) mayReadPackages() bool {
	return slices.ContainsFunc([]string{"resources", "importlib_resources", "pkgutil", "runpy"}, c.file.HasName)
}

// calls appends the calls that may make a reference, inner ones first.
func (c *collector) calls(calls []syntax.Node) []syntax.Node {
	if c.renames("patch") || c.renames("import_module") {
		return slices.AppendSeq(calls, c.file.Nodes(syntax.Call))
	}
	if c.file.HasName("ModuleType") {
		for call := range c.file.Nodes(syntax.Call) {
			if mayMakeStub(call) {
				calls = append(calls, call)
			}
		}
	}
	names := callees[:]
	if c.mayReadPackages() {
		names = slices.Concat(names, packageReaders)
	}
	for _, name := range names {
		if !c.hasMembers() && (name == "getattr" || name == "hasattr") {
			continue
		}
		ofPatch := name == "object" || name == "dict" || name == "multiple"
		for n := range c.file.Named(name) {
			if ofPatch && n.Kind() != syntax.Attribute {
				continue
			} else if call := n.Parent(); call.Callee() == n {
				calls = append(calls, call)
			}
		}
	}
	slices.SortFunc(calls, syntax.Node.Compare)
	return slices.Compact(calls)
}

// renames reports whether the file may have a function under another name.
func (c *collector) renames(name string) bool {
	for n := range c.file.Named(name) {
		if user := n.Parent(); user.Callee() != n && user.Kind() != syntax.Attribute && !isPlainImport(n) {
			return true
		}
	}
	return false
}

// isPlainImport reports whether a name stands in an import that does not rename it.
func isPlainImport(n syntax.Node) bool {
	return n.Parent().Kind() == syntax.Dotted && !n.Parent().Parent().Rename().Exists()
}
