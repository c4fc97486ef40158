package report

import (
	"bufio"
	"io"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/finding"
)

const (
	indent     = "    "
	bufferSize = 64 << 10
)

// Text prints one headline per finding, with its details indented below it,
// and then a summary. A terminal also gets the line of source.
func Text(w io.Writer, r *Report, style Style) error {
	p := printer{out: bufio.NewWriterSize(w, bufferSize), Style: style}
	if style.Quiet {
		p.headlines(r)
		return p.out.Flush()
	}
	if r.Fix != nil {
		for i := range r.Fix.Fixed {
			p.rewritten("fixed", &r.Fix.Fixed[i])
		}
	}
	for i := range r.Findings {
		switch f := &r.Findings[i]; {
		case f.Rule == finding.Unchecked && !style.ListUnchecked:
			// Counted in the summary, so that it does not drown the errors.
		case f.Fixable && r.Fix != nil && r.Fix.Preview:
			p.rewritten("in the patch", f)
		default:
			p.finding(f)
		}
	}
	if style.ListUnchecked {
		for _, s := range r.Skipped {
			p.line(p.paint(bold, Escape(s.Path)+":"), " ", p.paint(cyan, "skipped:"), " ", Escape(s.Reason))
		}
	}
	if r.Fix != nil && r.Fix.Verification != nil {
		p.verification(r.Fix.Verification)
	}
	p.summary(r)
	return p.out.Flush()
}

// printer writes lines. Its buffer keeps the first write error until Flush.
type printer struct {
	Style
	out *bufio.Writer
	// inBlock says that a line was printed since the last blank one.
	inBlock bool
}

// line prints parts that are escaped already.
func (p *printer) line(parts ...string) {
	for _, part := range parts {
		_, _ = p.out.WriteString(part)
	}
	_ = p.out.WriteByte('\n')
	p.inBlock = true
}

// endBlock prints a blank line, but never a leading or a second one.
func (p *printer) endBlock() {
	if p.inBlock {
		p.line()
		p.inBlock = false
	}
}

func (p *printer) finding(f *finding.Finding) {
	if p.Interactive() {
		p.endBlock()
	}
	p.headline(f)
	if p.Interactive() {
		p.source(f)
	}
	p.detail("", beyondHeadline(f))
	p.detail("not rewritten: ", f.Reason)
	p.detail("advice: ", f.Advice)
	if p.Interactive() {
		p.endBlock()
	}
}

func (p *printer) headline(f *finding.Finding) {
	label := ""
	if f.Severity != finding.Error {
		label = p.paint(severityColor(f.Severity), string(f.Severity)+":") + " "
	}
	p.line(p.position(f), " ", label, p.subject(f))
}

// headlines prints one line for each error and warning, and why a verification failed.
func (p *printer) headlines(r *Report) {
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Severity != finding.Note {
			p.headline(f)
		}
	}
	if r.Fix != nil && r.Fix.Verification != nil && !r.Fix.Verification.Passed() {
		p.verification(r.Fix.Verification)
	}
}

// beyondHeadline returns the message without what the headline has said. A
// message has to stand alone in other formats, so most begin by repeating it.
func beyondHeadline(f *finding.Finding) string {
	switch {
	case f.Old == "":
		return ""
	case f.New != "":
		return strings.TrimPrefix(f.Message, f.Old+" moved to "+f.New+"; ")
	case f.Rule == finding.Removed:
		return strings.TrimPrefix(f.Message, f.Old+" was removed; ")
	}
	return f.Message
}

// rewritten prints a finding that is dealt with. Its advice still holds: it
// names, for one, the test stubs that the rewrite disconnects.
func (p *printer) rewritten(label string, f *finding.Finding) {
	p.line(p.position(f), " ", p.paint(green, label+":"), " ", p.subject(f))
	p.detail("advice: ", f.Advice)
}

func (p *printer) position(f *finding.Finding) string {
	// A finding about a whole file has no line; editors need one to jump to.
	line, column := max(f.Line, 1), max(f.Column, 1)
	return p.paint(bold, Escape(f.File)+":"+strconv.Itoa(line)+":"+strconv.Itoa(column)+":")
}

func (p *printer) subject(f *finding.Finding) string {
	if f.Old == "" {
		return Escape(f.Message)
	}
	old := p.paint(severityColor(f.Severity), Escape(f.Old))
	switch {
	case f.New != "":
		return old + " -> " + p.paint(green, Escape(f.New))
	case f.Rule == finding.Removed:
		return old + " -> (removed)"
	}
	return old
}

func (p *printer) detail(label, text string) {
	if text != "" {
		p.wrapped(indent, indent, label+Escape(text))
	}
}

// wrapped prints escaped text after a prefix. On a terminal it breaks the text
// between words, and starts each further line with hang.
func (p *printer) wrapped(prefix, hang, text string) {
	if !p.Interactive() {
		p.line(prefix, text)
		return
	}
	start, end, used := 0, 0, len(prefix)
	for word := range strings.SplitAfterSeq(text, " ") {
		if end > start && used+displayWidth(strings.TrimSuffix(word, " ")) > p.Width {
			p.line(prefix, strings.TrimRight(text[start:end], " "))
			prefix, start, used = hang, end, len(hang)
		}
		end += len(word)
		used += displayWidth(word)
	}
	p.line(prefix, text[start:])
}

func severityColor(s finding.Severity) color {
	switch s {
	case finding.Error:
		return red
	case finding.Warning:
		return yellow
	default:
		return cyan
	}
}
