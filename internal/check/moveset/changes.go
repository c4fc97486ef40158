package moveset

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/manifest"
)

// SortedChanges returns a manifest's changes by module and name.
func SortedChanges(m *manifest.Manifest) []manifest.Change {
	return slices.SortedStableFunc(slices.Values(m.Changes), func(a, b manifest.Change) int {
		return cmp.Or(cmp.Compare(a.Of.Module, b.Of.Module), cmp.Compare(a.Of.Name, b.Of.Name))
	})
}

// Subject returns the path by which old code knows what a change is about.
func Subject(c manifest.Change) manifest.Symbol { return cmp.Or(c.From, c.Of) }

// Facts returns what a change says, as phrases that follow its subject. There is at least one.
func Facts(c manifest.Change) []string {
	var facts []string
	add := func(fact string, holds bool) {
		if holds {
			facts = append(facts, fact)
		}
	}
	add("was renamed to "+c.To, c.To != "")
	add("was removed", c.Removed && c.To == "")
	add("must now be defined by every implementation", c.Abstract)
	add("took "+c.Was, c.Was != "" && c.Was != c.Params)
	add("takes "+c.Params, c.Params != "")
	for _, old := range slices.Sorted(maps.Keys(c.Keywords)) {
		add("has "+c.Keywords[old]+" for the keyword "+old, true)
	}
	add("is called with "+strings.Join(c.Passes, " or "), len(c.Passes) > 0)
	add("gives a "+c.Returns.String(), !c.Returns.IsZero())
	add("is now called as "+c.Call, c.Call != "")
	add("has changed", facts == nil)
	add("needs a change by hand", c.Manual)
	return facts
}

// Breaks reports whether a change can break old code. One that only tells what something gives or takes cannot.
func Breaks(c manifest.Change) bool {
	return c.Removed || c.Abstract || c.Manual || c.Call != "" || len(c.Keywords)+len(c.Passes) > 0 || c.Params != "" && c.Was != c.Params
}

// Calls returns the templates of the rows that move a name, in the order of its chain.
func Calls(x Index, sym manifest.Symbol) (calls []string) {
	for _, hop := range x.Hops(sym) {
		if c, ok := x.Change(hop.From); ok && c.From == hop.From && c.Call != "" {
			calls = append(calls, c.Call)
		}
	}
	return calls
}
