// Package layer holds what is special about the compatibility layer of Hermes itself.
package layer

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/internal/shim/pyshim"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// The module in which Hermes's layer reports on plugins.
const (
	reporter     = "hermes_cli.plugin_compat"
	reporterFile = "hermes_cli/plugin_compat.py"
)

// Options returns what the Python shim needs to know of Hermes to write the layer of a manifest.
func Options(m *manifest.Manifest) pyshim.Options {
	opts := pyshim.Options{AliasFile: scan.AliasFile, RuntimePackage: "hermes_cli"}
	if m.Name == "hermes" {
		opts.WarningClass = "HermesPluginCompatWarning" // the name that Hermes's own layer used, and that filters may hold
	}
	return opts
}

// updaterImports reports whether an old updater imports this name of the reporting module after it has replaced the tree.
func updaterImports(name string) bool {
	return name == "compat_report" || name == "removal_in_effect" || name == "summary_lines"
}

// Remove plans the removal of a manifest's layer from the project in dir. For Hermes's manifest that
// includes the blocks that Hermes wrote itself, and its reporting module gives way to three inert functions.
// Their source is read from inertTree, a stand-in for Hermes's tree.
func Remove(dir string, m *manifest.Manifest, inertTree fs.FS) ([]shim.File, error) {
	if m.Name != "hermes" && filepath.Base(m.File) != "compat_manifest.json" {
		return pyshim.Remove(dir, m)
	}
	files, err := pyshim.Syntax.Remove(dir, ".py", func(b shim.Block) bool { return b.Manifest == m.Name || b.Manifest == "" })
	if err != nil || len(files) == 0 {
		return nil, err
	}
	for i, file := range files {
		if isStub(dir, file, m) {
			files[i].After = nil
		}
	}
	path := filepath.Join(dir, filepath.FromSlash(reporterFile))
	before, _ := os.ReadFile(path) // the search for blocks has read it, if it is there
	if !isWorkingReporter(syntax.Parse(before)) {
		return files, nil
	}
	inert, err := fs.ReadFile(inertTree, reporterFile)
	files = slices.DeleteFunc(files, func(file shim.File) bool { return file.Path == path })
	// It goes first, because a second run that finds no block leaves it alone.
	return slices.Insert(files, 0, shim.File{Path: path, Before: before, After: inert}), err
}

// isStub reports whether a file is one of Hermes's stubs for a module that is gone: a docstring and a block.
func isStub(dir string, file shim.File, m *manifest.Manifest) bool {
	name, _ := filepath.Rel(dir, file.Path) // it was found below dir
	module := strings.ReplaceAll(strings.TrimSuffix(filepath.ToSlash(name), ".py"), "/", ".")
	if !slices.ContainsFunc(m.Moves, func(move manifest.Move) bool { return move.From == manifest.Symbol{Module: module} }) {
		return false
	}
	blocks, _ := pyshim.Syntax.Blocks(file.Before) // they were read a moment ago
	rest := syntax.Parse(file.After)
	only := rest.Root().First()
	return blocks[0].Manifest == "" && len(rest.Errors) == 0 && only.Next().IsNil() && (only.IsNil() || syntax.IsDocstring(only))
}

// isWorkingReporter tells a working reporting module, which calls something, from an inert one.
func isWorkingReporter(file *syntax.File) bool {
	for range file.Nodes(syntax.Call) {
		return file.Module().Local("compat_report") != nil
	}
	return false
}

// Leftovers returns what a maintainer must still do once the files that Remove planned are written, a line each.
func Leftovers(dir string, files []shim.File) (lines []string) {
	if len(files) == 0 || files[0].Path != filepath.Join(dir, filepath.FromSlash(reporterFile)) {
		return nil
	}
	lines = append(lines, reporterFile+" keeps only the three inert functions that old updaters import.")
	tree := surface.OpenProject(dir, scan.AliasFile)
	for _, source := range tree.Sources() {
		src, _ := tree.Text(source.Module)
		if i := slices.IndexFunc(files, func(file shim.File) bool { return file.Path == source.File }); i >= 0 {
			src = files[i].After
		}
		if !strings.Contains(string(src), reporter) {
			continue
		}
		for alias := range syntax.Parse(src).Nodes(syntax.Alias) {
			if name, _ := alias.Imported().Path(); alias.Parent().Imported().Text() == reporter && !updaterImports(name) {
				lines = append(lines, fmt.Sprintf("%s still imports %s from it; take that use out.", source.Module, name))
			}
		}
	}
	if disk.IsFile(dir, "compat_manifest.json") {
		lines = append(lines, "compat_manifest.json marks the window as open; delete it too.")
	}
	return lines
}
