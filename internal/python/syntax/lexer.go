package syntax

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// cursor is the current token and all else that the lexer needs to go on from it.
type cursor struct {
	start, end int    // the token's span; lexing resumes at end
	prevEnd    int    // the end of the last token consumed, line breaks aside
	brackets   int    // brackets open after this token
	hash       uint32 // of a tName: see hashString
	tok        token
	wide       bool    // of a tName: it is not ASCII
	quoting    quoting // of a tString or tFString
}

// indent is the width of a line's indentation, measured twice as CPython does:
// if the two measures order lines differently, tabs are used ambiguously.
type indent struct {
	width int // with tab stops every eight columns; -1 at the end of the file
	chars int // with a tab as one column
}

// What the first byte of a lexeme says about it.
const (
	bOther = iota
	bLetter
	bOpen
	bClose
	bQuote
	bNewline
	bSpace
	bComment
)

var byteClass = func() (class [256]uint8) {
	class = [256]uint8{
		'(': bOpen, '[': bOpen, '{': bOpen, ')': bClose, ']': bClose, '}': bClose,
		'"': bQuote, '\'': bQuote, '\n': bNewline, '#': bComment,
		' ': bSpace, '\t': bSpace, '\f': bSpace, '\r': bSpace,
	}
	for c := range 256 {
		if isWordByte(byte(c)) && !isDigit(byte(c)) {
			class[c] = bLetter
		}
	}
	return class
}()

// punctuation is the token that a byte makes when it stands alone.
var punctuation = [256]token{
	'(': tLParen, ')': tRParen, '[': tLBracket, ']': tRBracket, '{': tLBrace, '}': tRBrace,
	',': tComma, ';': tSemicolon, '~': tTilde, '!': tBang, '<': tCompare, '>': tCompare,
	'|': tPipe, '^': tCaret, '&': tAmpersand, '+': tPlus, '-': tMinus,
	'*': tStar, '/': tSlash, '%': tDivide, '@': tAt, '.': tDot, ':': tColon, '=': tAssign,
}

// The tables of [parser.next], by a token's first byte.
var (
	// certain is the token that the byte makes if no '=' or digit follows, for those that make up most of any file.
	certain = [256]token{
		'(': tLParen, ')': tRParen, '[': tLBracket, ']': tRBracket, '{': tLBrace, '}': tRBrace,
		',': tComma, ':': tColon, '=': tAssign, '.': tDot,
	}
	// joins has a bit in common with joinedBy of the byte before it, if the two may be one token.
	joins    = [256]uint8{'=': 1, '.': 2, '0': 2, '1': 2, '2': 2, '3': 2, '4': 2, '5': 2, '6': 2, '7': 2, '8': 2, '9': 2}
	joinedBy = [256]uint8{'=': 1, ':': 1, '.': 2}
	opens    = [256]int8{'(': 1, '[': 1, '{': 1, ')': -1, ']': -1, '}': -1}
)

// next consumes the current token. It never moves past a tNewline; startLine does.
// Nothing here lives across a call, so that all stays in registers.
func (p *parser) next() {
	buf, i := p.buf, p.end
	p.prevEnd = i
	word := load(buf, i)
	if byte(word) == ' ' {
		i++
		word = load(buf, i)
	} else if byte(word) == '\n' && p.brackets > 0 {
		i = skipSpaces(buf, i+1)
		word = load(buf, i)
	}
	p.start = i
	if c := byte(word); byteClass[c] != bLetter {
		tok := certain[c]
		switch {
		case tok != tError && joinedBy[c]&joins[byte(word>>8)] == 0:
			p.tok, p.end = tok, i+1
			if p.brackets += int(opens[c]); p.brackets > maxBrackets {
				p.refuse(p.start, tooManyBrackets)
			}
		case c == '\n' && p.brackets <= 0:
			p.tok, p.end = tNewline, i
		case byteClass[c] == bQuote:
			p.quoted()
		default:
			p.otherToken(c)
		}
		return
	}
	var hash uint64
	tok, marks := tName, markNonWord(word)
	// marks^(marks-1) covers the bytes up to the first mark; without that one, they are the name's.
	if marks != 0 {
		hash = mix(0, word&((marks^(marks-1))>>8))
		if k := &keywords[keywordSlot(hash)]; k.hash == hash {
			tok = k.tok
		}
	} else {
		first := word
		for marks == 0 {
			hash, i = mix(hash, word), i+8
			word = load(buf, i)
			marks = markNonWord(word)
		}
		hash = mix(hash, word&((marks^(marks-1))>>8))
		if byte(marks) != 0 && i == p.start+8 {
			tok = longKeyword(first)
		}
	}
	i += firstMarked(marks)
	p.tok, p.end, p.hash, p.wide = tok, i, uint32(hash>>32), false
	if after := buf[i]; after >= 0x80 {
		p.wideName()
	} else if byteClass[after] == bQuote {
		p.prefixedString()
	}
}

