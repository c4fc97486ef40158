// Package pyshim plans the compatibility layer of a Python project: marked
// blocks that keep old paths working, and warn once about each.
//
// Every old name is served by a module-level __getattr__, so nothing is imported
// before it is asked for and the layer cannot cause an import cycle.
package pyshim

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Syntax is how Python writes a block.
var Syntax = shim.Syntax{Comment: "#", Gap: 2, IsComment: isComment}

func isComment(src []byte, start, end int) bool {
	file := syntax.Parse(src)
	return len(file.Errors) > 0 || len(file.Comments(start, end)) > 0
}

// layer is what one old module gets.
type layer struct {
	module string
	// forwards are the names that have a new home, and removed those that have none.
	forwards, removed []manifest.Move
	// whole is set for a module that moved or went as a whole.
	whole *manifest.Move
	// isPackage is set if a new file for it must be an __init__.py.
	isPackage bool
}

// Options say what is special about a project. Each may be empty.
type Options struct {
	// AliasFile is as in [surface.Python].
	AliasFile string
	// RuntimePackage is where the code that serves old names goes, if the project has that package.
	RuntimePackage string
	// WarningClass names the layer's warning. The default is made from the manifest's name.
	WarningClass string
}

type adder struct {
	manifest *manifest.Manifest
	moves    moveset.Index
	tree     *surface.Python
	old      *surface.Python // nil without --from
	runtime  string          // the module that serves and warns

	layers map[string]*layer
	files  map[string]shim.File
	plan   shim.Plan
}

// Add plans the layer for a manifest in dir, which holds the packages directly or in src.
// Deleted definitions are restored from oldDir, unless that is empty. Blocks that
// the manifest already has are written anew, so a second run changes nothing.
func Add(dir, oldDir string, m *manifest.Manifest, opts Options) (*shim.Plan, error) {
	set, err := manifest.Chain(m)
	if err != nil {
		return nil, err
	}
	moves := moveset.For(set, manifest.Python)
	a := &adder{manifest: m, moves: moves, tree: surface.OpenLibrary(dir, moves, opts.AliasFile), layers: map[string]*layer{}, files: map[string]shim.File{}}
	if oldDir != "" {
		a.old = surface.OpenLibrary(oldDir, moves, opts.AliasFile)
	}
	if rows := a.moves.Rows(); len(rows) > 0 && !slices.ContainsFunc(rows, a.concernsTree) {
		return nil, fmt.Errorf("%s holds none of the manifest's modules, such as %s; name the folder above the top package", dir, rows[0].From.Module)
	}
	for _, row := range a.moves.Rows() {
		move, _ := a.moves.Lookup(row.From)
		a.take(move)
	}
	modules := slices.Sorted(maps.Keys(a.layers))
	for _, module := range modules {
		for parent := dotted.Parent(module); parent != ""; parent = dotted.Parent(parent) {
			if l := a.layers[parent]; l != nil {
				l.isPackage = true
			}
		}
	}
	a.runtime = a.runtimeModule(opts.RuntimePackage, modules)
	for _, module := range modules {
		if err := a.write(a.layers[module]); err != nil {
			return nil, err
		}
	}
	a.plan.ListChanges(m)
	if len(a.plan.Served) > 0 {
		if err := a.put(a.newFile(a.runtime, false), runtimeSource(m, opts.WarningClass)); err != nil {
			return nil, err
		}
	}
	stale, err := Syntax.Remove(a.tree.Dir, ".py", shim.Of(m.Name))
	if err != nil {
		return nil, err
	}
	for _, file := range stale {
		if _, rewritten := a.files[file.Path]; !rewritten {
			a.files[file.Path] = file
		}
	}
	for _, path := range slices.Sorted(maps.Keys(a.files)) {
		if file := a.files[path]; file.Changes() {
			a.plan.Files = append(a.plan.Files, file)
		}
	}
	return &a.plan, nil
}

func (a *adder) concernsTree(move manifest.Move) bool {
	return a.tree.Module(dotted.Root(move.From.Module)) != nil || !move.Removed() && a.tree.Module(dotted.Root(move.To.Module)) != nil
}

func (a *adder) refuse(move manifest.Move, format string, args ...any) {
	a.plan.Unserved = append(a.plan.Unserved, shim.Unserved{Move: move, Reason: fmt.Sprintf(format, args...)})
}

func (a *adder) layer(module string) *layer {
	if a.layers[module] == nil {
		a.layers[module] = &layer{module: module}
	}
	return a.layers[module]
}

// lacks reports whether a symbol ought to be in the project, and is not.
func (a *adder) lacks(sym manifest.Symbol) bool {
	root := dotted.Root(sym.Module)
	return (a.moves.Owns(root) || a.tree.Module(root) != nil) && a.tree.Lookup(sym).Presence == resolve.Absent
}

