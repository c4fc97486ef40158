package analyze

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/edit"
	"github.com/hermes-compat/hermes-compat/internal/python/eval"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// judge gives each listed reference its verdict, and lists those that only following finds.
func (r *round) judge() {
	listed := map[eval.Key]bool{}
	for _, p := range r.passes {
		for _, ref := range p.refs {
			listed[eval.Key{Node: ref.Node, Symbol: ref.Symbol}] = ref.Form != refs.InString
		}
	}
	named := r.listFollowed(listed)
	r.listStrays()
	r.listBlind(listed)
	r.listMembers()
	r.listOverrides()
	for _, p := range r.passes {
		p.items = slices.DeleteFunc(p.items, func(c *item) bool { return !r.stands(p, c, named) })
		r.listNewOnly(p)
		r.listForTests(p)
		slices.SortStableFunc(p.items, func(a, b *item) int { return a.Start - b.Start })
		p.readIgnores()
	}
}

// listFollowed lists the failures that no reference of a file spells out, as where a module is handed to another file.
// It returns the strings that name what is fetched.
func (r *round) listFollowed(listed map[eval.Key]bool) (named map[syntax.Node]bool) {
	named = map[syntax.Node]bool{}
	sites := r.moves.Bad.Sites
	if r.moves.Bad.Lacks() || slices.ContainsFunc(r.passes, (*pass).hasQuoted) {
		sites = slices.Concat(sites, r.moves.Good().Sites)
	}
	for _, site := range sites {
		for _, reach := range site.Reaches {
			named[reach.Named.Node] = true
		}
		if site.Member {
			continue
		}
		verdict := r.resolver.Resolve(site.Symbol)
		if listed[site.Key] || verdict.Status != resolve.Moved && verdict.Status != resolve.Removed {
			continue
		}
		listed[site.Key] = true
		v := r.moves.Verdict(site.Key)
		at := eval.Place{Source: site.Source, Node: site.Node}
		if v.Named.Source != nil && r.files[v.Named.Source.Path] != nil {
			at = v.Named
		}
		fresh := r.passOf[at.Source] == nil
		if v.Outcome < eval.Gated || r.pass(at.Source) == nil {
			continue
		}
		p := r.pass(at.Source)
		if fresh && slices.ContainsFunc(p.items, func(c *item) bool { return c.key() == site.Key }) {
			continue
		}
		if c := p.broken(followedRef(at.Node, site.Symbol, site.Raises), verdict); c != nil {
			c.site = site.Key
			if c.Reason.IsZero() {
				c.refuse(finding.Ambiguous.Because("%s gets the module or the name from elsewhere, so there is no one path to change", r.place(p, eval.Place{Source: site.Source, Node: site.Node})), "")
			}
		}
	}
	return named
}

func (p *pass) hasQuoted() bool {
	return slices.ContainsFunc(p.items, func(c *item) bool { return c.rule == finding.InString })
}

// followedRef returns a reference at a node that the listing does not know as one.
func followedRef(n syntax.Node, sym manifest.Symbol, raises string) refs.Ref {
	ref := refs.Ref{Symbol: sym, Form: refs.ByName, Node: n, Span: n.Span(), Computed: true, Soft: raises == ""}
	switch {
	case n.Kind() == syntax.Attribute:
		ref.Form, ref.Base, ref.Span = refs.Attribute, n.First(), refs.AttributeSpan(n)
	case sym.Name == "":
		ref.Form = refs.NamedModule
	}
	return ref
}

// listStrays lists the names that are read from a variable that now holds a new module, to which they did not move.
func (r *round) listStrays() {
	for _, stray := range r.moves.Strays() {
		before, sym := dotted.Parent(stray.Before), manifest.Symbol{Module: dotted.Parent(stray.After), Name: dotted.Last(stray.After)}
		split := slices.ContainsFunc(r.resolver.Names(before), func(m manifest.Move) bool { return m.To.Module == sym.Module })
		host := r.resolver.Host()
		if !split || host != nil && host.Tree.HasModule(sym.Module) || r.pass(stray.Source) == nil {
			continue // with a host that has the module, the listing knows
		}
		p := r.pass(stray.Source)
		p.items = slices.DeleteFunc(p.items, func(c *item) bool { return c.Node == stray.Node })
		c := p.add(followedRef(stray.Node, sym, "AttributeError"), resolve.Verdict{Status: resolve.Missing}, finding.Missing, finding.Error)
		c.message = fmt.Sprintf("on the new version this reads %s from %s, but it is %s", sym.Name, sym.Module, stray.Object)
		c.refuse(finding.Ambiguous.Because("one variable holds the old module or the new"), "import "+sym.Name+" by itself")
	}
}

