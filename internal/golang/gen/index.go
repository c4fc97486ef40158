package gen

import (
	"cmp"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/golang/surface"
)

// maxCandidates bounds the declarations that one is compared with for its body alone.
const maxCandidates = 40

// index finds the added declarations that are worth comparing with a lost one. Its lists hold places in added.
type index struct {
	added []*surface.GoDecl
	// byName has each under its name, and byEnd under each shorter start and end of that.
	byName, byEnd map[string][]int
	byHash        map[uint64][]int
	has           map[*surface.GoDecl]bool
}

func (c *comparison) newIndex(added []*surface.GoDecl) *index {
	x := &index{added, map[string][]int{}, map[string][]int{}, map[uint64][]int{}, map[*surface.GoDecl]bool{}}
	for i, d := range added {
		x.has[d] = true
		x.byName[d.Symbol.Name] = append(x.byName[d.Symbol.Name], i)
		for _, end := range ends(d.Symbol.Name) {
			x.byEnd[end] = append(x.byEnd[end], i)
		}
		for _, hash := range slices.Compact(slices.Clone(c.print(d).hashes)) {
			x.byHash[hash] = append(x.byHash[hash], i)
		}
	}
	return x
}

// ends returns the shorter starts and ends of a name.
func ends(name string) (all []string) {
	for i := 1; i < len(name); i++ {
		all = append(all, name[:i], name[i:])
	}
	return all
}

// near returns, in order, those whose name may agree with name, and those with the rarest of the hashes.
func (x *index) near(name string, hashes []uint64) (found []*surface.GoDecl) {
	// A name that is everywhere, such as New, tells little: its declaration is found by the hashes.
	some := func(places []int) []int { return places[:min(len(places), maxCandidates)] }
	places := slices.Concat(some(x.byName[name]), some(x.byEnd[name]))
	for _, end := range ends(name) {
		places = append(places, some(x.byName[end])...)
	}
	rarest := slices.SortedStableFunc(slices.Values(hashes), func(a, b uint64) int { return cmp.Compare(len(x.byHash[a]), len(x.byHash[b])) })
	seen := map[int]bool{}
	// A body that is nearlyOne with this one lacks less than a fifth of its hashes.
	for _, hash := range rarest[:min(len(rarest), len(rarest)/5+1)] {
		for _, i := range x.byHash[hash] {
			if len(seen) == maxCandidates {
				break
			}
			seen[i], places = true, append(places, i)
		}
	}
	slices.Sort(places)
	for _, i := range slices.Compact(places) {
		found = append(found, x.added[i])
	}
	return found
}
