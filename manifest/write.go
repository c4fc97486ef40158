package manifest

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// YAML returns the manifest in our format, made for review: one sorted row to a
// line, so that equal manifests give equal bytes and a change is a small diff.
func (m *Manifest) YAML() []byte {
	var b bytes.Buffer
	// Go's quoting is valid in YAML, and leaves no text for YAML to interpret.
	fmt.Fprintf(&b, "version: %d\nname: %q\nlanguage: %s\n", formatVersion, m.Name, m.Language)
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
	byPath := func(a, b Replacement) int { return cmp.Compare(a.For, b.For) }
	writeList(&b, "supported", slices.SortedStableFunc(slices.Values(m.Supported), byPath), func(way Replacement) string {
		return fmt.Sprintf("{for: %q, use: %q}", way.For, way.Use)
	})
	writeList(&b, "kept", slices.SortedFunc(slices.Values(m.Kept), compareSymbols), func(sym Symbol) string {
		return strconv.Quote(sym.Spec())
	})
	writePackages(&b, m.Packages)
	writeList(&b, "moves", sorted(m.Moves), yamlRow)
	if len(m.Moves) == 0 {
		b.WriteString("moves: []\n")
	}
	return b.Bytes()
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

func yamlRow(m Move) string {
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
	text("go", m.MinGo)
	text("needs", m.Needs)
	text("since", m.Since)
	flag("module", needsModuleMark(m))
	text("import", m.Import)
	flag("manual", m.Manual)
	flag("unsure", m.Unsure)
	text("note", m.Note)
	text("corrects", m.Corrects)
	text("evidence", m.Evidence)
	return "{" + strings.Join(fields, ", ") + "}"
}
