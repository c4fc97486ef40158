package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Set is a chain of manifests: a name that one moves, another may move again.
// It is safe for concurrent use.
type Set struct {
	manifests []*Manifest
	indexes   map[Language]*index
}

// Chain joins manifests. Their order does not change where a name ends up.
//
// It holds each to the rules of the file format, so a program may build or
// change a manifest first; it must not change one that is in a set. A cycle, or
// two targets for one name, is an error too. The error is a [Problems].
func Chain(manifests ...*Manifest) (*Set, error) {
	var faults Problems
	byLanguage := map[Language][]*Manifest{}
	for i, m := range manifests {
		if m == nil {
			faults = append(faults, Problem{File: fmt.Sprint("manifest ", i+1), Message: "is nil; check the error of Load or Parse"})
			continue
		}
		faults = append(faults, validate(m)...)
		byLanguage[m.Language] = append(byLanguage[m.Language], m)
	}
	if len(faults) > 0 {
		return nil, faults.tidy()
	}
	set := &Set{manifests: slices.Clone(manifests), indexes: map[Language]*index{}}
	for lang, group := range byLanguage {
		x, found := newIndex(lang, group)
		set.indexes[lang], faults = x, append(faults, found...)
	}
	if len(faults) > 0 {
		return nil, faults.tidy()
	}
	return set, nil
}

// Lookup says where sym is now, following moves to the end of their chain, and
// reports whether it moved at all.
//
// A row for a name beats the row for its module, and a module's row covers its
// submodules. A Symbol without a Name asks about the module itself. In the
// result From is sym, Source and Line are those of the first row, and Manual,
// Note and Evidence gather what all rows say; MinGo is the highest. A chain that
// ends in a removal is a removal.
func (s *Set) Lookup(lang Language, sym Symbol) (Move, bool) {
	if x := s.indexes[lang]; x != nil {
		return x.Lookup(sym)
	}
	return Move{}, false
}

// Manifests returns the manifests in the order given to [Chain].
func (s *Set) Manifests() []*Manifest { return slices.Clone(s.manifests) }

// index returns the index of one language. It is never nil.
func (s *Set) index(lang Language) *index {
	if x := s.indexes[lang]; x != nil {
		return x
	}
	return &index{lang: lang, digest: newDigest(lang, nil)}
}

// chainCheck finds what is wrong with the manifests of one language taken together.
type chainCheck struct {
	// files says where each row is written; rows themselves know only their manifest's name.
	files  map[rowKey]string
	faults Problems
}

type rowKey struct {
	from, to Symbol
	line     int
}

func keyOf(m *Move) rowKey { return rowKey{m.From, m.To, m.Line} }

// merge returns the rows of all manifests in order, one for each symbol.
func (c *chainCheck) merge(manifests []*Manifest) []Move {
	var all []Move
	for _, m := range manifests {
		all = append(all, m.Moves...)
		for i := len(all) - len(m.Moves); i < len(all); i++ {
			all[i].Source = m.source()
		}
	}
	c.files = make(map[rowKey]string, len(all))
	for _, m := range slices.Backward(manifests) {
		for i := range m.Moves {
			c.files[keyOf(&m.Moves[i])] = m.place()
		}
	}
	merged := all[:0]
	for _, row := range sorted(all) {
		if len(merged) == 0 || merged[len(merged)-1].From != row.From {
			merged = append(merged, row)
			continue
		}
		first := &merged[len(merged)-1]
		if first.To != row.To || first.TypeArgs != row.TypeArgs {
			c.failf(&row, "%s has two targets: %s here, and %s at %s; keep one of the two",
				row.From.Spec(), describeTarget(row), describeTarget(*first), c.at(first).Position())
			continue
		}
		// The rows agree, and the more careful one counts.
		first.Manual = first.Manual || row.Manual
		first.Unsure = first.Unsure || row.Unsure
		first.Both, first.Positional = first.Both && row.Both, strings.TrimSpace(first.Positional+" "+row.Positional)
		if first.Value != row.Value {
			first.Value, first.Both = "", false
		}
		first.Note = joinText(first.Note, row.Note)
		first.Import = cmp.Or(first.Import, row.Import)
		first.MinGo = laterGo(first.MinGo, row.MinGo)
		first.Needs = laterNeeds(first.Needs, row.Needs, row.To.Module)
		first.addSince(row.Since)
	}
	return merged
}

// packageNames returns the names of Go packages by path.
func (c *chainCheck) packageNames(manifests []*Manifest) map[string]string {
	names, places := map[string]string{}, map[string]Problem{}
	for _, m := range manifests {
		for _, pkg := range m.Packages {
			here := Problem{File: m.place(), Line: pkg.Line}
			if first, ok := names[pkg.Path]; !ok {
				names[pkg.Path], places[pkg.Path] = pkg.Name, here
			} else if first != pkg.Name {
				here.Message = fmt.Sprintf("the package %s has two names: %s here, and %s at %s; keep one of the two",
					pkg.Path, pkg.Name, first, places[pkg.Path].Position())
				c.faults = append(c.faults, here)
			}
		}
	}
	return names
}

// findCycles follows every row to its end, and reports each cycle once.
func (c *chainCheck) findCycles(x *index, rows []Move) {
	reported := map[*Move]bool{}
	var path []Symbol
	var used []*Move
	for i := range rows {
		path, used = append(path[:0], rows[i].From), used[:0]
		for {
			row, to := x.step(path[len(path)-1])
			if row == nil || to.IsZero() || reported[row] {
				break
			}
			start := slices.Index(path, to)
			path, used = append(path, to), append(used, row)
			if start < 0 && len(used) <= maxHops {
				continue
			}
			if start >= 0 {
				c.failf(row, "this row closes a cycle: %s; remove one of its rows", describePath(path[start:]))
			} else {
				c.failf(used[0], "this row starts a cycle, or a chain of more than %d moves: %s -> ...", maxHops, describePath(path[:4]))
			}
			for _, row := range used {
				reported[row] = true
			}
			break
		}
	}
}

func (c *chainCheck) at(row *Move) Problem { return Problem{File: c.files[keyOf(row)], Line: row.Line} }

func (c *chainCheck) failf(row *Move, format string, args ...any) {
	problem := c.at(row)
	problem.Message = fmt.Sprintf(format, args...)
	c.faults = append(c.faults, problem)
}

func describeTarget(m Move) string {
	if m.Removed() {
		return "none (removed)"
	}
	return m.To.Spec() + m.brackets()
}

func describePath(path []Symbol) string {
	specs := make([]string, len(path))
	for i, sym := range path {
		specs[i] = sym.Spec()
	}
	return strings.Join(specs, " -> ")
}

// joinText adds a remark to earlier ones, unless they already hold it.
func joinText(earlier, remark string) string {
	switch {
	case earlier == "":
		return remark
	case remark == "" || strings.Contains("; "+earlier+"; ", "; "+remark+"; "):
		return earlier
	}
	return earlier + "; " + remark
}
