package report

import (
	"io"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// Installed is a report on the plugins of an installation.
type Installed struct {
	// Caveat, if set, qualifies every verdict.
	Caveat string
	// Total holds the findings of all plugins together, for the summary.
	Total *Report
	// Homes are the folders that were searched.
	Homes   []string
	Plugins []InstalledPlugin
	// Warnings are about the installation as a whole.
	Warnings []string
	// Steps say what to do next, in order. One may lack a command.
	Steps []Step
}

// InstalledPlugin is one plugin's part of the report. Files are relative to the plugin.
type InstalledPlugin struct {
	Name string
	// Place is its folder, and About what it is and whether it is enabled.
	Place, About string
	// Losses say what its errors cost, the gravest first.
	Losses []string
	// Notes name other reasons why it may not work.
	Notes           []string
	Findings, Fixed []finding.Finding
}

// InstalledText prints a block for each plugin, then the summary and the next steps.
func InstalledText(w io.Writer, in *Installed, style Style) error {
	if style.Quiet {
		return Text(w, in.Total, style)
	}
	p := newPrinter(w, style)
	if in.Caveat != "" {
		p.wrapped("", "", in.Caveat)
	}
	broken := 0
	for i := range in.Plugins {
		p.plugin(&in.Plugins[i], in.Total.Fix)
		if len(in.Plugins[i].Losses) > 0 {
			broken++
		}
	}
	if fix := in.Total.Fix; fix != nil && fix.Verification != nil {
		p.verification(fix.Verification)
	}
	p.endBlock()
	for _, warning := range in.Warnings {
		p.wrapped("", "  ", p.paint(yellow, "warning:")+" "+Escape(warning))
	}
	p.skipped(in.Total.Skipped)
	p.endBlock()
	homes := strings.Join(in.Homes, ", ")
	if len(in.Plugins) == 0 {
		p.sentence("No plugins are installed in " + homes + ".")
	} else {
		p.sentence("Checked " + Count(len(in.Plugins), "plugin") + " of " + homes + ": " + Count(broken, "plugin") + " with errors.")
		p.inBlock = false // the summary goes on with this block
		p.summary(in.Total)
	}
	if len(in.Steps) > 0 {
		p.endBlock()
		p.line("Next:")
	}
	for _, step := range in.Steps {
		p.wrapped("- ", "  ", Escape(step.Lead))
		if len(step.Command) > 0 {
			p.line(indent, p.paint(bold, shellJoin(step.Command)))
		}
	}
	return p.out.Flush()
}

func (p *printer) plugin(plugin *InstalledPlugin, fix *Fix) {
	verdict := p.paint(red, strings.Join(plugin.Losses, ", "))
	switch fixed := len(plugin.Fixed) > 0; {
	case fixed && len(plugin.Losses) > 0:
		verdict = "partly fixed; still " + verdict
	case fixed:
		verdict = p.paint(green, "fixed")
	case len(plugin.Losses) == 0:
		verdict = p.paint(green, "no broken import found")
	}
	p.endBlock()
	p.wrapped("", "  ", p.paint(bold, Escape(plugin.Name)+":")+" "+verdict)
	p.wrapped("  ", indent, Escape(plugin.Place+" ("+plugin.About+")"))
	for _, note := range plugin.Notes {
		p.wrapped("  ", indent, p.paint(cyan, "note:")+" "+Escape(note))
	}
	p.findings(plugin.Fixed, plugin.Findings, fix)
}
