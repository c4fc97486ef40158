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
	indexes   map[Language]*Index
}

// Chain joins manifests. Their order does not change where a name ends up. A
// cycle, or two targets for one name, is an error; its type is [Problems].
func Chain(manifests ...*Manifest) (*Set, error) {
	set := &Set{manifests: slices.Clone(manifests), indexes: map[Language]*Index{}}
	byLanguage := map[Language][]*Manifest{}
	for _, m := range manifests {
		byLanguage[m.Language] = append(byLanguage[m.Language], m)
	}
	var faults Problems
	for lang, group := range byLanguage {
		index, found := newIndex(lang, group)
		set.indexes[lang], faults = index, append(faults, found...)
	}
	if len(faults) > 0 {
		return nil, faults.tidy()
	}
	return set, nil
}

// Manifests returns the manifests in the order given to [Chain].
func (s *Set) Manifests() []*Manifest { return s.manifests }

// For returns the index of one language. It is never nil.
func (s *Set) For(lang Language) *Index {
	if index := s.indexes[lang]; index != nil {
		return index
	}
	return &Index{lang: lang, digest: NewDigest(lang, nil)}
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
	}
	c.files = make(map[rowKey]string, len(all))
	for _, m := range slices.Backward(manifests) {
		for i := range m.Moves {
			c.files[keyOf(&m.Moves[i])] = cmp.Or(m.File, m.Name)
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
			here := Problem{File: cmp.Or(m.File, m.Name), Line: pkg.Line}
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
func (c *chainCheck) findCycles(x *Index, rows []Move) {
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
