package analyze

import (
	"maps"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/gen"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// NewHost returns the host that a tree is.
func NewHost(tree *surface.Python) *resolve.Host {
	return &resolve.Host{Tree: hostTree{tree}, API: tree, Dir: tree.Dir}
}

// hostTree implements [resolve.Tree].
type hostTree struct{ *surface.Python }

func (t hostTree) IsNamespace(module string) bool {
	m := t.Module(module)
	return m != nil && m.File == ""
}

func (t hostTree) HasModule(module string) bool { return t.Module(module) != nil }

// HadSameBody reports whether the host's history has, at the old path, the definition that is now at the new.
func (t hostTree) HadSameBody(old, now manifest.Symbol) bool {
	before, ok := t.Before(old.Module, old.Name)
	if !ok {
		return false
	}
	after, ok := t.Text(now.Module)
	return ok && gen.SameBody(before, after, old.Name)
}

// Namesakes returns what has the symbol's name elsewhere in the host.
func (t hostTree) Namesakes(sym manifest.Symbol) []manifest.Symbol {
	name := sym.Name
	var found []manifest.Symbol
	if name == "" {
		name = dotted.Last(sym.Module)
	} else {
		found = t.Definitions(sym.Module, name)
	}
	if len(found) == 0 {
		for _, module := range t.ModulesNamed(sym.Module, name) {
			found = append(found, manifest.Symbol{Module: module})
		}
	}
	for i := range found {
		found[i].Module = t.SpeltLike(found[i].Module, sym.Module)
	}
	return found
}

// NeedsImport reports whether importing a module's package leaves the module itself unloaded.
func (t hostTree) NeedsImport(module string) bool {
	seen := map[string]bool{}
	var loads func(path string) bool
	loads = func(path string) bool {
		m := t.Module(path)
		if seen[path] || m == nil || dotted.Root(path) != dotted.Root(module) {
			return false
		}
		seen[path] = true
		return dotted.Within(path, module) || m.Dynamic() || path == dotted.Parent(module) && m.Names[dotted.Last(module)].Presence == resolve.Unknown || slices.ContainsFunc(append(slices.Collect(maps.Values(m.Names)), m.Stars...), func(n surface.Name) bool {
			return loads(n.From.Module) || loads(n.From.String())
		})
	}
	return dotted.Parent(module) != "" && t.HasModule(module) && !loads(dotted.Parent(module))
}
