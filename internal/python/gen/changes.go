package gen

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A pair is one public function, class or object, named where each version declares it.
type pair struct {
	old, now symbol
	// paths lists the other names under which the new version offers it.
	paths []symbol
}

func isPublic(name string) bool { return !strings.HasPrefix(name, "_") }

// pairs returns what both versions have, in order.
func (g *generator) pairs() []*pair {
	found := map[symbol]*pair{}
	for _, path := range g.before.paths {
		defined, imported := g.before.names(path)
		offered := slices.DeleteFunc(imported, func(name string) bool { return !g.before.Module(path).Offers(name) })
		for _, name := range slices.Concat(defined, offered) {
			from := symbol{Module: path, Name: name}
			old, before := g.before.Origin(from)
			now, after := g.after.Origin(from)
			if after == nil && g.after.Lookup(from).Presence == resolve.Absent {
				if move := g.locate(from); !move.Manual {
					from = move.To
					now, after = g.after.Origin(from)
				}
			}
			if !isPublic(name) || before == nil || after == nil || !g.after.owns(now.Module) {
				continue
			}
			// Where two things became one, that which stayed in its place is compared.
			if p := found[now]; p == nil || p.old != old && old == now {
				found[now] = &pair{old: old, now: now}
			}
			if p := found[now]; p.old == old && from != now {
				p.paths = append(p.paths, from)
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *pair) int {
		return cmp.Or(cmp.Compare(a.now.Module, b.now.Module), cmp.Compare(a.now.Name, b.now.Name))
	})
}

// changes returns what happened to members and signatures, and the other paths of what it happened to.
func (g *generator) changes() (changes []manifest.Change, aliases map[symbol]symbol) {
	pairs := g.pairs()
	// rows holds the changes of each pair by member; its own is under "".
	rows, changed := make([]map[string]manifest.Change, len(pairs)), map[symbol]bool{}
	for i, p := range pairs {
		rows[i] = g.compareMembers(p)
		changed[p.now] = len(rows[i]) > 0
		if c := compareCalls(g.before.callable(p.old), g.after.callable(p.now)); c.Params != "" {
			rows[i][""] = c
		}
	}
	for i, p := range pairs {
		g.addResults(rows[i], p, changed)
		for _, name := range slices.Sorted(maps.Keys(rows[i])) {
			c := rows[i][name]
			c.Of = symbol{Module: p.now.Module, Name: strings.TrimSuffix(p.now.Name+"."+name, ".")}
			changes = append(changes, c)
		}
		for _, path := range p.paths {
			if len(rows[i]) == 0 {
				break
			} else if aliases == nil {
				aliases = map[symbol]symbol{}
			}
			aliases[path] = p.now
		}
	}
	return changes, aliases
}

// callable returns the declaration of a function, or of a class's constructor.
func (t *tree) callable(sym symbol) *surface.Declaration {
	if c := t.Class(sym); c != nil {
		return c.Constructor
	}
	_, d := t.Origin(sym)
	return d
}

// addResults records where a function or member gives an object of a changed class.
func (g *generator) addResults(rows map[string]manifest.Change, p *pair, changed map[symbol]bool) {
	members := map[string]*surface.Declaration{"": g.after.callable(p.now)}
	if c := g.after.Class(p.now); c != nil {
		members = c.Members
	}
	for name, d := range members {
		if class := g.after.Gives(d); isPublic(name) && changed[class] {
			c := rows[name]
			c.Returns = class
			rows[name] = c
		}
	}
}

// compareCalls fills in the parameters, if some call that worked no longer does the same.
// Decorators that stayed the same are taken to treat both versions alike.
func compareCalls(old, now *surface.Declaration) (c manifest.Change) {
	why := breaks(old.Written, now.Written)
	if why == "" || old.Wrappers != now.Wrappers && now.Wrappers != "" {
		return c
	}
	c = manifest.Change{Was: old.Written.String(), Params: now.Written.String(), Evidence: why}
	if old.Body == 0 || old.Body != now.Body || len(old.Written.Params) != len(now.Written.Params) {
		return c
	}
	for i, p := range old.Written.Params {
		if q := now.Written.Params[i]; p.ByName && q.ByName && p.Default == q.Default && now.Written.Named(p.Name) < 0 && old.Written.Named(q.Name) < 0 {
			if c.Keywords == nil {
				c.Keywords, c.Evidence = map[string]string{}, "the same body with other parameter names"
			}
			c.Keywords[p.Name] = q.Name
		}
	}
	return c
}

// compareMembers returns the changes to the public members of a class, inherited ones included.
func (g *generator) compareMembers(p *pair) map[string]manifest.Change {
	rows := map[string]manifest.Change{}
	old, now := g.before.Class(p.old), g.after.Class(p.now)
	if old == nil || now == nil {
		return rows
	}
	for name, before := range old.Members {
		var c manifest.Change
		switch after := now.Members[name]; {
		case !isPublic(name):
		case after != nil:
			c = compareCalls(before, after)
			if before.Written != nil && after.Written != nil && breaks(after.Written, before.Written) != "" {
				g.addPasses(&c, p, name, func(call signature.Call) bool { return before.Written.Refuses(call) != "" })
				if c.Passes != nil && c.Params == "" && after.Wrappers == "" {
					c.Was, c.Params = before.Written.String(), after.Written.String()
				}
			}
		case g.isGone(name, old, now):
			c = manifest.Change{Removed: true, Passes: callTexts(directCalls(g.before, p.old, name))}
			c.To, c.Evidence = renamed(before, old, now)
		}
		if c.Evidence != "" {
			rows[name] = c
		}
	}
	g.compareOptional(rows, p)
	wasAbstract := g.before.Abstracts(p.old)
	for _, name := range g.after.Abstracts(p.now) {
		if c := rows[name]; !slices.Contains(wasAbstract, name) {
			c.Abstract, c.Evidence = true, cmp.Or(c.Evidence, "abstract only in the new version")
			rows[name] = c
		}
	}
	return rows
}

// compareOptional adds the methods that only subclasses define, where callers now pass them more.
func (g *generator) compareOptional(rows map[string]manifest.Change, p *pair) {
	old, now, seen := g.before.Class(p.old), g.after.Class(p.now), map[string]bool{}
	for _, heir := range g.after.Subclasses(now) {
		for name, d := range heir.Members {
			if d.Written == nil || seen[name] || !isPublic(name) || now.Members[name] != nil || old.Members[name] != nil {
				continue
			}
			seen[name] = true
			var c manifest.Change
			g.addPasses(&c, p, name, func(call signature.Call) bool {
				before := directCalls(g.before, p.old, name)
				return len(before) > 0 && !slices.ContainsFunc(before, func(was resolve.Passed) bool { return covers(was.Call, call) })
			})
			if c.Passes != nil {
				rows[name] = c
			}
		}
	}
}

// covers reports whether a call passes all that another does.
func covers(call, other signature.Call) bool {
	return call.Positional >= other.Positional && !slices.ContainsFunc(other.Keywords, func(k string) bool { return !slices.Contains(call.Keywords, k) })
}

// addPasses records how the new version calls a method, if one of the calls is new.
func (g *generator) addPasses(c *manifest.Change, p *pair, method string, isNew func(signature.Call) bool) {
	passed := directCalls(g.after, p.now, method)
	if i := slices.IndexFunc(passed, func(call resolve.Passed) bool { return isNew(call.Call) }); i >= 0 {
		c.Passes, c.Evidence = callTexts(passed), cmp.Or(c.Evidence, "called at "+passed[i].Where)
	}
}

// directCalls returns a version's calls of a method, but not those through another: a row cannot say that an override of that one ends them.
func directCalls(version *tree, class manifest.Symbol, method string) []resolve.Passed {
	return slices.DeleteFunc(version.Passes(class, method, nil), func(call resolve.Passed) bool { return call.Through != "" })
}

func callTexts(passed []resolve.Passed) (texts []string) {
	for _, call := range passed {
		texts = append(texts, call.String())
	}
	return texts
}

// isGone reports whether nothing can supply a member that the new class does not declare.
// What could add names in both versions, such as a metaclass, did not supply this one.
func (g *generator) isGone(name string, old, now *surface.Class) bool {
	supplies := func(gap string) bool {
		return gap == surface.Forwards || strings.HasPrefix(gap, surface.UnreadBase) || !slices.Contains(old.Gaps, gap)
	}
	if now.Inherits(name) || slices.ContainsFunc(now.Gaps, supplies) {
		return false
	}
	set, onClass := g.after.SetFromOutside(now, name)
	return !set || !onClass && old.Members[name].Written != nil
}

// renamed returns the member that certainly took the place of one that is gone, or "".
func renamed(gone *surface.Declaration, old, now *surface.Class) (to, evidence string) {
	serves := func(d *surface.Declaration) bool { return d != nil && breaks(gone.Written, d.Written) == "" }
	if isPublic(gone.Successor) && serves(now.Members[gone.Successor]) {
		return gone.Successor, "a deprecated forwarder in the old version"
	}
	var twins []string
	for name, d := range now.Members {
		if gone.Body != 0 && d.Body == gone.Body && old.Members[name] == nil && isPublic(name) {
			twins = append(twins, name)
		}
	}
	if len(twins) == 1 {
		if d := now.Members[twins[0]]; serves(d) && d.Wrappers == gone.Wrappers && (d.Written == nil) == (gone.Written == nil) {
			return twins[0], "the same body"
		}
	}
	return "", "no forwarder, and no member is for certain the same"
}
