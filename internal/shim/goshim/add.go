// Package goshim plans the compatibility layer of a Go project: aliases,
// constants and forwarding functions that keep old paths compiling, each marked
// as deprecated and for inlining.
//
// The layer lives in files of its own, and no other file changes. Forwarders are
// made from syntax, so they cover every build tag. Deleted code is restored only
// if the compiler accepts it in the new tree. Nothing is downloaded or executed.
package goshim

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"go/version"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/golang/surface"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Syntax is how Go writes a block.
var Syntax = shim.Syntax{Comment: "//", Gap: 1}

// layer is what one old package gets.
type layer struct {
	*pkg
	module *syntax.Module
	// whole is set for a package that moved or went as a whole.
	whole  *manifest.Move
	pieces []piece
	// added holds the names that the pieces declare.
	added map[string]bool
}

// piece is a declaration, with the build constraint that it needs. Its text names other packages by [ref].
type piece struct{ constraint, text string }

type adder struct {
	manifest *manifest.Manifest
	moves    moveset.Index
	tree     *tree
	old      *tree // empty without --from
	layers   []*layer
	plan     shim.Plan
}

// Add plans the layer for a manifest in the modules in dir. Deleted declarations
// are restored from oldDir, unless that is empty. Files that the manifest already
// has are written anew, so a second run changes nothing.
func Add(dir, oldDir string, m *manifest.Manifest) (*shim.Plan, error) {
	set, err := manifest.Chain(m)
	if err != nil {
		return nil, err
	}
	a := &adder{manifest: m, moves: moveset.For(set, manifest.Go), old: &tree{}}
	if a.tree, err = readTree(dir, m.Name); err != nil {
		return nil, err
	}
	if oldDir != "" {
		if a.old, err = readTree(oldDir, m.Name); err != nil {
			return nil, err
		}
	}
	removals := map[*layer][]manifest.Move{}
	for _, importPath := range a.oldPackages() {
		l := a.open(importPath)
		for _, move := range a.movesOf(l) {
			if err := a.obstacle(l, move); err != nil {
				a.record(move, err)
			} else if move.Removed() {
				removals[l] = append(removals[l], move)
			} else {
				a.record(move, a.forward(l, move))
			}
		}
	}
	// Restored code comes last, because it may use forwarders.
	for _, l := range a.layers {
		for _, move := range removals[l] {
			a.record(move, a.restore(l, move))
		}
	}
	a.plan.ListChanges(m)
	files, err := a.render()
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if before := a.tree.layer[name]; !bytes.Equal(bytes.ReplaceAll(before, []byte("\r\n"), []byte("\n")), files[name]) {
			a.plan.Files = append(a.plan.Files, shim.File{Path: name, Before: before, After: files[name]})
		}
	}
	return &a.plan, nil
}

func (a *adder) record(move manifest.Move, refusal error) {
	if refusal != nil {
		a.plan.Unserved = append(a.plan.Unserved, shim.Unserved{Move: move, Reason: refusal.Error()})
	} else {
		a.plan.Served = append(a.plan.Served, move)
	}
}

