package pluginreport

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/report"
)

// Standing is how a plugin fares. The worst is the least.
type Standing int

// The standings.
const (
	Broken Standing = iota
	Unknown
	Later
	Sound
)

// An Overview opens a report: a line for each plugin, and the one command to run.
type Overview struct {
	Lines []Line
	// Assumed says that no Hermes was read, so that nothing is known to be broken today.
	Assumed bool
	// Note, if set, comes before Next.
	Note string
	Next report.Step
}

// A Line is what an overview says of one plugin.
type Line struct {
	Name, Text string
	Standing   Standing
	// Idle says that the plugin is not in use, and Rank orders the rest of one standing, the worst first.
	Idle bool
	Rank int
}

// Compare orders lines, the worst first.
func (l Line) Compare(other Line) int {
	if l.Standing == other.Standing && l.Idle != other.Idle {
		if l.Idle {
			return 1
		}
		return -1
	}
	return cmp.Or(cmp.Compare(l.Standing, other.Standing), cmp.Compare(l.Rank, other.Rank))
}

// Print prints the lines under a heading for each standing.
func (o *Overview) Print(p *report.Printer) {
	const widestName = 26 // a longer one shifts only its own line
	headings := [...]string{"Broken now", "Not known to work", "Will break when you update Hermes", "No broken import found"}
	colors := [...]report.Color{report.Red, report.Yellow, report.Yellow, report.Green}
	if o.Assumed {
		headings[Broken] = "Broken on a current Hermes"
	}
	lines, width := slices.SortedStableFunc(slices.Values(o.Lines), Line.Compare), 0
	for _, l := range lines {
		if w := report.DisplayWidth(report.Escape(l.Name)); w <= widestName {
			width = max(width, w)
		}
	}
	for i, l := range lines {
		if i == 0 || l.Standing != lines[i-1].Standing {
			p.Line(p.Paint(colors[l.Standing], headings[l.Standing]+":"))
		}
		name := report.Escape(l.Name)
		gap := strings.Repeat(" ", max(width-report.DisplayWidth(name), 0)+2)
		p.Wrapped("  ", report.Indent+"  ", strings.TrimRight(p.Paint(report.Bold, name)+gap+report.Escape(l.Text), " "))
	}
	p.EndBlock()
	p.Sentence(o.Note)
	p.Sentence(o.Next.Lead)
	if len(o.Next.Command) > 0 {
		p.Command(o.Next.Command)
	}
	p.EndBlock()
}
