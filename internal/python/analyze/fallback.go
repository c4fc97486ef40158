package analyze

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/edit"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// timeless reports whether the target of a move is there on older hosts too: it is
// in the standard library, or is a library that the old module imported under its own name.
func (p *pass) timeless(move manifest.Move) bool {
	root := dotted.Root(move.To.Module)
	return !p.resolver.Owns(root) && (syntax.IsStandard(root) || move.To == manifest.Symbol{Module: move.From.Name})
}

// needsOld reports whether a plain rewrite of c would stop working on older hosts.
func (p *pass) needsOld(c *verdictAt) bool {
	neverRuns := (c.Form == refs.FromImport || c.Form == refs.ImportModule) &&
		(p.context.Effect(c.Ref) == finding.Types || strings.HasSuffix(p.name, ".pyi"))
	return !neverRuns && !p.timeless(c.Verdict.Move)
}

// standsIn reports whether ref loads a module that moved whole only to stand in for
// the other arm of a pair. Names that left the module for other homes are fetched so.
func (p *pass) standsIn(ref refs.Ref) bool {
	if ref.Form != refs.NamedModule {
		return false
	}
	pair, arm, ok := p.context.PairAround(ref.Node)
	return ok && arm == 1 && p.supersedes(pair, 0, func(resolve.Verdict) bool { return true })
}

// supersedes reports whether the arm of a pair with the given index gets each of its variables
// from the new home of what the other arm gets, by moves that are all acceptable.
func (p *pass) supersedes(pair refs.Pair, index int, acceptable func(resolve.Verdict) bool) bool {
	fresh, old := pair.Arms[index], pair.Arms[1-index]
	if index == 1 && len(fresh.Checks)+len(old.Checks) > 0 {
		return false
	}
	leads := func(from, to manifest.Symbol) bool {
		v := p.destination(from)
		return !v.Removed() && (v.To.String() == to.String() || v.Import == to.String()) && acceptable(v)
	}
	moved, checked := false, len(fresh.Checks) == 0
	for _, f := range fresh.Fetches {
		// A variable that is bound twice gets the last of each arm, so the two arms must agree turn by turn.
		i := slices.IndexFunc(old.Fetches, func(o refs.Fetch) bool { return o.Local == f.Local })
		if i < 0 {
			return false
		}
		from := old.Fetches[i].Symbol
		old.Fetches = slices.Delete(slices.Clone(old.Fetches), i, i+1)
		switch {
		case from == f.Symbol:
		case len(fresh.Checks) == 0 && leads(from, f.Symbol):
			moved = true
		case index == 0 && p.splitInto(from.String(), f.Symbol.String(), fresh.Checks, leads):
			moved, checked = true, len(fresh.Fetches) == 1
		default:
			return false
		}
	}
	return moved && checked && len(old.Fetches) == 0
}

// splitInto reports whether the names went from one module to another. With none given, some must have, by the manifests.
func (p *pass) splitInto(from, to string, names []string, leads func(from, to manifest.Symbol) bool) bool {
	went := func(name string) bool {
		return leads(manifest.Symbol{Module: from, Name: name}, manifest.Symbol{Module: to, Name: name})
	}
	if len(names) > 0 {
		return !slices.ContainsFunc(names, func(name string) bool { return !went(name) })
	}
	return p.resolver.Owns(dotted.Root(to)) && slices.ContainsFunc(p.resolver.Names(from), func(m manifest.Move) bool { return went(m.From.Name) })
}

// destination is Resolve, but gives a name that went with its module a target of its own.
func (p *pass) destination(sym manifest.Symbol) resolve.Verdict {
	v := p.resolver.Resolve(sym)
	if v.Status != resolve.WithModule && (v.Status != resolve.Missing || !v.Removed()) {
		return v
	}
	if v = p.resolver.Resolve(manifest.Symbol{Module: sym.Module}); !v.Removed() {
		v.To.Name = sym.Name
	}
	return v
}

// certain reports whether a move may be acted on at all.
func (p *pass) certain(v resolve.Verdict) bool {
	_, own := p.own(v.From)
	return !own && !v.Manual && v.Hold.IsZero()
}

// behind reports whether a move is certain, and the host, if there is one, has its target.
func (p *pass) behind(v resolve.Verdict) bool {
	if host := p.resolver.Host(); host != nil && !p.timeless(v.Move) {
		// Of a target outside the host's own modules, a verdict says nothing.
		if p.resolver.Resolve(v.To).Status != resolve.Fine || v.Upcoming && !slices.Contains(host.Tree.Roots(), dotted.Root(v.To.Module)) {
			return false
		}
	}
	return p.certain(v) && !v.OnlyKeepOld
}