// listBlind lists the reads of a moved name from an unknown object, if its old module was handed to unknown code.
func (r *round) listBlind(listed map[eval.Key]bool) {
	run := r.moves.Bad
	for _, module := range slices.Sorted(maps.Keys(run.Escapes)) {
		for _, blind := range run.Blind {
			key := eval.Key{Node: blind.Node, Symbol: manifest.Symbol{Module: module, Name: blind.Name}}
			if r.isTest || listed[key] || !r.resolver.Listed(key.Symbol) || r.pass(blind.Source) == nil {
				continue
			}
			listed[key] = true
			p, verdict := r.pass(blind.Source), r.resolver.Resolve(key.Symbol)
			if verdict.Status != resolve.Moved && verdict.Status != resolve.Removed {
				continue
			}
			if c := p.broken(followedRef(blind.Node, key.Symbol, "AttributeError"), verdict); c != nil && c.Reason.IsZero() {
				c.refuse(finding.Ambiguous.Because("this may be %s, which %s hands to code that was not followed", module, r.place(p, run.Escapes[module])), "")
			}
		}
	}
}

// stands gives a case the evaluator's verdict, and reports whether it is still a finding.
func (r *round) stands(p *pass, c *item, named map[syntax.Node]bool) bool {
	switch {
	case c.rule == finding.InString:
		return !named[c.Node] && !r.handledInString(c) || p.literal(c) && named[c.Node]
	case !c.judged():
		if !c.Patch || c.Form == refs.StubName {
			return true
		}
		v := r.moves.Verdict(c.key())
		return v.Outcome != eval.Skipped || v.Site != nil && v.Site.Raises != "" // nothing shows that the other version has a mock too
	case c.Status == resolve.Missing:
		c.outcome = r.onHost().Verdict(c.key())
	default:
		c.outcome = r.moves.Verdict(c.key())
	}
	v := c.outcome
	c.at, c.lost, c.fails = r.place(p, v.At), r.place(p, v.Lost), r.place(p, v.Fails)
	if len(v.Behind) > 0 && !v.Site.Runs() {
		c.behind = r.place(p, eval.Place{Source: v.Behind[0].Source, Node: v.Behind[0].Node})
	}
	switch eitherModule := !c.Removed() && c.To.Module != c.Symbol.Module && c.Values.Index(c.To.Module) >= 0; {
	case v.Outcome == eval.Skipped, v.Outcome == eval.Handled, v.Outcome == eval.Unseen && eitherModule && c.Form == refs.Annotation:
		return p.literal(c)
	case c.behind != "" && c.Status == resolve.Missing && c.Removed() && v.Behind[0].Symbol == c.Symbol:
		return false // the test for it is reported
	case v.Outcome == eval.Gated && c.Removed():
		c.severity = finding.Warning
		c.refuse(finding.Ambiguous.Because("the test on %s may keep this line from running", c.at), "")
	case c.Status == resolve.Missing && c.Removed() && takesAgain(v.At.Node, c.Node):
		c.Verdict, c.rule, c.severity = resolve.Verdict{Status: resolve.Unchecked}, finding.Unchecked, finding.Note
	case v.Outcome == eval.Gated:
		c.severity = finding.Warning
		c.refuse(finding.Ambiguous.Because("the test on %s chooses between this and the new path, and its outcome is not known", c.at),
			"a version number does not tell the layout; try the new import and fall back on ImportError")
	case v.Outcome == eval.Unseen && c.Status == resolve.Missing && (len(c.Values) > 2 || c.Computed && len(c.Values) > 1):
		// Several modules or names flow here, and this pairing may never happen.
		c.Verdict, c.rule, c.severity = resolve.Verdict{Status: resolve.Unchecked}, finding.Unchecked, finding.Note
	case v.OldOnly:
		c.refuse(finding.Together.Because("only older versions run this line"), "bind the same names on both ways")
	case r.moves.Bad.Stopped[p.source] || r.moves.Good().Stopped[p.source]:
		c.refuse(finding.NotRead.Because("the file has too many ways through it to follow them all"), "")
	}
	return true
}

// takesAgain reports whether a handler gives an import's variable the attribute of the same name of something else.
func takesAgain(handler, alias syntax.Node) bool {
	return handler.Kind() == syntax.Handler && alias.Kind() == syntax.Alias && slices.ContainsFunc(alias.Symbol().BindingsIn(handler), func(b syntax.Node) bool {
		value := b.Parent().Value()
		return b.Parent().Kind() == syntax.Assign && value.Kind() == syntax.Attribute && value.Name() == syntax.ImportedModule(alias)
	})
}

