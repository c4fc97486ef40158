// Package gen works out a manifest from two versions of a Python project, by
// reading and never importing them.
//
// A name is followed by a forwarder in either version (a re-export, an alias, a
// wrapper or a PLUGIN-COMPAT entry) or by its body, never by its spelling alone.
// Each row says which. A row that is in doubt, or whose target does not accept
// the old calls or may answer them otherwise, is manual. A name that a
// module or class may bind at run time is never called removed.
package gen

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/manifest"
)

type symbol = manifest.Symbol

// A route is a pair of an old and a new module.
type route struct{ from, to string }

type generator struct {
	before, after *tree
	index
	// matches holds the definitions that were followed by their bodies, and flow counts the certain moves on each route.
	matches map[symbol]manifest.Move
	flow    map[route]int
	modules map[string]manifest.Move
	// vouched holds the routes that some definition took unchanged, and compared what [generator.sameThing] found.
	vouched  map[route]bool
	compared map[[2]symbol]bool
	// assumed lists the pairs of compared that are the same, in the order of their comparison.
	assumed [][2]symbol
}

// Options says what [Compare] reads.
type Options struct {
	// AliasFile is as in [surface.Python], and may be empty.
	AliasFile string
	// Roots names the top-level packages whose old names need rows; empty means all.
	// Their targets may lie in any package of the new folder.
	Roots []string
}

// A Gap is a module that could not be compared in full.
type Gap struct{ Module, Reason string }

// Compare returns the moves and changes from the project in oldDir to that in newDir, sorted by their old path.
// Each folder holds the project's packages, directly or in src, or both are one package under the same name.
func Compare(oldDir, newDir string, opts Options) (*manifest.Manifest, []Gap, error) {
	aliasFile := opts.AliasFile
	oldDir, errOld := filepath.Abs(oldDir)
	newDir, errNew := filepath.Abs(newDir)
	if err := cmp.Or(errOld, errNew); err != nil {
		return nil, nil, err
	}
	isPackage := disk.IsFile(oldDir, "__init__.py") && disk.IsFile(newDir, "__init__.py") && filepath.Base(oldDir) == filepath.Base(newDir)
	before, errOld := openTree(oldDir, aliasFile, isPackage)
	after, errNew := openTree(newDir, aliasFile, isPackage)
	if err := cmp.Or(errOld, errNew); err != nil {
		return nil, nil, err
	}
	g := &generator{before: before, after: after, matches: map[symbol]manifest.Move{}, flow: map[route]int{}, modules: map[string]manifest.Move{}}
	g.buildIndex()
	lost := g.matchNames()
	g.findModules()
	g.matchRest(lost)
	g.vouch()
	m := &manifest.Manifest{Language: manifest.Python, Moves: g.rows()}
	m.Changes, m.Aliases = g.changes()
	if len(opts.Roots) > 0 {
		m.Moves = slices.DeleteFunc(m.Moves, func(move manifest.Move) bool { return !slices.Contains(opts.Roots, dotted.Root(move.From.Module)) })
	}
	return m, nil, nil
}

// matchNames follows the definitions that kept their names, and returns all that left without a forwarder.
func (g *generator) matchNames() (lost []symbol) {
	for _, path := range g.before.paths {
		defined, _ := g.before.names(path)
		for _, name := range defined {
			from := symbol{Module: path, Name: name}
			if fw, ok := g.after.forward(from); ok && g.before.origin(from) == from {
				g.flow[route{path, fw.to.Module}]++
			} else if !ok && g.after.Lookup(from).Presence != resolve.Present && g.before.origin(from) == from {
				lost = append(lost, from)
			}
		}
	}
	for _, from := range lost {
		if move, ok := g.matchName(from); ok && !move.Manual {
			g.matches[from] = move
		}
	}
	for from, move := range g.matches {
		g.flow[route{from.Module, move.To.Module}]++
	}
	return lost
}

