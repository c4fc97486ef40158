package pymoves

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/finding"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/pyref"
	"github.com/hermes-compat/hermes-compat/internal/python"
	"github.com/hermes-compat/hermes-compat/internal/resolve"
)

// This file keeps track of the code by which a file finds out which layout the host has.

// afterChoices returns a reference's fallback in the light of the choices of module before it, and notes its own.
func (p *pass) afterChoices(ref pyref.Ref, verdict resolve.Verdict, fallback pyref.Fallback) pyref.Fallback {
	modules := [2]string{verdict.From.Module, verdict.To.Module}
	switch choices := p.chosen[modules]; {
	case fallback.Chooses:
		if choices == nil {
			choices = map[python.Node]bool{}
			p.chosen[modules] = choices
		}
		choices[fallback.Arm.Parent()] = true
		choices[pyref.Function(ref.Node).Parent()] = true
	case len(choices) == 0 || ref.Values.Index(verdict.To.Module) < 0:
	case fallback.Cover == pyref.Gated, fallback.Cover == pyref.Miswired && p.comesFrom(ref.Base, choices):
		fallback = pyref.Fallback{Cover: pyref.Covered}
	}
	p.noteTests(fallback)
	return fallback
}

// comesFrom reports whether a module expression reads a variable that one of the choices sets, or calls a function that makes one.
func (p *pass) comesFrom(base python.Node, choices map[python.Node]bool) bool {
	chooses := func(b python.Node) bool {
		for n := b.Parent(); !n.IsNil() && n.Kind() != python.FunctionDef; n = n.Parent() {
			if choices[n] {
				return true
			}
		}
		return choices[b]
	}
	return slices.ContainsFunc(p.flow.Sources(base), func(source python.Node) bool {
		return source.Kind() == python.Name && slices.ContainsFunc(p.flow.Reaching(source.Symbol(), source), chooses)
	})
}

func (p *pass) noteTests(fallback pyref.Fallback) {
	for _, test := range fallback.Tests {
		p.layoutTests[test] = p.layoutTests[test] || fallback.Cover == pyref.Covered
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
		switch {
		case test.IsNil() || c.Literal || c.Patch || c.severity != finding.Error:
		case works && onlyAsks(c.Ref, test):
			p.covered(c.Ref, c.Verdict, pyref.Fallback{Cover: pyref.Covered})
			continue
		case c.Reason == "":
			c.Reason, c.Advice = "a fallback tells old hosts from new ones by whether this works", "let that fallback test the new path"
		}
		p.cases = append(p.cases, c)
	}
}

func (p *pass) layoutTestAround(n python.Node) (test python.Node, works bool) {
	for ; !n.IsNil(); n = n.Parent() {
		if works, ok := p.layoutTests[n]; ok {
			return n, works
		}
	}
	return python.Node{}, false
}

// onlyAsks reports whether what a reference in a test finds is of no use outside that.
func onlyAsks(ref pyref.Ref, test python.Node) bool {
	if test.Kind() != python.Block {
		return ref.Node == test && (ref.Node.First().Name() != "getattr" || ref.Node.Statement().Kind() == python.If && ref.Node.Parent().Kind() != python.NamedExpr)
	}
	stmt, success := ref.Node.Statement(), pyflow.TryElse(test.Parent())
	outside := func(use python.Node) bool { return !test.Contains(use) && !success.Contains(use) }
	alone := stmt.Kind() == python.Import && stmt.First() == stmt.Last() || stmt.Kind() == python.ImportFrom && stmt.Child(1) == stmt.Last()
	doesMore := func(other python.Node) bool {
		return other != stmt && (other.Kind() != python.Assign || other.Last().Kind() != python.Constant)
	}
	return alone && !slices.ContainsFunc(slices.Collect(test.Children()), doesMore) &&
		!slices.ContainsFunc(slices.Collect(stmt.Last().Symbol().Uses()), outside)
}
