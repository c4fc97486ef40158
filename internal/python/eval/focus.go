package eval

import (
	"slices"
	"sort"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A focus says which code can have to do with the difference between two versions, so that the rest need not be followed.
//
// It goes by names. An import of something that differs is a lead. So is each mention of what it binds,
// of a function that holds a lead, and of a global or attribute that is set near one. In a large
// program that would take in everything, so there the nearest mentions must do.
type focus struct {
	program   Program
	good, bad World
	// leads holds the offsets of each file's leads, in order.
	leads map[*Source][]int
}

func newFocus(program Program, good, bad World) *focus {
	f := &focus{program, good, bad, map[*Source][]int{}}
	f.spread(program.Roots())
	return f
}

// covers reports whether there is a lead between two offsets of a file.
func (f *focus) covers(source *Source, start, end int) bool {
	leads, ok := f.leads[source]
	if !ok {
		f.spread([]*Source{source})
		leads = f.leads[source]
	}
	i := sort.SearchInts(leads, start)
	return i < len(leads) && leads[i] < end
}

// differs reports whether a dotted path is something that only one version has, or a module with such names,
// and whether it is the bad version that lacks them.
func (f *focus) differs(module, name string) (differs, breaks bool) {
	if !f.bad.Owns(dotted.Root(module)) {
		return false, false
	}
	sym := manifest.Symbol{Module: module, Name: name}
	if f.bad.Describes(sym) {
		return true, true
	}
	good, bad := f.good.Lookup(sym), f.bad.Lookup(sym)
	return good.Presence != bad.Presence || bad.Split, bad.Split || good.Presence != bad.Presence && bad.Presence == Absent
}

// The mentions of mentions are followed this far in any case, and further while there are few names.
const (
	leastHops = 2
	fewNames  = 100
)

// spread finds the leads of some files that may mention each other's names.
func (f *focus) spread(sources []*Source) {
	var names []string
	seen, round := map[string]int{}, 1 // the hop in which each name is looked for
	done := map[syntax.Node]bool{}
	mention := func(name string) {
		if seen[name] == 0 && name != "" && !syntax.IsDunder(name) {
			seen[name], names = round, append(names, name)
		}
	}
	lead := func(source *Source, n syntax.Node) {
		f.leads[source] = append(f.leads[source], n.Start())
		for ; !n.IsNil() && !done[n]; n = n.Parent() {
			done[n] = true
			switch owner := n.Parent().Parent(); {
			case n.Kind() == syntax.Bases: // each method may use what it inherits
				for def := range n.Parent().Body().Children() {
					f.leads[source] = append(f.leads[source], def.End()-1)
				}
			case n.Kind() == syntax.FunctionDef, n.Kind() == syntax.ClassDef:
				mention(n.Name())
			case n.Parent().Kind() == syntax.Module, n.Parent().Kind() == syntax.Block && (owner.Kind() == syntax.FunctionDef || owner.Kind() == syntax.ClassDef):
				sharedTargets(n, mention)
			}
		}
	}
	// What only the bad version has matters only to code that is followed for another reason.
	path := func(source *Source, n syntax.Node, module, name string) {
		if differs, breaks := f.differs(module, name); breaks {
			lead(source, n)
		} else if differs {
			f.leads[source] = append(f.leads[source], n.Start())
		}
	}
	for _, source := range sources {
		f.leads[source] = nil
		for _, n := range f.program.Suspects(source) {
			lead(source, n)
		}
		for alias := range source.File.Nodes(syntax.Alias) {
			module, name := syntax.ImportedModule(alias), ""
			if alias.Parent().Kind() == syntax.ImportFrom {
				module, name = syntax.ImportedModule(alias.Parent()), strings.TrimSuffix(module, "*")
			}
			path(source, alias, module, name)
		}
		for n := range source.File.Nodes(syntax.String) {
			if raw := n.Text(); len(raw) < longestText && strings.IndexByte(raw, ' ') < 0 {
				if text := strings.Trim(raw, `"'`); (strings.Contains(text, ".") || n.Parent().Kind() == syntax.Call) && syntax.IsDottedName(text) {
					path(source, n, text, "")
				}
			}
		}
	}
	for hop := 1; len(names) > 0 && (hop <= leastHops || len(seen) <= fewNames); hop++ {
		wanted := names
		names = nil
		for _, source := range sources {
			for _, n := range mentions(source.File, wanted, func(name string) bool { return seen[name] == hop }) {
				switch {
				case n.Kind() == syntax.Attribute && n.First().Kind() != syntax.String,
					n.Kind() == syntax.Name && (n.Symbol().Scope() == nil || n.Symbol().Scope().Kind <= syntax.ClassScope),
					n.Kind() == syntax.Ident && n.Parent().Kind() == syntax.Dotted:
					round = hop + 1
					lead(source, n)
				}
			}
		}
	}
	for _, source := range sources {
		slices.Sort(f.leads[source])
	}
}

// mentions returns the nodes of a file that have one of some names. It looks up each name, or reads the file if that is less work.
func mentions(file *syntax.File, names []string, isOne func(string) bool) (found []syntax.Node) {
	if len(names) > len(file.Src)/8 {
		file.Root().Walk(func(n syntax.Node) bool {
			if isOne(n.Name()) {
				found = append(found, n)
			}
			return true
		})
		return found
	}
	for _, name := range names {
		found = slices.AppendSeq(found, file.Named(name))
	}
	return found
}

// sharedTargets gives the names that a statement sets and that other functions can read.
func sharedTargets(stmt syntax.Node, give func(string)) {
	stmt.Walk(func(n syntax.Node) bool {
		switch kind := n.Kind(); {
		case kind == syntax.Alias, kind == syntax.Name && n.Has(syntax.FlagStore):
			if scope := n.Symbol().Scope(); scope != nil && scope.Kind <= syntax.ClassScope {
				give(n.Name())
			}
		case kind == syntax.Attribute && n.Has(syntax.FlagStore) && (n.First().Name() == "self" || n.First().Name() == "cls"):
			give(n.Name())
		}
		return n == stmt || n.Kind() != syntax.FunctionDef && n.Kind() != syntax.ClassDef
	})
}
