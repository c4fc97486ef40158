package pyref

import (
	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/python"
)

func (c *collector) imports() {
	for stmt := range c.file.Nodes(python.Import) {
		for alias := range stmt.Children() {
			c.importedModule(alias)
		}
	}
	for stmt := range c.file.Nodes(python.ImportFrom) {
		module, direct := c.importedModule(stmt)
		for alias := stmt.First().Next(); !alias.IsNil() && alias.Name() != "*"; alias = alias.Next() {
			if name := alias.First().First(); direct && c.watch.Watches(name.Name()) {
				c.refs = append(c.refs, Ref{
					Symbol: manifest.Symbol{Module: module, Name: name.Name()},
					Form:   FromImport, Node: alias, Span: spanOf(name),
				})
			}
		}
	}
}

// importedModule lists the module of an ImportFrom or of an Import's Alias, if it is the host's.
func (c *collector) importedModule(n python.Node) (string, bool) {
	module := pyflow.ImportedModule(n)
	if !c.owned(module) {
		return "", false
	}
	c.refs = append(c.refs, Ref{Symbol: manifest.Symbol{Module: module}, Form: ImportModule, Node: n, Span: spanOf(n.First())})
	return module, true
}

// starNames lists each name that only a star import can have bound.
func (c *collector) starNames() {
	var modules pyflow.Values
	for _, star := range c.flow.Stars() {
		modules = append(modules, pyflow.Value{Kind: pyflow.Path, Text: pyflow.ImportedModule(star)})
	}
	if len(modules) == 0 {
		return
	}
	for n := range c.file.Nodes(python.Name) {
		// A star does not bring in private names.
		if name := n.Name(); name[0] != '_' && c.watch.Watches(name) && n.Symbol() == nil && !pyflow.IsBuiltin(name) {
			c.member(Ref{Form: StarName, Node: n, Span: spanOf(n), Values: modules}, name)
		}
	}
}
