package gen

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/golang/surface"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// home is the package of the new tree that continues an old one.
type home struct {
	path string
	// evidence is set if the package was found by its contents. doubt says why that match is uncertain, if it is.
	evidence, doubt string
}

func (c *comparison) findHomes() {
	c.detectRename()
	var gone []string
	for _, path := range sortedKeys(c.before.Packages) {
		switch {
		case c.after.Packages[path] != nil:
			c.homes[path] = home{path: path}
		case c.renamed != "" && c.after.Packages[c.rebased(path)] != nil:
			c.homes[path] = home{path: c.rebased(path)}
		default:
			gone = append(gone, path)
		}
	}
	if len(gone) == 0 {
		return
	}
	added := c.newIndex(c.added())
	for _, path := range gone {
		if h, ok := c.searchHome(c.before.Packages[path], added); ok {
			c.homes[path] = h
		}
	}
}

// rebased returns the path that an old package has below the new module path.
func (c *comparison) rebased(path string) string {
	if !syntax.Within(path, c.before.Module) {
		return path
	}
	return c.after.Module + strings.TrimPrefix(path, c.before.Module)
}

// detectRename notes that the module has a new path. Whoever names two modules says that one continues the other.
func (c *comparison) detectRename() {
	if c.before.Module == c.after.Module || c.before.Module == "" || c.after.Module == "" {
		return
	}
	total, present, alike := 0, 0, 0
	for _, d := range declarations(c.before) {
		total++
		if now := c.after.Decl(manifest.Symbol{Module: c.rebased(d.Symbol.Module), Name: d.Symbol.Name}); now != nil {
			present++
			if c.similarity(d, now) >= related {
				alike++
			}
		}
	}
	c.renamed = fmt.Sprintf("the module's path changed; %d of its %d names are at the same place, %d with like declarations", present, total, alike)
}

// added returns the names of the new tree that continue no old name of their package.
func (c *comparison) added() (decls []*surface.GoDecl) {
	known := map[manifest.Symbol]bool{}
	for _, d := range declarations(c.before) {
		known[c.atHome(d.Symbol)] = true
	}
	for _, d := range declarations(c.after) {
		if !known[d.Symbol] {
			decls = append(decls, d)
		}
	}
	return decls
}

// searchHome looks for the package that gained most of pkg's names, with like declarations.
func (c *comparison) searchHome(pkg *surface.GoPackage, added *index) (home, bool) {
	alike, equal, words := map[string]int{}, map[string]int{}, map[string]int{}
	tried := map[string]bool{}
	for _, name := range sortedKeys(pkg.Decls) {
		for _, near := range added.near(name, c.print(pkg.Decls[name]).hashes) {
			path := near.Symbol.Module
			if near.Symbol.Name != name || tried[path] {
				continue
			}
			tried[path] = true
			for _, d := range pkg.Decls {
				if now := c.after.Packages[path].Decls[d.Symbol.Name]; added.has[now] && c.similarity(d, now) >= related {
					alike[path]++
					if c.similarity(d, now) == 1 {
						equal[path]++
					}
					words[path] += c.print(d).words
				}
			}
		}
	}
	best, rival := "", ""
	for _, path := range sortedKeys(alike) {
		if order := cmp.Or(alike[path]-alike[best], equal[path]-equal[best]); order > 0 {
			best, rival = path, ""
		} else if order == 0 {
			rival = path
		}
	}
	if 2*alike[best] <= len(pkg.Decls) || words[best] < shortBody {
		return home{}, false
	}
	h := home{path: best, evidence: fmt.Sprintf("like declarations: %d", alike[best])}
	if rival != "" {
		h.doubt = rival + " fits as well"
	}
	return h, true
}
