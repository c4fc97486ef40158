package gen

import (
	"go/token"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/golang/surface"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// route is a pair of an old and a new package.
type route struct{ from, to string }

// compareMeanings makes a move that rests on likeness manual if its target may do something else.
func (c *comparison) compareMeanings() {
	var likely []*manifest.Move
	vouched := map[route]bool{} // an edit is plausibly an edit where another declaration went unchanged
	for _, d := range c.signed {
		move := c.fates[d.Symbol]
		kept := c.after.Decl(c.atHome(d.Symbol))
		// A forwarder, or the module's new path, says which declaration is meant.
		if move.Manual || !d.Forward.To.IsZero() || kept != nil && (kept.Symbol != move.To || c.homes[d.Symbol.Module].evidence == "") || c.inherited[d] {
			continue
		}
		if !c.sameThing(d.Symbol, move.To) {
			likely = append(likely, move)
		} else if c.print(d).words >= shortBody {
			vouched[route{d.Symbol.Module, move.To.Module}] = true
		}
	}
	for _, move := range likely {
		from, to := move.From, move.To
		was, is := codeOf(c.before, from), codeOf(c.after, to)
		if was == nil || is == nil {
			continue
		}
		edited := vouched[route{from.Module, to.Module}] &&
			namesAgree(from.Name, c.before.Packages[from.Module].Name, to.Name, c.after.Packages[to.Module].Name)
		switch other := c.otherUse(was, is); {
		case was.Kind == token.CONST && slices.EqualFunc(was.Parts[""], is.Parts[""], c.sameValue):
		case was.Kind == token.CONST || was.Kind == token.VAR:
			doubt(move, "its value may have changed")
		case edited && to == c.atHome(from):
		case other != "":
			doubt(move, "it uses "+other+", which is not the same there")
		case !edited:
			doubt(move, "the declarations differ; confirm that it is the same thing")
		}
	}
}

// sameValue compares two tokens of a constant, to whose value the methods of its type do not matter.
func (c *comparison) sameValue(old, now manifest.Symbol) bool {
	if code := codeOf(c.before, old); code != nil && code.Kind == token.TYPE {
		return c.sameType(surface.GoType{old}, surface.GoType{now}) || c.sameThing(old, now)
	}
	return c.sameThing(old, now)
}

func codeOf(tree *surface.Go, sym manifest.Symbol) *surface.GoCode {
	if pkg := tree.Packages[sym.Module]; pkg != nil {
		return pkg.Code[sym.Name]
	}
	return nil
}

// otherUse returns a name that both declarations use for different things, or "". Types have been compared by shape.
func (c *comparison) otherUse(was, is *surface.GoCode) string {
	for _, part := range sortedKeys(was.Parts) {
		used := map[string][]manifest.Symbol{}
		for _, sym := range is.Parts[part] {
			if sym.Module != "" && !slices.Contains(used[sym.Name], sym) {
				used[sym.Name] = append(used[sym.Name], sym)
			}
		}
		for _, sym := range was.Parts[part] {
			if code := codeOf(c.before, sym); sym.Module == "" || used[sym.Name] == nil || code != nil && code.Kind == token.TYPE {
				continue
			}
			if !slices.ContainsFunc(used[sym.Name], func(now manifest.Symbol) bool { return c.sameThing(sym, now) }) {
				return sym.Name
			}
		}
	}
	return ""
}

// sameThing reports whether a name or token of the new tree is one of the old, or does exactly what that did.
func (c *comparison) sameThing(old, now manifest.Symbol) bool {
	if old == now || old.Module == "" || now.Module == "" {
		return old == now
	}
	was, is := codeOf(c.before, old), codeOf(c.after, now)
	stayed := c.after.Decl(old)
	switch {
	case stayed != nil && stayed.Forward.To == now, c.renamed != "" && now == manifest.Symbol{Module: c.rebased(old.Module), Name: old.Name}:
		return true
	case was == nil || is == nil: // what neither package declares is a builtin
		return was == is && old.Name == now.Name && c.before.Packages[old.Module] != nil && c.after.Packages[now.Module] != nil
	}
	pair := [2]manifest.Symbol{old, now}
	if _, known := c.compared[pair]; !known {
		// Declarations may use each other, so the pair is taken for the same until it proves not to be.
		start := len(c.assumed)
		c.compared[pair], c.assumed = true, append(c.assumed, pair)
		// A variable that is still in its old place has a state of its own there.
		copied := was.Kind == token.VAR && codeOf(c.after, old) != nil
		if copied || was.Kind != is.Kind || slices.ContainsFunc(sortedKeys(was.Parts), func(part string) bool {
			return !slices.EqualFunc(was.Parts[part], is.Parts[part], c.sameThing)
		}) {
			for _, dependent := range c.assumed[start:] {
				delete(c.compared, dependent)
			}
			c.compared[pair], c.assumed = false, c.assumed[:start]
		}
	}
	return c.compared[pair]
}