// dropFallbacks returns a note and an edit for each pair whose old arm no host after the move ever needs.
func (p *pass) dropFallbacks() (notes []finding.Finding, edits []rewrite.Edit) {
	if p.mode != engine.DropOld || len(p.file.Errors) > 0 {
		return nil, nil
	}
	leanedOn := func(f refs.Fetch) bool { return edit.LeansOn(p.flow, f.Symbol.Module, nil) }
	for try := range p.file.Nodes(syntax.Try) {
		pair, ok := p.context.Pair(try)
		for index := 0; ok && index < len(pair.Arms); index++ {
			if index == 1 && slices.ContainsFunc(pair.Arms[0].Fetches, leanedOn) {
				break // an old arm that is tried first loads its module even though it fails
			}
			var basis string
			if p.supersedes(pair, index, func(v resolve.Verdict) bool { basis = v.Basis; return p.behind(v) }) && !p.holdsUp(pair, index) {
				note := p.fallbackNote(pair, index, basis)
				if notes = append(notes, note); !p.ignores.Covers(note.Line, note.Rule) {
					edits = append(edits, edit.Unwrap(pair, index))
				}
				break
			}
		}
	}
	return notes, edits
}

func (p *pass) fallbackNote(pair refs.Pair, index int, basis string) finding.Finding {
	fresh, old := pair.Arms[index].Fetches, pair.Arms[1-index].Fetches
	from := old[max(slices.IndexFunc(old, func(o refs.Fetch) bool {
		return !slices.ContainsFunc(fresh, func(f refs.Fetch) bool { return f.Symbol == o.Symbol })
	}), 0)]
	to := fresh[slices.IndexFunc(fresh, func(f refs.Fetch) bool { return f.Local == from.Local })]
	f := p.at(from.Span)
	f.Rule, f.Severity, f.Fixable, f.Basis = finding.Fallback, finding.Note, true, basis
	f.Effect = p.context.Effect(refs.Ref{Node: pair.Try})
	f.Old, f.New = strings.Clone(from.Symbol.String()), strings.Clone(to.Symbol.String())
	f.Message = "the fallback to " + f.Old + " serves only hosts from before the move to " + f.New
	return f
}

// literal reports a reference with a working fallback, if the host refuses the plugin for spelling it all the same.
func (p *pass) literal(ref refs.Ref, verdict resolve.Verdict) {
	if !p.resolver.RefusesLiterals() || resolve.IsPrivate(ref.Symbol.Name) || ref.Symbol.Name == "" ||
		!p.resolver.Listed(ref.Symbol) || p.inHost || p.library.Refuses == nil || !p.library.Refuses(filepath.ToSlash(strings.TrimPrefix(p.place.Path, p.place.Root)), ref) {
		return
	}
	if _, own := p.own(verdict.From); own {
		return
	}
	c := p.add(ref, verdict, finding.Moved, finding.Error)
	c.Literal = true
	switch {
	case ref.Form != refs.FromImport && ref.Form != refs.Attribute:
		c.Reason, c.Advice = finding.Spelling.Because("it is in a string"), "name the module and the symbol in separate strings"
	case !verdict.Hold.IsZero():
		c.Reason = verdict.Hold
	case p.mode != engine.KeepOld:
		c.Reason, c.Advice = finding.NeedsKeepOld.Because("the fallback is there to serve older hosts"), "run fix --keep-old, which converts it to a form that this host accepts"
	}
}

// unwrapLiterals returns the edits that reduce each literal pair to its old import, for the next round to
// give that a fallback of the accepted form. In any other shape the old import gets one where it stands.
func (p *pass) unwrapLiterals() (edits []rewrite.Edit) {
	declined := func(pair refs.Pair) bool {
		return slices.ContainsFunc(p.cases, func(c *verdictAt) bool { return !c.Reason.IsZero() && pair.Try.Contains(c.Node) })
	}
	stays := func(f refs.Fetch) bool { return p.resolver.Resolve(f.Symbol).Removed() } // it has no target, so it would get no fallback
	for _, c := range p.cases {
		if !c.Literal || c.Form != refs.FromImport {
			continue
		}
		pair, arm, ok := p.context.PairAround(c.Node)
		if ok && !declined(pair) && p.supersedes(pair, 1-arm, p.certain) && !slices.ContainsFunc(pair.Arms[arm].Fetches, stays) {
			edits = append(edits, edit.Unwrap(pair, arm))
		}
	}
	return edits
}
