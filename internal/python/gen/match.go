package gen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// margin is the lead that the best candidate needs over the next to be certain.
const margin = 0.1

// maxPostings is the number of definitions past which a shingle is an idiom, and no use in finding one of them.
const maxPostings = 40

// A candidate is a definition of the new tree that resembles one of the old.
type candidate struct {
	sym   symbol
	score float64
}

// An index finds the definitions of the new tree by name, and those that the old tree lacks by content too.
type index struct {
	byName    map[string][]symbol
	byCode    map[namedCode][]symbol
	arrivals  []symbol
	byShingle map[uint32][]int32 // into arrivals
}

type namedCode struct {
	name string
	code uint64
}

func (g *generator) buildIndex() {
	g.index = index{byName: map[string][]symbol{}, byCode: map[namedCode][]symbol{}, byShingle: map[uint32][]int32{}}
	// Only what the old version has lost is looked for by its content.
	for _, path := range g.before.paths {
		for name, def := range g.before.module(path).definitions {
			if g.after.definition(symbol{Module: path, Name: name}) == nil {
				for _, shingle := range def.shingles {
					g.byShingle[shingle] = nil
				}
			}
		}
	}
	for _, path := range g.after.paths {
		for _, name := range slices.Sorted(maps.Keys(g.after.module(path).definitions)) {
			sym := symbol{Module: path, Name: name}
			def := g.after.definition(sym)
			if _, forwards := g.after.forward(sym); def == nil || forwards {
				continue
			}
			g.byName[name] = append(g.byName[name], sym)
			if key := (namedCode{name, def.code}); g.arrived(sym) && len(g.byCode[key]) < maxPostings {
				g.byCode[key] = append(g.byCode[key], sym)
			}
			if def.trivial() || !g.arrived(sym) {
				continue
			}
			for _, shingle := range def.shingles {
				if list, wanted := g.byShingle[shingle]; wanted && len(list) <= maxPostings {
					g.byShingle[shingle] = append(list, int32(len(g.arrivals)))
				}
			}
			g.arrivals = append(g.arrivals, sym)
		}
	}
}

// arrived reports whether a definition of the new tree was not in that place before.
func (g *generator) arrived(sym symbol) bool { return g.before.definition(sym) == nil }

// namesakes returns the definitions of the new tree that have the name of an old one. Where there are
// many, it returns only the new ones with the same code or a rare shingle in common.
func (g *generator) namesakes(from symbol) []symbol {
	def := g.before.definition(from)
	if len(g.byName[from.Name]) <= maxPostings || def == nil {
		return slices.Clone(g.byName[from.Name])
	}
	found := slices.Clone(g.byCode[namedCode{from.Name, def.code}])
	for _, i := range slices.Sorted(maps.Keys(g.sharing(def))) {
		if sym := g.arrivals[i]; sym.Name == from.Name && !slices.Contains(found, sym) {
			found = append(found, sym)
		}
	}
	return found
}

// sharing counts, by index into arrivals, the rare shingles that each has in common with def.
func (g *generator) sharing(def *definition) map[int32]int {
	shared := map[int32]int{}
	for _, shingle := range def.shingles {
		if list := g.byShingle[shingle]; len(list) <= maxPostings {
			for _, i := range list {
				shared[i]++
			}
		}
	}
	return shared
}

