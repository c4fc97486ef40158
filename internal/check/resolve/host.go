package resolve

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// UseHost makes the Resolver check every name against a host. Call it before any other method.
func (r *Resolver) UseHost(host *Host) {
	r.host, r.hostRoots = host, map[string]bool{}
	for _, root := range host.Tree.Roots() {
		r.hostRoots[root] = true
	}
}

// Host returns the host in use, or nil.
func (r *Resolver) Host() *Host { return r.host }

// Owns reports whether a top-level Python module is the host's.
func (r *Resolver) Owns(root string) bool { return r.Index.Owns(root) || r.hostRoots[root] }

// RefusesLiterals reports whether the host will not load a plugin that spells an old import anywhere, even in a fallback.
func (r *Resolver) RefusesLiterals() bool { return r.host != nil && r.host.Era == Window }

func (r *Resolver) onHost(sym manifest.Symbol) bool {
	if root := rootOf(sym); r.hostRoots[root] || r.Private(root) && r.host.Known {
		return true
	}
	// A second manifest may be about a library that this host knows nothing of, or about its former name.
	move, ok := r.Lookup(sym)
	return ok && r.hostRoots[rootOf(move.To)]
}

func rootOf(sym manifest.Symbol) string { return dotted.Root(sym.Module) }

// checkHost corrects what the manifests say about a symbol by what the host has.
func (r *Resolver) checkHost(sym manifest.Symbol, v Verdict) Verdict {
	switch v.Status {
	case Moved, Removed:
		if v.From.Name == "" && v.From.Module == sym.String() && sym.Name != "" && !r.host.Tree.HasModule(sym.String()) &&
			r.host.Tree.Lookup(sym).Presence == Present {
			return Verdict{} // the module is gone, but its package binds the name
		}
		return r.listed(v)
	case WithModule:
		whole := r.Resolve(manifest.Symbol{Module: sym.Module})
		if whole.Status == Moved && !whole.Upcoming {
			// The module's import is about to be rewritten, so the name must be in the new one.
			to := manifest.Symbol{Module: whole.To.Module, Name: sym.Name}
			if answer := r.host.Tree.Lookup(to); r.onHost(to) && answer.Presence == Absent && !answer.NoModule {
				return r.search(sym, to)
			} else if r.onHost(to) && answer.Presence == Unknown && !r.host.Known && whole.Hold.IsZero() {
				whole.From, whole.To, whole.Hold = sym, to, finding.NeedsVersion.Because("reading %s does not show it at its new home", r.host.Name)
				return whole
			}
		}
		if whole.Status != Fine {
			return v
		}
	}
	return r.unlisted(sym, v)
}

// unlisted judges a symbol that no manifest has a row for.
func (r *Resolver) unlisted(sym manifest.Symbol, v Verdict) Verdict {
	basis := "host " + r.host.Name
	switch answer := r.host.Tree.Lookup(sym); {
	case answer.Presence == Present:
		return Verdict{}
	case answer.Presence == Unknown, answer.Presence == Absent && r.inOtherPortion(sym),
		answer.Presence == Absent && !answer.NoModule && !r.host.Known && r.host.Tree.SetElsewhere(sym):
		return Verdict{Status: Unchecked, Basis: basis}
	case answer.Presence == Leaving:
		move := manifest.Move{From: sym, To: answer.From}
		if move.Removed() {
			return Verdict{Status: Removed, Move: move, Basis: basis, Upcoming: true}
		}
		// The layer's own tables send some names to unrelated objects, and its imports may lack their submodule.
		move.Manual = sym.Name == "logger" || move.To.Name == "" && !r.onHost(move.To)
		return r.followTarget(Verdict{Status: Moved, Move: move, Basis: basis, Upcoming: true})
	case answer.NoModule && sym.Name != "" && r.asObject(sym.Module) != Absent:
		if r.asObject(sym.Module) == Unknown {
			return Verdict{Status: Unchecked, Basis: basis} // it may as well be a module that is gone
		}
		if v.Status == Unchecked {
			return v // what a class or an instance has cannot be read off the tree
		}
		return Verdict{}
	default:
		v = r.search(sym, sym)
		v.NoModule = answer.NoModule
		return v
	}
}

