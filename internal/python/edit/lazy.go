package edit

import (
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// importsOf returns the statement of a site, and those that bind the module which it reads from.
func importsOf(s *Site) []syntax.Node {
	statements := []syntax.Node{s.Node.Statement()}
	for _, b := range chainRoot(s.Base).Symbol().Bindings() {
		statements = append(statements, b.Statement())
	}
	return statements
}

// lazy reports whether a site is a lazy import, or reads from a module that one has bound.
func lazy(s *Site) bool {
	return slices.ContainsFunc(importsOf(s), func(stmt syntax.Node) bool { return stmt.Has(syntax.FlagLazy) })
}

// lazyEntry returns the string in __lazy_modules__ that makes an import statement lazy, or nil.
func lazyEntry(stmt syntax.Node) syntax.Node {
	if !syntax.IsImport(stmt) || stmt.Scope().Kind != syntax.ModuleScope || !stmt.Enclosing(syntax.Try).IsNil() {
		return syntax.Node{}
	}
	modules := []syntax.Node{stmt}
	if stmt.Kind() == syntax.Import {
		modules = slices.Collect(stmt.Children())
	}
	for _, b := range stmt.Scope().Local("__lazy_modules__").Bindings() {
		for entry := range b.Parent().Value().Children() {
			text, _ := entry.StringValue()
			if slices.ContainsFunc(modules, func(n syntax.Node) bool { return syntax.ImportedModule(n) == text }) {
				return entry
			}
		}
	}
	return syntax.Node{}
}

// listedAsLazy reports whether a site rests on an import that __lazy_modules__ makes lazy.
func listedAsLazy(s *Site) bool {
	return slices.ContainsFunc(importsOf(s), func(stmt syntax.Node) bool { return !lazyEntry(stmt).IsNil() })
}

// keepLazy adds to __lazy_modules__ the modules that take over from one that is listed there.
func (p *planner) keepLazy() {
	listed := map[string]bool{"": true}
	for _, stmt := range p.order {
		entry := lazyEntry(stmt.node)
		if entry.IsNil() {
			continue
		}
		for other := range entry.Parent().Children() {
			text, _ := other.StringValue()
			listed[text] = true
		}
		modules := map[string]bool{stmt.module: true}
		for _, b := range stmt.aliases {
			if b != nil {
				modules[b.module] = true
			}
		}
		for _, b := range stmt.after {
			modules[b.module] = true
		}
		var text strings.Builder
		quote := entry.Text()[len(entry.Text())-1:]
		for _, module := range slices.Sorted(maps.Keys(modules)) {
			if !listed[module] {
				text.WriteString(", " + quote + module + quote)
			}
			listed[module] = true
		}
		p.insert(entry.End(), text.String())
	}
}
