package manifest

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/template"
)

// maxHops bounds a chain. Module rows can lengthen a path for ever without
// repeating it, so not every cycle shows as a repeat.
const maxHops = 100

// index answers questions about the moves of one language. Its exported methods
// are those of moveset.Index, and are described there.
type index struct {
	lang Language
	// rows is sorted by From, with one row for each symbol.
	rows   []Move
	digest *digest
	// roots holds the host's top-level names: true for those that a manifest lists.
	roots map[string]bool
	// rootLengths has, by their first byte, a bit for the length of each. It spares most look-ups.
	rootLengths [256]uint16
	// umbrellas are those of the manifests, each with a dot at its end.
	umbrellas []string
	kept      func() map[Symbol]bool
	supported map[string]string
	packages  map[string]string
	// exempt holds the Go packages that a manifest keeps, by the manifest's name.
	exempt map[string][]string
	changeIndex
}

func newIndex(lang Language, manifests []*Manifest) (*index, Problems) {
	x := &index{
		lang:      lang,
		roots:     map[string]bool{},
		supported: map[string]string{},
		exempt:    map[string][]string{},
	}
	for _, m := range slices.Backward(manifests) {
		if m.Umbrella != "" {
			x.umbrellas = append(x.umbrellas, m.Umbrella+".")
		}
		for _, root := range m.Roots {
			x.roots[root] = true
		}
		for _, sym := range m.Kept {
			if lang == Go && sym.Name == "" {
				x.exempt[m.source()] = append(x.exempt[m.source()], sym.Module)
			}
		}
		for _, way := range m.Supported {
			x.supported[way.For] = way.Use
		}
	}
	x.kept = sync.OnceValue(func() map[Symbol]bool {
		kept := map[Symbol]bool{}
		for _, m := range manifests {
			for _, sym := range m.Kept {
				kept[sym] = true
			}
		}
		return kept
	})
	var check chainCheck
	x.packages = check.packageNames(manifests)
	if len(manifests) == 1 && manifests[0].digest != nil {
		x.setRows(manifests[0].Moves, manifests[0].digest)
		x.indexChanges(manifests[0].Changes, manifests[0].Aliases)
		return x, nil
	}
	rows := check.merge(manifests)
	x.setRows(rows, newDigest(lang, rows))
	check.findCycles(x, x.rows)
	x.aliases = check.mergeAliases(x, manifests)
	x.indexChanges(check.mergeChanges(x, manifests), x.aliases)
	return x, check.faults
}

func (x *index) setRows(rows []Move, digest *digest) {
	x.rows, x.digest = rows, digest
	for _, root := range digest.Roots {
		if !x.roots[root] {
			x.roots[root] = false
		}
	}
	for root := range x.roots {
		if root != "" {
			x.rootLengths[root[0]] |= 1 << (len(root) & 15)
		}
	}
}

func (x *index) Empty() bool { return len(x.rows)+len(x.changes) == 0 }

func (x *index) Rows() []Move { return x.rows }

func (x *index) Lookup(sym Symbol) (Move, bool) {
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
		move.Both, move.Positional = false, strings.TrimSpace(move.Positional+" "+next.Positional) // the oldest version may lack the last target
		if next.Value != "" && (next.From.Module == sym.Module || template.IsNumber(strings.TrimPrefix(next.Value, "-"))) {
			move.Value = next.Value
		}
		move.Manual = move.Manual || next.Manual
		move.Note = joinText(move.Note, next.Note)
		move.Evidence = joinText(move.Evidence, next.Evidence)
	}
	return move, ok
}

func (x *index) Hops(sym Symbol) []Move {
	var hops []Move
	for move, ok := x.hop(sym); ok && len(hops) < maxHops; move, ok = x.hop(move.To) {
		hops = append(hops, move)
	}
	return hops
}

// hop returns the row that covers sym, as it applies to sym.
func (x *index) hop(sym Symbol) (Move, bool) {
	row, to := x.step(sym)
	if row == nil {
		return Move{}, false
	}
	move := *row
	move.From, move.To = sym, to
	return move, true
}

// step returns the row that covers sym, if any, and where it sends sym.
func (x *index) step(sym Symbol) (*Move, Symbol) {
	row, to := x.stepAsSpelt(sym)
	if umbrella, bare := x.cutUmbrella(sym.Module); row == nil && umbrella != "" {
		// Only the root that the code spells so is known to be under the umbrella yet.
		if row, to = x.stepAsSpelt(Symbol{bare, sym.Name}); dotted.Root(to.Module) == dotted.Root(bare) {
			to.Module = umbrella + to.Module
		}
	}
	return row, to
}

// cutUmbrella splits a module's path after the umbrella that it starts with, if any.
func (x *index) cutUmbrella(module string) (umbrella, bare string) {
	for _, umbrella := range x.umbrellas {
		if bare, ok := strings.CutPrefix(module, umbrella); ok {
			return umbrella, bare
		}
	}
	return "", module
}

func (x *index) stepAsSpelt(sym Symbol) (*Move, Symbol) {
	if row := x.row(sym); row != nil {
		return row, row.To
	}
	for parent := sym.Module; parent != ""; {
		if row := x.row(Symbol{Module: parent}); row != nil {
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
func (x *index) isExempt(path string, row *Move) bool {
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
func (x *index) row(sym Symbol) *Move {
	if !x.digest.mayHaveWord(cmp.Or(sym.Name, sym.Module)) {
		return nil
	}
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

func (x *index) PackageName(path string) (string, bool) {
	name, ok := x.packages[path]
	return name, ok
}

func (x *index) Listed(sym Symbol) bool {
	umbrella, bare := x.cutUmbrella(sym.Module)
	return x.row(sym) != nil || umbrella != "" && x.row(Symbol{bare, sym.Name}) != nil
}

func (x *index) Names(module string) []Move {
	_, names := x.digest.module(x.rows, module)
	if umbrella, bare := x.cutUmbrella(module); len(names) == 0 && umbrella != "" {
		_, names = x.digest.module(x.rows, bare)
	}
	return names
}

func (x *index) Into(module string, orBelow bool) []int32 {
	d := x.digest
	first, _ := slices.BinarySearch(d.Homes, module)
	end := first
	for end < len(d.Homes) && (d.Homes[end] == module || orBelow && dotted.Within(d.Homes[end], module)) {
		end++
	}
	return d.Arrivals[d.HomeStarts[first]:d.HomeStarts[end]]
}

func (x *index) IsNewName(name string) bool {
	_, found := slices.BinarySearch(x.digest.Renamed, name)
	return found
}

func (x *index) Lists(word string) bool { return x.digest.hasWord(x.rows, word) }

func (x *index) Owns(root string) bool {
	if root != "" && x.rootLengths[root[0]]>>(len(root)&15)&1 == 0 {
		return false
	}
	_, ok := x.roots[root]
	return ok
}

func (x *index) Private(root string) bool { return x.roots[root] }

func (x *index) Kept(sym Symbol) bool {
	if !x.kept()[sym] {
		return false
	}
	row, _ := x.step(sym)
	return row == nil
}

func (x *index) Supported(path string) (string, bool) {
	for ; path != ""; path = dotted.Parent(path) {
		if use, ok := x.supported[path]; ok {
			return use, true
		}
	}
	return "", false
}
