package pluginreport

import (
	"io"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
)

// Installed is a report on the plugins of an installation.
type Installed struct {
	Overview *Overview
	// Caveat, if set, qualifies every verdict.
	Caveat string
	// Total holds the findings of all plugins together, for the summary.
	Total *report.Report
	// Homes are the folders that were searched.
	Homes   []string
	Plugins []InstalledPlugin
	// Warnings are about the installation as a whole.
	Warnings []string
	// Steps say what else to do, in order. One may lack a command.
	Steps []report.Step
}

// InstalledPlugin is one plugin's part of the report. Files are relative to the plugin.
type InstalledPlugin struct {
	Name string
	// Line is its line of the overview, which gives the blocks their order.
	Line Line
	// Place is its folder, and About what it is and whether it is enabled.
	Place, About string
	// Losses say what its errors cost, the gravest first.
	Losses []string
	// Notes name other reasons why it may not work.
	Notes           []string
	Findings, Fixed []finding.Finding
}

// InstalledText prints the overview, a block for each plugin of which there is more to say, the summary and further steps.
func InstalledText(w io.Writer, in *Installed, style report.Style) error {
	if style.Quiet {
		return report.Text(w, in.Total, style)
	}
	p := report.NewPrinter(w, style.Fitted())
	in.Overview.Print(p)
	if in.Caveat != "" {
		p.Wrapped("", "", in.Caveat)
	}
	broken := 0
	for _, plugin := range slices.SortedStableFunc(slices.Values(in.Plugins), func(a, b InstalledPlugin) int { return a.Line.Compare(b.Line) }) {
		if len(plugin.Losses)+len(plugin.Notes)+len(plugin.Fixed) > 0 || style.ListUnchecked && len(plugin.Findings) > 0 {
			printInstalled(p, &plugin, in.Total.Fix)
		}
		if len(plugin.Losses) > 0 {
			broken++
		}
	}
	if fix := in.Total.Fix; fix != nil && fix.Verification != nil {
		p.Verification(fix.Verification)
	}
	p.EndBlock()
	for _, warning := range in.Warnings {
		p.Wrapped("", "  ", p.Paint(report.Yellow, "warning:")+" "+report.Escape(warning))
	}
	p.Skipped(in.Total.Skipped)
	p.EndBlock()
	homes := strings.Join(in.Homes, ", ")
	if len(in.Plugins) == 0 {
		p.Sentence("No plugins are installed in " + homes + ".")
	} else {
		p.Sentence("Checked " + report.Count(len(in.Plugins), "plugin") + " of " + homes + ": " + report.Count(broken, "plugin") + " with errors.")
		p.Summary(in.Total)
	}
	if len(in.Steps) > 0 {
		p.EndBlock()
		p.Line("Also:")
	}
	for _, step := range in.Steps {
		p.Wrapped("- ", "  ", report.Escape(step.Lead))
		if len(step.Command) > 0 {
			p.Command(step.Command)
		}
	}
	return p.Flush()
}

func printInstalled(p *report.Printer, plugin *InstalledPlugin, fix *report.Fix) {
	verdict := p.Paint(report.Red, strings.Join(plugin.Losses, ", "))
	switch fixed := len(plugin.Fixed) > 0; {
	case fixed && len(plugin.Losses) > 0:
		verdict = "partly fixed; still " + verdict
	case fixed:
		verdict = p.Paint(report.Green, "fixed")
	case len(plugin.Losses) == 0:
		verdict = p.Paint(report.Green, "no broken import found")
	}
	p.EndBlock()
	p.Wrapped("", "  ", p.Paint(report.Bold, report.Escape(plugin.Name)+":")+" "+verdict)
	p.Wrapped("  ", report.Indent, report.Escape(plugin.Place+" ("+plugin.About+")"))
	for _, note := range plugin.Notes {
		p.Wrapped("  ", report.Indent, p.Paint(report.Cyan, "note:")+" "+report.Escape(note))
	}
	p.Findings(plugin.Fixed, plugin.Findings, fix)
}
