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

// Validation is the outcome of "plugins validate".
type Validation struct {
	*report.Report
	Checks []Check
	// Restated are the rules whose errors only repeat the detail of a failed check.
	Restated []finding.Rule
	// Omitted is what the catalog checks of this plugin, and the validation has not.
	Omitted []string
}

// Check is one check of a validation. The JSON names are Hermes's.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	// Inconclusive, which is ours, says that a check which has not passed has not failed either.
	Inconclusive bool `json:"inconclusive,omitempty"`
}

// OK reports whether every check has passed.
func (v *Validation) OK() bool {
	return !slices.ContainsFunc(v.Checks, func(c Check) bool { return !c.OK })
}

// Failed reports whether a check has failed.
func (v *Validation) Failed() bool {
	return slices.ContainsFunc(v.Checks, func(c Check) bool { return !c.OK && !c.Inconclusive })
}

// note says what the catalog checks and this validation has not, if anything.
func (v *Validation) note() string {
	if len(v.Omitted) == 0 {
		return ""
	}
	return "The catalog also checks, and this does not: " + strings.Join(v.Omitted, "; ") + "."
}

func (v *Validation) warnings() []finding.Finding {
	return slices.DeleteFunc(slices.Clone(v.Findings), func(f finding.Finding) bool { return f.Severity != finding.Warning })
}

func warningText(f finding.Finding) string {
	text := finding.Join(f.Message, f.Advice)
	if !strings.Contains(f.Message, f.Old) {
		text = f.Old + ": " + text
	}
	return fmt.Sprintf("%s [%s]", text, f.Rule)
}

// split returns the subject that a warning opens with, if it has one, and what it says of that.
func split(f finding.Finding) (subject, says string) {
	text := warningText(f)
	if rest, ok := strings.CutPrefix(text, f.Old+" is "); ok {
		return f.Old, rest
	}
	if subject, rest, ok := strings.Cut(text, "' is "); ok && strings.HasPrefix(subject, "'") {
		return subject[1:], rest
	}
	return "", text
}

// printWarnings says each thing once: with its places, or with its subjects and theirs.
func printWarnings(p *report.Printer, warnings []finding.Finding) {
	const withPlaces = 5
	line := func(text string) { p.Wrapped("", "  ", p.Paint(report.Yellow, "⚠")+" "+report.Escape(text)) }
	slices.SortStableFunc(warnings, func(a, b finding.Finding) int { return cmp.Compare(a.Rule, b.Rule) })
	for _, group := range finding.GroupBy(warnings, func(f finding.Finding) string { _, says := split(f); return says }) {
		subjects := finding.GroupBy(group, func(f finding.Finding) string { subject, _ := split(f); return subject })
		if len(subjects) == 1 {
			line(finding.Places(group) + ": " + warningText(group[0]))
			continue
		}
		_, says := split(group[0])
		line(fmt.Sprintf("%d names: each is %s", len(subjects), says))
		var others []string
		for i, uses := range subjects {
			if subject, _ := split(uses[0]); i < withPlaces || len(subjects) == withPlaces+1 {
				p.Wrapped("    ", "      ", report.Escape(subject+" ("+finding.Places(uses)+")"))
			} else {
				others = append(others, subject)
			}
		}
		if len(others) > 0 {
			p.Wrapped("    ", "      ", report.Escape(fmt.Sprintf("and %d more, whose places --json has: %s", len(others), strings.Join(others, ", "))))
		}
	}
}

// ValidationText prints Hermes's lines, and before the verdict the errors in the source and what was not checked.
func ValidationText(w io.Writer, v *Validation, style report.Style) error {
	p := report.NewPrinter(w, style)
	for _, c := range v.Checks {
		mark := p.Paint(report.Green, "✓")
		if c.Inconclusive {
			mark = p.Paint(report.Yellow, "?")
		} else if !c.OK {
			mark = p.Paint(report.Red, "✗")
		}
		p.Wrapped("", "  ", mark+" "+c.Name+" — "+report.Escape(c.Detail))
	}
	printWarnings(p, v.warnings())
	p.EndBlock()
	for i := range v.Findings {
		if f := &v.Findings[i]; f.Severity == finding.Error && !slices.Contains(v.Restated, f.Rule) || f.Severity == finding.Note && style.ListUnchecked {
			p.Finding(f)
		}
	}
	p.EndBlock()
	if v.Files > 0 {
		p.Coverage(v.Report)
	}
	if note := v.note(); note != "" {
		p.Sentence(note)
	}
	p.Step(v.Next)
	switch {
	case v.OK():
		p.Line(p.Paint(report.Green, "Validation passed."))
	case v.Failed():
		p.Line(p.Paint(report.Red, "Validation failed."))
	default:
		p.Line(p.Paint(report.Yellow, "Validation is inconclusive."))
	}
	return p.Flush()
}

// ValidationJSON prints Hermes's object, with the findings and a note on what is not included.
func ValidationJSON(w io.Writer, v *Validation) error {
	warnings := []string{}
	for _, f := range v.warnings() {
		warnings = append(warnings, fmt.Sprintf("%s:%d: %s", f.File, f.Line, warningText(f)))
	}
	return report.IndentedJSON(w, struct {
		OK       bool              `json:"ok"`
		Checks   []Check           `json:"checks"`
		Warnings []string          `json:"warnings"`
		Findings []finding.Finding `json:"findings"`
		Note     string            `json:"note"`
	}{v.OK(), v.Checks, warnings, append([]finding.Finding{}, v.Findings...), v.note()})
}
