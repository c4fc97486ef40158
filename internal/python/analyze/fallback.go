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
	"github.com/hermes-compat/hermes-compat/internal/python/eval"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// needsOld reports whether a plain rewrite of c would stop working on older hosts.
func (p *pass) needsOld(c *item) bool {
	if c.ofMember() {
		return !c.serveBoth
	}
	neverRuns := (c.Form == refs.FromImport || c.Form == refs.ImportModule) &&
		(p.context.Effect(c.Ref) == finding.Types || p.isTypeStub())
	return !neverRuns && c.rule != finding.Stub && !c.Site.Move.Both && !p.onEveryVersion(c.Site.Move)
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

// hostHasTarget reports whether a move is certain, and the host, if there is one, has its target.
func (p *pass) hostHasTarget(v resolve.Verdict) bool {
	if host := p.resolver.Host(); host != nil && !p.onEveryVersion(v.Move) {
		// Of a target outside the host's own modules, a verdict says nothing.
		if p.resolver.Resolve(v.To).Status != resolve.Fine || v.Upcoming && !slices.Contains(host.Tree.Roots(), dotted.Root(v.To.Module)) {
			return false
		}
	}
	return p.certain(v) && !v.OnlyKeepOld
}

// dropFallbacks notes each pair whose old arm no version after the move ever needs, and returns the edits that remove them.
func (r *round) dropFallbacks(p *pass) (edits []rewrite.Edit) {
	if p.notes = nil; r.mode != engine.DropOld || len(p.file.Errors) > 0 {
		return nil
	}
	// Without the fallback from one module to another, an error that rests on it would no longer show.
	hides := func(f refs.Fetch) bool {
		return slices.ContainsFunc(r.passes, func(other *pass) bool {
			return slices.ContainsFunc(other.items, func(c *item) bool {
				return c.severity != finding.Note && !c.Base.IsNil() && (len(c.Values) > 1 || c.Computed) && c.Symbol.Module == f.Symbol.String()
			})
		})
	}
	leanedOn := func(f refs.Fetch) bool { return edit.NeedsImplicitImport(p.flow, f.Symbol.Module) }
	drop := func(note finding.Finding, e rewrite.Edit) {
		if p.notes = append(p.notes, note); !p.ignores.Covers(note.Line, note.Rule) {
			edits = append(edits, e)
		}
	}
	for try := range p.file.Nodes(syntax.Try) {
		pair, ok := p.context.Pair(try)
		for index := 0; ok && index < len(pair.Arms); index++ {
			if index == 1 && slices.ContainsFunc(pair.Arms[0].Fetches, leanedOn) {
				break // an old arm that is tried first loads its module even though it fails
			}
			var basis string
			if p.supersedes(pair, index, func(v resolve.Verdict) bool { basis = v.Basis; return p.hostHasTarget(v) }) &&
				!slices.ContainsFunc(slices.Concat(pair.Arms[0].Fetches, pair.Arms[1].Fetches), hides) {
				drop(p.fallbackNote(pair, index, basis), edit.Unwrap(pair, index))
				break
			}
		}
	}
	for _, choice := range refs.Choices(p.file) {
		v := p.destination(manifest.Symbol{Module: choice.Old, Name: choice.Name})
		if e, ok := edit.Settle(choice); ok && !v.Removed() && v.To.Module == choice.New && p.hostHasTarget(v) {
			drop(p.dropNote(choice.Call, choice.Call.Span(), choice.Old, choice.New, v.Basis), e)
		}
	}
	if len(edits) == 0 {
		return edit.DropHelper(p.file)
	}
	return edits
}

func (p *pass) fallbackNote(pair refs.Pair, index int, basis string) finding.Finding {
	fresh, old := pair.Arms[index].Fetches, pair.Arms[1-index].Fetches
	from := old[max(slices.IndexFunc(old, func(o refs.Fetch) bool {
		return !slices.ContainsFunc(fresh, func(f refs.Fetch) bool { return f.Symbol == o.Symbol })
	}), 0)]
	to := fresh[slices.IndexFunc(fresh, func(f refs.Fetch) bool { return f.Local == from.Local })]
	return p.dropNote(pair.Try, from.Span, from.Symbol.String(), to.Symbol.String(), basis)
}

func (p *pass) dropNote(n syntax.Node, span syntax.Span, old, fresh, basis string) finding.Finding {
	f := p.at(span)
	f.Rule, f.Severity, f.Fixable, f.Basis = finding.Fallback, finding.Note, true, basis
	f.Effect = p.context.Effect(refs.Ref{Node: n})
	f.Old, f.New = strings.Clone(old), strings.Clone(fresh)
	f.Message = "the fallback to " + f.Old + " serves only versions from before the move to " + f.New
	return f
}

// literal reports whether the host refuses the plugin for spelling a reference that has a working fallback, and marks it so.
func (p *pass) literal(c *item) bool {
	if !p.resolver.RefusesLiterals() || resolve.IsPrivate(c.Symbol.Name) || c.Symbol.Name == "" || c.Removed() || c.site != (eval.Key{}) ||
		!p.resolver.Listed(c.Symbol) || p.inHost || p.library.Refuses == nil || !p.library.Refuses(filepath.ToSlash(strings.TrimPrefix(p.place.Path, p.place.Root)), c.Ref) {
		return false
	}
	c.Literal, c.rule, c.severity = true, finding.Moved, finding.Error
	if c.Form != refs.FromImport && c.Form != refs.Attribute {
		c.refuse(finding.Spelling.Because("it is in a string"), "name the module and the symbol in separate strings")
	}
	return true
}

// unwrapLiterals returns the edits that reduce each literal pair to its old import, for the next round to
// give that a fallback of the accepted form. In any other shape the old import gets one where it stands.
func (p *pass) unwrapLiterals() (edits []rewrite.Edit) {
	declined := func(pair refs.Pair) bool {
		return slices.ContainsFunc(p.items, func(c *item) bool { return !c.Reason.IsZero() && pair.Try.Contains(c.Node) })
	}
	// Such an import would get no fallback: it has no target, or other lines need it to load its module.
	stays := func(f refs.Fetch) bool {
		return p.resolver.Resolve(f.Symbol).Removed() || edit.NeedsImplicitImport(p.flow, f.Symbol.Module)
	}
	for _, c := range p.items {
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