// oldPackages returns the packages that rows name, and those below one that moved whole.
func (a *adder) oldPackages() []string {
	var paths []string
	for _, row := range a.moves.Rows() {
		if paths = append(paths, row.From.Module); row.From.Name != "" {
			continue
		}
		known, root := a.old, row.From.Module
		if len(known.modules) == 0 {
			move, _ := a.moves.Lookup(row.From)
			known, root = a.tree, move.To.Module
		}
		for importPath := range known.dirs {
			if !syntax.Within(importPath, root) {
				continue
			}
			below, p := row.From.Module+importPath[len(root):], known.local(importPath)
			if _, moved := a.moves.Lookup(manifest.Symbol{Module: below}); moved && surface.IsPublicGo(below) && p.name != "" && p.name != "main" {
				paths = append(paths, below)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// open starts the layer of a package, and names the package if it is gone.
func (a *adder) open(importPath string) *layer {
	l := &layer{pkg: a.tree.local(importPath), module: a.tree.owner(importPath), added: map[string]bool{}}
	guess, _ := syntax.GuessName(importPath)
	if move, ok := a.moves.Lookup(manifest.Symbol{Module: importPath}); ok {
		if l.whole = &move; path.Base(move.To.Module) == path.Base(importPath) {
			guess = cmp.Or(a.tree.local(move.To.Module).name, guess)
		}
	}
	stated, _ := a.moves.PackageName(importPath)
	l.name = cmp.Or(l.name, a.old.local(importPath).name, stated, guess)
	a.layers = append(a.layers, l)
	return l
}

// movesOf returns a move for each name that a package has lost.
func (a *adder) movesOf(l *layer) (moves []manifest.Move) {
	var names []string
	for _, row := range a.moves.Names(l.path) {
		names = append(names, row.From.Name)
	}
	if l.whole != nil {
		all, err := a.namesOfWhole(l)
		if names = append(names, all...); err != nil && len(l.files) == 0 {
			a.record(*l.whole, err)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if move, ok := a.moves.Lookup(manifest.Symbol{Module: l.path, Name: name}); ok && l.decls[name] == nil {
			moves = append(moves, move)
		}
	}
	return moves
}

// namesOfWhole returns what a package exported before it moved or went. Without the old tree, its new home tells.
func (a *adder) namesOfWhole(l *layer) ([]string, error) {
	if err := a.obstacle(l, *l.whole); err != nil {
		return nil, err
	}
	source := a.old.local(l.path)
	if len(source.files) == 0 && l.whole.Removed() {
		return nil, a.notInOldTree()
	}
	var names []string
	if len(source.files) == 0 {
		source = a.tree.find(l.whole.To.Module, l.module)
		for _, hop := range a.moves.Hops(l.whole.From) {
			for _, row := range a.moves.Names(hop.To.Module) {
				names = append(names, row.From.Name)
			}
		}
	}
	if source.err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", source.path, source.err)
	}
	if names = append(names, source.exported()...); len(names) == 0 {
		return nil, fmt.Errorf("%s does not exist, or exports nothing", source.path)
	}
	return names, nil
}

// obstacle says why a move cannot be served, whatever it declares.
func (a *adder) obstacle(l *layer, move manifest.Move) error {
	switch {
	case l.module == nil:
		return fmt.Errorf("%s is in no module of this tree; add the layer to the module that had it", l.path)
	case l.err != nil:
		return fmt.Errorf("%s cannot be read: %w", l.path, l.err)
	case l.name == "main":
		return fmt.Errorf("%s is now a command, which nothing can import", l.path)
	case move.From.Name != "" && !token.IsExported(move.From.Name):
		return errors.New("it is not exported")
	case len(moveset.Calls(a.moves, move.From)) > 0:
		return errors.New("its calls have changed; write its forwarder by hand")
	case move.Manual && !move.Removed():
		return fmt.Errorf("the move is manual (%s); write its forwarder by hand", cmp.Or(move.Note, "the manifest gives no reason"))
	case move.MinGo != "":
		return l.needGo(move.MinGo, "its new home")
	}
	return nil
}

func (l *layer) needGo(least, what string) error {
	if version.Compare(version.Lang("go"+l.module.Go), version.Lang("go"+least)) < 0 {
		return fmt.Errorf("%s needs go %s, and go.mod says %s", what, least, l.module.Go)
	}
	return nil
}

// admit adds declarations to a layer, if its package may have their names and imports.
func (a *adder) admit(l *layer, names []string, pieces []piece) error {
	imports := slices.DeleteFunc(referenced(pieces), func(importPath string) bool { return importPath == l.path })
	for _, importPath := range imports {
		if err := a.mayImport(l, importPath); err != nil {
			return err
		}
	}
	for _, f := range l.files {
		for _, name := range names {
			if importPath, _ := a.imported(f, name, l.module); importPath != "" {
				return fmt.Errorf("%s already gets the name %s by importing %s", l.path, name, importPath)
			}
		}
	}
	for _, name := range names {
		l.added[name] = true
	}
	l.imports, l.pieces = append(l.imports, imports...), append(l.pieces, pieces...)
	return nil
}

func (a *adder) mayImport(l *layer, importPath string) error {
	if slices.Contains(l.imports, importPath) {
		return nil
	}
	if syntax.InternalToOthers(importPath, l.path) {
		return fmt.Errorf("%s may not import the internal package %s", l.path, importPath)
	}
	provider, required := l.module.Provider(importPath)
	if owner := a.tree.owner(importPath); owner != nil && owner.Path != provider.Path || !required && !syntax.IsStandard(importPath) {
		return fmt.Errorf("the go.mod of %s does not require the module of %s", l.module.Path, importPath)
	}
	if a.tree.local(importPath).name == "main" {
		return fmt.Errorf("%s is a command, which nothing can import", importPath)
	}
	routes := a.tree.routes(importPath)
	if route := routes[l.path]; route != nil {
		return fmt.Errorf("it would make an import cycle: %s -> %s", l.path, strings.Join(route, " -> "))
	}
	for _, reached := range slices.Sorted(maps.Keys(routes)) {
		for _, tested := range a.tree.local(reached).testImports {
			if route := a.tree.routes(tested)[l.path]; route != nil {
				return fmt.Errorf("it would make an import cycle in the tests of %s: %s -> %s", reached, l.path, strings.Join(slices.Concat(routes[reached], route), " -> "))
			}
		}
	}
	return nil
}
