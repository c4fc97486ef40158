package standin

import (
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/hermes/window"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// forward returns the table's entry for an old symbol, if a compatibility layer serves it:
// its name, or "*" for a whole module, then the new module, the new name, a submodule
// to import and the removal date, separated by commas.
func forward(moves *manifest.Set, old manifest.Symbol) (string, bool) {
	date, exists := window.Layer(moves, manifest.Python, old)
	if !exists {
		return "", false
	}
	move, _ := moveset.For(moves, manifest.Python).Lookup(old)
	if old.Name == "" {
		old.Name = "*"
	}
	return strings.Join([]string{old.Name, move.To.Module, move.To.Name, move.Import, date}, ","), true
}

// addStubs gives each module that moved whole under a layer its old path, with the submodules of its new one.
func (all modules) addStubs(moves *manifest.Set) {
	for _, move := range moveset.For(moves, manifest.Python).Rows() {
		if move.From.Name != "" {
			continue
		}
		if _, served := forward(moves, move.From); !served {
			continue
		}
		all.add(move.From.Module)
		for _, path := range slices.Collect(maps.Keys(all)) {
			if below, ok := strings.CutPrefix(path, move.To.Module+"."); ok {
				all.add(move.From.Module + "." + below)
			}
		}
	}
}