// rank scores symbols against def, and returns those that reach floor, best first.
func (g *generator) rank(def *definition, symbols []symbol, floor float64) (found []candidate) {
	for _, sym := range symbols {
		if score := similarity(def, g.after.definition(sym)); score >= floor {
			found = append(found, candidate{sym, score})
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return found
}

// matchName looks for a definition under its own name in another module.
func (g *generator) matchName(from symbol) (manifest.Move, bool) {
	def := g.before.definition(from)
	if def == nil || def.trivial() {
		return manifest.Move{}, false
	}
	arrivals := slices.DeleteFunc(g.namesakes(from), func(sym symbol) bool { return !g.arrived(sym) })
	found := g.rank(def, arrivals, sameNameHint)
	// Of several copies, the one that went with its neighbours is meant.
	if near := slices.DeleteFunc(slices.Clone(found), func(c candidate) bool { return g.flow[route{from.Module, c.sym.Module}] == 0 }); len(near) == 1 &&
		found[0].score-near[0].score < margin {
		found = near
	}
	if len(found) > 0 {
		move := judge(from, found, sameName)
		if g.siblings(from.Module, move.To.Module) {
			move = doubt(move, "its module went elsewhere, so the target may be a copy")
		}
		return move, true
	}
	if found = g.rank(def, g.namesakes(from), sameName); len(found) > 0 {
		return doubt(judge(from, found, sameName), "the target existed before, so it may be a look-alike"), true
	}
	return manifest.Move{}, false
}

// siblings reports whether the old module path moved whole, and target is where another one moved.
func (g *generator) siblings(path, target string) bool {
	own := g.modules[path].To.Module
	return own != "" && own != target && g.homes[target]
}

// matchCompany finds a definition that is too small, or too much changed, to be known by its body alone:
// it is new, under its name, in a module where other definitions of its old module certainly went.
func (g *generator) matchCompany(from symbol) (manifest.Move, bool) {
	def := g.before.definition(from)
	if def == nil || def.perModule {
		return manifest.Move{}, false
	}
	near := slices.DeleteFunc(g.namesakes(from), func(sym symbol) bool {
		return !g.arrived(sym) || g.flow[route{from.Module, sym.Module}] == 0 || g.after.definition(sym).kind != def.kind
	})
	found := g.rank(def, near, 0)
	if len(found) == 0 {
		return manifest.Move{}, false
	}
	move := judge(from, found, 1)
	move.Evidence += "; other definitions of " + from.Module + " went there"
	return move, true
}

// matchBody looks for a definition under another name.
func (g *generator) matchBody(from symbol, taken map[symbol]bool) (manifest.Move, bool) {
	def := g.before.definition(from)
	if def == nil || def.trivial() {
		return manifest.Move{}, false
	}
	shared := g.sharing(def)
	var likely []symbol
	for _, i := range slices.Sorted(maps.Keys(shared)) {
		if sym := g.arrivals[i]; shared[i]*8 >= len(def.shingles) && !taken[sym] && sym.Name != from.Name {
			likely = append(likely, sym)
		}
	}
	found := g.rank(def, likely, otherNameHint)
	if len(found) == 0 {
		return manifest.Move{}, false
	}
	move := judge(from, found, otherName)
	// Sibling functions often differ in one word, which may be the one that matters.
	apart := move.To.Module != from.Module && g.flow[route{from.Module, move.To.Module}] == 0
	if apart && found[0].score < otherName && !shareWord(from.Name, move.To.Name) {
		return manifest.Move{}, false
	}
	if !move.Manual && found[0].score < 1 && (apart || def.kind == syntax.Assign) && strings.Trim(from.Name, "_") != strings.Trim(move.To.Name, "_") {
		move = doubt(move, "its name and body both changed; check that it is the same thing")
	}
	return move, true
}

func shareWord(a, b string) bool {
	words := strings.Split(b, "_")
	return slices.ContainsFunc(strings.Split(a, "_"), func(word string) bool { return word != "" && slices.Contains(words, word) })
}

// judge makes the row for the best candidate, which is certain if it alone reaches the threshold.
func judge(from symbol, found []candidate, threshold float64) manifest.Move {
	best := found[0]
	move := manifest.Move{From: from, To: best.sym, Evidence: alike(best.score)}
	switch {
	case len(found) > 1 && best.score-found[1].score < margin:
		return doubt(move, "it resembles "+found[1].sym.String()+" too")
	case best.score < threshold:
		return doubt(move, "its body changed; check that it is the same thing")
	}
	return move
}

func alike(score float64) string {
	if score == 1 {
		return "same body"
	}
	return fmt.Sprintf("body %d%% alike", int(score*100))
}

func doubt(move manifest.Move, why string) manifest.Move {
	if move.Manual = true; move.Note != "" {
		why = move.Note + "; " + why
	}
	move.Note = why
	return move
}
