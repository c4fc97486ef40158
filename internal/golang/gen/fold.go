package gen

import (
	"fmt"
	"maps"
	"path"
	"strings"

	"golang.org/x/mod/module"

	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// folder builds a manifest from the top down, because a package's row covers those below it.
type folder struct {
	*comparison
	out *manifest.Manifest
	// routes says where the manifest so far sends a path and all below it; "" is removal.
	routes map[string]string
}

// fold turns the fates of names into rows for modules, packages and their exceptions.
func (c *comparison) fold() *manifest.Manifest {
	f := &folder{c, &manifest.Manifest{Language: manifest.Go}, map[string]string{}}
	if c.renamed != "" {
		row := f.route(c.before.Module, c.after.Module, c.renamed)
		if module.Check(c.after.Module, c.after.Version) == nil {
			row.Needs = c.after.Module + "@" + c.after.Version
		}
	}
	all := maps.Clone(c.after.Packages)
	maps.Copy(all, c.before.Packages)
	for _, pkg := range sortedKeys(all) {
		if c.before.Packages[pkg] != nil {
			f.foldPackage(pkg)
		} else if c.renamed == "" || !syntax.Within(pkg, c.after.Module) {
			f.keep(pkg)
		}
	}
	f.namePackages()
	return f.out
}

// destination returns where the rows so far send a package.
func (f *folder) destination(pkg string) string {
	for parent := pkg; parent != "."; parent = path.Dir(parent) {
		if to, ok := f.routes[parent]; ok {
			next, _, _ := strings.Cut(strings.TrimPrefix(pkg[len(parent):], "/"), "/")
			switch _, major, _ := module.SplitPathVersion("m/" + next); {
			case major != "":
				continue // a row does not cover what looks like another major version
			case to == "":
				return ""
			case syntax.Within(to, parent) && syntax.Within(pkg, to):
				return pkg // the parent moved into a part of itself
			}
			return to + strings.TrimPrefix(pkg, parent)
		}
	}
	return pkg
}

func (f *folder) route(from, to, evidence string) *manifest.Move {
	f.routes[from] = to
	row := manifest.Move{From: manifest.Symbol{Module: from}, To: manifest.Symbol{Module: to}, Evidence: evidence}
	f.out.Moves = append(f.out.Moves, row)
	return &f.out.Moves[len(f.out.Moves)-1]
}

// keep exempts a package that stays from the row of a parent.
func (f *folder) keep(pkg string) {
	if f.destination(pkg) != pkg {
		f.routes[pkg] = pkg
		f.out.Kept = append(f.out.Kept, manifest.Symbol{Module: pkg})
	}
}

func (f *folder) foldPackage(pkg string) {
	var fates []*manifest.Move
	went, removed := map[string]int{}, 0 // went counts, by package, the names that keep their spelling
	decls := f.before.Packages[pkg].Decls
	for _, name := range sortedKeys(decls) {
		if move := f.fates[decls[name].Symbol]; move != nil {
			fates = append(fates, move)
			if move.Removed() {
				removed++
			} else if move.To.Name == name {
				went[move.To.Module]++
			}
		}
	}
	h, housed := f.homes[pkg]
	if h.path == pkg && len(fates) == len(decls) {
		// The package stays, but may hold nothing except forwarders.
		for to, n := range went {
			if 2*n > len(decls) && len(f.after.Packages[pkg].Decls) == len(decls)-removed && f.after.Packages[to] != nil {
				h = home{path: to, evidence: "the old package only forwards"}
			}
		}
	}
	// The root of a renamed module has its row, whatever became of its package.
	_, routed := f.routes[pkg]
	switch to := f.destination(pkg); {
	case routed:
	case h.path == pkg:
		f.keep(pkg)
	case housed && (to != h.path || h.doubt != "" || f.before.Nested[pkg]):
		row := f.route(pkg, h.path, describePackage(len(decls), went[h.path], removed, h.evidence))
		if h.doubt != "" {
			doubt(row, h.doubt)
		}
	case !housed && to != "" && removed == len(decls):
		f.route(pkg, "", fmt.Sprintf("the package is gone, and none of its names (%d) was found elsewhere", removed))
	case !housed && to != "" && to != pkg:
		f.route(pkg, "", "the package is gone; its names have their own rows")
	}
	f.addExceptions(fates, f.destination(pkg))
}

// addExceptions writes the fates that do not follow from their package going to home.
func (f *folder) addExceptions(fates []*manifest.Move, home string) {
	for _, move := range fates {
		implied := move.To.Module == home && (move.Removed() || move.To.Name == move.From.Name)
		if implied && !move.Manual && move.TypeArgs == "" {
			continue
		}
		row := *move
		if row.Evidence == "" {
			row.Evidence = "moved with its package"
			if reason := f.homes[row.From.Module].doubt; reason != "" {
				doubt(&row, reason)
			}
		}
		f.out.Moves = append(f.out.Moves, row)
	}
}

func describePackage(total, along, removed int, evidence string) string {
	text := fmt.Sprintf("%d of its %d names moved with it", along, total)
	if removed > 0 {
		text += fmt.Sprintf(", %d removed", removed)
	}
	if other := total - along - removed; other > 0 {
		text += fmt.Sprintf(", %d renamed or elsewhere", other)
	}
	if evidence != "" {
		text += "; " + evidence
	}
	return text
}

// namePackages states the name of each package that a move touches, where its path does not tell it.
func (f *folder) namePackages() {
	names := map[string]string{}
	for from, move := range f.fates {
		names[from.Module] = f.before.Packages[from.Module].Name
		if to := f.after.Packages[move.To.Module]; to != nil {
			names[move.To.Module] = to.Name
		}
	}
	for _, pkg := range sortedKeys(names) {
		if now := f.after.Packages[pkg]; now != nil {
			names[pkg] = now.Name
		}
		guess, plain := syntax.GuessName(pkg)
		if name := names[pkg]; name != "" && (name != guess || !plain) {
			f.out.Packages = append(f.out.Packages, manifest.Package{Path: pkg, Name: name})
		}
	}
}
