// Package gen finds where the exported names of a Go tree went in a later version.
//
// It first gives each old package a home in the new tree, then follows
// forwarders, then matches the names that are still lost by their bodies. Every
// name ends up moved or removed, and names that moved together share one row.
// A name alone is evidence only at the same place in the two modules. docs/maintainers.md has the rules.
package gen

import (
	"maps"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/golang/surface"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// comparison is the state of one run.
type comparison struct {
	before, after *surface.Go
	// homes says where the names of an old package are looked for first. A package that is gone has none.
	homes map[string]home
	// renamed is the evidence that the module has a new path, or "".
	renamed string
	// fates has a row for each old name that is not to be used as before. A row
	// without Evidence says only that the name went with its package.
	fates map[manifest.Symbol]*manifest.Move
	// signed lists the names whose move holds only if their shape is unchanged.
	signed []*surface.GoDecl
	prints map[*surface.GoDecl]fingerprint
	// inherited holds the names whose place was taken by their own forwarder.
	inherited map[*surface.GoDecl]bool
	// inUse holds the types that stillUsed looks for; it is filled on demand.
	inUse map[manifest.Symbol]bool
	// compared holds what sameThing found, and assumed the pairs that are the same, in the order of their comparison.
	compared map[[2]manifest.Symbol]bool
	assumed  [][2]manifest.Symbol
}

// Generate returns the manifest, still without a name, that leads from one tree to the other.
func Generate(before, after *surface.Go) *manifest.Manifest {
	c := &comparison{
		before: before, after: after,
		homes:  map[string]home{},
		fates:  map[manifest.Symbol]*manifest.Move{},
		prints: map[*surface.GoDecl]fingerprint{},

		inherited: map[*surface.GoDecl]bool{},
		compared:  map[[2]manifest.Symbol]bool{},
	}
	c.findHomes()
	var lost []*surface.GoDecl
	for _, d := range declarations(before) {
		if !c.follow(d) {
			lost = append(lost, d)
		}
	}
	c.matchBodies(lost)
	c.compareShapes()
	c.compareMeanings()
	m := c.fold()
	m.Changes = c.compareMembers()
	return m
}

// follow settles a name by its package's home and by forwarders, and reports whether it could.
func (c *comparison) follow(d *surface.GoDecl) bool {
	now := c.after.Decl(c.atHome(d.Symbol))
	if now == nil {
		if pkg := c.after.Packages[c.homes[d.Symbol.Module].path]; pkg != nil && pkg.Partial {
			return true // it may be in the file that did not parse
		}
		return c.followOldForwarder(d)
	}
	if !c.followNewForwarder(d, now) && now.Symbol != d.Symbol {
		c.fates[d.Symbol] = &manifest.Move{From: d.Symbol, To: now.Symbol}
		c.signed = append(c.signed, d)
	}
	return true
}

// atHome returns what sym is called if it went with its package.
func (c *comparison) atHome(sym manifest.Symbol) manifest.Symbol {
	if h, ok := c.homes[sym.Module]; ok {
		sym.Module = h.path
	}
	return sym
}

// declarations returns all names of a tree, in order.
func declarations(tree *surface.Go) (decls []*surface.GoDecl) {
	for _, path := range sortedKeys(tree.Packages) {
		pkg := tree.Packages[path]
		for _, name := range sortedKeys(pkg.Decls) {
			decls = append(decls, pkg.Decls[name])
		}
	}
	return decls
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// doubt marks a row as manual, and adds the reason to its note.
func doubt(move *manifest.Move, reason string) {
	if move.Note != "" {
		move.Note += "; "
	}
	move.Manual, move.Note = true, move.Note+reason
}
