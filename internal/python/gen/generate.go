// Package gen works out a manifest from two versions of a Python project, by
// reading and never importing them.
//
// A name gets a row if it is gone, or is served only by a forwarder that is deprecated
// or in a compatibility block. It is followed by what the library says (a forwarder in
// either version, another path to the same object, a message) or by its body, never by
// its spelling alone. Each row says which. A row that is in doubt, or whose target does
// not accept the old calls or may answer them otherwise, is manual. A name that a
// module or class may bind at run time is never called removed.
package gen

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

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
	// homes holds the modules to which one moved whole. hadCode and copies are of [generator.findCopies].
	homes, hadCode, copies map[string]bool
	// compared holds what [generator.sameThing] found.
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
	oldDir, errOld := filepath.Abs(oldDir)
	newDir, errNew := filepath.Abs(newDir)
	if err := cmp.Or(errOld, errNew); err != nil {
		return nil, nil, err
	}
	isPackage := disk.IsFile(oldDir, "__init__.py") && disk.IsFile(newDir, "__init__.py") && filepath.Base(oldDir) == filepath.Base(newDir)
	before, errOld := openTree(oldDir, opts.AliasFile, isPackage)
	after, errNew := openTree(newDir, opts.AliasFile, isPackage)
	if err := cmp.Or(errOld, errNew); err != nil {
		return nil, nil, err
	}
	if after.isNew = true; len(opts.Roots) == 0 {
		before.read(before.packages)
		after.read(after.packages)
	} else {
		before.read(opts.Roots)
		after.read(opts.Roots)
		after.read(after.related(before))
	}
	g := &generator{
		before: before, after: after, matches: map[symbol]manifest.Move{}, flow: map[route]int{},
		modules: map[string]manifest.Move{}, homes: map[string]bool{}, compared: map[[2]symbol]bool{},
	}
	g.buildIndex()
	g.findCopies()
	lost := g.matchNames()
	g.findModules()
	g.matchRest(lost)
	m := &manifest.Manifest{Language: manifest.Python, Moves: g.rows()}
	m.Changes, m.Aliases = g.changes()
	return m, g.gaps(), nil
}

// gaps returns the modules in which a name may have gone unseen.
func (g *generator) gaps() (gaps []Gap) {
	const mostNamed = 3
	for _, path := range g.before.paths {
		old := g.before.Module(path)
		defined, imported := g.before.names(path)
		unknown := slices.DeleteFunc(slices.Concat(defined, imported), func(name string) bool {
			sym := symbol{Module: path, Name: name}
			return !isPublic(name) || g.after.Lookup(sym).Presence != resolve.Unknown || !slices.Contains(defined, name) && !old.Offers(name)
		})
		switch now := g.after.Module(path); {
		case len(unknown) > 0:
			names := strings.Join(unknown[:min(len(unknown), mostNamed)], ", ")
			if len(unknown) > mostNamed {
				names += fmt.Sprintf(" and %d more", len(unknown)-mostNamed)
			}
			gaps = append(gaps, Gap{path, "reading the new version does not tell whether it still has " + names})
		case now == nil, !isPublicPath(symbol{Module: path}):
		case old.Unlisted() != "":
			gaps = append(gaps, Gap{path, "in the old version " + old.Unlisted()})
		case now.Unlisted() != "" && len(g.after.module(path).definitions) < len(g.before.module(path).definitions):
			gaps = append(gaps, Gap{path, "in the new version " + now.Unlisted()})
		}
	}
	return gaps
}

