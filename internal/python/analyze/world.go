package analyze

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/eval"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A side is one of the versions that code is followed against.
type side uint8

const (
	// oldSide has every old path of the manifests, and newSide every new one.
	oldSide side = iota
	newSide
	// hostSide has what the host's tree has, and fullSide whatever is asked for.
	hostSide
	fullSide
)

// targets indexes the manifests by where names went.
type targets struct {
	// sources holds the old homes of each name or module.
	sources map[manifest.Symbol][]manifest.Symbol
	// modules holds the new homes and the packages above them, and names what is moved there.
	modules, names map[string]bool
	// splitFrom holds, for a new home, the modules that names came from.
	splitFrom map[string][]string
}

func (e *frontEnd) indexTargets() *targets {
	t := &targets{sources: map[manifest.Symbol][]manifest.Symbol{}, modules: map[string]bool{}, names: map[string]bool{}, splitFrom: map[string][]string{}}
	for _, row := range e.resolver.Rows() {
		if row.Removed() || e.onEveryVersion(row) {
			continue
		}
		t.sources[row.To], t.names[row.To.Name] = append(t.sources[row.To], row.From), true
		t.splitFrom[row.To.Module] = slices.Compact(append(t.splitFrom[row.To.Module], row.From.Module))
		for path := row.To.Module; path != "" && !t.modules[path]; path = dotted.Parent(path) {
			t.modules[path] = true
		}
	}
	return t
}

// onEveryVersion reports whether the target of a move is there on older versions too: it is
// in the standard library, or is a library that the old module imported under its own name.
func (e *frontEnd) onEveryVersion(move manifest.Move) bool {
	root := dotted.Root(move.To.Module)
	return !e.resolver.Owns(root) && (syntax.IsStandard(root) || move.To == manifest.Symbol{Module: move.From.Name})
}

// oldHome returns where a name or module was before it moved to sym. If several modules had
// it, they only imported it, and it was at sym all along.
func (t *targets) oldHome(sym manifest.Symbol) (manifest.Symbol, bool) {
	if from := t.sources[sym]; len(from) > 0 {
		return from[0], len(from) == 1
	}
	for path := sym.Module; path != ""; path = dotted.Parent(path) {
		if from := t.sources[manifest.Symbol{Module: path}]; len(from) == 1 && from[0].Name == "" {
			return manifest.Symbol{Module: from[0].Module + sym.Module[len(path):], Name: sym.Name}, true
		}
	}
	return manifest.Symbol{}, false
}

// world implements [eval.World].
type world struct {
	*frontEnd
	side side
}

func (w world) Owns(root string) bool { return w.resolver.Owns(root) || w.targets().modules[root] }

func (w world) Mentions(text string) bool {
	return text != "" && (w.resolver.Lists(text) || w.targets().names[text] || w.Owns(dotted.Root(text)))
}

func (w world) isModule(path string) bool {
	host := w.resolver.Host()
	return len(w.resolver.Names(path)) > 0 || w.targets().modules[path] || w.resolver.Listed(manifest.Symbol{Module: path}) ||
		host != nil && host.Tree.HasModule(path)
}

func (w world) Lookup(sym manifest.Symbol) eval.Answer {
	path, v := sym.String(), w.resolver.Resolve(sym)
	a := eval.Answer{Object: path, Module: sym.Name == "" || !w.resolver.Listed(sym) && w.isModule(path)}
	if a.Module {
		sym, a.Split = manifest.Symbol{Module: path}, len(w.resolver.Names(path)) > 0
	}
	move, moved := w.resolver.Lookup(sym)
	if v.Status == resolve.Moved || v.Status == resolve.Missing && !v.To.IsZero() {
		a.Object, a.Foreign = v.To.String(), w.onEveryVersion(v.Move)
	} else if moved && !move.Removed() {
		a.Object = move.To.String()
	}
	host, gone := w.resolver.Host(), v.Status == resolve.Moved || v.Status == resolve.Removed
	a.Removed = v.Status == resolve.Removed || moved && move.Removed()
	if host != nil && a.Module && !host.Known {
		a.NeedsImport = host.Tree.NeedsImport(path)
	}
	if w.side >= hostSide {
		a.Differs, a.Split, a.Object = true, false, dotted.Last(a.Object)
		if w.side == hostSide && (v.Status == resolve.Missing || gone && !v.Upcoming) {
			a.Presence = eval.Absent
		}
		return a
	}
	_, isTarget := w.targets().oldHome(sym)
	newModule := a.Module && w.targets().modules[path] && !a.Split && (strings.Contains(path, ".") || !w.hasOldModules(path))
	switch {
	case gone, v.Status == resolve.Missing && !v.To.IsZero(), a.Split && host != nil && host.Tree.HasModule(dotted.Root(path)) && !host.Tree.HasModule(path):
		if a.Differs = true; w.side == newSide {
			a.Presence = eval.Absent
		}
	case v.Status == resolve.Missing && (v.Older.IsZero() && !newModule || w.isUpgraded(host)):
		a.Presence = eval.Absent // on both sides
	case moved:
		a.Differs = true // it goes with its module
	case w.wentElsewhere(sym):
		a.Differs, a.Presence = true, eval.Maybe
	case !isTarget && !newModule:
	case w.side == newSide:
		a.Differs = true
	case isTarget && (a.Module || len(w.targets().sources[sym]) > 0), v.Status == resolve.Missing:
		a.Differs, a.Presence = true, eval.Absent
	case a.Module:
		a.Differs, a.Presence = true, eval.Maybe // it may have been there without the names
	default:
		a.Differs = true
	}
	return a
}

// wentElsewhere reports whether a name is looked for in one module that was split from its old home, and went to another.
func (w world) wentElsewhere(sym manifest.Symbol) bool {
	return sym.Name != "" && w.resolver.Host() == nil && len(w.targets().sources[sym]) == 0 && len(w.resolver.Names(sym.Module)) == 0 &&
		slices.ContainsFunc(w.targets().splitFrom[sym.Module], func(old string) bool { return w.resolver.Listed(manifest.Symbol{Module: old, Name: sym.Name}) })
}

// hasOldModules reports whether names have left a top-level package.
func (w world) hasOldModules(root string) bool {
	rows := w.resolver.Rows()
	i, _ := slices.BinarySearchFunc(rows, root, func(m manifest.Move, root string) int { return strings.Compare(m.From.Module, root) })
	return i < len(rows) && dotted.Within(rows[i].From.Module, root)
}

// isUpgraded reports whether the host is known to be from after the moves, so that what it lacks is not to come.
func (world) isUpgraded(host *resolve.Host) bool { return host.Era != resolve.Before }
