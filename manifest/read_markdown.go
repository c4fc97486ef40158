package manifest

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/hermes-compat/hermes-compat/internal/base/manifesthook"
)

// isMarkdown reports whether text has a Markdown table and is not our YAML,
// whose notes might quote one.
func isMarkdown(text string) bool {
	table := strings.HasPrefix(text, manifesthook.MarkdownMark)
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "moves:") {
			return false
		}
		table = table || isTableRule(line)
	}
	return table
}

// isTableRule recognises the line under a table's header, such as "|---|:--|".
func isTableRule(line string) bool {
	return strings.Trim(line, "|-: \t\n") == "" && strings.Contains(line, "|") && strings.Contains(line, "--")
}

// readMarkdown reads COMPAT_MANIFEST.md: a "### module" heading for each old
// module, and under it a table of name, kind and new location.
func (r *reader) readMarkdown(text string) {
	// In a compatibility block, the mark is on the second line.
	if _, second, _ := strings.Cut(text, "\n"); strings.HasPrefix(text, manifesthook.MarkdownMark) || strings.HasPrefix(second, manifesthook.MarkdownMark) {
		r.failf(1, "this page was written for people and leaves facts out; load the manifest that it was made from")
		return
	}
	var rows []upstreamRow
	announced := map[string]int{}
	module, number := "", 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		if title := strings.TrimLeft(line, "#"); title != line {
			module = ""
			if len(line)-len(title) == len("###") {
				module = plainCell(strings.TrimRight(title, "#"))
			}
			continue
		}
		isRow := strings.HasPrefix(line, "|") || strings.Count(line, "|") >= 2
		if !isRow || isTableRule(line) {
			continue
		}
		switch cells := tableCells(line); {
		case len(cells) >= 3 && strings.EqualFold(cells[0], "name") && strings.EqualFold(cells[1], "kind"):
		case module == "":
			r.readPreamble(cells, number, announced)
		case len(cells) < 3:
			r.failf(number, "this row needs three cells: name, kind and new location")
		case strings.Count(line, "`")%2 != 0:
			r.failf(number, "this row has an unclosed backtick; is the file cut short?")
		default:
			rows = append(rows, upstreamRow{module: module, name: cells[0], kind: cells[1], target: cells[2], line: number})
		}
	}
	if len(rows) == 0 && len(r.faults) == 0 {
		r.failf(0, `no moves found; COMPAT_MANIFEST.md has a "### module" heading over each table of name, kind and new location`)
		return
	}
	if _, rest, ok := strings.Cut(text, "removed on "); ok && len(rest) >= len(time.DateOnly) && isDate(rest[:len(time.DateOnly)]) {
		r.manifest.Removal = rest[:len(time.DateOnly)]
	}
	r.checkCounts(rows, announced)
	r.readUpstream(rows)
}

// readPreamble reads a table row outside any module: the page opens with the
// number of rows of each kind.
func (r *reader) readPreamble(cells []string, line int, announced map[string]int) {
	if len(cells) < 2 {
		return
	}
	if count, err := strconv.Atoi(strings.ReplaceAll(cells[1], ",", "")); err == nil && slices.Contains(upstreamKinds(), cells[0]) {
		announced[cells[0]] = count
	} else if slices.Contains(upstreamKinds(), cells[1]) {
		r.failf(line, `this row has no "### module" heading above it`)
	}
}

// checkCounts notices a page that was cut short, which Markdown's syntax cannot.
func (r *reader) checkCounts(rows []upstreamRow, announced map[string]int) {
	total := 0
	for _, count := range announced {
		total += count
	}
	if len(rows) < total {
		r.warnf(0, "announces %d rows but has %d; is the file cut short?", total, len(rows))
	}
}

func tableCells(line string) []string {
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|")
	for i, cell := range cells {
		cells[i] = plainCell(cell)
	}
	return cells
}

// plainCell strips the space and the backticks around a value.
func plainCell(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool { return r == '`' || unicode.IsSpace(r) })
}
