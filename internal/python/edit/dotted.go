package edit

import (
	"maps"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// respelling is the new text for a chain such as "a.b".
type respelling struct {
	chain syntax.Node
	text  string
}

// dottedKey identifies the statements "import a.b" that bind one variable from one scope, and so share their fate.
type dottedKey struct {
	sym    *syntax.Symbol
	scope  *syntax.Scope
	module string
}

// dottedPlan is the reason to decline such statements, or else the package that each must go on importing, if any.
// With a fallback the two paths need one spelling, so the module gets the name local.
type dottedPlan struct {
	reason        finding.Decline
	parent, local string
}

// dottedImport repoints "import a.b", and with it each "a.b" that the file spells.
func (p *planner) dottedImport(s *Site) {
	alias, to := s.Node, s.Move.To.Module
	key := dottedKey{alias.Symbol(), alias.Scope(), s.Symbol.Module}
	plan, ok := p.dottedPlans[key]
	if !ok {
		plan = p.planDotted(alias, key.module, to, s.KeepOld)
		p.dottedPlans[key] = plan
	}
	if !plan.reason.IsZero() {
		s.decline(plan.reason, "")
		return
	}
	p.statement(alias.Parent()).aliases[alias] = &binding{module: to, local: plan.local, old: s.origin()}
	if plan.parent != "" && (s.KeepOld || !dotted.Within(to, plan.parent)) {
		p.addAfter(alias.Parent(), binding{module: plan.parent})
	}
}

// planDotted judges the first of those statements, and if it can be repointed queues the new spellings.
func (p *planner) planDotted(alias syntax.Node, old, to string, keepOld bool) dottedPlan {
	sym := alias.Symbol()
	chains, parent := p.chainsOf(alias, old)
	root := claim{name: dotted.Root(to), module: dotted.Root(to), scope: sym.Scope(), uses: chains}
	local := ""
	sameRoot := root.name == sym.Name() && !keepOld
	switch {
	case slices.ContainsFunc(sym.Bindings(), func(b syntax.Node) bool { return b.Kind() != syntax.Alias }):
		return dottedPlan{reason: finding.Ambiguous.Because("%s is bound in another way too", sym.Name())}
	case p.quotes(sym.Scope().Node, old+"."):
		return dottedPlan{reason: finding.Spelling.Because("a quoted annotation spells the old module's path")}
	case slices.ContainsFunc(chains, func(u use) bool { return echoed(u.at) }):
		return dottedPlan{reason: echoReason()}
	case slices.ContainsFunc(chains, func(u use) bool { return !p.uncommented(u.at.Span()) }):
		return dottedPlan{reason: commentReason()}
	case !sameRoot && alias.Scope() != sym.Scope():
		return dottedPlan{reason: finding.Spelling.Because("%s is declared global or nonlocal, and %s is not", sym.Name(), root.name)}
	case keepOld && slices.ContainsFunc(chains, func(u use) bool { return !importedFor(u.at, old) }):
		return dottedPlan{reason: finding.Spelling.Because("the module's path is spelt where this import may not have run")}
	case keepOld:
		root.module, root.old = to, old
		for attempt := 0; attempt == 0 || !p.take(root); attempt++ {
			root.name = p.numbered(root.scope, dotted.Last(to), attempt)
		}
		to, local = root.name, root.name
	case !sameRoot && !p.take(root) && !p.takeAgain(root, alias):
		return dottedPlan{reason: finding.Spelling.Because("the name %s is taken", root.name)}
	}
	for _, u := range chains {
		// Of "import a.b" and "import a.b.c", the longer speaks for "a.b.c".
		if start := chainRoot(u.at); p.chains[start].chain.End() < u.at.End() {
			p.chains[start] = respelling{u.at, to}
		}
	}
	return dottedPlan{parent: parent, local: local}
}

// importedFor reports whether a chain owes its module to an import of just that module: one
// comes before it, or the variable has no other binding.
func importedFor(chain syntax.Node, module string) bool {
	sym := chainRoot(chain).Symbol()
	other := func(b syntax.Node) bool { return syntax.ImportedModule(b) != module }
	return !slices.ContainsFunc(sym.Bindings(), other) ||
		slices.ContainsFunc(sym.Bindings(), func(b syntax.Node) bool { return !other(b) && precedes(b, chain) })
}

// chainsOf returns the expressions that spell the module of a dotted import, and the
// innermost package above that module which other expressions get from this import alone.
func (p *planner) chainsOf(alias syntax.Node, module string) (chains []use, parent string) {
	for root := range alias.Symbol().Uses() {
		if p.replaced[root] {
			continue
		}
		chain, path := root, root.Name()
		for next := outerAttribute(chain); !next.IsNil() && dotted.Within(module, path+"."+next.Name()); next = outerAttribute(chain) {
			chain, path = next, path+"."+next.Name()
		}
		if path == module {
			chains = append(chains, use{at: chain})
		} else if len(path) > len(parent) && !spellsImport(root) {
			parent = path
		}
	}
	return chains, parent
}

// spellsImport reports whether the chain that starts at root goes through the module of a dotted import that has surely run.
func spellsImport(root syntax.Node) bool {
	path := root.Name()
	for n := outerAttribute(root); !n.IsNil(); n = outerAttribute(n) {
		path += "." + n.Name()
	}
	return slices.ContainsFunc(root.Symbol().Bindings(), func(b syntax.Node) bool {
		return refs.ImportsSubmodule(b) && dotted.Within(path, syntax.ImportedModule(b)) && precedes(b, root)
	})
}

func (p *planner) respellChains() {
	for _, root := range slices.SortedFunc(maps.Keys(p.chains), func(a, b syntax.Node) int { return a.Start() - b.Start() }) {
		p.replaceExpression(p.chains[root].chain.Span(), p.chains[root].text)
	}
}

// outerAttribute returns the Attribute that is taken of n, brackets aside, or nil.
func outerAttribute(n syntax.Node) syntax.Node {
	for n = n.Parent(); n.Kind() == syntax.Paren; {
		n = n.Parent()
	}
	if n.Kind() != syntax.Attribute {
		return syntax.Node{}
	}
	return n
}

// chainRoot returns the "a" of "a.b.c", brackets aside.
func chainRoot(n syntax.Node) syntax.Node {
	for n.Kind() == syntax.Attribute || n.Kind() == syntax.Paren {
		n = n.First()
	}
	return n
}
