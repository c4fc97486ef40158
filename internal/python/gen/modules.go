package gen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/multiset"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// findModules decides which modules moved whole or were removed. Submodules come first, as they tell where a package went.
func (g *generator) findModules() {
	for _, path := range slices.Backward(g.oldModules()) {
		gone := g.after.Lookup(symbol{Module: path}).Presence == resolve.Absent
		if !gone && !g.hollow(path) {
			continue
		}
		move, ok := g.matchModule(path, gone)
		if !ok && gone {
			move, ok = g.matchPackage(path)
		}
		switch {
		case ok:
			g.modules[path], g.homes[move.To.Module] = move, true
		case gone:
			g.modules[path] = manifest.Move{From: symbol{Module: path}, Note: "the module was removed", Evidence: "no module of the new version has most of its definitions"}
		}
	}
}

// oldModules returns the modules of the old tree, with its namespace packages, sorted.
func (g *generator) oldModules() []string {
	all := map[string]bool{}
	for _, path := range g.before.paths {
		for ; path != ""; path = dotted.Parent(path) {
			all[path] = true
		}
	}
	return slices.Sorted(maps.Keys(all))
}

// hollow reports whether a module remains only to forward, in a compatibility block or with a warning, and so do its submodules.
// A module's row covers them, so one that is alive rules the row out.
func (g *generator) hollow(path string) bool {
	if !g.before.has(path) || !g.after.has(path) {
		return false
	}
	for _, sub := range g.after.below(path) {
		if g.modules[sub].To.IsZero() {
			return false
		}
	}
	defined, _ := g.after.names(path)
	for _, name := range defined {
		sym := symbol{Module: path, Name: name}
		if def := g.after.definition(sym); def != nil && !def.perModule && g.after.origin(sym) == sym && isPublic(name) {
			return false
		}
	}
	defined, _ = g.before.names(path)
	forwards, warns := false, g.after.Lookup(symbol{Module: path}).Deprecated
	for _, name := range defined {
		sym := symbol{Module: path, Name: name}
		presence := g.after.Lookup(sym).Presence
		if presence == resolve.Unknown || presence == resolve.Present && (!warns || !g.after.isLeaving(sym)) {
			return false
		}
		forwards = forwards || presence != resolve.Absent
	}
	return forwards
}

// matchModule looks for the module that has most of the old one's names, on the evidence of their bodies or of forwarders.
func (g *generator) matchModule(path string, gone bool) (manifest.Move, bool) {
	if !g.before.has(path) {
		return manifest.Move{}, false
	}
	names, imported := g.before.names(path)
	names = slices.DeleteFunc(names, func(name string) bool {
		def := g.before.module(path).definitions[name]
		return def != nil && def.perModule
	})
	forwarding := len(names) == 0
	if forwarding && gone && len(g.before.below(path)) == 0 {
		names = imported
	}
	votes := map[string]int{}
	for _, name := range names {
		if move := g.locate(symbol{Module: path, Name: name}); !move.Manual && move.To.Name == name {
			votes[move.To.Module]++
		}
		for _, sym := range g.namesakes(symbol{Module: path, Name: name}) {
			votes[sym.Module] += 0 // a candidate, should the bodies agree when taken together
		}
	}
	if _, below, ok := strings.Cut(path, "."); ok && gone {
		for _, root := range g.after.roots {
			votes[root+"."+below] += 0 // a module that only re-exports has no bodies to be found by
		}
	}
	var found []manifest.Move
	for _, target := range slices.Sorted(maps.Keys(votes)) {
		// Merging into a module that was there is no move of the module: its other names are not the old one's.
		if !g.after.has(target) || g.before.Module(target) != nil && !forwarding {
			continue
		}
		present, shared, size := g.overlap(path, target, names)
		move := manifest.Move{From: symbol{Module: path}, To: symbol{Module: target}}
		switch {
		case present*2 <= len(names), forwarding && present < len(names):
			continue
		case votes[target]*2 > len(names):
			move.Evidence = fmt.Sprintf("%d of its %d names are there, %d known by body or forwarder", present, len(names), votes[target])
		case shared >= minShingles && float64(shared) >= sameName*float64(size):
			move.Evidence = fmt.Sprintf("%d of its %d names are there, with %d%% of their code", present, len(names), shared*100/size)
		case present == len(names) && size == 0 && gone && target[len(dotted.Root(target)):] == path[len(dotted.Root(path)):] && strings.HasPrefix(target, dotted.Root(path)+"_"):
			move.Evidence = fmt.Sprintf("all of its %d names are there, at the same place in a package named after its own", present)
		default:
			continue
		}
		found = append(found, move)
	}
	if len(found) != 1 {
		return manifest.Move{}, false
	}
	if !gone {
		found[0].Evidence += "; the old module remains"
	}
	return found[0], true
}

// overlap counts the names of an old module that target has, the shingles of theirs that it has, and all their shingles.
func (g *generator) overlap(path, target string, names []string) (present, shared, size int) {
	for _, name := range names {
		there := symbol{Module: target, Name: name}
		if g.after.Lookup(there).Presence == resolve.Present {
			present++
		}
		if def := g.before.definition(symbol{Module: path, Name: name}); def != nil {
			size += len(def.shingles)
			if next := g.after.definition(there); next != nil {
				shared += multiset.Common(def.shingles, next.shingles)
			}
		}
	}
	return present, shared, size
}

// matchPackage follows a package to where most of its modules went.
func (g *generator) matchPackage(path string) (manifest.Move, bool) {
	votes, subs := map[string]int{}, g.before.below(path)
	for _, sub := range subs {
		if target, ok := strings.CutSuffix(g.modules[sub].To.Module, sub[len(path):]); ok {
			votes[target]++
		}
	}
	for target, n := range votes {
		if n*2 > len(subs) && g.before.Module(target) == nil {
			evidence := fmt.Sprintf("%d of its %d modules are there", n, len(subs))
			return manifest.Move{From: symbol{Module: path}, To: symbol{Module: target}, Evidence: evidence}, true
		}
	}
	return manifest.Move{}, false
}

// implied returns where the row for path, or for the nearest package above it, sends sym. It is zero for a removal.
func (g *generator) implied(path string, sym symbol) (to symbol, covered bool) {
	for ; path != ""; path = dotted.Parent(path) {
		if move, ok := g.modules[path]; ok {
			if !move.Removed() {
				to = symbol{Module: move.To.Module + sym.Module[len(path):], Name: sym.Name}
			}
			return to, true
		}
	}
	return symbol{}, false
}
