package edit

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	pyflow "github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// dropUnused removes an import that the plan leaves without a use, where that is provable:
// inside a function. A module-level name may be imported from elsewhere, so it only gets advice.
func (p *planner) dropUnused() {
	left := map[*syntax.Symbol]int{}
	var roots []use
	for _, key := range p.binders {
		for _, u := range p.uses[key] {
			if key.root == nil || u.site.Form == refs.Annotation {
				continue
			}
			if _, seen := left[u.root]; !seen {
				left[u.root] = len(slices.Collect(u.root.Uses()))
				roots = append(roots, u)
			}
			left[u.root]--
		}
	}
	readsLocals, nonlocal := p.readsLocals(), p.nonlocals()
	for _, u := range roots {
		sym, first := u.root, u.root.Bindings()[0]
		if left[sym] > 0 || p.reused[sym] || refs.ImportsSubmodule(first) || !u.site.Reason.IsZero() {
			continue
		}
		provable := sym.Scope().Kind == syntax.FunctionScope && len(sym.Bindings()) == 1 && first.Kind() == syntax.Alias &&
			!readsLocals && !nonlocal[sym] && !p.leansOn(u.site.Symbol.Module) && !p.quotes(sym.Scope().Node, sym.Name()+".")
		// The statement must get something in the name's place, or its block could end up empty.
		if stmt := p.statements[first.Parent()]; provable && stmt != nil && len(stmt.after) > 0 && p.uncommented(stmt.node.Span()) {
			stmt.aliases[first] = nil
		} else {
			u.site.Advice = sym.Name() + " is no longer used in this file; remove it if nothing else needs it"
		}
	}
}

// LeansOn reports whether a file reaches a module as "a.b" with no more than "import a", other than at the
// replaced nodes. That works only as long as some other import loads it.
func LeansOn(flow *pyflow.Flow, module string, replaced map[syntax.Node]bool) bool {
	loads := func(b syntax.Node) bool {
		return b.Kind() != syntax.Alias || refs.ImportsSubmodule(b) && dotted.Within(syntax.ImportedModule(b), module)
	}
	for n := range flow.File.Named(dotted.Last(module)) {
		root := chainRoot(n)
		if n.Kind() == syntax.Attribute && !replaced[n] && root.Kind() == syntax.Name && flow.Of(n).Only(module) &&
			slices.Contains(flow.Spellings(n), module) && !slices.ContainsFunc(root.Symbol().Bindings(), loads) {
			return true
		}
	}
	return false
}

func (p *planner) leansOn(module string) bool {
	leans, known := p.leanedOn[module]
	if !known {
		leans = LeansOn(p.flow, module, p.replaced)
		p.leanedOn[module] = leans
	}
	return leans
}

func (p *planner) readsLocals() bool {
	for _, name := range [...]string{"locals", "vars", "eval", "exec"} {
		for range p.file.Occurrences(name) {
			return true
		}
	}
	return false
}

// nonlocals returns the variables that a nonlocal statement names, and would not compile without.
func (p *planner) nonlocals() map[*syntax.Symbol]bool {
	declared := map[*syntax.Symbol]bool{}
	for stmt := range p.file.Nodes(syntax.Nonlocal) {
		for name := range stmt.Children() {
			declared[name.Symbol()] = true
		}
	}
	return declared
}
