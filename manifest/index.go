package manifest

import (
	"slices"
	"sort"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
)

// maxHops bounds a chain. Module rows can lengthen a path for ever without
// repeating it, so not every cycle shows as a repeat.
const maxHops = 100

// Index answers questions about the moves of one language. It is safe for
// concurrent use, and a question whose answer is no allocates nothing.
type Index struct {
	lang Language
	// rows is sorted by From, with one row for each symbol.
	rows   []Move
	digest *Digest
	// roots holds the host's top-level names: true for those that a manifest lists.
	roots     map[string]bool
	kept      map[Symbol]bool
	supported map[string]string
	packages  map[string]string
	// exempt holds the Go packages that a manifest keeps, by the manifest's name.
	exempt map[string][]string
}

func newIndex(lang Language, manifests []*Manifest) (*Index, Problems) {
	x := &Index{
		lang:      lang,
		roots:     map[string]bool{},
		kept:      map[Symbol]bool{},
		supported: map[string]string{},
		exempt:    map[string][]string{},
	}
	for _, m := range slices.Backward(manifests) {
		for _, root := range m.Roots {
			x.roots[root] = true
		}
		for _, sym := range m.Kept {
			x.kept[sym] = true
			if lang == Go && sym.Name == "" {
				x.exempt[m.Name] = append(x.exempt[m.Name], sym.Module)
			}
		}
		for _, way := range m.Supported {
			x.supported[way.For] = way.Use
		}
	}
	var check chainCheck
	x.packages = check.packageNames(manifests)
	if len(manifests) == 1 && manifests[0].digest != nil {
		x.setRows(manifests[0].Moves, manifests[0].digest)
		return x, nil
	}
	rows := check.merge(manifests)
	x.setRows(rows, NewDigest(lang, rows))
	check.findCycles(x, x.rows)
	return x, check.faults
}

func (x *Index) setRows(rows []Move, digest *Digest) {
	x.rows, x.digest = rows, digest
	for _, root := range digest.Roots {
		if !x.roots[root] {
			x.roots[root] = false
		}
	}
}

// Empty reports whether the index has no rows.
func (x *Index) Empty() bool { return len(x.rows) == 0 }

// Rows returns every row, by old module and name. The slice is read-only.
func (x *Index) Rows() []Move { return x.rows }

// Lookup says where sym is now, following moves to the end of their chain.
//
// A row for a name beats the row for its module, and a module's row covers its
// submodules. A Symbol without a Name asks about the module itself. In the
// result From is sym, Source and Line are those of the first row, and Manual,
// Note and Evidence gather what all rows say; MinGo is the highest. A chain that
// ends in a removal is a removal.
func (x *Index) Lookup(sym Symbol) (Move, bool) {
	move, ok := x.hop(sym)
	for hops := 1; ok && !move.Removed(); hops++ {
		next, again := x.hop(move.To)
		if !again {
			break
		}
		if hops == maxHops {
			// Chain follows each row's own symbol, and could miss a cycle that only a longer path enters.
			move.Manual, move.Note = true, joinText(move.Note, "its chain of moves does not end")
			break
		}
		switch {
		case next.Removed():
			move.Import = ""
		case move.Import != "":
			move.Import = next.To.Module + strings.TrimPrefix(move.Import, move.To.Module)
		default:
			move.Import = next.Import
		}
		move.followGo(next)
		move.To, move.Unsure = next.To, next.Unsure
		move.Manual = move.Manual || next.Manual
		move.Note = joinText(move.Note, next.Note)
		move.Evidence = joinText(move.Evidence, next.Evidence)
	}
	return move, ok
}

// Hops returns the single moves that [Index.Lookup] joins, in order.
func (x *Index) Hops(sym Symbol) []Move {
	var hops []Move
	for move, ok := x.hop(sym); ok && len(hops) < maxHops; move, ok = x.hop(move.To) {
		hops = append(hops, move)
	}
	return hops
}

