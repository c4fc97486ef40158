package standin

import (
	_ "embed"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/manifest"
)

//go:embed modules.txt
var knownModules string

// Modules returns the names of the modules that Hermes is known to have.
func Modules() (names []string) {
	for line := range strings.Lines(knownModules) {
		if name, _, _ := strings.Cut(strings.TrimSpace(line), ":"); name != "" && name[0] != '#' {
			names = append(names, name)
		}
	}
	return names
}

// kind says how the stand-in treats the names of a module that no row mentions.
type kind string

const (
	// plain is a module without submodules: such names are placeholders.
	plain kind = "module"
	// open is a package whose own names are not known: they are placeholders too.
	open kind = "open"
	// closed is a package whose own names are known: any other does not exist.
	closed kind = "closed"
)

type module struct {
	kind          kind
	gone, present []string
	// forwards are the old names that a layer serves; see forward.
	forwards []string
}

type modules map[string]*module

// Table returns what hermes_standin needs to know of Hermes after the given
// moves, which may be nil. A module that exists has one line: its path, its
// kind, the names that are gone, the names known to be there and the forwards
// of a compatibility layer, separated by tabs. Every line follows a line end,
// so that Python finds a module with one search and parses nothing else.
func Table(moves *manifest.Set) []byte {
	all := readKnown()
	if moves != nil {
		all.apply(moves)
	}
	table := []byte("\n")
	for _, path := range slices.Sorted(maps.Keys(all)) {
		m := all[path]
		fields := []string{path, string(m.kind), strings.Join(m.gone, " "), strings.Join(m.present, " "), strings.Join(m.forwards, " ")}
		table = append(append(table, strings.Join(fields, "\t")...), '\n')
	}
	return table
}

func readKnown() modules {
	all := make(modules, strings.Count(knownModules, "\n"))
	for line := range strings.Lines(knownModules) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		path, names, isPackage := strings.Cut(line, ":")
		if m := all.add(path); isPackage {
			m.kind, m.present = closed, strings.Fields(names)
		}
	}
	return all
}

// add returns the module at path, and makes it and its parents if need be.
func (all modules) add(path string) *module {
	if m := all[path]; m != nil {
		return m
	}
	if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
		if parent := all.add(path[:dot]); parent.kind == plain {
			parent.kind = open
		}
	}
	all[path] = &module{kind: plain}
	return all[path]
}

// apply adds the modules that the moves show to exist, and takes out what is gone.
func (all modules) apply(moves *manifest.Set) {
	index := moveset.For(moves, manifest.Python)
	exists := func(sym manifest.Symbol) {
		// Other targets are the standard library's or a third party's.
		if root := dotted.Root(sym.Module); all[root] == nil && !index.Owns(root) {
			return
		}
		if m := all.add(sym.Module); m.kind == closed && sym.Name != "" {
			m.present = append(m.present, sym.Name)
		}
	}
	for _, m := range moves.Manifests() {
		if m.Language != manifest.Python {
			continue
		}
		// A manifest of the user's is all that is known of its host. The built-in
		// one also names roots and old modules that only some releases have.
		custom := m.File != ""
		for _, root := range m.Roots {
			if custom {
				all.add(root)
			}
		}
		for _, sym := range m.Kept {
			exists(sym)
		}
		for _, move := range m.Moves {
			if custom {
				exists(manifest.Symbol{Module: move.From.Module})
			}
			if !move.Removed() {
				exists(move.To)
			}
		}
	}
	all.addStubs(moves)
	for _, move := range index.Rows() {
		if m := all[move.From.Module]; m != nil && move.From.Name != "" {
			m.gone = append(m.gone, move.From.Name)
			if entry, served := forward(moves, move.From); served {
				m.forwards = append(m.forwards, entry)
			}
		}
	}
	maps.DeleteFunc(all, func(path string, m *module) bool {
		if entry, served := forward(moves, manifest.Symbol{Module: path}); served {
			m.forwards = append(m.forwards, entry)
			return false
		}
		_, moved := index.Lookup(manifest.Symbol{Module: path})
		return moved
	})
}
