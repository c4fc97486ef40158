package gomoves

import (
	"go/ast"
	"go/types"
	"path"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/finding"
	"github.com/hermes-compat/hermes-compat/internal/gofix"
	"github.com/hermes-compat/hermes-compat/internal/gosource"
	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/resolve"
)

// packageName returns a package's name and whether it is sure: stated by a manifest, read from its source, or plain from its path.
func (p *pass) packageName(importPath string) (string, bool) {
	if name, ok := p.resolver.PackageName(importPath); ok {
		return name, true
	}
	if name, ok := p.project.PackageName(p.file, importPath); ok {
		return name, true
	}
	name, plain := gosource.GuessName(importPath)
	return name, plain || gosource.IsStandard(importPath)
}

// readImports lists the imports under the names that the file uses for them.
func (p *pass) readImports() {
	var unexplained []*gofix.Import
	for _, spec := range p.file.Imports {
		imp := &gofix.Import{Spec: spec, Path: gosource.ImportPath(spec)}
		p.imports = append(p.imports, imp)
		if spec.Name != nil {
			imp.Name = spec.Name.Name
			continue
		}
		// Only an old package's name must be right, and only that is worth a look at the disk.
		if imp.Name, _ = gosource.GuessName(imp.Path); p.isOld(imp.Path) {
			imp.Name, _ = p.packageName(imp.Path)
		}
		if !p.qualifies(imp.Name) && imp.Path != "C" {
			unexplained = append(unexplained, imp)
		}
	}
	// An import that seems unused goes by another name: "v1" for k8s.io/api/core/v1, or the one qualifier left over.
	unexplained = slices.DeleteFunc(unexplained, func(imp *gofix.Import) bool { return p.rename(imp, path.Base(imp.Path)) })
	if !slices.ContainsFunc(unexplained, func(imp *gofix.Import) bool { return p.isOld(imp.Path) }) {
		return
	}
	unexplained = slices.DeleteFunc(unexplained, func(imp *gofix.Import) bool {
		name, _ := p.packageName(imp.Path)
		return p.rename(imp, name)
	})
	var spare []string
	for name := range p.file.FreeNames() {
		if p.unclaimed(name) && !p.project.Declares(p.file, name) {
			spare = append(spare, name)
		}
	}
	for _, imp := range unexplained {
		_, stated := p.resolver.PackageName(imp.Path)
		switch {
		case !p.isOld(imp.Path) || len(spare) == 0 || stated || gosource.IsStandard(imp.Path):
		case len(spare) == 1 && len(unexplained) == 1:
			imp.Name = spare[0]
		default:
			p.unknownName(imp)
		}
	}
}

func (p *pass) qualifies(name string) bool {
	return slices.ContainsFunc(p.file.Free(name), func(id *ast.Ident) bool { return p.file.Selector(id) != nil })
}

// unclaimed reports whether name is used as a qualifier that no import accounts for.
func (p *pass) unclaimed(name string) bool {
	return p.qualifies(name) && !slices.ContainsFunc(p.imports, func(imp *gofix.Import) bool { return imp.Name == name })
}

func (p *pass) rename(imp *gofix.Import, name string) bool {
	ok := p.unclaimed(name)
	if ok {
		imp.Name = name
	}
	return ok
}

func (p *pass) unknownName(imp *gofix.Import) {
	f := p.at(p.file.SpanOf(imp.Spec))
	f.Rule, f.Severity, f.Effect, f.Old = finding.Unparsed, finding.Error, finding.Load, imp.Path
	f.Message = "the uses of " + imp.Path + " were not checked: the package's name is not known"
	f.Advice = `state it under "packages" in the manifest`
	p.others = append(p.others, f)
	imp.Name = ""
}

func broken(v resolve.Verdict) bool { return v.Status == resolve.Moved || v.Status == resolve.Removed }

// references records the import itself, if its package moved whole, and each use of a name with a fate of its own.
func (p *pass) references(imp *gofix.Import) {
	if verdict := p.resolver.Resolve(manifest.Symbol{Module: imp.Path}); broken(verdict) {
		site := gofix.Site{Import: imp, Name: p.file.SpanOf(imp.Spec.Path), Move: verdict.Move}
		p.cases = append(p.cases, &verdictAt{Site: site, Verdict: verdict})
	}
	if imp.Name == "." {
		p.dotReferences(imp)
		return
	}
	for _, id := range p.file.Free(imp.Name) {
		if selector := p.file.Selector(id); selector != nil {
			p.reference(imp, id, selector, selector.Sel, p.file.SpanOf(id))
		}
	}
}

func (p *pass) reference(imp *gofix.Import, id *ast.Ident, expr ast.Expr, name *ast.Ident, qualifier gosource.Span) {
	verdict := p.resolver.Resolve(manifest.Symbol{Module: imp.Path, Name: name.Name})
	if !broken(verdict) {
		imp.Uses = append(imp.Uses, id)
		return
	}
	site := gofix.Site{Import: imp, Qualifier: qualifier, Name: p.file.SpanOf(name), Move: verdict.Move}
	p.cases = append(p.cases, &verdictAt{Site: site, Verdict: verdict, id: id, expr: expr})
}

// dotReferences takes every exported name that the package does not declare itself for one of the dot import's.
func (p *pass) dotReferences(imp *gofix.Import) {
	for name := range p.file.FreeNames() {
		if !ast.IsExported(name) || name == "C" || types.Universe.Lookup(name) != nil || p.project.Declares(p.file, name) {
			continue
		}
		for _, id := range p.file.Free(name) {
			if start := p.file.Offset(id.Pos()); !p.file.MayBeField(id) {
				p.reference(imp, id, id, id, gosource.Span{Start: start, End: start})
			}
		}
	}
}
