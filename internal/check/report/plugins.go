package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// Plugin is one plugin of "plugins list", "show" and "doctor". The JSON names are
// a public contract; the first five are Hermes's. Files are relative to the plugin.
type Plugin struct {
	Name        string `json:"name"`
	Status      string `json:"status"`
	Version     string `json:"version"`
	Description string `json:"description"`
	Source      string `json:"source"`

	Key     string   `json:"key"`
	Kind    string   `json:"kind"`
	Path    string   `json:"path"`
	Emits   []string `json:"emits"`
	Listens []string `json:"listens"`

	// Load is the verdict, and Against what the imports of a trial resolved against.
	Load    string `json:"load"`
	Against string `json:"against,omitempty"`
	// Reason explains the verdict. The fields after it say where, and which name.
	Reason    string `json:"reason,omitempty"`
	Exception string `json:"exception,omitempty"`
	File      string `json:"file,omitempty"`
	Line      int    `json:"line,omitempty"`
	Old       string `json:"old,omitempty"`
	New       string `json:"new,omitempty"`
	// Detail is the traceback, or the compiler's output.
	Detail string `json:"detail,omitempty"`

	Tools    []string          `json:"tools"`
	Hooks    []string          `json:"hooks"`
	Others   []string          `json:"other_registrations"`
	Findings []finding.Finding `json:"findings"`
	Notes    []string          `json:"notes"`

	// Tried says that there was a trial load, and Registered that it came to its end.
	Tried, Registered bool `json:"-"`
}

const trialCaveat = "A trial load runs import and register only: that a plugin loads does not show that it works."

// PluginsPlain prints the lines of Hermes's "plugins list --plain".
func PluginsPlain(w io.Writer, plugins []Plugin) error {
	p := newPrinter(w, Style{})
	for _, row := range plugins {
		p.line(fmt.Sprintf("%-12s %-8s %-8s %s", row.Status, row.Source, Escape(row.Version), Escape(row.Name)))
	}
	return p.out.Flush()
}

// PluginsText prints a table of plugins, and below it what is wrong with each.
func PluginsText(w io.Writer, plugins []Plugin, next Step, style Style) error {
	p := newPrinter(w, style)
	p.line(p.paint(bold, "Plugins"))
	p.table(plugins)
	var against []string
	for i := range plugins {
		row := &plugins[i]
		if row.Reason != "" || len(row.Findings) > 0 || row.Tried && len(row.Notes) > 0 {
			p.endBlock()
			p.line(p.paint(bold, Escape(row.Name)+":"), " ", p.verdict(row))
			p.diagnosis(row)
		}
		if row.Against != "" && !slices.Contains(against, row.Against) {
			against = append(against, row.Against)
		}
	}
	p.endBlock()
	if len(against) > 0 {
		p.sentence("Python plugins were tried against the " + strings.Join(against, " and the ") + ".")
	}
	if slices.ContainsFunc(plugins, func(row Plugin) bool { return row.Registered }) {
		p.sentence(trialCaveat)
	}
	p.step(next)
	return p.out.Flush()
}

func (p *printer) table(plugins []Plugin) {
	const description, load, narrowest = 3, 5, 20
	rows := [][6]string{{"Name", "Status", "Version", "Description", "Source", "Load"}}
	for _, row := range plugins {
		text := strings.Join(strings.Fields(row.Description), " ")
		rows = append(rows, [6]string{Escape(row.Name), row.Status, Escape(row.Version), Escape(text), row.Source, row.Load})
	}
	var widths [6]int
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], displayWidth(cell))
		}
	}
	if p.Interactive() {
		room := p.Width - widths[load]
		for _, width := range widths[:load] {
			room -= width + 2
		}
		if widths[description] += min(room, 0); room < 0 && widths[description] < narrowest {
			widths[description] = 0 // "plugins show" has it
		}
	}
	for _, row := range rows {
		row[description] = keepStart(row[description], widths[description])
		var line strings.Builder
		for i, cell := range row[:load] {
			if widths[i] > 0 {
				line.WriteString(cell + strings.Repeat(" ", widths[i]-displayWidth(cell)+2))
			}
		}
		p.line(line.String(), p.paint(verdictColor(row[load]), row[load]))
	}
}

func verdictColor(verdict string) color {
	return cmp.Or(map[string]color{"loaded": green, "failed": red, "degraded": yellow, "inconclusive": yellow}[verdict], dim)
}

func (p *printer) verdict(row *Plugin) string {
	verdict := p.paint(verdictColor(row.Load), row.Load)
	if row.Against != "" {
		verdict += " (against the " + Escape(row.Against) + ")"
	}
	return verdict
}

func (p *printer) diagnosis(row *Plugin) {
	if row.Reason != "" {
		place := ""
		if row.File != "" {
			place = fmt.Sprintf("%s:%d: ", row.File, row.Line)
		}
		p.wrapped("  ", indent, Escape(place+row.Reason))
	}
	for _, note := range row.Notes {
		p.wrapped("  ", indent, p.paint(cyan, "note:")+" "+Escape(note))
	}
	for i := range row.Findings {
		p.finding(&row.Findings[i])
	}
}

// PluginText prints the lines of Hermes's "plugins show", and then the diagnosis.
func PluginText(w io.Writer, row *Plugin, next Step, style Style) error {
	p := newPrinter(w, style)
	title := row.Name
	if row.Version != "" {
		title += " v" + row.Version
	}
	p.line(p.paint(bold, Escape(title)))
	if row.Description != "" {
		p.wrapped("", "", Escape(strings.Join(strings.Fields(row.Description), " ")))
	}
	field := func(label string, values ...string) {
		p.line(label, ": ", cmp.Or(Escape(strings.Join(values, ", ")), "(none)"))
	}
	field("Status", row.Status)
	field("Source", row.Source)
	field("Key", row.Key)
	field("Emits", row.Emits...)
	field("Listens", row.Listens...)
	field("Kind", row.Kind)
	field("Path", row.Path)
	if row.Registered {
		field("Tools", row.Tools...)
		field("Hooks", row.Hooks...)
		field("Also registers", row.Others...)
	}
	p.line("Load: ", p.verdict(row))
	p.diagnosis(row)
	if row.Registered {
		p.sentence(trialCaveat)
	}
	p.step(next)
	return p.out.Flush()
}