// matchNames follows the definitions that kept their names, and returns all that left without a forwarder.
func (g *generator) matchNames() (lost []symbol) {
	for _, path := range g.before.paths {
		defined, _ := g.before.names(path)
		for _, name := range defined {
			from := symbol{Module: path, Name: name}
			if g.before.object(from) != from {
				continue
			}
			if fw, ok := g.after.forward(from); ok {
				g.flow[route{path, fw.to.Module}]++
			} else if presence := g.after.Lookup(from).Presence; presence == resolve.Absent || presence == resolve.Leaving {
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
		if known, ok := g.matches[from]; (!ok || known.Manual) && g.before.origin(from) == from {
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
	presence := g.after.Lookup(from).Presence
	along, isAlong := g.withModule(from)
	// What is still served needs a row only if it is going away, or its module's row would send it astray.
	_, covered := g.implied(from.Module, from)
	switch fw, forwards := g.after.forward(from); {
	case presence == resolve.Unknown:
		return move
	case forwards && isAlong && g.after.origin(from) == g.after.origin(along.To):
		return along
	case forwards && (covered || g.after.isLeaving(from)):
		if move.To, move.Evidence = g.after.origin(from), fw.kind+" in the new version"; presence == resolve.Present && !covered {
			move.Evidence = "deprecated " + move.Evidence
		}
		if g.after.owns(move.To.Module) && g.after.Lookup(move.To).Presence == resolve.Absent {
			move = doubt(move, "the new version forwards it there, but has no such name")
		}
		return move
	case presence == resolve.Present:
		return move
	}

	match, matched := g.matches[from]
	if isAlong {
		match, matched = along, true
	}
	if other, ok := g.byOtherPath(from, true); ok && (!matched || match.Manual || g.after.object(match.To) != g.after.object(other.To)) {
		if matched && !match.Manual {
			return doubt(match, "another of its old paths now leads to "+other.To.String())
		}
		return other
	}
	if matched && (!match.Manual || g.before.origin(from) == from) {
		move = match
	} else if fw, ok := g.before.forward(from); ok && !g.before.circles(from) {
		move = g.throughOld(from, fw)
	} else {
		move = manifest.Move{From: from, Note: "removed, with no successor found", Evidence: "no forwarder and no similar body"}
	}
	if other, ok := g.byOtherPath(from, false); ok && move.Removed() {
		return other
	}
	return move
}

// throughOld follows a name that only stood for another in the old tree.
func (g *generator) throughOld(from symbol, fw forwarder) manifest.Move {
	origin := g.before.object(from)
	if origin == from {
		origin = fw.to
	}
	move := manifest.Move{To: origin}
	if g.before.Module(origin.Module) != nil {
		move = g.locate(origin)
	}
	evidence := fw.kind + " of " + origin.String() + " in the old version"
	if move.Evidence != "" {
		evidence += "; " + move.Evidence
	}
	move.From, move.Evidence = from, evidence
	if g.after.Lookup(move.To).Presence == resolve.Unknown {
		move = doubt(move, "reading the new version does not show it there")
	}
	return move
}

// row returns the checked move of a name. What the new version's message says comes first, unless only the rest is certain.
func (g *generator) row(from symbol) manifest.Move {
	check := func(move manifest.Move) manifest.Move {
		if move.Removed() || move.To == move.From {
			return move
		}
		move = g.checkFamily(g.publish(g.checkMeaning(g.checkSignature(move))))
		move.Both = !move.Manual && move.To.Name != "" && g.before.Lookup(move.To).Presence == resolve.Present &&
			(move.Evidence == byMessageEvidence && g.unchanged(move.To) || g.before.origin(move.To) == g.before.origin(from))
		return move
	}
	certain := func(move manifest.Move) bool { return (!move.Removed() || move.Value != "") && !move.Manual }
	move := check(g.locate(from))
	if g.after.Lookup(from).Presence != resolve.Absent {
		return move
	}
	if told, ok := g.byMessage(from); ok {
		if told = check(told); certain(told) || !certain(move) {
			return told
		}
	}
	return move
}

// rows returns the moves of modules and names, without those that another row implies.
func (g *generator) rows() (rows []manifest.Move) {
	for path, move := range g.modules {
		g.modules[path] = g.checkFamily(g.publish(move))
	}
	// isImplied reports whether the row for path, or for a package above it, says what move does.
	isImplied := func(path string, move manifest.Move) bool {
		to, covered := g.implied(path, move.From)
		for covered && g.modules[path].From.IsZero() {
			path = dotted.Parent(path)
		}
		return covered && to == move.To && move.Manual == g.modules[path].Manual && (move.Removed() || strings.Contains(g.modules[path].Note, move.Note))
	}
	for path, move := range g.modules {
		if !isImplied(dotted.Parent(path), move) {
			rows = append(rows, move)
		}
	}
	for _, path := range g.before.paths {
		defined, imported := g.before.names(path)
		for _, name := range slices.Concat(defined, imported) {
			if move := g.row(symbol{Module: path, Name: name}); move.To != move.From && !isImplied(path, move) {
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
	from, to := g.ends(move)
	after := g.after.definition(to)
	if after == nil {
		return move
	}
	if before := g.before.definition(from); before != nil {
		if why := breaks(before.signature, after.signature); why != "" {
			return doubt(move, "its signature changed: "+why)
		}
	}
	// A wrapper passes its own defaults, and may call its parameters otherwise.
	if object := g.before.object(move.From); object != from && after.signature != nil {
		if wrapper := g.before.definition(object); wrapper != nil && wrapper.signature != nil && !wrapper.signature.Args && !wrapper.signature.Keywords {
			if why := cmp.Or(breaks(wrapper.signature, after.signature), wrapper.defaultChange(after)); why != "" {
				return doubt(move, "its signature changed: "+why)
			}
		}
	}
	return move
}
