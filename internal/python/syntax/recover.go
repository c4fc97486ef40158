package syntax

// maxErrors bounds File.Errors. Parsing goes on past it.
const maxErrors = 100

// report records a syntax error, unless it lies before one already recorded and
// so is likely to be the same mistake met again.
func (p *parser) report(offset int, message string) {
	errors := p.file.Errors
	if n := len(errors); n == 0 || n < maxErrors && errors[n-1].Offset < offset {
		p.file.Errors = append(errors, Error{offset, message})
	}
}

// recover replaces the failed statement that began at c with a Bad node, and
// moves to the line on which the next statement seems to begin.
func (p *parser) recover(c *checkpoint) {
	if p.refusal != nil {
		return
	}
	err := p.err
	if p.held.Message != "" {
		err, p.held = p.held, Error{}
	}
	p.rewind(c)
	start := p.start
	stop, unclosed := p.skipStatement(start, p.indent)
	p.wasted += max(0, err.Offset-stop.lineEnd)
	if unclosed >= 0 && err.Offset >= stop.lineEnd {
		err = Error{unclosed, "this bracket is never closed"}
	}
	// A broken case has been reported already, in the words that suit a case.
	if errors := p.file.Errors; len(errors) == 0 || errors[len(errors)-1].Offset <= start {
		p.report(err.Offset, err.Message)
	}
	if p.wasted > 8*p.size+1<<20 {
		// Text made of unclosed brackets or strings would take quadratic time.
		stop = boundary{p.size, p.size}
	}
	for n := len(p.comments); n > 0 && p.comments[n-1].Start > stop.lineEnd; n-- {
		p.comments = p.comments[:n-1]
	}
	p.skippedWords(start, stop.textEnd)
	p.leaf(Bad, start, stop.textEnd)
	p.cursor = cursor{end: stop.lineEnd, prevEnd: stop.textEnd}
	p.startLine()
}

// boundary is a place where a broken statement may end.
type boundary struct {
	textEnd int // after its last byte that is no space or comment
	lineEnd int
}

// skipStatement finds the end of the logical line that starts at i. If a bracket
// is never closed, it returns that bracket's offset (otherwise -1) and ends at
// the first line break after which a statement could plausibly start.
func (p *parser) skipStatement(i int, level indent) (stop boundary, unclosed int) {
	buf, textEnd, depth := p.buf, i, 0
	for {
		switch c := buf[i]; {
		case c == '\n' || c == 0:
			here := boundary{textEnd, i}
			if depth == 0 {
				return here, -1
			}
			first, in := measureIndent(buf, min(i+1, p.size))
			certain := buf[first] == 0 || startsStatement(buf, first)
			class := byteClass[buf[first]]
			likely := class != bClose && class != bComment && class != bNewline && class != bSpace &&
				(in.width <= level.width || buf[textEnd-1] == ':')
			if stop.lineEnd == 0 && (certain || likely) {
				stop = here
			}
			if certain {
				p.wasted += i - stop.lineEnd
				return stop, unclosed
			}
			i = first
			continue
		case byteClass[c] == bSpace:
			i++
			continue
		case c == '#':
			i = p.comment(i)
			continue
		case continuation(buf, i) > i:
			i = continuation(buf, i)
			continue
		case byteClass[c] == bQuote:
			i = p.skipString(i) - 1
		case byteClass[c] == bOpen:
			if depth++; depth == 1 && stop.lineEnd == 0 {
				unclosed = i
			}
		case byteClass[c] == bClose && depth > 0:
			depth--
		}
		i++
		textEnd = i
	}
}

// skipString passes the literal at i, or the rest of its first line if it is never closed.
func (p *parser) skipString(i int) int {
	q := quotesAt(p.buf, i)
	end, _ := findClose(p.buf, i+q.width(), q)
	if q.closesAt(p.buf, end) {
		return end + q.width()
	}
	p.wasted += end - i
	if end = p.endOfLine(i); p.buf[end-1] == '\r' {
		end--
	}
	return end
}

// startsStatement reports whether the word at i is a keyword that hardly ever
// begins a line inside brackets.
func startsStatement(buf []byte, i int) bool {
	end := i
	for isWordByte(buf[end]) {
		end++
	}
	switch view(buf[i:end]) {
	case "assert", "break", "class", "continue", "def", "del", "elif", "except", "finally", "from",
		"global", "import", "nonlocal", "pass", "raise", "return", "try", "while", "with":
		return true
	}
	return false
}

// skippedWords gives the words of a broken statement to the Bad node about to be
// added, so that HasName does not deny a name that may be there.
func (p *parser) skippedWords(i, end int) {
	for ; i < end; i++ {
		start := i
		for i < end && isWordByte(p.buf[i]) {
			i++
		}
		if i > start {
			id := ident{start: narrow(start), end: narrow(i), node: narrow(len(p.nodes)), wide: !isASCII(p.buf[start:i])}
			id.hash = uint32(hashString(p.file.normal(&id)) >> 32)
			p.idents = append(p.idents, id)
		}
	}
}
