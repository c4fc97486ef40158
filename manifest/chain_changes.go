package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
)

// placedChange is a change and the file that holds it.
type placedChange struct {
	Change
	file string
}

func (p placedChange) position() string { return Problem{File: p.file, Line: p.Line}.Position() }

func (c *chainCheck) failChange(p placedChange, format string, args ...any) {
	c.faults = append(c.faults, Problem{p.file, p.Line, fmt.Sprintf(format, args...)})
}

// mergeAliases returns the aliases of all manifests. Of two for one path, the later counts.
func (c *chainCheck) mergeAliases(x *index, manifests []*Manifest) map[Symbol]Symbol {
	aliases := map[Symbol]Symbol{}
	for _, m := range manifests {
		for alias, sym := range m.Aliases {
			aliases[alias] = x.moved(sym)
		}
	}
	return aliases
}

// mergeChanges returns the changes of all manifests, one for each subject, and named where the last move leaves it.
func (c *chainCheck) mergeChanges(x *index, manifests []*Manifest) []Change {
	type subject struct{ of, from Symbol }
	var all []placedChange
	at := map[subject]int{}
	for _, m := range manifests {
		for _, change := range m.Changes {
			next := placedChange{change, m.place()}
			home := x.home(Symbol{change.Of.Module, dotted.Root(change.Of.Name)})
			next.Of = Symbol{home.Module, home.Name + change.Of.Name[len(dotted.Root(change.Of.Name)):]}
			next.Source = m.source()
			if i, ok := at[subject{next.Of, next.From}]; ok {
				all[i] = c.join(all[i], next)
			} else {
				at[subject{next.Of, next.From}], all = len(all), append(all, next)
			}
		}
	}
	merged := make([]Change, len(all))
	for i, first := range all {
		change := first.Change
		if j, ok := at[subject{of: change.Of}]; ok && j != i {
			change = change.then(all[j].Change)
		}
		for hops := 0; change.To != ""; hops++ {
			j, ok := at[subject{of: change.renamed()}]
			if !ok {
				break
			}
			if hops == maxHops || j == i {
				c.failChange(first, "the renames of %s form a cycle; remove one of their rows", first.Of.Spec())
				break
			}
			if change = change.then(all[j].Change); !all[j].Removed {
				break
			}
			change.To = all[j].To
		}
		merged[i] = change
	}
	return merged
}

// join makes one change of two that are about the same thing.
func (c *chainCheck) join(a, b placedChange) placedChange {
	conflict := func(what, here, there string) {
		c.failChange(b, "%s has two %s: %s here, and %s at %s; keep one of the two", b.Of.Spec(), what, here, there, a.position())
	}
	if b.leadsTo(a.Change) && !a.leadsTo(b.Change) {
		a, b = b, a
	}
	switch {
	case a.Removed && b.Removed && a.To != b.To:
		conflict("targets", cmp.Or(b.To, "none (removed)"), cmp.Or(a.To, "none (removed)"))
	case a.Call != "" && b.Call != "" && a.Call != b.Call:
		conflict("calls", quote(b.Call), quote(a.Call))
	case a.Value != "" && b.Value != "" && a.Value != b.Value:
		conflict("values", quote(b.Value), quote(a.Value))
	case a.Params != "" && b.Params != "" && a.Params != b.Params && !a.leadsTo(b.Change) && a.file == b.file:
		conflict("lists of parameters", quote(b.Params), quote(a.Params))
	}
	if maps.Equal(a.Keywords, b.Keywords) {
		b.Keywords = nil
	}
	if a.Call == b.Call {
		b.Call = ""
	}
	if a.Value == b.Value {
		b.Value = ""
	}
	for _, old := range slices.Sorted(maps.Keys(b.Keywords)) {
		if first, ok := a.Keywords[old]; ok && first != b.Keywords[old] && !a.gives(old) && b.Keywords[first] != b.Keywords[old] {
			conflict("new names for "+old, b.Keywords[old], first)
		}
	}
	a.Change = a.then(b.Change)
	a.Removed, a.To, a.Abstract = a.Removed || b.Removed, cmp.Or(a.To, b.To), a.Abstract || b.Abstract
	if len(b.Passes) > 0 {
		a.Passes = b.Passes
	}
	return a
}

// gives reports whether c renames some keyword to name.
func (c Change) gives(name string) bool {
	return slices.Contains(slices.Collect(maps.Values(c.Keywords)), name)
}

// leadsTo reports whether next starts from what c ends with.
func (c Change) leadsTo(next Change) bool {
	if c.Params != "" && next.Was != "" {
		return c.Params == next.Was
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(next.Keywords)), c.gives)
}

// then returns c with what a later change does to its calls.
func (c Change) then(next Change) Change {
	if c.Call != "" && (next.Call != "" || len(next.Keywords) > 0) || next.Call != "" && len(c.Keywords) > 0 {
		c.Manual, c.Note = true, joinText(c.Note, "its call changes twice; apply one manifest at a time")
	}
	if c.Value != "" && next.Value != "" {
		c.Manual, c.Note = true, joinText(c.Note, "its value changes twice; apply one manifest at a time")
	}
	c.Value = cmp.Or(c.Value, next.Value)
	if len(next.Keywords) > 0 {
		keywords := maps.Clone(next.Keywords)
		for old, name := range c.Keywords {
			keywords[old] = cmp.Or(next.Keywords[name], name)
		}
		maps.DeleteFunc(keywords, func(old, name string) bool { return old == name })
		c.Keywords = keywords
	}
	c.Was, c.Params = cmp.Or(c.Was, next.Was), cmp.Or(next.Params, c.Params)
	c.Returns, c.Call = cmp.Or(next.Returns, c.Returns), cmp.Or(c.Call, next.Call)
	c.Manual = c.Manual || next.Manual
	c.Note, c.Evidence = joinText(c.Note, next.Note), joinText(c.Evidence, next.Evidence)
	return c
}
