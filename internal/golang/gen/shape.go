package gen

import (
	"go/token"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/golang/surface"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// compareShapes makes a move manual if uses of the old name may not fit the new
// one. It runs last, since a type that moved too is no change.
func (c *comparison) compareShapes() {
	for _, d := range c.signed {
		move := c.fates[d.Symbol]
		now := c.after.Decl(move.To)
		// Every call still fits a function that gained options, so that is no reason to hold back its whole package.
		if move.To == c.atHome(d.Symbol) && now.Required != nil && c.sameType(d.Shape[""], now.Required) {
			continue
		}
		// In a module that moved, a changed field has a row of its own and concerns only those who use it.
		byRows := c.renamed != "" && move.To == c.atHome(d.Symbol) && !aliased(c.after, now).Inherits
		if change := c.shapeChange(definition(c.before, d), definition(c.after, now), byRows); change != "" {
			doubt(move, change)
		}
	}
	// A wrapper's conversions can go only if the types that it converts move too.
	for _, d := range c.signed {
		if now := c.after.Decl(c.atHome(d.Symbol)); !d.Converts && (now == nil || !now.Converts) {
			continue
		}
		for _, term := range d.Shape[""] {
			if other := c.fates[term]; other != nil && other.Manual && !c.fates[d.Symbol].Manual {
				doubt(c.fates[d.Symbol], "it converts "+term.Name+", whose move is manual")
			}
		}
	}
}

func (c *comparison) shapeChange(d, now *surface.GoDecl, skipFields bool) string {
	own, ownNow := d.Shape[""], now.Shape[""]
	switch {
	case d.Kind != now.Kind:
		return "it was a " + d.Kind.String() + " and is a " + now.Kind.String()
	case own == nil || ownNow == nil: // a value whose type only a compiler knows
		return ""
	case !c.sameType(own, ownNow) && d.Kind == token.FUNC:
		return "its signature changed"
	case !c.sameType(own, ownNow):
		return "its type changed"
	case skipFields:
		return ""
	}
	var changed []string
	for _, field := range sortedKeys(d.Shape) {
		if !c.sameType(d.Shape[field], now.Shape[field]) {
			changed = append(changed, field)
		}
	}
	if len(changed) > 0 {
		return "fields changed or gone: " + strings.Join(changed, ", ")
	}
	return ""
}

// sameType reports whether a type of the old version is one of the new, once moves and aliases are followed.
func (c *comparison) sameType(was, is surface.GoType) bool {
	return slices.EqualFunc(was, is, func(a, b manifest.Symbol) bool {
		if a == b {
			return true
		}
		moved := c.atHome(a)
		if move := c.fates[a]; move != nil && !move.Removed() {
			moved = move.To
		} else if c.renamed != "" && moved == a {
			moved.Module = c.rebased(a.Module) // an internal package has no home
		}
		return c.unaliased(moved) == c.unaliased(b)
	})
}

func (c *comparison) unaliased(sym manifest.Symbol) manifest.Symbol {
	for range maxForwards {
		d := c.after.Decl(sym)
		if d == nil || d.Forward.How != surface.GoAlias || d.Forward.TypeArgs != "" {
			break
		}
		sym = d.Forward.To
	}
	return sym
}

// definition returns the declaration that gives a type its structure, or any other d itself.
func definition(tree *surface.Go, d *surface.GoDecl) *surface.GoDecl {
	for range maxForwards {
		next := tree.Decl(d.Forward.To)
		if next == nil || d.Kind != token.TYPE {
			break
		}
		d = next
	}
	return d
}
