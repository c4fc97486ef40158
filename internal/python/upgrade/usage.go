package upgrade

import (
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// Usage is what some code uses of other libraries.
type Usage struct {
	// Imports holds dotted paths. The last part may be a name in a module.
	Imports    map[string]bool
	attributes map[string]bool
}

// NewUsage returns that of no code.
func NewUsage() *Usage { return &Usage{map[string]bool{}, map[string]bool{}} }

// Add notes what a file uses.
func (u *Usage) Add(file *syntax.File) {
	add := func(set map[string]bool, text string) {
		if !set[text] && syntax.IsDottedName(text) {
			set[strings.Clone(text)] = true
		}
	}
	for alias := range file.Nodes(syntax.Alias) {
		path := syntax.ImportedModule(alias)
		if from := alias.Parent(); from.Kind() == syntax.ImportFrom {
			path = syntax.ImportedModule(from) + "." + path
		}
		add(u.Imports, path)
	}
	for from := range file.Nodes(syntax.ImportFrom) {
		add(u.Imports, syntax.ImportedModule(from))
	}
	for attribute := range file.Nodes(syntax.Attribute) {
		add(u.attributes, attribute.Name())
	}
	if slices.ContainsFunc([]string{"import_module", "__import__", "importorskip"}, file.HasName) {
		for literal := range file.Nodes(syntax.String) {
			text, _ := literal.StringValue()
			add(u.Imports, text)
		}
	}
}

// roots returns the top-level names that are imported, sorted.
func (u *Usage) roots() []string {
	roots := map[string]bool{}
	for path := range u.Imports {
		roots[dotted.Root(path)] = true
	}
	return slices.Sorted(maps.Keys(roots))
}

// reaches reports whether the code imports a module, or may get to it from one that it imports.
func (u *Usage) reaches(module string) bool {
	for ; module != "" && !u.Imports[module]; module = dotted.Parent(module) {
		if !u.attributes[dotted.Last(module)] {
			return false
		}
	}
	return module != ""
}
