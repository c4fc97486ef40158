package report

import (
	"bufio"
	"io"
	"strings"
)

const (
	indent     = "    "
	bufferSize = 64 << 10
)

// printer writes lines. Its buffer keeps the first write error until Flush.
type printer struct {
	Style
	out *bufio.Writer
	// inBlock says that a line was printed since the last blank one.
	inBlock bool
}

func newPrinter(w io.Writer, style Style) *printer {
	return &printer{out: bufio.NewWriterSize(w, bufferSize), Style: style}
}

// line prints parts that are escaped already.
func (p *printer) line(parts ...string) {
	_, _ = p.out.WriteString(inert(strings.Join(parts, ""))) // joining and wrapping can make a command of harmless parts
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

func (p *printer) sentence(text string) {
	if text != "" {
		p.wrapped("", "  ", Escape(text))
	}
}

// step prints a suggestion, if it has a command.
func (p *printer) step(next Step) {
	if len(next.Command) > 0 {
		p.sentence("Next: " + next.Lead)
		p.line(indent, p.paint(bold, shellJoin(next.Command))) // never wrapped, so that it can be copied
	}
}

// wrapped prints escaped text after a prefix. On a terminal it breaks the text
// between words, and starts each further line with hang. An arrow stays with its target.
func (p *printer) wrapped(prefix, hang, text string) {
	if !p.Interactive() {
		p.line(prefix, text)
		return
	}
	start, end, used := 0, 0, len(prefix)
	for end < len(text) {
		word := firstWord(text[end:])
		if word == "-> " {
			word += firstWord(text[end+len(word):])
		}
		if end > start && used+paintedWidth(strings.TrimSuffix(word, " ")) > p.Width {
			p.line(prefix, strings.TrimRight(text[start:end], " "))
			prefix, start, used = hang, end, len(hang)
		}
		end += len(word)
		used += paintedWidth(word)
	}
	p.line(prefix, text[start:])
}

// Wrap returns escaped text as whole lines that fit t. The first starts with prefix, the others with hang.
func (t Terminal) Wrap(prefix, hang, text string) string {
	var lines strings.Builder
	p := newPrinter(&lines, Style{Terminal: t})
	p.wrapped(prefix, hang, text)
	_ = p.out.Flush() // a Builder does not fail
	return lines.String()
}

// firstWord returns text up to and with its first blank.
func firstWord(text string) string {
	if i := strings.IndexByte(text, ' '); i >= 0 {
		return text[:i+1]
	}
	return text
}

// paintedWidth is displayWidth for text that may hold colours.
func paintedWidth(text string) int {
	n := 0
	for text != "" {
		plain, rest, _ := strings.Cut(text, "\x1b")
		n += displayWidth(plain)
		_, text, _ = strings.Cut(rest, "m")
	}
	return n
}