// tokenAt reads the first token from i on, after a gap.
func (p *parser) tokenAt(i int) {
	prevEnd := p.prevEnd
	p.end = i
	p.next()
	p.prevEnd = prevEnd
}

// otherToken goes on for next at the byte c.
func (p *parser) otherToken(c byte) {
	switch i := p.start; {
	case isDigit(c), c == '.' && isDigit(p.buf[i+1]):
		p.number()
	default:
		if after := p.skipBlank(i); after > i {
			p.tokenAt(after)
		} else {
			p.operator()
		}
	}
}

// skipBlank passes spaces, comments, and the line breaks that do not end a statement.
func (p *parser) skipBlank(i int) int {
	for buf := p.buf; ; {
		switch c := buf[i]; {
		case c == '\n' && p.brackets > 0:
			i = skipSpaces(buf, i+1)
		case byteClass[c] == bSpace:
			i++
		case c == '#':
			i = p.comment(i)
		case continuation(buf, i) > i:
			i = continuation(buf, i)
		default:
			return i
		}
	}
}

// continuation returns the offset after a backslash at i that joins two lines, or else i.
func continuation(buf []byte, i int) int {
	if buf[i] != '\\' {
		return i
	}
	j := i + 1
	if buf[j] == '\r' {
		j++
	}
	if buf[j] != '\n' || buf[j+1] == 0 {
		return i
	}
	return j + 1
}

// malformed makes the current token an error. It is reported only when the parser
// reaches it, so it cannot spoil the statement that ends just before it.
func (p *parser) malformed(offset int, message string) {
	p.tok, p.end, p.lexErr = tError, p.start, Error{offset, message}
}

// operator reads what is left over: operators, stray bytes and the end of the text.
func (p *parser) operator() {
	i := p.start
	c, d := p.buf[i], p.buf[i+1]
	tok, end := punctuation[c], i+1
	switch {
	case c == 0:
		p.tok, p.end = tNewline, i
		return
	case c == '\\':
		p.malformed(i, "a backslash must end its line, and another line must follow")
		return
	case tok == tError:
		p.malformed(i, "invalid character")
		return
	case c == '-' && d == '>':
		p.tok, p.end = tArrow, i+2
		return
	case c == '.':
		if p.tok, p.end = tDot, end; d == '.' && p.buf[i+2] == '.' {
			p.tok, p.end = tEllipsis, i+3
		}
		return
	case c == ';', c == '~':
		p.tok, p.end = tok, end
		return
	case c == ':':
		p.tok, p.end = tWalrus, i+2
		return
	case d == '=' && (tok == tCompare || tok == tBang || tok == tAssign):
		p.tok, p.end = tCompare, i+2
		return
	case d == c && tok == tCompare:
		tok, end = tShift, i+2
	case d == c && tok == tStar:
		tok, end = tDoubleStar, i+2
	case d == c && tok == tSlash:
		tok, end = tDivide, i+2
	}
	if p.buf[end] == '=' {
		tok, end = tAugAssign, end+1
	}
	p.tok, p.end = tok, end
}

// comment records the comment that starts at i and returns the end of its line.
func (p *parser) comment(i int) int {
	end := p.endOfLine(i)
	span := Span{i, end}
	if p.buf[end-1] == '\r' {
		span.End--
	}
	p.comments = append(p.comments, span)
	return end
}

func (p *parser) endOfLine(i int) int {
	if n := bytes.IndexByte(p.buf[i:], '\n'); n >= 0 {
		return i + n
	}
	return p.size
}

