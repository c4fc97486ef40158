package pluginreport

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/report"
)

// Doctor is the report of "plugins doctor".
type Doctor struct {
	Path     string   `json:"path"`
	OK       bool     `json:"ok"`
	Errors   []string `json:"errors"`
	Warnings []string `json:"warnings"`
	// Plugin is nil if the target is not one plugin.
	Plugin *Plugin `json:"plugin"`
	// Extensions are the adapters and providers that were called.
	Extensions []report.Extension `json:"extensions"`
	Next       report.Step        `json:"-"`
}

// DoctorText prints the lines of Hermes's "plugins doctor", and then the verdict.
func DoctorText(w io.Writer, d *Doctor, style report.Style) error {
	p := report.NewPrinter(w, style)
	row := cmp.Or(d.Plugin, &Plugin{})
	p.Line(p.Paint(report.Bold, "Plugin Doctor:"), " ", report.Escape(d.Path))
	if row.Registered {
		p.Line("  manifest: ", report.Escape(row.Name+" "+cmp.Or(row.Version, "(no version)")), " (", row.Kind, ")")
	}
	for _, message := range d.Errors {
		p.Wrapped("  ", report.Indent, p.Paint(report.Red, "ERROR:")+" "+report.Escape(message))
	}
	for _, message := range d.Warnings {
		p.Wrapped("  ", report.Indent, p.Paint(report.Yellow, "WARN:")+" "+report.Escape(message))
	}
	if d.OK {
		p.Wrapped("  ", report.Indent, p.Paint(report.Green, "OK:")+" runtime discovery, manifest parsing, import, and registration passed")
	}
	p.Line(fmt.Sprintf("  registrations: %d tool(s), %d hook(s)", len(row.Tools), len(row.Hooks)))
	if len(row.Others) > 0 {
		p.Line("  also registers: ", report.Escape(strings.Join(row.Others, ", ")))
	}
	if d.Plugin != nil {
		p.Line("  load: ", p.Verdict(row.Load, row.Against))
	}
	p.Extensions(d.Extensions)
	if row.Status != "enabled" && slices.ContainsFunc(d.Extensions, func(x report.Extension) bool {
		return x.Outcome == report.NeedsService || x.Outcome == report.Inconclusive
	}) {
		p.Sentence("It is not enabled, so it got none of your keys and settings.")
	}
	if row.Registered {
		p.Sentence(report.Caveat(len(d.Extensions) > 0))
	}
	p.Step(d.Next)
	return p.Flush()
}
