package manifest

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// YAML returns the manifest in our format, made for review: one sorted row to a
// line, so that equal manifests give equal bytes and a change is a small diff.
func (m *Manifest) YAML() []byte {
	var b bytes.Buffer
	// Go's quoting is valid in YAML, and leaves no text for YAML to interpret.
	fmt.Fprintf(&b, "version: %d\nname: %q\nlanguage: %s\n", m.format(), m.Name, m.Language)
	if m.Removal != "" {
		fmt.Fprintf(&b, "removal: %s\n", m.Removal)
	}
	if m.LayerRemoved {
		b.WriteString("layer_removed: true\n")
	}
	for _, field := range [][2]string{
		{"deprecated_in", string(m.DeprecatedIn)}, {"supported_through", string(m.SupportedThrough)}, {"removed_in", string(m.RemovedIn)},
		{"guide", m.Guide}, {"description", m.Description}, {"credit", m.Credit},
	} {
		if field[1] != "" {
			fmt.Fprintf(&b, "%s: %q\n", field[0], field[1])
		}
	}
	writeList(&b, "roots", slices.Sorted(slices.Values(m.Roots)), strconv.Quote)
	if m.Umbrella != "" {
		fmt.Fprintf(&b, "umbrella: %q\n", m.Umbrella)
	}
	byPath := func(a, b Replacement) int { return cmp.Compare(a.For, b.For) }
	writeList(&b, "supported", slices.SortedStableFunc(slices.Values(m.Supported), byPath), func(way Replacement) string {
		return fmt.Sprintf("{for: %q, use: %q}", way.For, way.Use)
	})
	writeList(&b, "kept", slices.SortedFunc(slices.Values(m.Kept), compareSymbols), func(sym Symbol) string {
		return strconv.Quote(sym.Spec())
	})
	writePackages(&b, m.Packages)
	if len(m.Aliases) > 0 {
		b.WriteString("aliases:\n")
	}
	for _, alias := range slices.SortedFunc(maps.Keys(m.Aliases), compareSymbols) {
		fmt.Fprintf(&b, "  %q: %q\n", alias.Spec(), m.Aliases[alias].Spec())
	}
	rows := m.rows()
	writeList(&b, "moves", rows, yamlRow)
	if len(rows) == 0 {
		b.WriteString("moves: []\n")
	}
	return b.Bytes()
}

// format returns the oldest version of the format that can hold m.
func (m *Manifest) format() int {
	if len(m.Changes)+len(m.Aliases) > 0 || m.Umbrella != "" || slices.ContainsFunc(m.Moves, func(move Move) bool { return move.To.isMember() || move.hasPythonKeys() }) {
		return 2
	}
	return 1
}

// fileRow is one line under "moves".
type fileRow struct {
	move   Move
	change *Change
}

// rows returns the moves and changes in the order of the file. A change that came with a move shares its line.
func (m *Manifest) rows() []fileRow {
	rows := make([]fileRow, 0, len(m.Moves)+len(m.Changes))
	at := map[[2]Symbol]int{}
	for i, move := range m.Moves {
		rows, at[[2]Symbol{move.From, move.To}] = append(rows, fileRow{move: move}), i
	}
	for _, c := range m.Changes {
		i, ok := at[[2]Symbol{c.From, c.Of}]
		if !ok || rows[i].change != nil {
			move := Move{From: c.Of, To: c.renamed()}
			if !c.From.IsZero() {
				move = Move{From: c.From, To: c.Of}
			}
			i, rows = len(rows), append(rows, fileRow{move: move})
		}
		move := &rows[i].move
		move.Manual, move.Note, move.Evidence = move.Manual || c.Manual, joinText(move.Note, c.Note), joinText(move.Evidence, c.Evidence)
		rows[i].change = &c
	}
	slices.SortStableFunc(rows, func(a, b fileRow) int { return compareSymbols(a.move.From, b.move.From) })
	return rows
}

// changeFields returns the keys that only a change has.
func changeFields(c *Change) []string {
	var fields, keywords, passes []string
	add := func(key, value string, set bool) {
		if set {
			fields = append(fields, key+": "+value)
		}
	}
	for _, old := range slices.Sorted(maps.Keys(c.Keywords)) {
		keywords = append(keywords, fmt.Sprintf("%q: %q", old, c.Keywords[old]))
	}
	for _, call := range c.Passes {
		passes = append(passes, strconv.Quote(call))
	}
	add("was", strconv.Quote(c.Was), c.Was != "")
	add("params", strconv.Quote(c.Params), c.Params != "")
	add("keywords", "{"+strings.Join(keywords, ", ")+"}", keywords != nil)
	add("passes", "["+strings.Join(passes, ", ")+"]", passes != nil)
	add("abstract", "true", c.Abstract)
	add("returns", strconv.Quote(c.Returns.Spec()), !c.Returns.IsZero())
	add("call", strconv.Quote(c.Call), c.Call != "")
	add("value", strconv.Quote(c.Value), c.Value != "")
	// A row without "to" and without these keys is a removal, so "removed" is written where that would mislead.
	add("removed", strconv.FormatBool(c.Removed), c.To == "" && c.Removed == (fields != nil))
	return fields
}

func writeList[T any](b *bytes.Buffer, key string, entries []T, format func(T) string) {
	if len(entries) > 0 {
		b.WriteString(key + ":\n")
	}
	for _, entry := range entries {
		b.WriteString("  - " + format(entry) + "\n")
	}
}

func writePackages(b *bytes.Buffer, packages []Package) {
	if len(packages) > 0 {
		b.WriteString("packages:\n")
	}
	for _, pkg := range slices.SortedFunc(slices.Values(packages), func(a, b Package) int { return cmp.Compare(a.Path, b.Path) }) {
		fmt.Fprintf(b, "  %q: %q\n", pkg.Path, pkg.Name)
	}
}

func yamlRow(row fileRow) string {
	m := row.move
	var fields []string
	text := func(key, value string) {
		if value != "" {
			fields = append(fields, key+": "+strconv.Quote(value))
		}
	}
	flag := func(key string, set bool) {
		if set {
			fields = append(fields, key+": true")
		}
	}
	text("from", m.From.Spec())
	text("to", m.To.Spec()+m.brackets())
	text("value", m.Value)
	text("go", m.MinGo)
	text("needs", m.Needs)
	text("since", m.Since)
	flag("module", needsModuleMark(m))
	text("import", m.Import)
	if row.change != nil {
		fields = append(fields, changeFields(row.change)...)
	}
	flag("manual", m.Manual)
	flag("unsure", m.Unsure)
	flag("both", m.Both)
	if m.Positional != "" {
		fields = append(fields, `positional: ["`+strings.ReplaceAll(m.Positional, " ", `", "`)+`"]`)
	}
	text("note", m.Note)
	text("corrects", m.Corrects)
	text("evidence", m.Evidence)
	return "{" + strings.Join(fields, ", ") + "}"
}
