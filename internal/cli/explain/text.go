package explain

import (
	"fmt"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// page gathers an answer. Every line is escaped, because notes and questions are users' text.
type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) {
	p.WriteString(report.Escape(fmt.Sprintf(format, args...)) + "\n")
}

// heading starts a paragraph.
func (p *page) heading(format string, args ...any) {
	if p.Len() > 0 {
		p.line("")
	}
	p.line(format, args...)
}

// field writes a labelled line, unless it has no value.
func (p *page) field(label, value string) {
	if value != "" {
		p.line("  %-10s %s", label+":", value)
	}
}

func (p *page) unknown(path string, nearMisses []string) {
	p.heading("%s is not listed as moved or removed", path)
	for _, miss := range nearMisses {
		p.line("  did you mean %s?", miss)
	}
}

// move explains a symbol that has a row, or whose module has.
func (s *search) move(sym manifest.Symbol) {
	move, _ := s.index.Lookup(sym)
	switch {
	case move.Removed():
		s.heading("%s was removed", sym)
		s.field("value", move.Value)
	case move.Manual:
		s.heading("%s moved to %s, but needs a change by hand", sym, move.Target())
		s.field("consider", importLine(s.lang, move))
	default:
		s.heading("%s moved to %s", sym, move.Target())
		s.field("write", importLine(s.lang, move))
	}
	s.field("needs", moveset.Requirement(move))
	s.field("note", move.Note)
	s.supported(sym.String(), move.To.String())
	hops := s.index.Hops(sym)
	for i, hop := range hops {
		place := fmt.Sprintf("manifest %s, line %d", hop.Source, hop.Line)
		if len(hops) == 1 {
			s.field("row", place)
		} else {
			s.field(fmt.Sprintf("hop %d", i+1), hop.String()+" ("+place+")")
		}
		s.field("evidence", hop.Evidence)
		if hop.Corrects != "" {
			s.field("corrects", "the published manifest says "+hop.Corrects+", which is something else")
		}
	}
}

// supported names the supported replacement of the first path that has one.
func (s *search) supported(paths ...string) {
	for _, path := range paths {
		if use, ok := s.index.Supported(path); ok {
			s.field("supported", use)
			return
		}
	}
}

// list writes one line for each row, with the end of its chain.
func (s *search) list(rows []manifest.Move) {
	for _, row := range rows {
		move, _ := s.index.Lookup(row.From)
		s.line("  %s", move)
	}
}

// importLine returns the code that reaches a symbol in its new home. A Python
// name is bound as it was, so that the rest of a file can stay as it is.
func importLine(lang manifest.Language, m manifest.Move) string {
	switch {
	case lang == manifest.Go && m.To.Name == "":
		return fmt.Sprintf("import %q", m.To.Module)
	case lang == manifest.Go:
		return fmt.Sprintf("import %q, and use its %s", m.To.Module, strings.TrimPrefix(m.Target(), m.To.Module+"."))
	case strings.Contains(m.To.Name, "."):
		class, _, _ := strings.Cut(m.To.Name, ".")
		return "from " + m.To.Module + " import " + class
	case m.To.Name != "":
		return "from " + m.To.Module + " import " + m.To.Name + alias(m.To.Name, m.From.Name)
	case m.From.Name == "":
		return "import " + m.To.Module
	case m.Import == "":
		return "import " + m.To.Module + alias(m.To.Module, m.From.Name)
	case m.To.Module == m.From.Name:
		// "import a.b" binds a; "import a.b as a" would bind a.b.
		return "import " + m.Import
	}
	return "import " + m.Import + ", " + m.To.Module + alias(m.To.Module, m.From.Name)
}

func alias(imported, local string) string {
	if imported == local {
		return ""
	}
	return " as " + local
}
