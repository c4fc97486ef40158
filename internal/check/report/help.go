package report

import (
	"slices"
	"strings"
)

// narrowestColumn is the least room in which a description stands beside its flag or command.
const narrowestColumn = 30

// FitHelp breaks the lines of a help text that are too long for a terminal.
// Usage lines and examples stay whole, so that they can be copied.
func FitHelp(text string, t Terminal) string {
	var fitted strings.Builder
	p := NewPrinter(&fitted, Style{Terminal: t})
	for block := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n\n") {
		p.EndBlock()
		switch lines := strings.Split(block, "\n"); {
		case !t.Interactive(), lines[0] == "Usage:", lines[0] == "Examples:",
			!slices.ContainsFunc(lines, func(line string) bool { return DisplayWidth(line) > t.Width }):
			p.Line(block)
		case len(lines) > 1 && strings.HasPrefix(lines[1], "  "):
			p.Line(lines[0])
			for _, line := range lines[1:] {
				p.entry(line)
			}
		default:
			p.Wrapped("", "", strings.Join(lines, " "))
		}
	}
	_ = p.Flush() // a Builder does not fail
	return fitted.String()
}

// entry prints a line of a list of flags or commands. Its description follows the last gap.
func (p *Printer) entry(line string) {
	column := strings.LastIndex(line, "  ") + len("  ")
	name, description := line[:column], line[column:]
	if strings.TrimSpace(name) == "" { // the longest name of a list may have one blank after it
		column += len(firstWord(description))
		name, description = line[:column], line[column:]
	}
	if p.Width-column >= narrowestColumn {
		p.Wrapped(name, strings.Repeat(" ", column), description)
		return
	}
	p.Line(strings.TrimRight(name, " "))
	p.Wrapped(Indent+Indent, Indent+Indent, description)
}
