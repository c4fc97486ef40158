package analyze

import (
	"iter"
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

// arrivals yields the rows that lead to what only newer versions have in a module, and if asked below it.
func (e *frontEnd) arrivals(module string, orBelow bool) iter.Seq[*manifest.Move] {
	return func(yield func(*manifest.Move) bool) {
		for _, i := range e.resolver.Into(module, orBelow) {
			if row := &e.resolver.Rows()[i]; !row.Both && !e.onEveryVersion(*row) && !yield(row) {
				return
			}
		}
	}
}

// isNewModule reports whether a path is a new home, or a package above one.
func (e *frontEnd) isNewModule(path string) bool {
	if root := dotted.Root(path); syntax.IsStandard(root) && !e.resolver.Owns(root) {
		return false
	}
	for range e.arrivals(path, true) {
		return true
	}
	return false
}

// oldHomes returns the old homes of a name or module.
func (e *frontEnd) oldHomes(sym manifest.Symbol) (from []manifest.Symbol) {
	for row := range e.arrivals(sym.Module, false) {
		if row.To.Name == sym.Name {
			from = append(from, row.From)
		}
	}
	return from
}

// onEveryVersion reports whether the target of a move is there on older versions too: it is
// in the standard library, or is a library that the old module imported.
func (e *frontEnd) onEveryVersion(move manifest.Move) bool {
	root := dotted.Root(move.To.Module)
	return !e.resolver.Owns(root) && (syntax.IsStandard(root) || move.To.Name == "" && move.From.Name != "")
}

// oldHome returns where a name or module was before it moved to sym. If several modules had
// it, they only imported it, and it was at sym all along.
func (e *frontEnd) oldHome(sym manifest.Symbol) (manifest.Symbol, bool) {
	if from := e.oldHomes(sym); len(from) > 0 {
		return from[0], len(from) == 1
	}
	for path := sym.Module; path != ""; path = dotted.Parent(path) {
		if from := e.oldHomes(manifest.Symbol{Module: path}); len(from) == 1 && from[0].Name == "" {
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

func (w world) Owns(root string) bool { return w.resolver.Owns(root) || w.isNewModule(root) }

func (w world) Mentions(text string) bool {
	return text != "" && (w.resolver.Lists(text) || w.resolver.IsNewName(text) || w.Owns(dotted.Root(text)))
}

func (w world) Literal(sym manifest.Symbol) []string {
	if host := w.resolver.Host(); host != nil {
		return host.Tree.Literal(sym)
	}
	return nil
}

func (w world) isModule(path string) bool {
	host := w.resolver.Host()
	return len(w.resolver.Names(path)) > 0 || w.isNewModule(path) || w.resolver.Listed(manifest.Symbol{Module: path}) ||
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
		a.Object, a.Foreign = v.To.String(), w.onEveryVersion(v.Move) || v.Both && !w.Owns(dotted.Root(v.To.Module))
	} else if v.Value != "" {
		a.Foreign = true
	} else if moved && !move.Removed() {
		a.Object = move.To.String()
	}
	host, gone := w.resolver.Host(), v.Status == resolve.Moved || v.Status == resolve.Removed
	a.Removed = v.Status == resolve.Removed || moved && move.Removed()
	if host != nil && a.Module && !host.Known {
		a.NeedsImport, a.Attached = host.Tree.NeedsImport(path), w.side != oldSide && host.Tree.IsAttached(path)
	}
	if w.side >= hostSide {
		a.Differs, a.Split, a.Object = true, false, dotted.Last(a.Object)
		if w.side == hostSide && (v.Status == resolve.Missing || gone && !v.Upcoming) {
			a.Presence = eval.Absent
		}
		return a
	}
	_, isTarget := w.oldHome(sym)
	newModule := a.Module && w.isNewModule(path) && !a.Split && (strings.Contains(path, ".") || !w.hasOldModules(path))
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
	case isTarget && (a.Module || len(w.oldHomes(sym)) > 0), v.Status == resolve.Missing:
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
	if sym.Name == "" || w.resolver.Host() != nil || !w.resolver.Lists(sym.Name) || len(w.oldHomes(sym)) > 0 || len(w.resolver.Names(sym.Module)) > 0 {
		return false
	}
	for row := range w.arrivals(sym.Module, false) {
		if w.resolver.Listed(manifest.Symbol{Module: row.From.Module, Name: sym.Name}) {
			return true
		}
	}
	return false
}

// hasOldModules reports whether names have left a top-level package.
func (w world) hasOldModules(root string) bool {
	rows := w.resolver.Rows()
	i, _ := slices.BinarySearchFunc(rows, root, func(m manifest.Move, root string) int { return strings.Compare(m.From.Module, root) })
	return i < len(rows) && dotted.Within(rows[i].From.Module, root)
}

// isUpgraded reports whether the host is known to be from after the moves, so that what it lacks is not to come.
func (world) isUpgraded(host *resolve.Host) bool { return host.Era != resolve.Before }