// asObject says whether a dotted path leads through a name that a module binds, rather than to a module.
func (r *Resolver) asObject(path string) Presence {
	dot := strings.LastIndexByte(path, '.')
	if dot < 0 {
		return Absent
	}
	answer := r.host.Tree.Lookup(manifest.Symbol{Module: path[:dot], Name: path[dot+1:]})
	if answer.NoModule {
		return r.asObject(path[:dot])
	}
	return answer.Presence
}

// inOtherPortion reports whether another distribution may supply a symbol, as its share of a library's namespace package.
func (r *Resolver) inOtherPortion(sym manifest.Symbol) bool {
	root, rest, _ := strings.Cut(sym.String(), ".")
	portion, _, _ := strings.Cut(rest, ".")
	return !r.host.Known && r.host.Tree.IsNamespace(root) && !r.host.Tree.HasModule(root+"."+portion)
}

// listed judges a symbol that a manifest says has moved or gone.
func (r *Resolver) listed(v Verdict) Verdict {
	host := r.host
	old := host.Tree.Lookup(v.From).Presence
	dated := host.EraOf != "" && v.Source == host.EraOf
	v.Basis += ", host " + host.Name
	v.Upcoming = old >= Leaving
	if old == Present && dated && host.Era == After {
		return Verdict{} // the move is behind this host, and the name is back
	}
	if deprecated, wrapped := r.deprecation(v.From); v.Status == Moved && old == Present && deprecated && !r.hasRemovalDate(v.Source) {
		if v.Deprecated = true; wrapped && !v.Manual {
			v.Hold = finding.Ambiguous.Because("it still works, and is not the same object as its successor")
		}
	}
	if v.Status == Removed {
		if old == Absent && v.From.Name != "" {
			v.namesakes = r.namesakes(v.From)
		}
		return v
	}

	arrived := !r.onHost(v.To) && !r.renames(v.From, v.To) || host.Tree.Lookup(v.To).Presence != Absent
	switch {
	case old == Present && dated && host.Era == Before, (old == Present || old == Unknown && host.Era == Before) && !arrived:
		v.Upcoming, v.OnlyKeepOld = true, true
		if v.Unsure {
			v.Hold = unconfirmed()
		}
		return v
	case !arrived:
		// A host from the middle of a chain of moves has the name at one of its stops.
		for _, hop := range r.Hops(v.From) {
			if !hop.Removed() && host.Tree.Lookup(hop.To).Presence == Present {
				v.To = hop.To
				return v
			}
		}
	}
	return r.followTarget(v)
}

// deprecation reports whether the host serves a symbol only as deprecated, and whether by a definition of its own.
func (r *Resolver) deprecation(sym manifest.Symbol) (deprecated, wrapped bool) {
	const mostHops = 16
	for i := 0; i < mostHops && !sym.IsZero(); i++ {
		answer := r.host.Tree.Lookup(sym)
		deprecated, wrapped = deprecated || answer.Deprecated, answer.Deprecated && answer.From.IsZero() && sym.Name != ""
		sym = answer.From
	}
	return deprecated, wrapped
}

func (r *Resolver) hasRemovalDate(source string) bool {
	return slices.ContainsFunc(r.set.Manifests(), func(m *manifest.Manifest) bool { return m.Name == source && m.Removal != "" })
}

// renames reports whether a move is part of a top-level package's change of name, so its target is no other project's.
func (r *Resolver) renames(from, to manifest.Symbol) bool {
	whole, ok := r.Lookup(manifest.Symbol{Module: rootOf(from)})
	return ok && whole.To.Module == rootOf(to)
}

// followTarget checks the new home on the host, and follows it if it has moved again.
func (r *Resolver) followTarget(v Verdict) Verdict {
	const mostHops = 8
	for range mostHops {
		answer := r.host.Tree.Lookup(v.To)
		switch {
		case !r.onHost(v.To):
			return v
		case answer.Presence == Absent:
			again := r.search(v.From, v.To)
			if !again.To.IsZero() && again.To != v.From {
				v.Note = finding.Join(v.Note, "it has moved again, from "+v.To.String()+": "+again.Evidence)
				v.To = again.To
				return v
			}
			v.namesakes, v.Hold = again.namesakes, finding.NeedsVersion.Because("its new home is not in %s either", r.host.Name)
			return v
		case answer.Presence == Unknown && v.Unsure:
			v.Hold = unconfirmed()
			return v
		case answer.Presence != Leaving || answer.From.IsZero():
			return v
		}
		v.To = answer.From
	}
	return v
}
