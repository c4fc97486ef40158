package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/eval"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file reports the members that are gone, and the calls that no longer fit.

// addMember lists an error about a function, class or member at a span. It returns nil if that is no finding.
func (r *round) addMember(at eval.Place, span syntax.Span, sym manifest.Symbol, rule finding.Rule) (*pass, *item) {
	row, listed := r.change(sym)
	p := r.pass(at.Source)
	// A test may run against its own stand-in, which has what it likes.
	if p == nil || r.isTest && r.fakes && !listed {
		return nil, nil
	}
	if _, own := p.own(topOf(sym)); own {
		return nil, nil
	}
	verdict := resolve.Verdict{Move: manifest.Move{From: sym, Note: row.Note, Manual: row.Manual}}
	if listed {
		verdict.Basis = "manifest " + row.Source
	}
	if api, _ := r.apiOf(sym); api != nil {
		verdict.Basis = strings.TrimPrefix(verdict.Basis+", host "+r.resolver.Host().Name, ", ")
	}
	return p, p.add(refs.Ref{Symbol: sym, Form: refs.ByName, Node: at.Node, Span: span}, verdict, rule, finding.Error)
}

// listMembers lists the failures of members and calls that make the new run worse.
func (r *round) listMembers() {
	for _, site := range r.moves.Bad.Sites {
		if !site.Member || site.Presence != eval.Absent {
			continue
		}
		v := r.moves.Verdict(site.Key)
		// With nothing to say that it ever worked, code that allows for its absence may well be meant for a newer version.
		expected := site.Raises == "" || strings.Contains(v.At.Node.AsHandler().Types.Text(), site.Raises)
		dead := !site.Runs() && len(v.Behind) == 0
		replaced := site.Removed && expected && v.Outcome == eval.Silent && r.moves.DoesOtherwise(site.Key)
		if v.Outcome < eval.Gated || dead || replaced || !site.Listed && (expected || !site.Direct() || v.Outcome == eval.Gated) || refs.OnPurpose(refs.Ref{Node: site.Node, Form: refs.ByName}) {
			continue
		}
		rule, span := finding.Member, nameSpan(site.Node)
		if site.Refusal != "" {
			rule = finding.Signature
		}
		p, c := r.addMember(eval.Place{Source: site.Source, Node: site.Node}, span, site.Symbol, rule)
		if c == nil {
			continue
		}
		c.site, c.outcome, c.Soft = site.Key, v, site.Raises == ""
		cost := r.memberCost(p, c, site)
		if rule == finding.Signature {
			c.message = fmt.Sprintf("%s %s; %s", calleeName(site.Symbol), site.Refusal, cost)
			r.mendCall(c)
		} else {
			r.mendMember(c)
			c.message = r.goneWords(c) + "; " + cost
		}
		if v.Outcome == eval.Gated {
			c.severity = finding.Warning
			c.refuse(finding.Ambiguous.Because("the test on %s decides whether this runs, and its outcome is not known", r.place(p, v.At)), "")
		}
	}
	for _, slip := range r.moves.Bad.Slips {
		if _, c := r.addMember(slip.Place, nameSpan(slip.Node), slip.Of, finding.Signature); c != nil {
			if c.message, c.effect = calleeName(slip.Of)+" "+slip.What, finding.Silent; slip.Raises {
				c.effect = refs.When(c.Ref)
			}
			r.declineCall(c)
		}
	}
}

// nameSpan covers the name of the member that a node reads, or of the function that it calls.
func nameSpan(n syntax.Node) syntax.Span {
	switch name := n.Callee().Name(); {
	case n.Kind() == syntax.Attribute:
		return refs.AttributeSpan(n)
	case slices.Contains([]string{"hasattr", "getattr", "setattr", "object"}, name) && n.Child(2).Kind() == syntax.String:
		span, _ := refs.LiteralSpan(n.Child(2))
		return span
	case n.Kind() == syntax.Call:
		return nameSpan(n.Callee())
	}
	return n.Span()
}

func calleeName(sym manifest.Symbol) string {
	return strings.TrimSuffix(sym.String(), ".__init__") + "()"
}

func (r *round) goneWords(c *item) string {
	switch row, listed := r.change(c.Symbol); {
	case row.To != "":
		return c.Symbol.String() + " is now " + row.To
	case listed:
		return c.Symbol.String() + " was removed"
	}
	return fmt.Sprintf("%s has no %s in %s", topOf(c.Symbol), dotted.Last(c.Symbol.Name), r.resolver.Host().Name)
}

// memberCost says what the failure at a site does, and sets the effect.
func (r *round) memberCost(p *pass, c *item, site *eval.Site) string {
	v := c.outcome
	c.lost, c.effect = r.place(p, v.Lost), finding.Silent
	switch {
	case p.isTypeStub():
		return "type checkers no longer accept this"
	case v.Fails.Source != nil:
		c.effect = refs.When(c.Ref)
		return r.place(p, v.Fails) + " then raises " + v.Failure
	case c.Node.Has(syntax.FlagStore) || c.Soft && c.Node.Callee().Name() == "setattr":
		return "this sets a name that nothing reads any more"
	case c.Soft:
		return answer(c.Node) + p.consequence(c)
	case v.Outcome == eval.Silent && v.At.Source != nil:
		return "the except on " + r.place(p, v.At) + " hides the " + site.Raises + p.consequence(c)
	}
	if c.effect = refs.When(c.Ref); c.effect == finding.Load {
		return "the file fails to load with " + site.Raises
	}
	return "this raises " + site.Raises + " when it runs"
}