// matchRest follows the definitions that only their neighbours can vouch for, and then the renamed ones.
func (g *generator) matchRest(lost []symbol) {
	for path, move := range g.modules {
		g.flow[route{path, move.To.Module}]++
	}
	taken := map[symbol]bool{}
	for _, from := range lost {
		if move, ok := g.withModule(from); ok {
			g.matches[from] = move
		} else if move, ok := g.matchName(from); ok {
			g.matches[from] = move
		} else if move, ok := g.matchCompany(from); ok {
			g.matches[from] = move
		}
		if move := g.matches[from]; !move.Manual {
			taken[move.To] = true
		}
	}
	claims := map[symbol][]symbol{}
	for _, from := range lost {
		if known, ok := g.matches[from]; !ok || known.Manual {
			if move, found := g.matchBody(from, taken); found && (!ok || !move.Manual) {
				g.matches[from], claims[move.To] = move, append(claims[move.To], from)
			}
		}
	}
	for _, rivals := range claims {
		for _, from := range rivals {
			if move := g.matches[from]; len(rivals) > 1 && !move.Manual && move.Evidence != alike(1) {
				g.matches[from] = doubt(move, "several old definitions resemble the target")
			}
		}
	}
}

// withModule sends a name along with its module, if it is there.
func (g *generator) withModule(from symbol) (manifest.Move, bool) {
	to, _ := g.implied(from.Module, from)
	ok := !to.IsZero() && g.after.Lookup(to).Presence == resolve.Present
	return manifest.Move{From: from, To: to, Evidence: "moved with its module"}, ok
}

// locate says where a symbol of the old tree is now. To is the symbol itself if it stayed or nothing can be told.
func (g *generator) locate(from symbol) manifest.Move {
	move := manifest.Move{From: from, To: from}
	presence, origin := g.after.Lookup(from).Presence, g.before.origin(from)
	if move, ok := g.withModule(from); ok && (presence != resolve.Present || g.after.origin(from) == g.after.origin(move.To)) {
		return move
	}
	// What was a forwarder already needs a row only if it is going away, or its module's row would send it astray.
	_, covered := g.implied(from.Module, from)
	if fw, ok := g.after.forward(from); ok && (origin == from || presence == resolve.Leaving || covered) {
		move.To, move.Evidence = g.after.origin(from), fw.kind+" in the new version"
		if g.after.owns(move.To.Module) && g.after.Lookup(move.To).Presence == resolve.Absent {
			move = doubt(move, "the new version forwards it there, but has no such name")
		}
		return move
	}
	if presence == resolve.Present {
		return move
	}
	if match, ok := g.matches[from]; ok {
		return match
	}
	if fw, ok := g.before.forward(from); ok && g.before.origin(origin) == origin && origin != from {
		return g.throughOld(from, fw, origin)
	}
	if presence != resolve.Unknown {
		move = manifest.Move{From: from, Note: "removed, with no successor found", Evidence: "no forwarder and no similar body"}
	}
	return move
}

// throughOld follows a name that only stood for origin in the old tree.
func (g *generator) throughOld(from symbol, fw forwarder, origin symbol) manifest.Move {
	move := manifest.Move{To: origin}
	if g.before.owns(origin.Module) {
		move = g.locate(origin)
	}
	evidence := fw.kind + " of " + origin.String() + " in the old version"
	if move.Evidence != "" {
		evidence += "; " + move.Evidence
	}
	move.From, move.Evidence = from, evidence
	if move.Removed() && g.after.Lookup(from).Presence == resolve.Unknown {
		move.To = from
	}
	return move
}

// rows returns the moves of modules and names, without those that another row implies.
func (g *generator) rows() (rows []manifest.Move) {
	for path, move := range g.modules {
		if to, covered := g.implied(dotted.Parent(path), move.From); !covered || to != move.To {
			rows = append(rows, move)
		}
	}
	for _, path := range g.before.paths {
		defined, imported := g.before.names(path)
		for _, name := range slices.Concat(defined, imported) {
			move := g.checkMeaning(g.checkSignature(g.locate(symbol{Module: path, Name: name})))
			to, covered := g.implied(path, move.From)
			if move.To != move.From && (!covered || to != move.To || move.Manual) {
				rows = append(rows, move)
			}
		}
	}
	slices.SortFunc(rows, func(a, b manifest.Move) int {
		return cmp.Or(cmp.Compare(a.From.Module, b.From.Module), cmp.Compare(a.From.Name, b.From.Name))
	})
	return rows
}

// checkSignature makes a move manual if its target would refuse a call that worked.
func (g *generator) checkSignature(move manifest.Move) manifest.Move {
	before, after := g.before.definition(g.before.origin(move.From)), g.after.definition(g.after.origin(move.To))
	if before == nil || after == nil {
		return move
	}
	if why := breaks(before.signature, after.signature); why != "" {
		return doubt(move, "its signature changed: "+why)
	}
	return move
}
