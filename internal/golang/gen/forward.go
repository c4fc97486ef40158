package gen

import (
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/golang/surface"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// maxForwards ends a cycle of forwarders, which source that does not compile may have.
const maxForwards = 16

// followNewForwarder settles d if the new version made it a forwarder, now.
func (c *comparison) followNewForwarder(d, now *surface.GoDecl) bool {
	to := now.Forward.To
	if to.IsZero() || !c.usable(to) {
		return false
	}
	// A forwarder that was there already is no news, unless it is now on its way out.
	same := c.atHome(d.Forward.To) == to
	if same && retired(d) || (same || announcesMove(d)) && !retired(now) {
		return false
	}
	target := c.after.Decl(to)
	tookOver := target != nil && c.before.Decl(to) == nil && c.similarity(d, target) >= alike
	if !announcesMove(now) && !tookOver {
		return false
	}
	c.forwarded(d, now, to, "the new version")
	return true
}

// followOldForwarder settles a name that is gone by a forwarder of the old version.
func (c *comparison) followOldForwarder(d *surface.GoDecl) bool {
	for via, hops := d, 0; via != nil && announcesMove(via) && hops < maxForwards; hops++ {
		if to := c.atHome(via.Forward.To); c.usable(to) {
			c.forwarded(d, via, to, "the old version")
			return true
		}
		if via.Forward.How != surface.GoAlias && via.Forward.How != surface.GoReexport || via.Forward.TypeArgs != "" {
			break // skipping this one would change the meaning
		}
		via = c.before.Decl(via.Forward.To)
	}
	return false
}

// announcesMove tells a forwarder from code that merely uses another name, as
// "const Default = Fast" and "type Push Pull" do.
func announcesMove(d *surface.GoDecl) bool {
	f := d.Forward
	return !f.To.IsZero() && (f.How == surface.GoAlias || retired(d) || f.To.Name == d.Symbol.Name && f.How != surface.GoDefinedType)
}

func retired(d *surface.GoDecl) bool { return d.Deprecated || d.Inline }

// usable reports whether users of the new version can name sym. A name of another module is taken on trust.
func (c *comparison) usable(sym manifest.Symbol) bool {
	ours := c.before.Packages[sym.Module] != nil || c.after.Packages[sym.Module] != nil
	return c.after.Decl(sym) != nil || !ours && surface.IsPublicGo(sym.Module)
}

// forwarded records that d is now to, as the forwarder via shows.
func (c *comparison) forwarded(d, via *surface.GoDecl, to manifest.Symbol, where string) {
	how := via.Forward.How
	move := &manifest.Move{From: d.Symbol, To: to, TypeArgs: via.Forward.TypeArgs, Evidence: string(how) + " in " + where}
	if via.Converts {
		move.Evidence += " that only converts"
	}
	if via.Inline {
		move.Evidence += ", marked //go:fix inline"
	} else if via.Deprecated {
		move.Evidence += ", deprecated"
	}
	target := c.after.Decl(to)
	switch {
	case how == surface.GoAdapter:
		doubt(move, "it takes other arguments; 'go fix' can inline the old function")
	case how == surface.GoWrapper && target == nil:
		doubt(move, "the target is in another module, so its signature was not compared")
	case how == surface.GoWrapper && target.Kind == token.TYPE:
		doubt(move, "the function became a conversion")
	case how == surface.GoDefinedType && (len(via.Methods) > 0 || target == nil || c.stillUsed(via.Symbol)):
		doubt(move, "the two are distinct types, so values may need converting")
	case via.Kind == token.VAR && !strings.HasPrefix(d.Symbol.Name, "Err") && (target == nil || target.Kind != token.FUNC):
		doubt(move, "the old variable is a copy, so an assignment reaches only one of the two")
	case how == surface.GoReexport && target != nil && via.Shape[""] != nil && !c.sameType(via.Shape[""], target.Shape[""]):
		doubt(move, "the two may differ in type")
	}
	if !syntax.IsStandard(to.Module) && target == nil {
		move.Evidence += "; the target is in another module"
	}
	c.fates[d.Symbol] = move
	if how == surface.GoWrapper && target != nil && !move.Manual {
		c.signed = append(c.signed, d)
	}
}

// stillUsed reports whether the new version has the type sym in a signature or field that is not retired.
func (c *comparison) stillUsed(sym manifest.Symbol) bool {
	if c.inUse == nil {
		c.inUse = map[manifest.Symbol]bool{}
		for _, d := range slices.DeleteFunc(declarations(c.after), retired) {
			for _, t := range append(slices.Collect(maps.Values(d.Shape)), d.Uses) {
				for _, term := range t {
					c.inUse[term] = true
				}
			}
		}
	}
	return c.inUse[sym]
}
