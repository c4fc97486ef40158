package refs

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

func (c *collector) imports() {
	for _, one := range c.flow.Imports() {
		if one.OfHost && !c.ignores(manifest.Symbol{Module: one.Module}) {
			c.refs = append(c.refs, Ref{Symbol: manifest.Symbol{Module: one.Module}, Form: ImportModule, Node: one.Node, Span: one.Node.First().Span()})
		}
		switch {
		case one.Node.Kind() == syntax.ImportFrom:
			c.importedNames(one)
		case one.OfHost && one.Node.Rename().Exists():
			c.imported = append(c.imported, Import{Module: one.Module})
		case one.OfHost:
			c.imported = append(c.imported, Import{Module: dotted.Root(one.Module)})
		}
	}
}

func (c *collector) importedNames(from flow.Import) {
	if !from.OfHost && !c.flow.ImportsProject() {
		return
	}
	for alias := range from.Node.Aliases() {
		ident := alias.First().First()
		name := ident.Name()
		if from.OfHost && name != "" {
			c.imported = append(c.imported, Import{Module: from.Module, Name: name})
		}
		switch {
		case name == "" || !c.watch.Watches(name): // a star has none
		case from.OfHost && c.ignores(manifest.Symbol{Module: from.Module, Name: name}):
		case from.OfHost:
			c.refs = append(c.refs, Ref{Symbol: manifest.Symbol{Module: from.Module, Name: name}, Form: FromImport, Node: alias, Span: ident.Span()})
		default:
			c.throughStar(alias, ident)
		}
	}
}

// ImportsSubmodule reports whether a binding is the "a.b" of "import a.b", which binds "a".
func ImportsSubmodule(b syntax.Node) bool {
	return b.Kind() == syntax.Alias && b.Parent().Kind() == syntax.Import && !b.Last().Exists() &&
		strings.Contains(syntax.ImportedModule(b), ".")
}

// starNames lists each name that only a star import can have bound.
func (c *collector) starNames() {
	var modules flow.Values
	for _, star := range c.flow.Stars() {
		modules = append(modules, flow.Value{Kind: flow.Path, Text: c.flow.Imported(star)})
	}
	if len(modules) == 0 {
		return
	}
	for n := range c.file.Nodes(syntax.Name) {
		// A star does not bring in private names.
		if name := n.Name(); name[0] != '_' && c.watch.Watches(name) && !syntax.IsBuiltin(name) {
			if left, defaulted := c.leftToStar(n); left {
				c.member(Ref{Form: StarName, Node: n, Span: n.Span(), Values: c.starSources(modules, name), Defaulted: defaulted}, name)
			}
		}
	}
	for all := range c.file.Occurrences("__all__") {
		if all.Scope().Kind == syntax.ModuleScope && (all.Has(syntax.FlagStore) || all.Parent().Name() == "append" || all.Parent().Name() == "extend") {
			c.exportedNames(all.Statement(), modules)
		}
	}
}

// exportedNames lists each name that a statement puts in __all__ and that only a star import can have bound.
func (c *collector) exportedNames(stmt syntax.Node, modules flow.Values) {
	stmt.Walk(func(n syntax.Node) bool {
		name, _ := n.StringValue()
		if syntax.IsDottedName(name) && name[0] != '_' && c.watch.Watches(name) && c.file.Module().Local(name) == nil {
			span, _ := LiteralSpan(n)
			c.member(Ref{Form: StarName, Node: n, Span: span, Values: modules}, name)
		}
		return n.Kind() != syntax.Compare // a filter, as in "if name != ..."
	})
}

// starSources returns the modules of the star imports. A file of the project that has name from a star import
// of its own gives way to the host's module behind that.
func (c *collector) starSources(modules flow.Values, name string) flow.Values {
	for i, module := range modules {
		if c.owned(module.Text) || !c.flow.MayUseStar(module.Text) {
			continue
		}
		for _, v := range c.flow.Follow(module.Text, name) {
			if source, ok := c.starredFrom(v, name); ok {
				modules = slices.Clone(modules)
				modules[i] = flow.Value{Kind: flow.Path, Text: source, Via: flow.Starred}
			}
		}
	}
	return modules
}

// starredFrom returns the host's module from which another file's star import has v, if that is the name.
func (c *collector) starredFrom(v flow.Value, name string) (module string, ok bool) {
	module, ok = strings.CutSuffix(v.Text, "."+name)
	return module, ok && v.Via&flow.Starred != 0 && c.owned(module)
}

// leftToStar reports whether a Name reads what a star import bound: the file has no binding of its own, or only
// ones that come later, that stand by in case the star import fails, or that are defaults which it overwrites.
func (c *collector) leftToStar(n syntax.Node) (left, defaulted bool) {
	sym, stars := n.Symbol(), c.flow.Stars()
	if n.Has(syntax.FlagStore|syntax.FlagDelete) || sym != nil && sym.Scope().Kind != syntax.ModuleScope {
		return false, false
	}
	for _, b := range sym.Bindings() {
		handler, end := b.Statement().Parent().Parent(), b.Statement().End()
		switch {
		case handler.Kind() == syntax.Handler && slices.ContainsFunc(stars, handler.Parent().First().Contains):
		case b.Scope() != sym.Scope():
			return false, false
		case b.Kind() != syntax.Alias && len(stars) == 1 && end <= stars[0].Start() && (n.Scope() != sym.Scope() || stars[0].End() <= n.Start()):
			defaulted = true
		case n.Scope() != sym.Scope() || end <= n.Start():
			return false, false
		}
	}
	return true, defaulted
}

// throughStar lists a name imported from one of the project's files that has it from a star import.
func (c *collector) throughStar(alias, name syntax.Node) {
	if name.Name()[0] == '_' || !c.flow.MayUseStar(syntax.ImportedModule(alias.Parent())) {
		return // a star does not bring in private names
	}
	for _, v := range c.flow.Of(alias) {
		if module, ok := c.starredFrom(v, name.Name()); ok {
			c.refs = append(c.refs, Ref{Symbol: manifest.Symbol{Module: module, Name: name.Name()}, Form: FromImport, Node: alias, Span: name.Span()})
		}
	}
}
