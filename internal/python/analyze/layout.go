package analyze

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// This file keeps track of the code by which a file finds out which layout the host has.

// afterChoices returns a reference's fallback in the light of the choices of module before it, and notes its own.
func (p *pass) afterChoices(ref refs.Ref, verdict resolve.Verdict, fallback refs.Fallback) refs.Fallback {
	modules := [2]string{verdict.From.Module, verdict.To.Module}
	switch choices := p.chosen[modules]; {
	case fallback.Chooses:
		if choices == nil {
			choices = map[syntax.Node]bool{}
			p.chosen[modules] = choices
		}
		choices[fallback.Arm.Parent()] = true
		choices[refs.Function(ref.Node).Parent()] = true
	case len(choices) == 0 || ref.Values.Index(verdict.To.Module) < 0, fallback.Cover != refs.Gated && fallback.Cover != refs.Miswired:
	case p.comesFrom(ref.Base, choices):
		fallback = refs.Fallback{Cover: refs.Covered}
	case fallback.Cover == refs.Gated || ref.Values.Came(flow.MayBeReplaced):
		fallback = refs.Fallback{Cover: refs.Covered, Choice: fallback.Choice}
	}
	p.noteTests(fallback)
	return fallback
}

// comesFrom reports whether a module expression reads a variable that one of the choices sets, or calls a function that makes one.
func (p *pass) comesFrom(base syntax.Node, choices map[syntax.Node]bool) bool {
	chooses := func(b syntax.Node) bool {
		for n := b.Parent(); !n.IsNil() && n.Kind() != syntax.FunctionDef; n = n.Parent() {
			if choices[n] {
				return true
			}
		}
		return choices[b]
	}
	return slices.ContainsFunc(p.flow.Sources(base), func(source syntax.Node) bool {
		return source.Kind() == syntax.Name && slices.ContainsFunc(p.flow.Reaching(source.Symbol(), source), chooses)
	})
}

// noteTests records the code by which a fallback tells hosts apart. If some may be out of sight, it warns the whole project.
func (p *pass) noteTests(fallback refs.Fallback) {
	for _, test := range fallback.Tests {
		p.layoutTests[test] = p.layoutTests[test] || fallback.Cover == refs.Covered
	}
	if !fallback.Opaque.IsNil() {
		p.tellOpaque(fallback.Opaque.Start())
	}
}

// keepLayoutTests keeps each old path that tells hosts apart from being rewritten.
// One that does nothing else, for a fallback that works, is no finding.
func (p *pass) keepLayoutTests() {
	if len(p.layoutTests) == 0 {
		return
	}
	cases := p.cases
	p.cases = nil
	for _, c := range cases {
		test, works := p.layoutTestAround(c.Node)
		answers := !test.IsNil() && (c.Soft || !p.context.Catcher(c.Node, c.Raises()).IsNil()) // else its failure ends the run
		switch {
		case test.IsNil() || c.Literal || c.Patch || c.severity != finding.Error:
		case !works && !answers:
		case works && answers && onlyAsks(c.Ref, test):
			p.covered(c.Ref, c.Verdict, refs.Fallback{Cover: refs.Covered})
			continue
		case c.Reason.IsZero():
			c.Reason, c.Advice = finding.MakesWorse.Because("a fallback tells old hosts from new ones by whether this works"), "let that fallback try the new path first"
		}
		p.cases = append(p.cases, c)
	}
}

func (p *pass) layoutTestAround(n syntax.Node) (test syntax.Node, works bool) {
	for ; !n.IsNil(); n = n.Parent() {
		if works, ok := p.layoutTests[n]; ok {
			return n, works
		}
	}
	return syntax.Node{}, false
}

// onlyAsks reports whether a reference serves the one choice that test makes, and nothing else. So it keeps no answer
// in a variable, and binds nothing that is read or that another file could import.
func onlyAsks(ref refs.Ref, test syntax.Node) bool {
	stmt := ref.Node.Statement()
	if test.Kind() != syntax.Block {
		return ref.Node == test && ref.Node.Parent().Kind() != syntax.NamedExpr &&
			(stmt.Kind() == syntax.If || ref.Node.Parent().Kind() == syntax.IfExp)
	}
	alias, success := syntax.LoneImport(test), slices.Collect(syntax.TryElse(test.Parent()).Children())
	if alias.Parent() != stmt || len(success) == 0 || slices.ContainsFunc(success, func(n syntax.Node) bool { return !syntax.IsImport(n) }) {
		return false
	}
	return len(slices.Collect(alias.Symbol().Uses())) == 0 &&
		(refs.ImportsSubmodule(alias) || alias.Scope().Kind == syntax.FunctionScope)
}
