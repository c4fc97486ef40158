package report

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

const (
	ellipsis = "..."
	// minSourceWidth keeps an excerpt useful on a very narrow terminal.
	minSourceWidth = 30
)

// source prints the line of a finding, cut to the terminal, with a marker below.
func (p *Printer) source(f *finding.Finding) {
	if strings.TrimSpace(f.Source) == "" {
		return
	}
	number := strconv.Itoa(cmp.Or(f.CellLine, f.Line))
	gutter := Indent + number + " | "
	room := max(p.Width-len(gutter), minSourceWidth)

	before, rest := cutAfter(strings.TrimRight(f.Source, " \t\r\n"), cmp.Or(f.CellColumn, f.Column)-1)
	marked, after := cutAfter(rest, max(utf8.RuneCountInString(f.Covered), 1))
	before = strings.TrimLeft(before, " \t")
	before, marked, after = fit(visible(before), visible(marked), visible(after), room)

	p.Line(p.Paint(Dim, gutter), before, marked, after)
	p.Line(p.Paint(Dim, Indent+strings.Repeat(" ", len(number))+" | "),
		strings.Repeat(" ", DisplayWidth(before)),
		p.Paint(severityColor(f.Severity), strings.Repeat("^", max(DisplayWidth(marked), 1))))
}

// cutAfter splits s after n characters.
func cutAfter(s string, n int) (head, tail string) {
	for i := range s {
		if n <= 0 {
			return s[:i], s[i:]
		}
		n--
	}
	return s, ""
}

// visible escapes source text, but shows a tab as the blank that it is.
func visible(source string) string {
	return printable(strings.ReplaceAll(source, "\t", Indent))
}

// fit shortens a line to room columns. The marked part is cut last.
func fit(before, marked, after string, room int) (string, string, string) {
	if DisplayWidth(before)+DisplayWidth(marked)+DisplayWidth(after) <= room {
		return before, marked, after
	}
	marked = KeepStart(marked, room-2*len(ellipsis))
	room -= DisplayWidth(marked)
	before = keepEnd(before, room-min(DisplayWidth(after), max(room/3, len(ellipsis))))
	return before, marked, KeepStart(after, room-DisplayWidth(before))
}

// KeepStart cuts the end off s, if it is wider than room.
func KeepStart(s string, room int) string {
	if DisplayWidth(s) <= room {
		return s
	}
	used := len(ellipsis)
	for i, r := range s {
		if used += runeWidth(r); used > room {
			return s[:i] + ellipsis
		}
	}
	return s
}

// keepEnd cuts the start off s, if it is wider than room.
func keepEnd(s string, room int) string {
	excess := DisplayWidth(s) - room
	if excess <= 0 {
		return s
	}
	for excess += len(ellipsis); excess > 0 && s != ""; {
		r, size := utf8.DecodeRuneInString(s)
		s, excess = s[size:], excess-runeWidth(r)
	}
	return ellipsis + s
}

// DisplayWidth returns the terminal columns that escaped text takes.
func DisplayWidth(s string) int {
	n := 0
	for _, r := range s {
		n += runeWidth(r)
	}
	return n
}

func runeWidth(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
