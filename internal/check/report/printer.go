package report

import (
	"bufio"
	"io"
	"strings"
)

const (
	// Indent starts a line that belongs to the one above.
	Indent     = "    "
	bufferSize = 64 << 10
)

// Printer writes lines. Its buffer keeps the first write error until Flush.
type Printer struct {
	// report, if set, knows the hosts that each finding holds for.
	report *Report
	Style
	out *bufio.Writer
	// inBlock says that a line was printed since the last blank one.
	inBlock bool
}

// NewPrinter returns a Printer that writes to w. Call Flush at the end.
func NewPrinter(w io.Writer, style Style) *Printer {
	return &Printer{out: bufio.NewWriterSize(w, bufferSize), Style: style}
}

// Flush writes what is buffered, and returns the first write error.
func (p *Printer) Flush() error { return p.out.Flush() }

// Command prints a command on a line of its own. It is never wrapped, so that it can be copied.
func (p *Printer) Command(words []string) { p.Line(Indent, p.Paint(Bold, shellJoin(words))) }

// Line prints parts that are escaped already.
func (p *Printer) Line(parts ...string) {
	line := p.out.AvailableBuffer()
	for _, part := range parts {
		line = append(line, part...)
	}
	if mayCommand(line) { // joining and wrapping can make a command of harmless parts
		line = []byte(inert(string(line)))
	}
	_, _ = p.out.Write(append(line, '\n'))
	p.inBlock = true
}

// EndBlock prints a blank line, but never a leading or a second one.
func (p *Printer) EndBlock() {
	if p.inBlock {
		p.Line()
		p.inBlock = false
	}
}

// Sentence escapes and prints text, unless it is empty.
func (p *Printer) Sentence(text string) {
	if text != "" {
		p.Wrapped("", "  ", Escape(text))
	}
}

// Step prints a suggestion, if it has a command.
func (p *Printer) Step(next Step) {
	if len(next.Command) > 0 {
		p.Sentence("Next: " + next.Lead)
		p.Command(next.Command)
	}
}

// Wrapped prints escaped text after a prefix. Where there is a width, it breaks the text between words,
// and starts each further line with hang. An arrow stays with its target, and a command in quotes stays whole.
func (p *Printer) Wrapped(prefix, hang, text string) {
	if p.Columns() == 0 {
		p.Line(prefix, text)
		return
	}
	start, end, used := 0, 0, len(prefix)
	for end < len(text) {
		word := firstWord(text[end:])
		if word == "-> " {
			word += firstWord(text[end+len(word):])
		} else if strings.HasPrefix(word, "'hermes") || strings.HasPrefix(word, `"git `) {
			if n := strings.IndexByte(text[end+1:], word[0]); n >= 0 {
				word = text[end:end+1+n] + firstWord(text[end+1+n:])
			}
		}
		if end > start && used+paintedWidth(strings.TrimSuffix(word, " ")) > p.Columns() {
			p.Line(prefix, strings.TrimRight(text[start:end], " "))
			prefix, start, used = hang, end, len(hang)
		}
		end += len(word)
		used += paintedWidth(word)
	}
	p.Line(prefix, text[start:])
}

// Wrap returns escaped text as whole lines that fit t. The first starts with prefix, the others with hang.
func (t Terminal) Wrap(prefix, hang, text string) string {
	var lines strings.Builder
	p := NewPrinter(&lines, Style{Terminal: t})
	p.Wrapped(prefix, hang, text)
	_ = p.Flush() // a Builder does not fail
	return lines.String()
}

// firstWord returns text up to and with its first blank.
func firstWord(text string) string {
	if i := strings.IndexByte(text, ' '); i >= 0 {
		return text[:i+1]
	}
	return text
}

// paintedWidth is DisplayWidth for text that may hold colours.
func paintedWidth(text string) int {
	n := 0
	for text != "" {
		plain, rest, _ := strings.Cut(text, "\x1b")
		n += DisplayWidth(plain)
		_, text, _ = strings.Cut(rest, "m")
	}
	return n
}
