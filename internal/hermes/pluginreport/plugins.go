// Package pluginreport prints the reports on Hermes's plugins, in the forms that Hermes's own commands use.
package pluginreport

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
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

// PluginsPlain prints the lines of Hermes's "plugins list --plain".
func PluginsPlain(w io.Writer, plugins []Plugin) error {
	p := report.NewPrinter(w, report.Style{})
	for _, row := range plugins {
		p.Line(fmt.Sprintf("%-12s %-8s %-8s %s", row.Status, row.Source, report.Escape(row.Version), report.Escape(row.Name)))
	}
	return p.Flush()
}

// PluginsText prints the overview, a table of plugins, and what is wrong with each.
func PluginsText(w io.Writer, plugins []Plugin, overview *Overview, style report.Style) error {
	p := report.NewPrinter(w, style.Fitted())
	overview.Print(p)
	p.Line(p.Paint(report.Bold, "Plugins"))
	printTable(p, plugins)
	var against []string
	for i := range plugins {
		row := &plugins[i]
		if row.Reason != "" || len(row.Findings) > 0 || row.Tried && len(row.Notes) > 0 {
			p.EndBlock()
			p.Line(p.Paint(report.Bold, report.Escape(row.Name)+":"), " ", p.Verdict(row.Load, row.Against))
			printDiagnosis(p, row)
		}
		if row.Against != "" && !slices.Contains(against, row.Against) {
			against = append(against, row.Against)
		}
	}
	p.EndBlock()
	if len(against) > 0 {
		p.Sentence("Python plugins were tried against the " + strings.Join(against, " and the ") + ".")
	}
	if slices.ContainsFunc(plugins, func(row Plugin) bool { return row.Registered }) {
		p.Sentence(report.TrialCaveat)
	}
	return p.Flush()
}

func printTable(p *report.Printer, plugins []Plugin) {
	const description, load, narrowest = 3, 5, 20
	rows := [][6]string{{"Name", "Status", "Version", "Description", "Source", "Load"}}
	for _, row := range plugins {
		text := strings.Join(strings.Fields(row.Description), " ")
		rows = append(rows, [6]string{report.Escape(row.Name), row.Status, report.Escape(row.Version), report.Escape(text), row.Source, row.Load})
	}
	var widths [6]int
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], report.DisplayWidth(cell))
		}
	}
	room := p.Columns() - widths[load]
	for _, width := range widths[:load] {
		room -= width + 2
	}
	if widths[description] += min(room, 0); room < 0 && widths[description] < narrowest {
		widths[description] = 0 // "plugins show" has it
	}
	for _, row := range rows {
		row[description] = report.KeepStart(row[description], widths[description])
		var line strings.Builder
		for i, cell := range row[:load] {
			if widths[i] > 0 {
				line.WriteString(cell + strings.Repeat(" ", widths[i]-report.DisplayWidth(cell)+2))
			}
		}
		p.Line(line.String(), p.Verdict(row[load], ""))
	}
}

func printDiagnosis(p *report.Printer, row *Plugin) {
	if row.Reason != "" {
		place := ""
		if row.File != "" {
			place = fmt.Sprintf("%s:%d: ", row.File, row.Line)
		}
		p.Wrapped("  ", report.Indent, report.Escape(place+row.Reason))
	}
	for _, note := range row.Notes {
		p.Wrapped("  ", report.Indent, p.Paint(report.Cyan, "note:")+" "+report.Escape(note))
	}
	for i := range row.Findings {
		p.Finding(&row.Findings[i])
	}
}

// PluginText prints the lines of Hermes's "plugins show", and then the diagnosis.
func PluginText(w io.Writer, row *Plugin, next report.Step, style report.Style) error {
	p := report.NewPrinter(w, style)
	title := row.Name
	if row.Version != "" {
		title += " v" + row.Version
	}
	p.Line(p.Paint(report.Bold, report.Escape(title)))
	if row.Description != "" {
		p.Wrapped("", "", report.Escape(strings.Join(strings.Fields(row.Description), " ")))
	}
	field := func(label string, values ...string) {
		p.Line(label, ": ", cmp.Or(report.Escape(strings.Join(values, ", ")), "(none)"))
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
	p.Line("Load: ", p.Verdict(row.Load, row.Against))
	printDiagnosis(p, row)
	if row.Registered {
		p.Sentence(report.TrialCaveat)
	}
	p.Step(next)
	return p.Flush()
}