// hop returns the row that covers sym, as it applies to sym.
func (x *Index) hop(sym Symbol) (Move, bool) {
	row, to := x.step(sym)
	if row == nil {
		return Move{}, false
	}
	move := *row
	move.From, move.To = sym, to
	return move, true
}

// step returns the row that covers sym, if any, and where it sends sym.
func (x *Index) step(sym Symbol) (*Move, Symbol) {
	if row := x.row(sym); row != nil {
		return row, row.To
	}
	for parent := sym.Module; parent != ""; {
		if row, _ := x.digest.module(x.rows, parent); row != nil {
			switch below := sym.Module[len(parent):]; {
			case x.lang == Go && isMajorVersion(below):
				// example.com/m/v3 is another module, not a package of example.com/m.
			case x.isExempt(sym.Module, row):
			case row.Removed():
				return row, Symbol{}
			case x.lang.within(row.To.Module, parent) && x.lang.within(sym.Module, row.To.Module):
				// The module moved into a part of itself, and sym is there already.
			default:
				return row, Symbol{row.To.Module + below, sym.Name}
			}
		}
		parent = parent[:max(strings.LastIndex(parent, x.lang.separator()), 0)]
	}
	return nil, Symbol{}
}

// isExempt reports whether the manifest of a package's row keeps the sub-package at path.
func (x *Index) isExempt(path string, row *Move) bool {
	for _, kept := range x.exempt[row.Source] {
		if Go.within(path, kept) && Go.within(kept, row.From.Module) {
			return true
		}
	}
	return false
}

// isMajorVersion reports whether the first element of "/v2/..." is the suffix of a Go module.
func isMajorVersion(below string) bool {
	rest, ok := strings.CutPrefix(below, "/v")
	digits, _, _ := strings.Cut(rest, "/")
	return ok && digits != "" && digits != "1" && digits[0] != '0' && strings.Trim(digits, "0123456789") == ""
}

// row returns the row whose From is exactly sym, or nil.
func (x *Index) row(sym Symbol) *Move {
	whole, names := x.digest.module(x.rows, sym.Module)
	if sym.Name == "" {
		return whole
	}
	i, found := sort.Find(len(names), func(i int) int { return strings.Compare(sym.Name, names[i].From.Name) })
	if !found {
		return nil
	}
	return &names[i]
}

// PackageName returns the name of the Go package at an import path, if a manifest states it.
func (x *Index) PackageName(path string) (string, bool) {
	name, ok := x.packages[path]
	return name, ok
}

// Listed reports whether a row names exactly sym, and not merely its module.
func (x *Index) Listed(sym Symbol) bool { return x.row(sym) != nil }

// Names returns the rows for the names of an old module, by name, as they are
// written: only [Index.Lookup] follows chains. The slice is read-only.
func (x *Index) Names(module string) []Move {
	_, names := x.digest.module(x.rows, module)
	return names
}

// Lists reports whether some row is about a name so spelt, or about a whole module whose dotted path ends so.
func (x *Index) Lists(word string) bool { return x.digest.hasWord(x.rows, word) }

// Owns reports whether root is a top-level name of the host: one that a
// manifest lists under "roots", or the first part of an old module.
func (x *Index) Owns(root string) bool {
	_, ok := x.roots[root]
	return ok
}

// Private reports whether a manifest lists root under "roots". It thereby says
// that private names below root may have moved without a row.
func (x *Index) Private(root string) bool { return x.roots[root] }

// Kept reports whether sym is known to work still: one manifest lists it under
// "kept", and none moves it.
func (x *Index) Kept(sym Symbol) bool {
	if !x.kept[sym] {
		return false
	}
	row, _ := x.step(sym)
	return row == nil
}

// Supported returns the supported way to do what the internal at a dotted path
// does. The entry for the longest prefix of the path counts.
func (x *Index) Supported(path string) (string, bool) {
	for ; path != ""; path = dotted.Parent(path) {
		if use, ok := x.supported[path]; ok {
			return use, true
		}
	}
	return "", false
}
