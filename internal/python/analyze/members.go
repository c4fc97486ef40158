package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/template"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/eval"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// This file reports and mends the members that are gone, and the calls that no longer fit.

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
		if v.Outcome < eval.Gated || !site.Listed && (expected || !site.Direct() || v.Outcome == eval.Gated) || refs.OnPurpose(refs.Ref{Node: site.Node, Form: refs.ByName}) {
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

// mendMember renames a member, if the row is certain and the node reads nothing else.
func (r *round) mendMember(c *item) {
	row, _ := r.change(c.Symbol)
	if row.To == "" {
		c.refuse(finding.NoTarget.Because("nothing shows what took its place"), "")
		return
	}
	to := manifest.Symbol{Module: c.Symbol.Module, Name: dotted.Root(c.Symbol.Name) + "." + row.To}
	c.To, c.edits = to, []rewrite.Edit{{Start: c.Start, End: c.End, Text: row.To}}
	byHand := "by hand: write " + row.To
	switch written := string(c.Node.File().Src[c.Start:c.End]); {
	case row.Manual:
		c.refuse(finding.Manual.Because("the change needs a person's judgement"), byHand)
	case world{r.frontEnd, newSide}.Describe(to).Gone:
		c.refuse(finding.NeedsVersion.Because("%s has no %s either", r.resolver.Host().Name, row.To), "")
	case written != dotted.Last(c.Symbol.Name) || !r.moves.Bad.Certain(c.Node) || readsParameter(c.Node):
		c.refuse(finding.Ambiguous.Because("this line may get other objects too"), byHand)
	case r.mode == engine.KeepOld:
		c.refuse(finding.Spelling.Because("no one name works on both versions"), fmt.Sprintf("use %s where hasattr finds it, and else the old name", row.To))
	}
}

// readsParameter reports whether a member or call is on a parameter with no type, for which other code may pass anything.
func readsParameter(n syntax.Node) bool {
	if name := n.Callee().Name(); name == "hasattr" || name == "getattr" {
		n = n.Child(1)
	}
	for n.Kind() == syntax.Call || n.Kind() == syntax.Attribute {
		n = n.First()
	}
	return n.Name() != "self" && n.Name() != "cls" && slices.ContainsFunc(n.Symbol().Bindings(), func(b syntax.Node) bool {
		return b.Kind() == syntax.Param && !b.AsParam().Annotation.Exists()
	})
}

// mendCall renames the keywords of a call, or applies the row's template, if the result fits.
func (r *round) mendCall(c *item) {
	row, _ := r.change(c.Symbol)
	direct := c.Node.Callee().Name() == dotted.Last(c.Symbol.Name) || c.Node.Callee().Kind() == syntax.Name
	if row.Call != "" {
		c.edits = expandCall(c.Node, row.Call)
	}
	for arg := range c.Node.Arguments() {
		if to := row.Keywords[arg.Name()]; arg.Kind() == syntax.Keyword && to != "" && row.Call == "" {
			c.edits = append(c.edits, rewrite.Edit{Start: arg.Start(), End: arg.Start() + len(arg.Name()), Text: to})
		}
	}
	switch {
	case len(c.edits) == 0 || !direct || !r.fitsAfter(c):
		r.declineCall(c)
	case row.Manual:
		c.refuse(finding.Manual.Because("the change needs a person's judgement"), r.parameters(c.Symbol))
	case readsParameter(c.Node):
		c.refuse(finding.Ambiguous.Because("this line may get other objects too"), r.parameters(c.Symbol))
	case r.mode == engine.KeepOld:
		c.refuse(finding.Spelling.Because("no one call works on both versions"), "try the new call, and make the old one under except TypeError")
	}
}

// expandCall returns the edit that writes a call by a template, if that evaluates the same things in the same order and loses no comment.
func expandCall(call syntax.Node, text string) []rewrite.Edit {
	t, err := template.Parse(string(manifest.Python), text)
	if err != nil || len(call.File().Comments(call.Start(), call.End())) > 0 {
		return nil
	}
	old, plain := template.Call{Callee: call.Callee().Text(), Receiver: call.Callee().Object().Text()}, true
	for arg := range call.Arguments() {
		one := template.Arg{Text: arg.Text(), Spread: arg.Kind() == syntax.Starred || arg.Kind() == syntax.DoubleStarred}
		if arg.Kind() == syntax.Keyword {
			one.Keyword = arg.Name()
		}
		old.Args = append(old.Args, one)
		plain = plain && slices.Contains([]syntax.Kind{syntax.Name, syntax.Number, syntax.Constant}, arg.Kind())
	}
	result, err := t.Expand(old)
	if err != nil || !result.InOrder && !plain {
		return nil
	}
	return []rewrite.Edit{{Start: call.Start(), End: call.End(), Text: result.Text}}
}

// fitsAfter reports whether a call binds on the new version once it is edited.
func (r *round) fitsAfter(c *item) bool {
	edits := slices.Clone(c.edits)
	for i := range edits {
		edits[i].Start, edits[i].End = edits[i].Start-c.Node.Start(), edits[i].End-c.Node.Start()
	}
	text, err := rewrite.Apply([]byte(c.Node.Text()), edits)
	file := syntax.Parse(slices.Concat([]byte("("), text, []byte(")")))
	for call := range file.Nodes(syntax.Call) {
		if call.Callee().Text() == c.Node.Callee().Text() {
			return err == nil && len(file.Errors) == 0 && world{r.frontEnd, newSide}.Describe(c.Symbol).Now.Refuses(surface.CallOf(call)) == ""
		}
	}
	return false
}

func (r *round) declineCall(c *item) {
	c.refuse(finding.NoTarget.Because("nothing shows for certain what the new call should be"), r.parameters(c.Symbol))
}

func (r *round) parameters(sym manifest.Symbol) string {
	return fmt.Sprintf("its parameters are now %s", world{r.frontEnd, newSide}.Describe(sym).Now)
}
