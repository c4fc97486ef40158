package analyze

import (
	"bytes"
	"cmp"
	"errors"
	"go/scanner"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
)

// At returns a finding that covers a span of the file called name. It shares no memory with the file.
func At(name string, file *syntax.File, span syntax.Span) finding.Finding {
	f := finding.Finding{File: name, Offset: span.Start, Covered: string(file.Src[span.Start:span.End])}
	f.Line, f.Column = file.Position(span.Start)
	if line := file.Line(span.Start); len(line) <= finding.LongestSource {
		f.Source = string(bytes.TrimRight(line, "\r\n"))
	}
	return f
}

func (p *pass) at(span syntax.Span) finding.Finding { return At(p.name, p.file, span) }

// SyntaxError returns a warning for the first error of [syntax.Parse].
func SyntaxError(name string, file *syntax.File, err error) finding.Finding {
	offset, message := 0, err.Error()
	if list, ok := errors.AsType[scanner.ErrorList](err); ok && len(list) > 0 {
		offset, message = list[0].Pos.Offset, list[0].Msg
	}
	f := At(name, file, syntax.Span{Start: offset, End: offset})
	f.Rule, f.Severity, f.Effect = finding.Unparsed, finding.Warning, finding.Load
	f.Message = "syntax error: " + message + "; the file was checked only in part"
	f.Advice = "correct the syntax, or leave the file out with --exclude"
	return f
}

// describe words a finding: what happened, what it costs, and what to do.
func (p *pass) describe(c *staleRef) finding.Finding {
	span, cost := c.Name, "this stops compiling once the old name is gone"
	if c.Qualifier.End > c.Qualifier.Start && !bytes.ContainsRune(p.file.Src[c.Qualifier.End:span.Start], '\n') {
		span.Start = c.Qualifier.Start
	}
	f := p.at(span)
	f.Rule, f.Severity, f.Effect = finding.Moved, finding.Error, finding.Load
	f.Old, f.New, f.Basis = c.From.String(), c.Target(), c.Basis
	switch {
	case c.Link:
		f.Severity, f.Effect, cost = finding.Warning, finding.Types, "this doc link leads to the old name"
	case c.mayBeField:
		f.Severity, cost = finding.Warning, "unless this key is a field, it stops compiling once the old name is gone"
	case c.From.Name == "":
		cost = "this stops compiling once the old package is gone"
	}
	if c.Removed() {
		f.Rule = finding.Removed
	}
	f.Message = finding.Happened(f.Old, f.New) + "; " + cost
	note := c.Note
	if c.Since != "" && !c.Manual && p.versionObstacle(c.Since).IsZero() {
		note = "" // it is about older versions
	}
	f.Advice = finding.Join(note, c.advice, p.goModAdvice(c))
	if f.Fixable = c.reason.IsZero(); !f.Fixable {
		f.Refuse(c.reason, cmp.Or(f.Advice, "change it by hand"))
	}
	return f
}
