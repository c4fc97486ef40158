package analyze

import (
	"go/ast"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/golang/edit"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

func broken(v resolve.Verdict) bool { return v.Status == resolve.Moved || v.Status == resolve.Removed }

// references records the import itself, if its package moved whole, and each use of a name that has a row of its own in a manifest.
func (p *pass) references(imp *edit.Import) {
	first, module := len(p.cases), p.standing(imp.Path).module
	defer func() {
		for _, c := range p.cases[first:] {
			c.module = module
		}
	}()
	if verdict := p.resolver.Resolve(manifest.Symbol{Module: imp.Path}); broken(verdict) && !p.testsForwarder(verdict.From) {
		site := edit.Site{Import: imp, Name: p.file.SpanOf(imp.Spec.Path), Move: verdict.Move}
		p.cases = append(p.cases, &staleRef{Site: site, Verdict: verdict})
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

func (p *pass) reference(imp *edit.Import, id *ast.Ident, expr ast.Expr, name *ast.Ident, qualifier syntax.Span) {
	sym := manifest.Symbol{Module: imp.Path, Name: name.Name}
	verdict, mayBeField := p.resolver.Resolve(sym), p.file.MayBeField(id)
	var calls []string
	if len(p.resolver.Changes(sym)) > 0 {
		calls = moveset.Calls(p.resolver.Index, sym)
	}
	if len(calls) > 0 && !broken(verdict) {
		move, _ := p.resolver.Lookup(sym)
		verdict = resolve.Verdict{Status: resolve.Moved, Move: move, Basis: "manifest " + move.Source}
	}
	if mayBeField {
		p.keyed[imp] = true
	}
	if broken(verdict) && !p.testsForwarder(sym) {
		site := edit.Site{Import: imp, Qualifier: qualifier, Name: p.file.SpanOf(name), Move: verdict.Move}
		p.cases = append(p.cases, &staleRef{Site: site, Verdict: verdict, id: id, expr: expr, mayBeField: mayBeField, calls: calls})
	} else if !mayBeField {
		imp.Uses = append(imp.Uses, id)
	}
}

// testsForwarder reports whether the file is a test of the old package itself, which still has sym.
func (p *pass) testsForwarder(sym manifest.Symbol) bool {
	if !p.file.IsTest() || sym.Module != p.folder {
		return false
	}
	declared, known := p.project.Exports(p.file, sym.Module, sym.Name)
	return declared || known && sym.Name == ""
}

// dotReferences takes every exported name that the package does not declare itself for one of the dot import's.
func (p *pass) dotReferences(imp *edit.Import) {
	for name := range p.file.FreeNames() {
		imported := slices.ContainsFunc(p.imports, func(other *edit.Import) bool { return other.Name == name })
		if !ast.IsExported(name) || imported || p.project.Declares(p.file, name) {
			continue
		}
		for _, id := range p.file.Free(name) {
			start := p.file.Offset(id.Pos())
			p.reference(imp, id, id, id, syntax.Span{Start: start, End: start})
		}
	}
}
