package gomoves

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/mod/semver"

	"github.com/hermes-compat/hermes-compat/internal/finding"
	"github.com/hermes-compat/hermes-compat/internal/gosource"
)

// at returns a finding that covers span. Lines are the file's own, whatever a //line directive says.
func (p *pass) at(span gosource.Span) finding.Finding {
	src := p.file.Src
	if p.lines == nil {
		offset := len(src) - len(bytes.TrimPrefix(src, []byte("\xef\xbb\xbf")))
		for line := range bytes.Lines(src[offset:]) {
			p.lines = append(p.lines, offset)
			offset += len(line)
		}
		p.lines = append(p.lines, offset)
	}
	i, exact := slices.BinarySearch(p.lines[:len(p.lines)-1], span.Start)
	if !exact {
		i = max(i-1, 0)
	}
	start, end := p.lines[i], p.lines[min(i+1, len(p.lines)-1)]
	f := finding.Finding{
		File: p.name, Line: i + 1, Column: p.column(start, max(span.Start, start)),
		Offset: span.Start, Length: span.End - span.Start, Width: utf8.RuneCount(src[span.Start:span.End]),
	}
	if end-start <= finding.LongestSource {
		f.Source = string(bytes.TrimRight(src[start:end], "\r\n"))
	}
	return f
}

// column counts on from the previous finding, so that many findings on one long line take linear time.
func (p *pass) column(lineStart, offset int) int {
	if p.cursor <= lineStart || p.cursor > offset {
		p.cursor, p.runes = lineStart, 0
	}
	p.runes += utf8.RuneCount(p.file.Src[p.cursor:offset])
	p.cursor = offset
	return p.runes + 1
}

// describe words a finding: what happened, what it costs, and what to do.
func (p *pass) describe(c *verdictAt) finding.Finding {
	span, cost := c.Name, "this stops compiling once the old name is gone"
	if c.Qualifier.End > c.Qualifier.Start && !bytes.ContainsRune(p.file.Src[c.Qualifier.End:span.Start], '\n') {
		span.Start = c.Qualifier.Start
	}
	f := p.at(span)
	f.Rule, f.Severity, f.Effect = finding.Moved, finding.Error, finding.Load
	f.Old, f.New, f.Basis = c.From.String(), c.Target(), c.Basis
	f.Fixable, f.Reason = c.reason == "", c.reason
	switch {
	case c.Link:
		f.Severity, f.Effect, cost = finding.Warning, finding.Types, "this doc link leads to the old name"
	case c.doubtful:
		f.Severity, cost = finding.Warning, "unless this key is a field, it stops compiling once the old name is gone"
	case c.From.Name == "":
		cost = "this stops compiling once the old package is gone"
	}
	if c.Removed() {
		f.Rule = finding.Removed
	}
	f.Message = finding.Happened(f.Old, f.New) + "; " + cost
	f.Advice = finding.Join(c.Note, c.advice, p.lacking(c))
	if f.Advice == "" && !f.Fixable {
		f.Advice = "change it by hand"
	}
	return f
}

// lacking says what go.mod needs before the new package can be imported.
func (p *pass) lacking(c *verdictAt) string {
	to := c.To.Module
	if c.Removed() || c.Link || p.module.Path == "" || gosource.IsStandard(to) {
		return ""
	}
	key := [2]string{to, c.Needs}
	if _, known := p.lacks[key]; !known {
		p.lacks[key] = p.lackingFor(to, c.Needs)
	}
	return p.lacks[key]
}

func (p *pass) lackingFor(to, needs string) string {
	needed, least, _ := strings.Cut(needs, "@")
	switch provider, ok := p.module.Provider(to); {
	case !ok && needs != "":
		return "go.mod lacks " + needed + ": run go get " + needs
	case !ok:
		return "go.mod lacks a module for " + to + ": run go get " + to
	case provider.Path == needed && provider.Version != "" && semver.Compare(provider.Version, least) < 0:
		return "go.mod has " + needed + " " + provider.Version + ", which is too old: run go get " + needs
	case p.project.Lacks(p.file, to):
		return "go.mod has " + provider.Path + " " + provider.Version + ", which has no package " + to + ": raise it with go get"
	}
	return ""
}