// A quotedRun is a program in a string, and the sides that it is followed against.
type quotedRun struct {
	file      *syntax.File
	good, bad side
}

// handledInString reports whether a reference in a quoted program has a fallback there.
func (r *round) handledInString(c *item) bool {
	inner, ok := c.Quoted()
	if !ok {
		return false
	}
	program := lone{&eval.Source{Path: "quoted.py", File: inner.Node.File()}}
	key := quotedRun{program.File, oldSide, newSide}
	if c.Status == resolve.Missing {
		key.good, key.bad = fullSide, hostSide
	}
	if r.quoted[key] == nil {
		r.quoted[key] = eval.Compare(program, world{r.frontEnd, key.good}, world{r.frontEnd, key.bad})
	}
	outcome := r.quoted[key].Verdict(eval.Key{Node: inner.Node, Symbol: inner.Symbol}).Outcome
	return outcome == eval.Skipped || outcome == eval.Handled
}

// lone is a program of one source that is in no file.
type lone struct{ *eval.Source }

func (l lone) Roots() []*eval.Source { return []*eval.Source{l.Source} }
func (l lone) Suspects(*eval.Source) []syntax.Node {
	return slices.Collect(l.File.Nodes(syntax.FunctionDef))
}
func (lone) IsRoot(*eval.Source) bool                      { return true }
func (lone) Base(*eval.Source, int, string) (string, bool) { return "", false }
func (lone) Module(string) (*eval.Source, bool)            { return nil, false }

// listNewOnly prepares the fallbacks for code that has only the new paths.
func (r *round) listNewOnly(p *pass) {
	for _, c := range p.items {
		if c.Status == resolve.Missing && c.severity == finding.Error && c.outcome.Outcome != eval.Gated {
			r.addFallback(c, c.Older)
		}
	}
	if r.mode != engine.KeepOld || r.resolver.Host() != nil {
		return
	}
	backwards := r.moves.Reversed()
	for _, site := range r.moves.Good().Sites {
		if site.Source != p.source || site.Node.Kind() != syntax.Alias || site.Presence == eval.Present || !site.Runs() || !backwards.Verdict(site.Key).Broken() {
			continue
		}
		ref := refs.Ref{Symbol: site.Symbol, Form: refs.FromImport, Node: site.Node, Span: site.Node.First().Span()}
		if site.Symbol.Name == "" {
			ref.Form = refs.ImportModule
		}
		older, ok := r.oldHome(site.Symbol)
		if !ok {
			older = manifest.Symbol{}
		}
		c := &item{Site: edit.Site{Ref: ref}, rule: finding.Fallback, severity: finding.Note}
		if r.addFallback(c, older) && p.context.Effect(ref) != finding.Types && r.isNewHome(c.Site.Move) {
			c.message = fmt.Sprintf("older versions have %s as %s", site.Symbol, c.Site.Move.From)
			p.items = append(p.items, c)
		}
	}
}

// isNewHome reports whether a move's target is sure to be new: it is named after the old module, or took its place.
// Any other module may have had the name all along.
func (r *round) isNewHome(move manifest.Move) bool {
	return strings.HasPrefix(move.To.Module, move.From.Module+"_") || r.resolver.Listed(manifest.Symbol{Module: move.From.Module})
}

// addFallback turns an import of a new path into a site that is to fall back on the old one, and reports whether it could.
func (r *round) addFallback(c *item, older manifest.Symbol) bool {
	to := c.Symbol
	if c.Node.Kind() != syntax.Alias {
		return false
	}
	if older.IsZero() {
		// It may be a new module, all of whose names that are used here come from one old module.
		for use := range c.Node.Symbol().Uses() {
			from, ok := r.oldHome(manifest.Symbol{Module: c.Symbol.String(), Name: use.Parent().Name()})
			if !ok || use.Parent().Kind() != syntax.Attribute || from.Name != use.Parent().Name() || older.Module != "" && older.Module != from.Module {
				return false
			}
			older, c.Needs = manifest.Symbol{Module: from.Module}, from.Name
		}
		to = manifest.Symbol{Module: c.Symbol.String()}
	}
	if older.IsZero() || refs.ImportsSubmodule(c.Node) || len(c.Node.Symbol().Bindings()) > 1 && c.Needs != "" {
		return false
	}
	c.Site.Move, c.Backwards = manifest.Move{From: older, To: to}, true
	return true
}
