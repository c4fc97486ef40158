package syntax

// matchStatement parses a match statement, or reports that "match" is an ordinary name here.
func (p *parser) matchStatement() bool {
	m, c := p.open(), p.save()
	p.next()
	subject := p.open()
	p.element()
	if p.tok == tComma {
		p.moreElements(tColon)
		p.close(Tuple, 0, subject)
	}
	if p.last().kind == Starred || !p.accept(tColon) || p.tok != tNewline {
		p.rewind(&c)
		return false
	}
	if p.indented() {
		p.cases()
	}
	p.close(Match, 0, m)
	return true
}

// cases adds the cases of a match statement. It stops before a broken one, which
// leaves the rest to the enclosing block.
func (p *parser) cases() {
	p.indents++
	for level := p.indent; !p.failed && p.indent == level; {
		m, c := p.open(), p.save()
		if !p.atWord("case") {
			p.fail("expected 'case'")
		}
		p.next()
		if sequence := p.open(); p.sequenceItems(tColon) {
			p.close(Pattern, 0, sequence)
		}
		if p.accept(tIf) {
			p.namedExpression()
		} else {
			p.absent()
		}
		p.block()
		if p.close(Case, 0, m); p.failed {
			p.report(p.err.Offset, p.err.Message)
			p.rewind(&c)
			break
		}
	}
	p.indents--
}

// sequenceItems adds one or more patterns, and reports whether they had a comma.
func (p *parser) sequenceItems(closer token) (comma bool) {
	for {
		m := p.open()
		star := p.accept(tStar)
		if star {
			if !p.wildcard() {
				p.capture()
			}
			p.close(Pattern, 0, m)
		} else {
			p.pattern()
		}
		if !p.accept(tComma) {
			if star && !comma && closer != tRBracket {
				p.fail("expected ',' after a starred pattern")
			}
			return comma
		}
		if comma = true; p.tok == closer || p.tok == tIf {
			return true
		}
	}
}

func (p *parser) wildcard() bool { return p.atWord("_") && p.accept(tName) }

func (p *parser) capture() {
	if p.atWord("_") {
		p.fail("'_' cannot be captured here")
	}
	p.name(Name, FlagStore)
}

func (p *parser) pattern() {
	m := p.open()
	p.closedPattern()
	if p.tok == tPipe {
		for p.accept(tPipe) {
			p.closedPattern()
		}
		p.close(Pattern, 0, m)
	}
	if p.accept(tAs) {
		p.capture()
		p.close(Pattern, 0, m)
	}
}

func (p *parser) closedPattern() {
	m := p.open()
	switch {
	case p.wildcard():
	case p.tok == tName:
		p.dottedValue()
		if p.accept(tLParen) {
			p.classArguments()
		} else if p.last().kind == Name {
			p.last().flags = FlagStore
		}
	case p.accept(tLParen):
		group := p.tok != tRParen && !p.sequenceItems(tRParen)
		if p.expect(tRParen, expectedParen); group {
			return
		}
	case p.accept(tLBracket):
		if p.tok != tRBracket {
			p.sequenceItems(tRBracket)
		}
		p.expect(tRBracket, expectedBracket)
	case p.accept(tLBrace):
		p.mappingItems()
	default:
		p.literal()
	}
	p.close(Pattern, 0, m)
}

func (p *parser) dottedValue() {
	m := p.open()
	p.name(Name, 0)
	for p.accept(tDot) {
		p.closeNamed(Attribute, 0, m, p.word())
	}
}

func (p *parser) classArguments() {
	for keywords := false; p.tok != tRParen; {
		m, c := p.open(), p.save()
		if p.tok == tName {
			p.name(Name, 0)
		}
		switch {
		case p.tok == tAssign && len(p.nodes) > m.node:
			keywords = true
			p.keyword(m, (*parser).pattern)
		case keywords:
			p.failAt(m.start, "a positional pattern cannot follow a keyword pattern")
		case !p.failed:
			p.rewind(&c)
			p.pattern()
		}
		if !p.accept(tComma) {
			break
		}
	}
	p.expect(tRParen, expectedParen)
}

func (p *parser) mappingItems() {
	for p.tok != tRBrace {
		if p.accept(tDoubleStar) {
			p.capture()
			p.accept(tComma)
			break
		}
		if p.tok != tName {
			p.literal()
		} else if p.dottedValue(); p.last().kind == Name {
			p.fail("a key in a pattern must be a literal or a dotted name")
		}
		p.expect(tColon, expectedColon)
		if p.pattern(); !p.accept(tComma) {
			break
		}
	}
	p.expect(tRBrace, expectedBrace)
}

// literal parses a string, a constant, or a number such as -1 or 1+2j.
func (p *parser) literal() {
	if p.tok == tString || p.tok == tFString || p.tok == tConstant {
		p.atom()
		return
	}
	m := p.open()
	negative := p.accept(tMinus)
	imaginary := p.patternNumber()
	if negative {
		p.close(Unary, 0, m)
	}
	if p.accept(tPlus) || p.accept(tMinus) {
		if !p.patternNumber() || imaginary {
			p.failAt(m.start, "a sum in a pattern must be a real and an imaginary number")
		}
		p.close(Binary, 0, m)
	}
}

// patternNumber parses a number and reports whether it is imaginary.
func (p *parser) patternNumber() bool {
	imaginary := p.tok == tNumber && p.buf[p.end-1]|0x20 == 'j'
	if p.tok != tNumber {
		p.fail("expected a pattern")
	}
	p.token(Number)
	return imaginary
}
