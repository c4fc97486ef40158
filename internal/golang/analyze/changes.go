package analyze

import (
	"cmp"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/golang/edit"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file reports what is left to do in code that already imports the new version.

// needsTypes is the advice for what only a type checker can judge.
const needsTypes = "hermes-compat upgrade checks this with types; once go.mod has the new version, so does go vet ./..."

// origins returns the old paths of a package that moved with its module and has rows for its names.
func (a *Analyzer) origins(file, importPath string) (old []string) {
	for _, row := range a.leadingTo(importPath) {
		if row.From.Name != "" {
			continue
		}
		from := row.From.Module + importPath[len(row.To.Module):]
		if move, _ := a.resolver.Lookup(manifest.Symbol{Module: from}); move.To.Module == importPath &&
			len(a.resolver.Names(from)) > 0 && a.movedModule(a.project.Module(file), from) != "" && !slices.Contains(old, from) {
			old = append(old, from)
		}
	}
	return old
}

// checkArrived reports the names that went with their package, though their rows say that they cannot be used as before.
func (p *pass) checkArrived(imp *edit.Import) {
	for _, old := range p.standing(imp.Path).origins {
		for _, id := range p.file.Free(imp.Name) {
			selector := p.file.Selector(id)
			if selector == nil || !p.resolver.Listed(manifest.Symbol{Module: old, Name: selector.Sel.Name}) {
				continue
			}
			move, _ := p.resolver.Lookup(manifest.Symbol{Module: old, Name: selector.Sel.Name})
			here := manifest.Symbol{Module: imp.Path, Name: selector.Sel.Name}
			declared, known := move.To == here, true
			if !declared {
				declared, known = p.project.Exports(p.file, here.Module, here.Name)
			}
			f := p.at(p.file.SpanOf(selector))
			f.Effect, f.Old, f.New, f.Basis = finding.Load, move.From.String(), move.Target(), "manifest "+move.Source
			switch {
			case declared && move.Manual:
				f.Rule, f.Severity = finding.Moved, finding.Warning
				if p.callOf(selector) != nil {
					f.Rule = finding.Signature
				}
				f.Message = here.String() + " differs from the old version, so this use may not fit: " + cmp.Or(move.Note, "its row is manual")
				f.Advice = needsTypes
			case declared, !known && !move.Removed() && !move.Manual:
				continue
			default:
				f.Rule, f.Severity = finding.Moved, finding.Error
				f.Message = finding.Happened(f.Old, f.New) + "; " + imp.Path + " has no " + here.Name
				reason := finding.Manual.Because("the import has moved already")
				if move.Removed() {
					f.Rule, reason = finding.Removed, finding.NoTarget.Because("it has no new home")
				}
				f.Refuse(reason, cmp.Or(move.Note, "change it by hand"))
			}
			p.others = append(p.others, f)
		}
	}
}

// distrust makes an error of each call or implementation that a migration has just pointed at a changed declaration.
// Later it is a warning, as it may have been mended by then.
func distrust(remaining []finding.Finding) {
	for i := range remaining {
		if remaining[i].Rule == finding.Signature || remaining[i].Rule == finding.Override {
			remaining[i].Severity = finding.Error
		}
	}
}

// typedChanges lists by package the rows that can break code in ways that syntax does not show.
func typedChanges(changes []manifest.Change) map[string][]manifest.Change {
	byPackage := map[string][]manifest.Change{}
	for _, c := range changes {
		if c.From.IsZero() && (moveset.Breaks(c) || c.To != "" || c.Value != "") {
			byPackage[c.Of.Module] = append(byPackage[c.Of.Module], c)
		}
	}
	return byPackage
}

// checkChanges says that a package's members were not checked, and reports the uses that plainly seem to be of one that changed.
func (p *pass) checkChanges(imp *edit.Import) {
	changes := p.changes()[imp.Path]
	if len(changes) == 0 {
		return
	}
	f := p.at(p.file.SpanOf(imp.Spec.Path))
	f.Rule, f.Severity, f.Effect, f.Basis = finding.Member, finding.Warning, finding.Load, "manifest "+changes[0].Source
	f.Message, f.Advice = "not checked: methods, fields or calls of "+imp.Path+" changed, and only types tell whether the code uses them", needsTypes
	p.others = append(p.others, f)

	named := map[string][]*ast.SelectorExpr{}
	for _, id := range p.file.Free(imp.Name) {
		if selector := p.file.Selector(id); selector != nil {
			named[selector.Sel.Name] = append(named[selector.Sel.Name], selector)
		}
	}
	report := func(n ast.Node, c manifest.Change, rule finding.Rule, severity finding.Severity) {
		f := p.at(p.file.SpanOf(n))
		f.Rule, f.Severity, f.Effect, f.Old, f.Basis = rule, severity, finding.Load, c.Of.String(), "manifest "+c.Source
		f.Message, f.Advice = finding.Join(f.Old+" "+strings.Join(moveset.Facts(c), ", "), c.Note), "hermes-compat upgrade mends what is certain; else change it by hand"
		if c.To != "" {
			f.New = strings.TrimSuffix(f.Old, dotted.Last(f.Old)) + c.To
		} else if !c.Removed {
			f.Old = "" // it is not known to be at fault
		}
		p.others = append(p.others, f)
	}
	byMember, methods, gained := map[[2]string]manifest.Change{}, map[string]manifest.Change{}, map[string]manifest.Change{}
	for _, c := range changes {
		owner, member, isMember := strings.Cut(c.Of.Name, ".")
		switch {
		case named[owner] == nil:
		case !isMember:
			for _, use := range named[owner] {
				report(use, c, finding.Signature, finding.Warning)
			}
		case c.Abstract:
			gained[owner] = c
		default:
			if byMember[[2]string{owner, member}] = c; c.Manual && !c.Removed {
				methods[member] = c
			}
		}
	}
	if len(byMember)+len(gained) == 0 {
		return
	}
	p.eachMemberUse(imp, func(owner string, member *ast.Ident) {
		switch c, ok := byMember[[2]string{owner, member.Name}]; {
		case c.Removed || c.To != "":
			report(member, c, finding.Member, finding.Error)
		case ok:
			report(member, c, finding.Signature, finding.Warning)
		}
	})
	// A type of the file may implement an interface that changed.
	for _, decl := range p.file.Decls {
		if decl, ok := decl.(*ast.FuncDecl); ok && decl.Recv != nil {
			if c, ok := methods[decl.Name.Name]; ok {
				report(decl.Name, c, finding.Override, finding.Warning)
			}
		}
	}
	for _, owner := range slices.Sorted(maps.Keys(gained)) {
		for _, use := range named[owner] {
			if spec, ok := p.parent(use).(*ast.ValueSpec); ok && spec.Type == use && len(spec.Values) > 0 {
				report(use, gained[owner], finding.Override, finding.Warning)
			}
		}
	}
}

// eachMemberUse visits the members whose type the source spells out: the keys of a
// literal, and what is selected from a parameter or variable that is declared with that type.
func (p *pass) eachMemberUse(imp *edit.Import, visit func(owner string, member *ast.Ident)) {
	var typeOf func(expr ast.Expr) string
	typeOf = func(expr ast.Expr) string {
		switch expr := expr.(type) {
		case *ast.StarExpr:
			return typeOf(expr.X)
		case *ast.SelectorExpr:
			if id, ok := expr.X.(*ast.Ident); ok && id.Name == imp.Name && !p.file.Shadowed(id.Name, p.file.Offset(id.Pos())) {
				return expr.Sel.Name
			}
		}
		return ""
	}
	literalType := func(expr ast.Expr) string {
		if address, ok := expr.(*ast.UnaryExpr); ok {
			expr = address.X
		}
		if literal, ok := expr.(*ast.CompositeLit); ok {
			return typeOf(literal.Type)
		}
		return ""
	}
	for _, decl := range p.file.Decls {
		// A name counts only if all its declarations in the function agree.
		types := map[string]string{}
		declare := func(name ast.Expr, owner string) {
			if id, ok := name.(*ast.Ident); ok {
				if earlier, seen := types[id.Name]; seen && earlier != owner {
					owner = ""
				}
				types[id.Name] = owner
			}
		}
		var selectors []*ast.SelectorExpr
		for n := range ast.Preorder(decl) {
			switch n := n.(type) {
			case *ast.Field:
				for _, name := range n.Names {
					declare(name, typeOf(n.Type))
				}
			case *ast.ValueSpec:
				for _, name := range n.Names {
					declare(name, typeOf(n.Type))
				}
			case *ast.RangeStmt:
				declare(n.Key, "")
				declare(n.Value, "")
			case *ast.AssignStmt:
				for i := 0; n.Tok == token.DEFINE && i < len(n.Lhs); i++ {
					declare(n.Lhs[i], literalType(n.Rhs[min(i, len(n.Rhs)-1)]))
				}
			case *ast.SelectorExpr:
				selectors = append(selectors, n)
			case *ast.CompositeLit:
				for _, element := range n.Elts {
					if pair, ok := element.(*ast.KeyValueExpr); ok {
						if key, ok := pair.Key.(*ast.Ident); ok {
							visit(typeOf(n.Type), key)
						}
					}
				}
			}
		}
		for _, selector := range selectors {
			if id, ok := selector.X.(*ast.Ident); ok && p.file.Shadowed(id.Name, p.file.Offset(id.Pos())) {
				visit(types[id.Name], selector.Sel)
			}
		}
	}
}
