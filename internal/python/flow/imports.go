package flow

import (
	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// An Import is a module that a statement names.
type Import struct {
	// Node is an ImportFrom, or an Alias of an Import.
	Node syntax.Node
	// Module is as [Flow.Imported] gives it.
	Module string
	OfHost bool
}

// Imports returns those of the file, in source order.
func (f *Flow) Imports() []Import {
	if f.hasImports {
		return f.imports
	}
	f.hasImports = true
	add := func(n syntax.Node) {
		module := f.Imported(n)
		f.imports = append(f.imports, Import{n, module, f.project.host(dotted.Root(module))})
	}
	for stmt := range f.File.Imports() {
		if stmt.Kind() == syntax.Import {
			for alias := range stmt.Children() {
				add(alias)
			}
			continue
		}
		if add(stmt); f.File.Src[stmt.End()-1] == '*' {
			f.stars = append(f.stars, stmt)
		}
	}
	return f.imports
}

// Stars returns the file's "from m import *" statements.
func (f *Flow) Stars() []syntax.Node {
	f.Imports()
	return f.stars
}
