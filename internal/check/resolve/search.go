package resolve

import (
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// search looks in the host for a symbol that is not at its last known home.
// A name alone proves nothing, so it gives a target only if the host's history shows the same body there.
func (r *Resolver) search(sym, last manifest.Symbol) Verdict {
	v := Verdict{Status: Missing, Move: manifest.Move{From: sym}, Basis: "host " + r.host.Name}
	if older, ok := r.olderPath(last); ok {
		v.Older, v.namesakes = older, func() []manifest.Symbol { return []manifest.Symbol{older} }
		v.Hold = finding.NeedsVersion.Because("%s is older than the code: it has the name at %s", r.host.Name, older)
		return v
	}
	if v.namesakes = r.namesakes(last); last.Name == "" || !r.host.Tree.HasHistory() {
		return v
	}
	if found := v.Candidates(); len(found) == 1 && found[0].Name != "" && r.host.Tree.HadSameBody(last, found[0]) {
		v.To, v.Evidence, v.namesakes = found[0], "its one definition has the body that it had in "+last.Module, nil
	}
	return v
}

func (r *Resolver) namesakes(sym manifest.Symbol) func() []manifest.Symbol {
	return sync.OnceValue(func() []manifest.Symbol { return r.host.Tree.Namesakes(sym) })
}

// olderPath returns the path from which a manifest moves something to sym, if the host still has it there.
func (r *Resolver) olderPath(sym manifest.Symbol) (manifest.Symbol, bool) {
	rows := r.Rows()
	for i := range rows {
		from, to := rows[i].From, rows[i].To
		switch {
		case to == sym, to.Name == "" && to.Module == sym.String():
		case to.Module == sym.Module && from.Name == "":
			from.Name = sym.Name
		default:
			continue
		}
		if r.host.Tree.Lookup(from).Presence == Present {
			return from, true
		}
	}
	return manifest.Symbol{}, false
}

// SplitFrom reports whether a module was cut out of another: it is named after it,
// lies inside it, or is a neighbour that several of its names are known to have gone to.
func (r *Resolver) SplitFrom(module, old string) bool {
	if strings.HasPrefix(module, old+"_") || strings.HasPrefix(module, old+".") && strings.Contains(old, ".") {
		return true
	}
	const several = 3
	parent := old[:strings.LastIndexByte(old, '.')+1]
	elsewhere := func(m manifest.Move) bool { return m.To.Module != module }
	return strings.HasPrefix(module, parent) && len(slices.DeleteFunc(slices.Clone(r.Names(old)), elsewhere)) >= several
}
