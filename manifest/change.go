package manifest

import (
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
)

// Change says what happened to a member of a class or type, or to the way in which something is called.
// A manifest that has any is in format 2.
type Change struct {
	// Of is a function, a class, or with the Name "Class.member" a member. It is named where the new version has it.
	Of Symbol
	// From is the old place of a top-level name whose row also moves it. Call is then for calls of From only.
	From Symbol
	// Removed says that a member is gone, and To gives its new name if it has one.
	Removed bool
	To      string
	// Was and Params are the Python parameters before and after, without a method's receiver:
	// "async (a, b=None, *, c=...)". Those of a class are its constructor's. Each may be "".
	Was, Params string
	// Keywords maps the old names of parameters to their new ones.
	Keywords map[string]string
	// Passes lists how the new version calls a method that a subclass may override: "await (_, key=_)".
	Passes []string
	// Abstract says that a subclass must now define the method.
	Abstract bool
	// Returns is the class of what a function gives, or of what an attribute holds, if that class has changes.
	Returns Symbol
	// Call is a template for the new call, in which $1 is the first argument of the old one.
	Call string
	// Value is a template for what a Go struct literal now gives for a field, in which $1 is the old value.
	Value string
	// Manual forbids a rewrite. Note, Evidence, Source and Line are as in a [Move].
	Manual                 bool
	Note, Evidence, Source string
	Line                   int
}

// renamed returns the member under its new name, or zero.
func (c Change) renamed() Symbol {
	if c.To == "" {
		return Symbol{}
	}
	return Symbol{c.Of.Module, dotted.Root(c.Of.Name) + "." + c.To}
}

// changeIndex finds changes by what they are about.
type changeIndex struct {
	// changes holds those of each top-level name, its members' included.
	changes map[Symbol][]Change
	aliases map[Symbol]Symbol
	// changed holds the modules that have any, and renamed the old names of members.
	changed, renamed map[string]bool
}

func (x *index) indexChanges(changes []Change, aliases map[Symbol]Symbol) {
	x.changeIndex = changeIndex{make(map[Symbol][]Change, len(changes)/4), aliases, map[string]bool{}, map[string]bool{}}
	note := func(module string) {
		if root := dotted.Root(module); x.lang == Python && !x.roots[root] {
			x.roots[root] = false
		}
		for ; module != "" && !x.changed[module]; module = dotted.Parent(module) {
			x.changed[module] = true
		}
	}
	topOf := func(i int) Symbol { return Symbol{changes[i].Of.Module, dotted.Root(changes[i].Of.Name)} }
	for start, end := 0, 0; start < len(changes); start = end {
		top := topOf(start)
		for ; end < len(changes) && topOf(end) == top; end++ {
			if changes[end].To != "" {
				x.renamed[dotted.Last(changes[end].Of.Name)] = true
			}
		}
		// Those of one name mostly stand together, and need no copy.
		run := changes[start:end:end]
		if earlier := x.changes[top]; earlier != nil {
			run = append(earlier, run...)
		}
		x.changes[top] = run
		note(top.Module)
	}
	for alias := range aliases {
		note(alias.Module)
	}
}

// moved returns where the moves leave a top-level name; one that is removed stays where it was.
func (x *index) moved(sym Symbol) Symbol {
	if move, ok := x.Lookup(sym); ok && move.To.Name != "" && !move.To.isMember() {
		return move.To
	}
	return sym
}

// home returns the path under which the changes of a top-level name are kept.
func (x *index) home(sym Symbol) Symbol {
	sym = x.moved(sym)
	if other, ok := x.aliases[sym]; ok {
		return other
	}
	return sym
}

func (x *index) AllChanges() (all []Change) {
	for _, top := range slices.SortedFunc(maps.Keys(x.changes), compareSymbols) {
		all = append(all, x.changes[top]...)
	}
	return all
}

func (x *index) RenamesMember(name string) bool { return x.renamed[name] }

func (x *index) HasChanges(module string) bool { return x.changed[module] }

func (x *index) Changes(sym Symbol) []Change {
	if len(x.changes) == 0 {
		return nil
	}
	if changes := x.changes[sym]; changes != nil {
		return changes
	}
	return x.changes[x.home(sym)]
}

func (x *index) Change(sym Symbol) (Change, bool) {
	top, member, _ := strings.Cut(sym.Name, ".")
	var found Change
	for _, c := range x.Changes(Symbol{sym.Module, top}) {
		// Several old names may lead to one function, each with a call of its own.
		if _, name, _ := strings.Cut(c.Of.Name, "."); name != member {
			continue
		} else if c.From == sym {
			return c, true
		} else if found.Of.IsZero() || c.From.IsZero() {
			found = c
		}
	}
	return found, !found.Of.IsZero()
}
