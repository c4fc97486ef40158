package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
)

// Doctor is the report of "plugins doctor".
type Doctor struct {
	Path     string   `json:"path"`
	OK       bool     `json:"ok"`
	Errors   []string `json:"errors"`
	Warnings []string `json:"warnings"`
	// Plugin is nil if the target is not one plugin.
	Plugin *Plugin `json:"plugin"`
	Next   Step    `json:"-"`
}

// DoctorText prints the lines of Hermes's "plugins doctor", and then the verdict.
func DoctorText(w io.Writer, d *Doctor, style Style) error {
	p := newPrinter(w, style)
	row := cmp.Or(d.Plugin, &Plugin{})
	p.line(p.paint(bold, "Plugin Doctor:"), " ", Escape(d.Path))
	if row.Registered {
		p.line("  manifest: ", Escape(row.Name+" "+cmp.Or(row.Version, "(no version)")), " (", row.Kind, ")")
	}
	for _, message := range d.Errors {
		p.wrapped("  ", indent, p.paint(red, "ERROR:")+" "+Escape(message))
	}
	for _, message := range d.Warnings {
		p.wrapped("  ", indent, p.paint(yellow, "WARN:")+" "+Escape(message))
	}
	if d.OK {
		p.wrapped("  ", indent, p.paint(green, "OK:")+" runtime discovery, manifest parsing, import, and registration passed")
	}
	p.line(fmt.Sprintf("  registrations: %d tool(s), %d hook(s)", len(row.Tools), len(row.Hooks)))
	if len(row.Others) > 0 {
		p.line("  also registers: ", Escape(strings.Join(row.Others, ", ")))
	}
	if d.Plugin != nil {
		p.line("  load: ", p.verdict(row))
	}
	if row.Registered {
		p.sentence(trialCaveat)
	}
	p.step(d.Next)
	return p.out.Flush()
}
