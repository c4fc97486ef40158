package pluginreport

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
)

const notValidated = "The catalog's security scan is not included, nor are its desktop, language-pack, oauth and trusted-inbound checks."

// Validation is the outcome of "plugins validate".
type Validation struct {
	*report.Report
	Checks []Check
	// Restated is the rule whose errors only repeat the detail of a failed check.
	Restated finding.Rule
}

// Check is one check of a validation. The JSON names are Hermes's.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// OK reports whether every check has passed.
func (v *Validation) OK() bool {
	return !slices.ContainsFunc(v.Checks, func(c Check) bool { return !c.OK })
}

// warnings words each warning as one line.
func (v *Validation) warnings() []string {
	lines := []string{}
	for _, f := range v.Findings {
		if f.Severity != finding.Warning {
			continue
		}
		text := finding.Join(f.Message, f.Advice)
		if !strings.Contains(f.Message, f.Old) {
			text = f.Old + ": " + text
		}
		lines = append(lines, fmt.Sprintf("%s:%d: %s [%s]", f.File, f.Line, text, f.Rule))
	}
	return lines
}

// ValidationText prints Hermes's lines, and before the verdict the errors in the source and what was not checked.
func ValidationText(w io.Writer, v *Validation, style report.Style) error {
	p := report.NewPrinter(w, style)
	for _, c := range v.Checks {
		mark := p.Paint(report.Green, "✓")
		if !c.OK {
			mark = p.Paint(report.Red, "✗")
		}
		p.Wrapped("", "  ", mark+" "+c.Name+" — "+report.Escape(c.Detail))
	}
	for _, warning := range v.warnings() {
		p.Wrapped("", "  ", p.Paint(report.Yellow, "⚠")+" "+report.Escape(warning))
	}
	p.EndBlock()
	for i := range v.Findings {
		if f := &v.Findings[i]; f.Severity == finding.Error && f.Rule != v.Restated || f.Severity == finding.Note && style.ListUnchecked {
			p.Finding(f)
		}
	}
	p.EndBlock()
	if v.Files > 0 {
		p.Coverage(v.Report)
	}
	p.Sentence(notValidated)
	p.Step(v.Next)
	if v.OK() {
		p.Line(p.Paint(report.Green, "Validation passed."))
	} else {
		p.Line(p.Paint(report.Red, "Validation failed."))
	}
	return p.Flush()
}

// ValidationJSON prints Hermes's object, with the findings and a note on what is not included.
func ValidationJSON(w io.Writer, v *Validation) error {
	return report.IndentedJSON(w, struct {
		OK       bool              `json:"ok"`
		Checks   []Check           `json:"checks"`
		Warnings []string          `json:"warnings"`
		Findings []finding.Finding `json:"findings"`
		Note     string            `json:"note"`
	}{v.OK(), v.Checks, v.warnings(), append([]finding.Finding{}, v.Findings...), notValidated})
}
