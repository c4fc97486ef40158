package syntax

import (
	"bytes"
	"strconv"
	"unicode"
)

// quoting describes a string literal's prefix and quotes.
type quoting uint8

const (
	qRaw quoting = 1 << iota
	qBytes
	qFormat // an f- or t-string
	qTemplate
	qTriple
	qDouble // delimited by " and not by '
	qWord   // see FlagWord
)

func (q quoting) quote() byte {
	if q&qDouble != 0 {
		return '"'
	}
	return '\''
}

// width is the length of one delimiter.
func (q quoting) width() int {
	if q&qTriple != 0 {
		return 3
	}
	return 1
}

// closesAt reports whether the literal's delimiter stands at i.
func (q quoting) closesAt(buf []byte, i int) bool {
	c := q.quote()
	return buf[i] == c && (q&qTriple == 0 || buf[i+1] == c && buf[i+2] == c)
}

// quotesAt describes the opening delimiter at i.
func quotesAt(buf []byte, i int) (q quoting) {
	if buf[i] == '"' {
		q = qDouble
	}
	if buf[i+1] == buf[i] && buf[i+2] == buf[i] {
		q |= qTriple
	}
	return q
}

// parsePrefix reports whether the letters before a quote are a string prefix.
func parsePrefix(prefix []byte) (q quoting, ok bool) {
	for _, c := range prefix {
		var bits quoting
		switch c | 0x20 {
		case 'r':
			bits = qRaw
		case 'b':
			bits = qBytes
		case 'f':
			bits = qFormat
		case 't':
			bits = qFormat | qTemplate
		default:
			return 0, c|0x20 == 'u' && len(prefix) == 1
		}
		if q != 0 && (q == qRaw) == (bits == qRaw) {
			return 0, false
		}
		q |= bits
	}
	return q, len(prefix) <= 2
}

// prefixedString extends the current name, which a quote follows, to a string if it is a prefix.
func (p *parser) prefixedString() {
	if q, ok := parsePrefix(p.buf[p.start:p.end]); ok {
		p.stringToken(p.end, q)
	}
}

const unterminatedString = "this string is never closed"

// quoted reads a literal without a prefix. Most are one for [FlagWord].
func (p *parser) quoted() {
	buf, i := p.buf, p.start
	end := i + 1
	marks := markNonWord(load(buf, end))
	for marks == 0 {
		end += 8
		marks = markNonWord(load(buf, end))
	}
	if end += firstMarked(marks); end == i+1 || buf[end] != buf[i] {
		p.stringToken(i, 0)
		return
	}
	p.tok, p.end, p.quoting = tString, end+1, qWord
}

// stringToken reads the literal whose opening quote is at i.
func (p *parser) stringToken(i int, q quoting) {
	q |= quotesAt(p.buf, i)
	body := i + q.width()
	p.quoting = q
	if q&qFormat != 0 {
		p.tok, p.end = tFString, body
		return
	}
	end, escapes := findClose(p.buf, body, q)
	if !q.closesAt(p.buf, end) {
		p.wasted += end - body
		p.malformed(p.start, unterminatedString)
		return
	}
	p.tok, p.end = tString, end+q.width()
	if q&qBytes != 0 && !isASCII(p.buf[body:end]) {
		p.malformed(p.start, "a bytes literal can hold only ASCII characters")
		return
	}
	for i := body; escapes && q&qRaw == 0; {
		n := bytes.IndexByte(p.buf[i:end], '\\')
		if n < 0 {
			break
		}
		after, ok := skipEscape(p.buf, i+n, q)
		if !ok {
			p.malformed(i+n, invalidEscape)
			return
		}
		i = after
	}
}

// findClose returns the offset of the delimiter that closes a literal without
// fields, or else of the end of the line or text at which the search gave up.
// It also reports whether it passed a backslash.
func findClose(buf []byte, i int, q quoting) (end int, escapes bool) {
	quote := q.quote()
	if q&qTriple != 0 {
		return findTripleClose(buf, i, q)
	}
	for {
		w := load(buf, i)
		marks := (markEqual(w, quote) | markEqual(w, '\\') | markEqual(w, '\n') | markEqual(w, 0)) & highs
		if marks == 0 {
			i += 8
			continue
		}
		if i += firstMarked(marks); buf[i] != '\\' {
			return i, escapes
		}
		i, escapes = skipEscaped(buf, i), true
	}
}

func findTripleClose(buf []byte, body int, q quoting) (end int, escapes bool) {
	for i := body; ; i++ {
		n := bytes.IndexByte(buf[i:], q.quote())
		if n < 0 {
			return len(buf) - padding, false
		}
		i += n
		run := i
		for buf[run-1] == '\\' {
			run--
		}
		if (i-run)%2 == 0 && q.closesAt(buf, i) {
			return i, bytes.IndexByte(buf[body:i], '\\') >= 0
		}
	}
}

// skipEscaped passes the backslash at i and the byte or line break that it protects.
func skipEscaped(buf []byte, i int) int {
	switch buf[i+1] {
	case 0:
		return i + 1
	case '\r':
		return i + 3
	}
	return i + 2
}

const invalidEscape = `invalid \x, \u, \U or \N escape; double the backslash or use a raw string`

