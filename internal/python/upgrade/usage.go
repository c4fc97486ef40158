package upgrade

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// Usage is what some code uses of other libraries.
type Usage struct {
	// imports holds dotted paths. The last part may be a name in a module.
	imports, attributes map[string]bool
	// importer holds, for each top-level name outside the standard library, the first path that imports it.
	importer map[string]string
}

// NewUsage returns that of no code.
func NewUsage() *Usage { return &Usage{map[string]bool{}, map[string]bool{}, map[string]string{}} }

// Add notes what the file at a path uses.
func (u *Usage) Add(name string, file *syntax.File) {
	add := func(set map[string]bool, text string) {
		if !set[text] && syntax.IsDottedName(text) {
			set[strings.Clone(text)] = true
		}
	}
	imported := func(path string) {
		add(u.imports, path)
		root := dotted.Root(path)
		if first, seen := u.importer[root]; u.imports[path] && !syntax.IsStandard(root) && (!seen || name < first) {
			u.importer[strings.Clone(root)] = name
		}
	}
	for alias := range file.Nodes(syntax.Alias) {
		path := syntax.ImportedModule(alias)
		if from := alias.Parent(); from.Kind() == syntax.ImportFrom {
			path = syntax.ImportedModule(from) + "." + path
		}
		imported(path)
	}
	for from := range file.Nodes(syntax.ImportFrom) {
		imported(syntax.ImportedModule(from))
	}
	for attribute := range file.Nodes(syntax.Attribute) {
		add(u.attributes, attribute.Name())
	}
	if slices.ContainsFunc([]string{"import_module", "__import__", "importorskip"}, file.HasName) {
		for literal := range file.Nodes(syntax.String) {
			text, _ := literal.StringValue()
			imported(text)
		}
	}
}

// reaches reports whether the code imports a module, or may get to it from one that it imports.
func (u *Usage) reaches(module string) bool {
	for ; module != "" && !u.imports[module]; module = dotted.Parent(module) {
		if !u.attributes[dotted.Last(module)] {
			return false
		}
	}
	return module != ""
}
