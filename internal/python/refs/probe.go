package refs

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// This file judges code that looks which layout the host has: a probe, and a variable that holds either module.

// afterProbe judges a probe of the old path by what its caller turns to when it finds nothing.
func (s search) afterProbe(probe syntax.Node) Fallback {
	const mostUses = 16
	answers := []syntax.Node{probe}
	if stmt := probe.Statement(); stmt.Kind() == syntax.Assign || stmt.Kind() == syntax.AnnAssign {
		for use := range stmt.First().Symbol().Uses() {
			if len(answers) > mostUses {
				break
			}
			answers = append(answers, use)
		}
	}
	getsNew := func(n syntax.Node) bool {
		return s.gets(n, s.wanted) || s.swapsModule(n) || slices.ContainsFunc(s.flow.Stars(), func(star syntax.Node) bool {
			return n.Contains(star) && s.flow.Imported(star) == s.to.Module
		})
	}
	leadsTo := func(is func(syntax.Node) bool) bool {
		return slices.ContainsFunc(answers, func(answer syntax.Node) bool { return s.onNo(answer, is) })
	}
	if probe.Kind() == syntax.Call && s.gets(flow.Argument(probe, 2, ""), s.wanted) || leadsTo(getsNew) {
		return Fallback{Cover: Covered, Chooses: leadsTo(s.swapsModule)}
	}
	// Whoever then turns to the new module knows of the move. The probe may be a test of the layout, which must go on saying no.
	if leadsTo(s.importsFromNew) {
		return Fallback{Cover: Miswired, Steers: true}
	}
	return Fallback{}
}

// onNo reports whether a probe's answer is followed, when it is no, by code that satisfies is.
func (s search) onNo(answer syntax.Node, is func(syntax.Node) bool) bool {
	for n := answer; !n.IsNil() && !n.IsStatement(); n = n.Parent() {
		switch parent := n.Parent(); {
		case parent.Kind() == syntax.Or && is(n.Next()):
			return true
		case n == testOf(parent):
			arm := s.armFor(parent, newHost)
			return !arm.IsNil() && inArm(parent, arm, is)
		}
	}
	return false
}

// importsFromNew reports whether the code at arm has an import statement for the new module, or for something in it.
func (s search) importsFromNew(arm syntax.Node) bool {
	return !dotted.Within(s.from.Module, s.to.Module) &&
		anyNode(arm, func(n syntax.Node) bool { return n.Kind() == syntax.Alias && s.gets(n, s.to.Module) })
}

// swapsModule reports whether the code at arm is the new module, returns it, or stores it where the old one may be.
func (s search) swapsModule(arm syntax.Node) bool {
	isNew := func(n syntax.Node) bool { return s.flow.Of(n).Only(s.to.Module) }
	holdsOld := func(b syntax.Node) bool { return s.flow.Bound(b).Index(s.from.Module) >= 0 }
	return s.from.Module != s.to.Module && s.from.Name != "" && (isNew(arm) || anyNode(arm, func(n syntax.Node) bool {
		if n.Kind() == syntax.Return {
			return isNew(n.First())
		}
		if n.Kind() == syntax.Assign && n.First().Kind() == syntax.Attribute {
			return isNew(n.Last()) && s.flow.Of(n.First()).Index(s.from.Module) >= 0
		}
		return isBinding(n) && s.flow.Bound(n).Only(s.to.Module) && slices.ContainsFunc(n.Symbol().Bindings(), holdsOld)
	}))
}

// eitherModule judges a module expression that may be the old module or the new one.
func (s search) eitherModule(r Ref) Fallback {
	fresh, old := r.Values.Index(s.to.Module), r.Values.Index(r.Symbol.Module)
	if fresh < 0 || old < 0 || s.to.Name != r.Symbol.Name {
		return Fallback{}
	}
	standby := func(i int) bool { return r.Values[i].Via&flow.FromFallback != 0 }
	onlyStandby := !slices.ContainsFunc(r.Values, func(v flow.Value) bool {
		return v.Text == r.Symbol.Module && v.Via&flow.FromFallback == 0
	})
	switch wins, choice := s.newBindingWins(r); {
	case r.Form == StarName, onlyStandby && !standby(fresh), wins:
		return Fallback{Cover: Covered, Choice: choice}
	case r.Values[old].Via&flow.OneOfSeveral != 0:
		if r.Soft || !s.Catcher(r.Node, r.Raises()).IsNil() || fresh < old && !inLoop(r.Node) {
			return Fallback{Cover: Covered}
		}
		return Fallback{}
	case standby(fresh) && !standby(old):
		return Fallback{Cover: Miswired} // the old module still imports, so its standby is never used
	}
	return Fallback{Cover: Gated, Choice: Choice{Opaque: r.Node}}
}

// newBindingWins reports whether, on a new host, each binding of the module
// variable to the old module is skipped, or is overwritten by one to the new; and by what choice.
func (s search) newBindingWins(r Ref) (wins bool, choice Choice) {
	if r.Base.Kind() != syntax.Name {
		return false, Choice{}
	}
	modules := s
	modules.wanted = s.to.Module
	wins = true
	for _, b := range s.flow.Reaching(r.Base.Symbol(), r.Base) {
		switch values := s.flow.Bound(b); {
		case values.Index(s.from.Module) >= 0:
			skipped := modules.afterAttempt(Ref{Form: ImportModule, Node: b})
			wins, choice = wins && skipped.Cover == Covered, choice.and(skipped.Choice)
		case values.Index(s.to.Module) >= 0:
			block := b.Statement().Parent()
			owner := block.Parent()
			if s.armFor(owner, newHost) == block {
				wins, choice = true, choice.and(s.choiceOf(owner))
			}
			wins = wins || owner.Kind() == syntax.Try && owner.First() == block
		}
	}
	return wins, choice
}

func inLoop(n syntax.Node) bool {
	for ; !n.IsNil() && !isBody(n); n = n.Parent() {
		if n.Kind() == syntax.For && !syntax.Leaves(n.Child(2)) {
			return true
		}
	}
	return false
}