// skipEscape passes the escape sequence at i and reports whether it is well formed.
// It does not know which names \N{...} can take.
func skipEscape(buf []byte, i int, q quoting) (after int, ok bool) {
	c, count := buf[i+1], 0
	switch {
	case c == 'x':
		count = 2
	case q&qBytes != 0:
	case c == 'u':
		count = 4
	case c == 'U':
		count = 8
	case c == 'N':
		end := i + 3
		for isLetter(buf[end]) || isDigit(buf[end]) || buf[end] == ' ' || buf[end] == '-' {
			end++
		}
		return end + 1, buf[i+2] == '{' && end > i+3 && buf[end] == '}'
	}
	if count == 0 {
		return skipEscaped(buf, i), true
	}
	after = i + 2 + count
	code, err := strconv.ParseUint(view(buf[i+2:after]), 16, 32)
	return after, err == nil && code <= unicode.MaxRune
}

// stringLiteral parses a run of adjacent literals.
func (p *parser) stringLiteral() {
	m, first := p.open(), p.quoting
	var flags Flag
	if first&qBytes != 0 {
		flags = FlagBytes
	}
	if first&qWord != 0 {
		end := p.end
		if p.next(); p.tok != tString && p.tok != tFString {
			p.leaf(String, m.start, end).flags = FlagWord
			return
		}
	}
	split := false // a dotted name may go on in the next literal
	for more := true; more; split = split || more && p.buf[p.prevEnd-2] == '.' {
		if (p.quoting^first)&(qBytes|qTemplate) != 0 {
			p.fail("bytes, t-strings and other strings cannot be joined")
			break
		}
		if p.tok == tFString {
			flags |= FlagFormat
			q := p.quoting
			end := p.formatText(p.end, p.start, q, 0)
			if p.failed {
				break
			}
			p.end = end + q.width()
		}
		p.next()
		more = p.tok == tString || p.tok == tFString
	}
	if split || first&(qTriple|qWord) != 0 || maySpellCode(p.buf, m.start, p.prevEnd) {
		p.texts = append(p.texts, narrow(len(p.nodes)))
	}
	p.close(String, flags, m)
}

// maySpellCode is the test of [File.Texts] for short literals. It errs towards yes, but takes a dot before a blank for the end of a sentence.
func maySpellCode(buf []byte, start, end int) bool {
	var marks, last uint64
	for i := start; i < end-1; i += 8 {
		w, next := load(buf, i), load(buf, i+1)
		marks |= last
		// Letters, underscores and braces have the bit 0x40, or are not ASCII.
		last = markEqual(w, '.')&(next<<1|next) | markEqual(w, 'm')&markEqual(next, 'p') | markEqual(w, '>')
	}
	inside := ^uint64(0) >> (8 * ((start - end + 1) & 7))
	return (marks|last&inside)&highs != 0 || buf[start+1] == '-'
}

// maxFieldDepth is how deep CPython lets fields nest through format specifications.
const maxFieldDepth = 3

// formatText parses the text and fields of the f-string that opens at literal,
// from i on. It returns the offset of the closing quote or, inside depth format
// specifications, of the closing brace.
func (p *parser) formatText(i, literal int, q quoting, depth int) int {
	buf, quote := p.buf, q.quote()
	doubling := depth == 0 // whether "{{" is a brace; in a specification, CPython has it so after a field
	for !p.failed {
		w := load(buf, i)
		marks := (markEqual(w, quote) | markEqual(w, '\\') | markEqual(w, '\n') | markEqual(w, 0) |
			markEqual(w, '{') | markEqual(w, '}')) & highs
		if marks == 0 {
			i += 8
			continue
		}
		i += firstMarked(marks)
		switch c := buf[i]; {
		case (c == '{' && doubling || c == '}' && depth == 0) && buf[i+1] == c:
			i += 2
		case c == '{' && depth == maxFieldDepth:
			p.failAt(i, "f-string fields are nested too deeply")
		case c == '{':
			i, doubling = p.field(i, literal, q, depth), true
		case c == '}' && depth == 0:
			p.failAt(i, "a single '}' in an f-string must be doubled")
		case c == '}', depth == 0 && q.closesAt(buf, i):
			return i
		case q.closesAt(buf, i):
			p.failAt(i, unclosedField)
		case c == 0, c == '\n' && q&qTriple == 0:
			p.failAt(literal, unterminatedString)
			p.wasted += i - literal
		case c != '\\', buf[i+1] == '{', buf[i+1] == '}':
			i++
		case q&qRaw != 0:
			i = skipEscaped(buf, i)
		default:
			after, ok := skipEscape(buf, i, q)
			if !ok {
				p.failAt(i, invalidEscape)
			}
			i = after
		}
	}
	return p.size
}

const unclosedField = "expected '}' to close the f-string field"

// field parses the replacement field whose brace is at i and returns the offset after it.
func (p *parser) field(i, literal int, q quoting, depth int) int {
	brackets, outer := p.brackets, p.fieldBrackets
	if p.brackets++; p.brackets > maxBrackets {
		p.refuse(i, tooManyBrackets)
		return i
	}
	p.fieldBrackets, p.end = p.brackets, i+1
	p.next()
	p.value()
	p.accept(tAssign)
	if p.accept(tBang) {
		if text := p.text(); p.start != p.prevEnd || text != "r" && text != "s" && text != "a" {
			p.fail("expected r, s or a after '!' in an f-string")
		}
		p.expect(tName, unclosedField)
	}
	end := p.start
	switch p.tok {
	case tColon, tWalrus:
		end = p.formatText(p.start+1, literal, q, depth+1)
	case tRBrace:
	default:
		p.fail(unclosedField)
	}
	p.brackets, p.fieldBrackets = brackets, outer
	return end + 1
}
