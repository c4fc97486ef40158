package report

import (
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
func (p *printer) source(f *finding.Finding) {
	if strings.TrimSpace(f.Source) == "" {
		return
	}
	number := strconv.Itoa(f.Line)
	gutter := indent + number + " | "
	room := max(p.Width-len(gutter), minSourceWidth)

	before, rest := cutAfter(strings.TrimRight(f.Source, " \t\r\n"), f.Column-1)
	marked, after := cutAfter(rest, max(f.Width, 1))
	before = strings.TrimLeft(before, " \t")
	before, marked, after = fit(visible(before), visible(marked), visible(after), room)

	p.line(p.paint(dim, gutter), before, marked, after)
	p.line(p.paint(dim, indent+strings.Repeat(" ", len(number))+" | "),
		strings.Repeat(" ", displayWidth(before)),
		p.paint(severityColor(f.Severity), strings.Repeat("^", max(displayWidth(marked), 1))))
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
	return printable(strings.ReplaceAll(source, "\t", indent))
}

// fit shortens a line to room columns. The marked part is cut last.
func fit(before, marked, after string, room int) (string, string, string) {
	if displayWidth(before)+displayWidth(marked)+displayWidth(after) <= room {
		return before, marked, after
	}
	marked = keepStart(marked, room-2*len(ellipsis))
	room -= displayWidth(marked)
	before = keepEnd(before, room-min(displayWidth(after), max(room/3, len(ellipsis))))
	return before, marked, keepStart(after, room-displayWidth(before))
}

// keepStart cuts the end off s, if it is wider than room.
func keepStart(s string, room int) string {
	if displayWidth(s) <= room {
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
	excess := displayWidth(s) - room
	if excess <= 0 {
		return s
	}
	for excess += len(ellipsis); excess > 0 && s != ""; {
		r, size := utf8.DecodeRuneInString(s)
		s, excess = s[size:], excess-runeWidth(r)
	}
	return ellipsis + s
}

// displayWidth returns the terminal columns that escaped text takes.
func displayWidth(s string) int {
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
