package pymoves

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/finding"
	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/pyref"
	"github.com/hermes-compat/hermes-compat/internal/python"
	"github.com/hermes-compat/hermes-compat/internal/resolve"
)

// missing records refs[i], which the host lacks and no manifest knows, unless the code provides for that.
func (p *pass) missing(refs []pyref.Ref, i int, verdict resolve.Verdict) {
	ref := refs[i]
	switch {
	case ref.Form == pyref.StubName, ref.Form == pyref.StubModule, ref.Form == pyref.InString:
		return
	case verdict.NoModule && ref.Symbol.Name != "" && ref.Form != pyref.FromImport:
		return // the module is reported where it is named
	case ref.Node.Kind() == python.ImportFrom && ref.Node.Last().Name() != "*":
		return // each of its names is reported, as they may have gone different ways
	case ref.Values.Came(pyflow.Loose) && len(verdict.Candidates) == 0 && verdict.To.IsZero() && len(ref.Values) > 2,
		ref.Computed && len(ref.Values) > 1:
		// Several modules or names flow here, and this pairing may never happen.
		p.add(ref, resolve.Verdict{Status: resolve.Unchecked}, finding.Unchecked, finding.Note)
		return
	case p.namedByImport(ref, ref.Symbol.String()):
		return
	case len(verdict.Candidates) == 0 && verdict.To.IsZero() && p.created[ref.Symbol]:
		return // the plugin's own mark on a module
	case p.providedHere(ref.Symbol):
		p.add(ref, resolve.Verdict{Status: resolve.Unchecked}, finding.Unchecked, finding.Note).Advice =
			"the host lacks it, but this project has a module or a stand-in of that name"
		return
	}
	for _, other := range p.alternatives(refs, i) {
		if fallback := p.context.Fallback(ref, manifest.Move{From: ref.Symbol, To: other}); fallback.Cover >= pyref.Gated {
			return
		}
	}
	p.broken(ref, verdict)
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
	const nearby = 24
	ref := refs[i]
	for _, other := range refs[max(i-nearby, 0):min(i+nearby, len(refs))] {
		sameVariable := ref.Node.Kind() == python.Alias && other.Node.Kind() == python.Alias && ref.Node.Symbol() == other.Node.Symbol()
		// A missing module stands for a name in "from package import module" too.
		alike := other.Symbol.Name == ref.Symbol.Name && (ref.Symbol.Name != "" || other.Form == ref.Form) || sameVariable ||
			other.Symbol.Name != "" && p.isNewHome(ref.Symbol, other.Symbol)
		if !alike || other.Symbol == ref.Symbol || slices.Contains(found, other.Symbol) {
			continue
		}
		if v := p.resolver.Resolve(other.Symbol); v.Status == resolve.Fine || v.Status == resolve.Unchecked || v.Upcoming {
			found = append(found, other.Symbol)
		}
	}
	return found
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
