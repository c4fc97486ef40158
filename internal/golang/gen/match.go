package gen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/golang/surface"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// match is an added name that a lost one may have become.
type match struct {
	lost, added *surface.GoDecl
	similarity  float64
	named       bool // the names agree
}

// score ranks matches: of two like bodies, the one whose name agrees wins.
func (m match) score() float64 {
	if m.named {
		return m.similarity + 1 - related
	}
	return m.similarity
}

// matchBodies moves each lost name to its best match that no other name has taken, or else marks it as removed.
func (c *comparison) matchBodies(lost []*surface.GoDecl) {
	matches := c.candidates(c.followBackwards(lost))
	rivals := map[*surface.GoDecl][]match{}
	for _, m := range matches {
		rivals[m.lost], rivals[m.added] = append(rivals[m.lost], m), append(rivals[m.added], m)
	}
	taken := map[manifest.Symbol]bool{}
	for _, move := range c.fates {
		taken[move.To] = true
	}
	var chosen []match
	for _, m := range matches {
		// Copies of one declaration may merge under their name; otherwise a name has one origin.
		merges := m.named && m.similarity == 1
		if c.fates[m.lost.Symbol] != nil || taken[m.added.Symbol] && !merges {
			continue
		}
		taken[m.added.Symbol] = true
		c.fates[m.lost.Symbol] = m.row(slices.Concat(rivals[m.lost], rivals[m.added]))
		chosen = append(chosen, m)
	}
	c.judgeShortBodies(chosen)
	for _, d := range lost {
		if c.fates[d.Symbol] == nil {
			c.fates[d.Symbol] = &manifest.Move{From: d.Symbol, Evidence: "gone, with no forwarder and no like declaration"}
		}
	}
}

// followBackwards settles the lost names whose place was taken by their own
// alias or re-export, and returns the others.
func (c *comparison) followBackwards(lost []*surface.GoDecl) (rest []*surface.GoDecl) {
	heirs := map[manifest.Symbol][]*surface.GoDecl{}
	for _, d := range declarations(c.before) {
		now := c.after.Decl(c.atHome(d.Symbol))
		if announcesMove(d) && !retired(d) && d.Forward.TypeArgs == "" && now != nil && now.Forward.To.IsZero() {
			heirs[d.Forward.To] = append(heirs[d.Forward.To], now)
		}
	}
	for _, d := range lost {
		if found := heirs[d.Symbol]; len(found) == 1 {
			c.fates[d.Symbol] = &manifest.Move{From: d.Symbol, To: found[0].Symbol, Evidence: "in the old version the target forwarded to it"}
			c.signed, c.inherited[d] = append(c.signed, d), true
		} else {
			rest = append(rest, d)
		}
	}
	return rest
}

// candidates returns the plausible matches, best first.
func (c *comparison) candidates(lost []*surface.GoDecl) (matches []match) {
	added := slices.DeleteFunc(c.added(), func(d *surface.GoDecl) bool {
		return announcesMove(d) && c.after.Decl(d.Forward.To) != nil // its target is the better home
	})
	x := c.newIndex(added)
	for _, d := range lost {
		pkg, long := c.before.Packages[d.Symbol.Module].Name, c.print(d).words >= longBody
		for _, now := range x.near(d.Symbol.Name, c.print(d).hashes) {
			if d.Kind != now.Kind {
				continue
			}
			named := namesAgree(d.Symbol.Name, pkg, now.Symbol.Name, c.after.Packages[now.Symbol.Module].Name)
			if !named && !long {
				continue
			}
			if s := c.similarity(d, now); s >= nearlyOne || named && s >= related {
				matches = append(matches, match{d, now, s, named})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score(), a.score()) })
	return matches
}

// row returns the move for m, given the other matches of its two names.
func (m match) row(rivals []match) *manifest.Move {
	move := &manifest.Move{From: m.lost.Symbol, To: m.added.Symbol, Evidence: "same declaration"}
	if m.similarity < 1 {
		move.Evidence = fmt.Sprintf("declaration %d%% alike", int(m.similarity*100))
	}
	if m.similarity < alike || m.similarity < 1 && !m.named {
		doubt(move, "the declarations differ; confirm that it is the same thing")
	}
	const margin = 0.05
	for _, rival := range rivals {
		switch {
		case rival == m || rival.score() < m.score()-margin:
		case rival.lost == m.lost:
			doubt(move, rival.added.Symbol.String()+" fits as well")
			return move
		case !m.named:
			doubt(move, "it may instead continue "+rival.lost.Symbol.String())
			return move
		}
	}
	return move
}

// judgeShortBodies accepts the chosen matches, but a short body says little more
// than the name. It needs company: a certain move between the same two packages.
func (c *comparison) judgeShortBodies(chosen []match) {
	travelled := map[route]bool{}
	for sym, move := range c.fates {
		if !move.Manual && c.print(c.before.Decl(sym)).words >= shortBody {
			travelled[route{sym.Module, move.To.Module}] = true
		}
	}
	for _, m := range chosen {
		move := c.fates[m.lost.Symbol]
		switch short := c.print(m.lost).words < shortBody; {
		case short && m.similarity < 1:
			delete(c.fates, m.lost.Symbol)
			continue
		case short && travelled[route{move.From.Module, move.To.Module}]:
			move.Evidence += ", and its neighbours moved there too"
		case short:
			doubt(move, "the declaration is too short to be sure")
		}
		c.signed = append(c.signed, m.lost)
	}
}