// take files a move under its old module, unless the old path works without a layer.
func (a *adder) take(move manifest.Move) {
	change, _ := a.moves.Change(move.From)
	switch from := move.From; {
	case a.tree.Lookup(from).Presence == resolve.Present && !a.isOurs(from):
	case strings.Contains(move.To.Name, "."):
		a.refuse(move, "its new home, %s, is an attribute of a class; assign it to the old name by hand", move.To)
	case change.From == from && change.Call != "":
		a.refuse(move, "%s", shim.Obstacle(change))
	case !move.Removed() && a.lacks(move.To):
		a.refuse(move, "its new home, %s, is not in this tree", move.To)
	case from.Name == "":
		a.takeModule(move)
	case move.Removed():
		a.layer(from.Module).removed = append(a.layer(from.Module).removed, move)
	default:
		a.layer(from.Module).forwards = append(a.layer(from.Module).forwards, move)
	}
}

// isOurs reports whether a module exists only because an earlier run made it.
func (a *adder) isOurs(sym manifest.Symbol) bool {
	m := a.tree.Module(sym.Module)
	if sym.Name != "" || m == nil {
		return false
	}
	src, _ := os.ReadFile(m.File) // a namespace package has no file, and nothing of the user's
	rest, err := Syntax.Strip(src, shim.Of(a.manifest.Name))
	return m.File == "" || err == nil && rest == nil
}

// takeModule gives a module that moved whole a stub, and one to each of its submodules.
func (a *adder) takeModule(move manifest.Move) {
	l := a.layer(move.From.Module)
	l.whole = &move
	target := a.tree.Module(move.To.Module)
	if l.isPackage = !move.Removed() && target != nil && target.IsPackage; !l.isPackage {
		return
	}
	for _, source := range a.tree.Sources() {
		below, ok := strings.CutPrefix(source.Module, move.To.Module+".")
		sub := manifest.Symbol{Module: move.From.Module + "." + below}
		if ok && !a.moves.Listed(sub) && a.layers[sub.Module] == nil && !strings.HasPrefix(below, runtimePrefix) {
			if subMove, moved := a.moves.Lookup(sub); moved {
				a.take(subMove)
			}
		}
	}
}

// runtimeModule places the serving code in a package that the project ships anyway.
func (a *adder) runtimeModule(preferred string, modules []string) string {
	name := runtimePrefix + slug(a.manifest.Name)
	var candidates []string
	if preferred != "" {
		candidates = append(candidates, preferred)
	}
	for _, module := range modules {
		candidates = append(candidates, dotted.Root(module))
	}
	for _, root := range append(candidates, a.tree.Roots()...) {
		if m := a.tree.Module(root); m != nil && m.IsPackage && m.File != "" && !a.isOurs(manifest.Symbol{Module: root}) {
			return root + "." + name
		}
	}
	return name
}

func (a *adder) newFile(module string, isPackage bool) string {
	path := filepath.Join(a.tree.Dir, filepath.FromSlash(strings.ReplaceAll(module, ".", "/")))
	if isPackage {
		return filepath.Join(path, "__init__.py")
	}
	return path + ".py"
}

// write plans the block of one old module.
func (a *adder) write(l *layer) error {
	src, read := a.tree.Text(l.module)
	now := syntax.Parse(src)
	path, obstacle := a.fileOf(l, read && len(now.Errors) == 0)
	restored := a.restore(l, now)
	served := slices.Concat(l.forwards, restored.moves)
	if l.whole != nil && !l.whole.Removed() {
		served = append(served, *l.whole)
	}
	if obstacle != "" {
		for _, move := range served {
			a.refuse(move, "%s", obstacle)
		}
		return nil
	}
	if len(served) == 0 {
		return nil
	}
	a.plan.Served = append(a.plan.Served, served...)
	for parent := dotted.Parent(l.module); parent != ""; parent = dotted.Parent(parent) {
		// Packaging tools leave out a folder that has no __init__.py.
		above := a.tree.Module(parent)
		missing := above == nil || above.File != "" && a.isOurs(manifest.Symbol{Module: parent})
		if _, planned := a.files[a.newFile(parent, true)]; missing && !planned {
			if err := a.put(a.newFile(parent, true), ""); err != nil {
				return err
			}
		}
	}
	return a.put(path, a.block(l, restored, now))
}

// fileOf returns the file that a module's block goes in, or why there can be none.
func (a *adder) fileOf(l *layer, parses bool) (path, obstacle string) {
	m := a.tree.Module(l.module)
	switch {
	case m != nil && m.File != "":
		if !parses {
			return "", l.module + " cannot be read or does not parse"
		}
		return m.File, ""
	case m != nil && !m.IsPackage:
		return "", l.module + " is a compiled module"
	}
	for parent := dotted.Parent(l.module); parent != ""; parent = dotted.Parent(parent) {
		if above := a.tree.Module(parent); above != nil && !above.IsPackage {
			return "", parent + " is no longer a package, so it cannot hold " + l.module
		}
	}
	return a.newFile(l.module, l.isPackage || m != nil), ""
}

// put plans a file's block, in place of the one that this manifest may have there.
func (a *adder) put(path, body string) error {
	path = disk.Resolved(path) // as the search for stale blocks will name it
	file, err := Syntax.Put(path, a.manifest.Name, body)
	a.files[path] = file
	return err
}