// startLine moves to the first token of the next logical line, passing blank
// lines and comments, and measures that line's indentation.
func (p *parser) startLine() {
	buf, i := p.buf, p.end
	for {
		if buf[i] == '\n' {
			i++
		}
		first := skipSpaces(buf, i)
		p.indent = indent{first - i, first - i}
		if c := buf[first]; byteClass[c] == bLetter {
			p.tokenAt(first)
			return
		} else if c == '\t' || c == '\f' || c == '\\' {
			first, p.indent = measureIndent(buf, i)
		}
		switch buf[first] {
		case '\n':
			i = first
		case '\r':
			i = first + 1
		case '#':
			i = p.comment(first)
		case 0:
			p.cursor = cursor{start: first, end: first, prevEnd: p.prevEnd, tok: tEOF}
			p.indent = indent{-1, -1}
			return
		default:
			p.tokenAt(first)
			return
		}
	}
}

// measureIndent measures the line that starts at i and returns its first other byte.
func measureIndent(buf []byte, i int) (int, indent) {
	var in indent
	joined := 0 // the width at the first indented backslash, which overrides the rest
	for ; ; i++ {
		switch after := continuation(buf, i); {
		case buf[i] == ' ':
			in = indent{in.width + 1, in.chars + 1}
		case buf[i] == '\t':
			in = indent{in.width&^7 + 8, in.chars + 1}
		case buf[i] == '\f':
			in = indent{}
		case after > i:
			if joined == 0 {
				joined = in.width
			}
			i = after - 1
		case joined > 0:
			return i, indent{joined, joined}
		default:
			return i, in
		}
	}
}

// number reads a numeric literal. Letters that follow it make a token of their
// own, which the parser refuses unless it is a keyword, as in "1if x else 2".
func (p *parser) number() {
	buf, i := p.buf, p.start
	p.tok = tNumber
	if base := buf[i+1] | 0x20; buf[i] == '0' && (base == 'x' || base == 'o' || base == 'b') {
		p.end = digits(buf, i+2, func(c byte) bool {
			return base == 'x' && isHexDigit(c) || base == 'o' && c-'0' < 8 || c-'0' < 2
		})
		if p.end == i+2 {
			p.malformed(i, "invalid number")
		}
		return
	}
	whole := digits(buf, i, isDigit)
	end := whole
	if buf[end] == '.' {
		if end++; isDigit(buf[end]) {
			end = digits(buf, end, isDigit)
		}
	}
	if buf[end]|0x20 == 'e' {
		exponent := end + 1
		if buf[exponent] == '+' || buf[exponent] == '-' {
			exponent++
		}
		if isDigit(buf[exponent]) {
			end = digits(buf, exponent, isDigit)
		}
	}
	if buf[end]|0x20 == 'j' {
		end++
	}
	p.end = end
	if buf[i] == '0' && end == whole && end > i+1 && bytes.ContainsAny(buf[i:end], "123456789") {
		p.malformed(i, "an integer cannot start with 0; write 0o for octal")
	}
}

// digits passes digits, each of which may have one underscore before it.
func digits(buf []byte, i int, valid func(byte) bool) int {
	for valid(buf[i]) || buf[i] == '_' && valid(buf[i+1]) {
		i++
	}
	return i
}

// wideName finishes a name that has a byte outside ASCII.
func (p *parser) wideName() {
	for isWordByte(p.buf[p.end]) {
		p.end++
	}
	name := p.file.Decode(p.file.Src[p.start:p.end])
	normal := norm.NFKC.String(name)
	p.tok, p.hash, p.wide = tName, uint32(hashString(normal)>>32), true
	// Python's XID classes are the ID classes less what normalization takes out of them.
	if !isIdentifier(name) || !isIdentifier(normal) {
		p.malformed(p.start, "invalid character outside a string or comment")
	}
}

func isIdentifier(name string) bool {
	for i, r := range name {
		switch {
		case r < utf8.RuneSelf && isLetter(byte(r&0x7f)):
		case unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start) && !unicode.Is(unicode.Pattern_Syntax, r):
		case i > 0 && unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue):
		case i > 0 && (r == 0x200c || r == 0x200d || r == 0x30fb || r == 0xff65): // since Unicode 15.1
		default:
			return false
		}
	}
	return true
}
