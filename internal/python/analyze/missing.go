package analyze

import (
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	pyref "github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// missing records refs[i], which the host lacks and no manifest knows, unless the code provides for that.
func (p *pass) missing(refs []pyref.Ref, i int, verdict resolve.Verdict) {
	refs[i].NoModule = verdict.NoModule
	ref := refs[i]
	switch {
	case ref.Form == pyref.StubName, ref.Form == pyref.StubModule, ref.Form == pyref.InString:
		return
	case p.fallsBackToOld(ref):
		return
	case verdict.NoModule && ref.Symbol.Name != "" && ref.Form != pyref.FromImport:
		return // the module is reported where it is named
	case ref.Node.Kind() == syntax.ImportFrom && ref.Node.Last().Name() != "*":
		return // each of its names is reported, as they may have gone different ways
	case ref.Values.Came(flow.MayBeReplaced) && len(verdict.Candidates) == 0 && verdict.To.IsZero() && len(ref.Values) > 2,
		ref.Computed && len(ref.Values) > 1:
		// Several modules or names flow here, and this pairing may never happen.
		p.add(ref, resolve.Verdict{Status: resolve.Unchecked}, finding.Unchecked, finding.Note)
		return
	case p.namedByImport(ref, ref.Symbol.String()):
		return
	case len(verdict.Candidates) == 0 && verdict.To.IsZero() && p.created[ref.Symbol]:
		return // the plugin's own mark on a module
	case verdict.To.IsZero() && (p.inIdleHandler(refs, i) || p.behindProbe(refs, i) || p.probeHasOtherArm(refs, i)):
		return
	case !verdict.Hold.IsZero() && p.context.Effect(ref) == finding.Types:
		return // it never runs, and names the newer home of what this host has
	case p.providedHere(ref.Symbol), len(verdict.Candidates) == 0 && verdict.To.IsZero() && p.fetchedOtherwise(ref):
		p.add(ref, resolve.Verdict{Status: resolve.Unchecked}, finding.Unchecked, finding.Note).Advice =
			"the host lacks it, but this project has a module or a stand-in of that name"
		return
	}
	for _, other := range p.alternatives(refs, i) {
		if fallback := p.context.Fallback(ref, manifest.Move{From: ref.Symbol, To: other}); fallback.Cover >= pyref.Gated {
			p.noteTests(fallback)
			return
		}
	}
	p.broken(ref, verdict)
}

// fallsBackToOld reports whether ref tries a new home first, and the old one that it falls back to works on this host.
func (p *pass) fallsBackToOld(ref pyref.Ref) bool {
	pair, arm, ok := p.context.PairAround(ref.Node)
	return ok && arm == 0 && p.supersedes(pair, 0, func(v resolve.Verdict) bool { return v.Upcoming })
}

// servedByName reports whether refs[i] imports a module that is gone only to take names from it,
// each of which another arm gets from elsewhere. It then marks those uses as spared.
func (p *pass) servedByName(refs []pyref.Ref, i int, verdict resolve.Verdict) bool {
	imported := refs[i]
	if imported.Node.Kind() != syntax.Alias || !verdict.Removed() {
		return false
	}
	imported.NoModule = verdict.NoModule
	module, spared := imported.Symbol.String(), map[syntax.Node]pyref.Fallback{}
	for root := range imported.Node.Symbol().Uses() {
		base := p.context.ModuleAt(root, module)
		if base.IsNil() {
			continue
		}
		j := slices.IndexFunc(near(refs[i:], 0), func(r pyref.Ref) bool { return r.Base == base && r.Symbol.Module == module })
		if j < 0 {
			return false // the module itself is used
		}
		use := refs[i+j]
		for _, home := range p.homes(refs, i+j) {
			if fallback := p.context.FallbackThrough(imported, use, home); fallback.Cover == pyref.Covered {
				spared[use.Node] = fallback
			}
		}
		if spared[use.Node].Cover != pyref.Covered {
			return false
		}
	}
	maps.Copy(p.spared, spared)
	return len(spared) > 0
}

// homes returns the places from which another arm may get the name of refs[i] in its stead.
func (p *pass) homes(refs []pyref.Ref, i int) []manifest.Symbol {
	switch verdict := p.resolver.Resolve(refs[i].Symbol); verdict.Status {
	case resolve.Moved:
		return []manifest.Symbol{verdict.To}
	case resolve.Missing:
		return p.alternatives(refs, i)
	}
	return nil
}

// fetchedOtherwise reports whether the handler of a failed import takes the same name from some other object.
func (p *pass) fetchedOtherwise(ref pyref.Ref) bool {
	handler := p.context.Catcher(ref.Node, ref.Raises())
	if ref.Form != pyref.FromImport || handler.Kind() != syntax.Handler {
		return false
	}
	return slices.ContainsFunc(ref.Node.Symbol().Bindings(), func(b syntax.Node) bool {
		source := b.Parent().Last()
		if b.Kind() == syntax.Alias {
			source = b.First().Last()
		}
		fetches := source.Kind() == syntax.Attribute || b.Kind() == syntax.Alias && !p.Owns(dotted.Root(syntax.ImportedModule(b.Parent())))
		return handler.Contains(b) && fetches && source.Name() == ref.Symbol.Name
	})
}

// providedHere reports whether the project itself may be what supplies a symbol that the host lacks.
func (p *pass) providedHere(sym manifest.Symbol) bool {
	if p.stubbed[manifest.Symbol{Module: sym.Module}] || p.stubbed[manifest.Symbol{Module: sym.String()}] {
		return true
	}
	_, own := p.own(sym)
	_, submodule := p.own(manifest.Symbol{Module: sym.String()})
	return own || submodule
}

// alternatives returns what nearby code gets, and the host has, that could stand in for refs[i].
func (p *pass) alternatives(refs []pyref.Ref, i int) (found []manifest.Symbol) {
	ref := refs[i]
	for _, other := range near(refs, i) {
		sameVariable := ref.Node.Kind() == syntax.Alias && other.Node.Kind() == syntax.Alias && ref.Node.Symbol() == other.Node.Symbol()
		// A missing module stands for a name in "from package import module" too.
		alike := other.Symbol.Name == ref.Symbol.Name && (ref.Symbol.Name != "" || other.Form == ref.Form) || sameVariable ||
			(other.Symbol.Name != "" || ref.Symbol.Name == "") && p.isNewHome(ref.Symbol, other.Symbol)
		if !alike || other.Symbol == ref.Symbol || slices.Contains(found, other.Symbol) {
			continue
		}
		if p.works(other.Symbol) {
			found = append(found, other.Symbol)
		}
	}
	return found
}

// near returns the references around refs[i], so that judging one costs the same in a file of any size.
func near(refs []pyref.Ref, i int) []pyref.Ref {
	const reach = 24
	return refs[max(i-reach, 0):min(i+reach, len(refs))]
}

// works reports whether nothing says that a symbol fails on the host today.
func (p *pass) works(sym manifest.Symbol) bool {
	v := p.resolver.Resolve(sym)
	if v.Status == resolve.WithModule {
		return p.resolver.Host().Tree.Lookup(sym).Presence != resolve.Absent
	}
	return v.Status == resolve.Fine || v.Status == resolve.Unchecked || v.Upcoming
}

// inIdleHandler reports whether refs[i] is the fallback for imports that all succeed on this host.
func (p *pass) inIdleHandler(refs []pyref.Ref, i int) bool {
	succeeds := func(alias syntax.Node) bool {
		return slices.ContainsFunc(near(refs, i), func(r pyref.Ref) bool {
			return r.Node == alias && p.resolver.Host().Tree.Lookup(r.Symbol).Presence >= resolve.Leaving
		})
	}
	handler := refs[i].Node
	for !handler.IsNil() && handler.Kind() != syntax.Handler && handler.Kind() != syntax.FunctionDef {
		handler = handler.Parent()
	}
	if handler.Kind() != syntax.Handler {
		return false
	}
	for stmt := range handler.Parent().First().Children() {
		if !syntax.IsImport(stmt) {
			return false
		}
		for alias := range stmt.Children() {
			if alias.Kind() == syntax.Alias && !succeeds(alias) {
				return false
			}
		}
	}
	return true
}

// probed returns the "if" whose whole test is a probe, or nothing.
func probed(probe pyref.Ref) syntax.Node {
	test := probe.Node
	if up := test.Parent(); up.Kind() == syntax.Compare && strings.HasSuffix(up.Text(), " is not None") {
		test = up
	}
	if branch := test.Parent(); probe.Soft && !probe.Patch && branch.Kind() == syntax.If && branch.First() == test &&
		(probe.Node.First().Name() == "hasattr" || probe.Node.First().Name() == "find_spec") {
		return branch
	}
	return syntax.Node{}
}

// guards reports whether use runs only if probe has found the same name, or its module.
func guards(probe, use pyref.Ref) bool {
	branch := probed(probe)
	return !branch.IsNil() && branch.Child(1).Contains(use.Node) && dotted.Within(use.Symbol.String(), probe.Symbol.String())
}

// behindProbe reports whether refs[i] never runs because a probe for it fails, which is judged in its place.
func (p *pass) behindProbe(refs []pyref.Ref, i int) bool {
	return slices.ContainsFunc(near(refs, i), func(probe pyref.Ref) bool {
		return guards(probe, refs[i]) && !p.works(probe.Symbol)
	})
}

// probeHasOtherArm reports whether refs[i] is a probe whose other arm gets, from a place that works, all that it guards.
func (p *pass) probeHasOtherArm(refs []pyref.Ref, i int) bool {
	branch, uses := probed(refs[i]), 0
	for _, use := range near(refs, i) {
		if !guards(refs[i], use) || use.Symbol.Name == "" {
			continue
		}
		uses++
		if !slices.ContainsFunc(near(refs, i), func(other pyref.Ref) bool {
			return branch.Contains(other.Node) && other.Start >= branch.Child(1).End() && other.Symbol.Name == use.Symbol.Name && p.works(other.Symbol)
		}) {
			return false
		}
	}
	return uses > 0
}

// isNewHome reports whether a manifest moves old to sym, or into the module that sym is.
func (p *pass) isNewHome(sym, old manifest.Symbol) bool {
	move, ok := p.resolver.Lookup(old)
	return ok && (move.To == sym || move.To.Module == sym.String())
}

// candidateList names where else the host has a name.
func candidateList(candidates []manifest.Symbol) string {
	const mostNamed = 5
	var names []string
	for _, c := range candidates[:min(len(candidates), mostNamed)] {
		names = append(names, c.String())
	}
	if len(candidates) > mostNamed {
		names = append(names, "and more")
	}
	return "the host has that name at " + strings.Join(names, ", ") + "; see whether it is the same thing"
}
