package analyze

import (
	"go/ast"
	"go/types"
	"path"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/golang/edit"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
)

// knownName returns a package's name if a manifest states it, its source is at hand, or it is a standard one.
func (p *pass) knownName(importPath string) (string, bool) {
	if name, ok := p.resolver.PackageName(importPath); ok {
		return name, true
	}
	if name, ok := p.project.PackageName(p.file, importPath); ok {
		return name, true
	}
	name, _ := syntax.GuessName(importPath)
	_, provided := p.module.Provider(importPath) // a module's path need not have a dot
	return name, syntax.IsStandard(importPath) && !provided
}

// packageName returns a package's name and whether it is sure: known, or plain from its path.
func (p *pass) packageName(importPath string) (string, bool) {
	name, known := p.knownName(importPath)
	_, plain := syntax.GuessName(importPath)
	return name, known || plain
}

// readImports lists the imports under the names that the file uses for them; a name that cannot be told is empty.
func (p *pass) readImports() {
	var guessed []*edit.Import
	for _, spec := range p.file.Imports {
		imp := &edit.Import{Spec: spec, Path: syntax.ImportPath(spec)}
		p.imports = append(p.imports, imp)
		if spec.Name != nil {
			imp.Name = spec.Name.Name
			continue
		}
		// A look at the disk is spared where the file itself bears out the path.
		name, plain := syntax.GuessName(imp.Path)
		known := plain && !p.isOld(imp.Path) && p.qualifies(name)
		if !known {
			name, known = p.knownName(imp.Path)
		}
		if known || plain && p.qualifies(name) {
			imp.Name = name
		} else {
			guessed = append(guessed, imp)
		}
	}
	// The others go by their likely name, by their last element ("v1" for k8s.io/api/core/v1), or by the one qualifier left over.
	guessed = slices.DeleteFunc(guessed, func(imp *edit.Import) bool {
		name, _ := syntax.GuessName(imp.Path)
		return p.claim(imp, name) || p.claim(imp, path.Base(imp.Path))
	})
	if len(guessed) == 0 {
		return
	}
	var spare []string
	for name := range p.file.FreeNames() {
		if !ast.IsExported(name) && types.Universe.Lookup(name) == nil && p.unclaimed(name) {
			spare = append(spare, name)
		}
	}
	for _, imp := range guessed {
		switch {
		case len(spare) == 0: // it is unused
			imp.Name, _ = syntax.GuessName(imp.Path)
		case len(spare) == 1 && len(guessed) == 1:
			imp.Name = spare[0]
		case p.isOld(imp.Path):
			p.unknownName(imp)
		}
	}
}

func (p *pass) qualifies(name string) bool {
	return slices.ContainsFunc(p.file.Free(name), func(id *ast.Ident) bool { return p.file.Selector(id) != nil })
}

// unclaimed reports whether name is used as a qualifier that neither an import nor the package accounts for.
func (p *pass) unclaimed(name string) bool {
	return p.qualifies(name) && !slices.ContainsFunc(p.imports, func(imp *edit.Import) bool { return imp.Name == name }) &&
		!p.project.Declares(p.file, name)
}

func (p *pass) claim(imp *edit.Import, name string) bool {
	ok := p.unclaimed(name)
	if ok {
		imp.Name = name
	}
	return ok
}

func (p *pass) unknownName(imp *edit.Import) {
	f := p.at(p.file.SpanOf(imp.Spec))
	f.Rule, f.Severity, f.Effect, f.Old = finding.Unparsed, finding.Error, finding.Load, imp.Path
	f.Message = "the uses of " + imp.Path + " were not checked: the package's name is not known"
	f.Advice = `state it under "packages" in the manifest`
	p.others = append(p.others, f)
	p.unnamed = imp.Path
}
