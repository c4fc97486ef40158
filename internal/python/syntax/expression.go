package syntax

// Every rule in this file adds exactly one parentless node, unless it says otherwise.

// value parses what may stand on the right of an assignment.
func (p *parser) value() {
	if p.tok != tYield {
		p.expressions()
		return
	}
	m := p.open()
	p.next()
	var flags Flag
	switch {
	case p.accept(tFrom):
		flags = FlagStar
		p.expression()
	case startsExpression[p.tok]:
		p.expressions()
	default:
		p.absent()
	}
	p.close(Yield, flags, m)
}

// expressions parses an expression or a tuple without brackets.
func (p *parser) expressions() {
	m := p.open()
	if p.tok == tStar {
		p.starred(Starred)
	} else {
		p.expression()
	}
	if p.tok == tComma {
		p.moreExpressions(m)
	}
}

// moreExpressions makes a tuple of the expression that began at m and those after its comma.
func (p *parser) moreExpressions(m mark) {
	for p.accept(tComma) && startsExpression[p.tok] {
		if p.tok == tStar {
			p.starred(Starred)
		} else {
			p.expression()
		}
	}
	p.close(Tuple, 0, m)
}

// starred parses "*" or "**" and an operand, as in a display.
func (p *parser) starred(kind Kind) {
	m := p.open()
	p.next()
	p.binary(precBitOr)
	p.close(kind, 0, m)
}

// unpacked parses "*" or "**" and a whole expression, as in a call or subscript.
func (p *parser) unpacked(kind Kind) {
	m := p.open()
	p.next()
	p.expression()
	p.close(kind, 0, m)
}

// firstUnpacked parses the "*" that starts a tuple or generator, or the "**" that starts a dictionary.
// Only a comprehension lets it take a whole expression.
func (p *parser) firstUnpacked(kind Kind) {
	p.unpacked(kind)
	switch p.nodes[p.last().first].kind {
	case Lambda, IfExp, Or, And, Not, Compare:
		if p.tok != tFor && p.tok != tAsync {
			p.fail("the unpacked expression needs brackets")
		}
	}
}

// element parses an element of a list, set or bracketed tuple.
func (p *parser) element() {
	if p.tok == tStar {
		p.starred(Starred)
	} else {
		p.namedExpression()
	}
}

// namedExpression parses an expression, or an assignment with ":=".
func (p *parser) namedExpression() {
	m := p.open()
	p.expression()
	if p.tok == tWalrus {
		p.walrus(m)
	}
}

func (p *parser) walrus(m mark) {
	if p.last().kind != Name {
		p.failAt(m.start, "only a name can be assigned with ':='")
		return
	}
	p.last().flags = FlagStore
	p.next()
	p.expression()
	p.close(NamedExpr, 0, m)
}

func (p *parser) expression() {
	m := p.open()
	switch { // binary would do for the first two, but they are most expressions
	case p.tok == tName:
		p.leaf(Name, p.start, p.end).aux = p.addIdent(m.node)
		p.pastOperand(m)
	case p.tok == tString && p.quoting == qWord && ends[p.buf[p.end]]:
		p.leaf(String, p.start, p.end).flags = FlagWord
		p.pastOperand(m)
	case p.tok == tLambda:
		p.lambda()
		return
	default:
		p.binary(precOr)
	}
	if !continues[p.tok] {
		return
	}
	for precedence[p.tok] != 0 {
		p.infix(m)
	}
	if p.accept(tIf) {
		p.binary(precOr)
		p.expect(tElse, "expected 'else' after the condition")
		p.descend()
		p.expression()
		p.nesting--
		p.close(IfExp, 0, m)
	}
}

// optional parses an expression if tok introduces one.
func (p *parser) optional(tok token) {
	if p.accept(tok) {
		p.expression()
	} else {
		p.absent()
	}
}

func (p *parser) lambda() {
	m := p.open()
	if p.brackets == p.fieldBrackets && p.brackets > 0 {
		p.fail("a lambda in an f-string needs brackets")
	}
	p.next()
	p.descend()
	params := p.open()
	if p.tok == tColon {
		params.start = p.prevEnd
	}
	p.parameters(tColon)
	p.close(Params, 0, params)
	p.expect(tColon, expectedColon)
	p.expression()
	p.nesting--
	p.close(Lambda, 0, m)
}

// binary parses an expression whose operators bind at least as tightly as weakest.
func (p *parser) binary(weakest uint8) {
	m := p.open()
	switch p.tok {
	case tName:
		p.leaf(Name, p.start, p.end).aux = p.addIdent(m.node)
		p.pastOperand(m)
	case tNot:
		if weakest > precNot {
			p.fail("'not' needs brackets here")
		}
		p.operand(precNot)
		p.close(Not, 0, m)
	case tPlus, tMinus, tTilde:
		p.operand(precUnary)
		p.close(Unary, 0, m)
	case tAwait:
		p.next()
		awaited := p.open()
		p.atom()
		p.trailers(awaited)
		p.close(Await, 0, m)
	default:
		p.atom()
		p.trailers(m)
	}
	for precedence[p.tok] >= weakest {
		p.infix(m)
	}
}

// operand consumes an operator that groups to the right, and what it applies to.
func (p *parser) operand(weakest uint8) {
	p.next()
	p.descend()
	p.binary(weakest)
	p.nesting--
}

// infix extends the operand that began at m with the current operator.
func (p *parser) infix(m mark) {
	kind := Binary
	switch op, prec := p.tok, precedence[p.tok]; prec {
	case precOr, precAnd:
		if kind = Or; op == tAnd {
			kind = And
		}
		for p.accept(op) {
			p.binary(prec + 1)
		}
	case precCompare:
		kind = Compare
		for ; precedence[op] == precCompare; op = p.tok {
			p.next()
			switch op {
			case tNot:
				p.expect(tIn, "expected 'in' after 'not'")
			case tIs:
				p.accept(tNot)
			}
			p.binary(prec + 1)
		}
	case precPower:
		p.operand(precUnary)
	default:
		p.next()
		p.binary(prec + 1)
	}
	p.close(kind, 0, m)
}

// trailers extends the atom that began at m with attributes, calls and subscripts.
func (p *parser) trailers(m mark) {
	if trails[p.tok] && p.trailer(m) {
		p.pastOperand(m)
	}
}

// trailer adds the one that the current token starts. Unless it fails, its last token is then the current one.
func (p *parser) trailer(m mark) bool {
	kind, closer, message := Call, tRParen, expectedParen
	switch p.tok {
	case tDot:
		p.next()
		return p.attribute(m)
	case tLParen:
		p.arguments(true)
	default:
		kind, closer, message = Subscript, tRBracket, expectedBracket
		p.next()
		p.index()
	}
	if p.tok != closer {
		p.fail(message)
	}
	p.prevEnd = p.end
	p.close(kind, 0, m)
	return !p.failed
}

// attribute is trailer, after the dot.
func (p *parser) attribute(m mark) bool {
	id := p.addIdent(len(p.nodes))
	p.prevEnd = p.end
	p.close(Attribute, 0, m).aux = id
	if p.tok != tName {
		p.fail("expected a name")
	}
	return !p.failed
}

// pastOperand consumes the last token of the atom or trailer that was just added, and any further trailers.
// Half of all tokens come here. Most are known by one byte, without the lexer.
func (p *parser) pastOperand(m mark) {
	for {
		i := p.end
		switch c := p.buf[i]; {
		case c == ',':
			p.single(tComma)
			return
		case c == ')' || c == ']':
			p.single(punctuation[c])
			p.brackets--
			return
		case (c == '=' || c == ':') && p.buf[i+1] != '=':
			p.single(punctuation[c])
			return
		case c == '.' && byteClass[p.buf[i+1]] == bLetter:
			p.end++
			if p.next(); !p.attribute(m) {
				return
			}
			continue
		case c == '(' && p.brackets < maxBrackets:
			p.single(tLParen)
			p.brackets++
		case c == '\n' && p.brackets == 0:
			p.prevEnd, p.start, p.tok = i, i, tNewline
			return
		default:
			if p.next(); !trails[p.tok] {
				return
			}
		}
		if !p.trailer(m) {
			return
		}
	}
}

// single consumes the current token, which the given one of a single byte follows directly.
func (p *parser) single(tok token) {
	i := p.end
	p.prevEnd, p.start, p.end, p.tok = i, i, i+1, tok
}

const (
	expectedColon   = "expected ':'"
	expectedParen   = "expected ',' or ')'"
	expectedBracket = "expected ',' or ']'"
	expectedBrace   = "expected ',' or '}'"
)

func (p *parser) atom() {
	switch p.tok {
	case tName:
		p.name(Name, 0)
	case tString, tFString:
		p.stringLiteral()
	case tNumber:
		p.token(Number)
	case tConstant, tEllipsis:
		p.token(Constant)
	case tLParen:
		p.parenthesized()
	case tLBracket:
		p.list()
	case tLBrace:
		p.braces()
	default:
		p.fail("expected an expression")
		p.absent()
	}
}

func (p *parser) parenthesized() {
	m := p.open()
	p.next()
	kind, flags := Tuple, FlagParens
	switch p.tok {
	case tRParen:
	case tYield:
		p.value()
		kind, flags = Paren, 0
	default:
		if p.tok == tStar {
			p.firstUnpacked(Starred)
		} else {
			p.namedExpression()
		}
		switch {
		case p.comprehension():
			kind, flags = GeneratorExp, 0
		case p.tok == tComma:
			p.moreElements(tRParen)
		case p.last().kind == Starred:
			p.fail("expected ',' after a starred expression")
		default:
			kind, flags = Paren, 0
		}
	}
	p.expect(tRParen, expectedParen)
	p.close(kind, flags, m)
}

// moreElements adds the elements that follow the first.
func (p *parser) moreElements(closer token) {
	for p.accept(tComma) && p.tok != closer {
		p.element()
	}
}

func (p *parser) list() {
	m, kind := p.open(), List
	p.next()
	if p.tok != tRBracket {
		p.element()
		if p.comprehension() {
			kind = ListComp
		} else {
			p.moreElements(tRBracket)
		}
	}
	p.expect(tRBracket, expectedBracket)
	p.close(kind, 0, m)
}

// braces parses a dictionary, a set or a comprehension of either.
func (p *parser) braces() {
	m, kind := p.open(), Dict
	p.next()
	switch first := p.open(); p.tok {
	case tRBrace:
	case tDoubleStar:
		p.firstUnpacked(DoubleStarred)
	default:
		p.element()
		if key := p.last().kind; p.tok == tColon && key != Starred && key != NamedExpr {
			p.keyValue(first)
		} else {
			kind = Set
		}
	}
	switch comprehension := p.comprehension(); {
	case comprehension && kind == Set:
		kind = SetComp
	case comprehension:
		kind = DictComp
	case kind == Set:
		p.moreElements(tRBrace)
	default:
		for p.accept(tComma) && p.tok != tRBrace {
			if item := p.open(); p.tok == tDoubleStar {
				p.starred(DoubleStarred)
			} else {
				p.expression()
				p.keyValue(item)
			}
		}
	}
	p.expect(tRBrace, expectedBrace)
	p.close(kind, 0, m)
}

// keyValue extends the key that began at m with its value.
func (p *parser) keyValue(m mark) {
	p.expect(tColon, expectedColon)
	p.expression()
	p.close(KeyValue, 0, m)
}

// comprehension adds the clauses that follow an element, and reports whether any did.
func (p *parser) comprehension() bool {
	if p.tok != tFor && p.tok != tAsync {
		return false
	}
	for p.tok == tFor || p.tok == tAsync {
		m := p.open()
		var flags Flag
		if p.accept(tAsync) {
			flags = FlagAsync
		}
		p.expect(tFor, "expected 'for'")
		p.loopTargets()
		p.binary(precOr)
		for p.accept(tIf) {
			p.binary(precOr)
		}
		p.close(CompFor, flags, m)
	}
	return true
}

// arguments adds each argument between the brackets of a call or a class definition. It stops at the closing one.
func (p *parser) arguments(call bool) {
	list := p.open()
	if p.buf[p.end] == ')' {
		p.single(tRParen)
		p.brackets--
		return
	}
	p.next()
	var keywords, mapping bool
	for first := true; p.tok != tRParen; first = false {
		switch m := p.open(); p.tok {
		case tStar:
			if mapping {
				p.fail("a '*' argument cannot follow a '**' argument")
			}
			p.unpacked(Starred)
		case tDoubleStar:
			keywords, mapping = true, true
			p.unpacked(DoubleStarred)
		default:
			if p.expression(); p.tok == tWalrus {
				p.walrus(m)
			}
			switch {
			case p.tok == tAssign && p.last().kind == Name:
				keywords = true
				p.keyword(m, (*parser).expression)
			case keywords:
				p.failAt(m.start, "a positional argument cannot follow a keyword argument")
			}
		}
		if p.accept(tComma) {
			continue
		}
		if p.tok != tRParen && call && first && !keywords && p.comprehension() {
			if p.tok != tRParen {
				p.fail("a generator needs its own brackets unless it is the only argument")
			}
			p.prevEnd = p.end
			p.close(GeneratorExp, 0, list)
		}
		return
	}
}

// keyword turns the Name just parsed, which "=" follows, into a Keyword.
func (p *parser) keyword(m mark, value func(*parser)) {
	id := p.last().aux
	p.drop(m.node)
	p.next()
	value(p)
	p.closeNamed(Keyword, 0, m, id)
}

// index parses what stands between the brackets of a subscript.
func (p *parser) index() {
	m := p.open()
	p.slice()
	if p.tok == tComma || p.last().kind == Starred {
		for p.accept(tComma) && p.tok != tRBracket {
			p.slice()
		}
		p.close(Tuple, 0, m)
	}
}

func (p *parser) slice() {
	m := p.open()
	switch p.tok {
	case tStar:
		p.unpacked(Starred)
		return
	case tColon:
		p.leaf(Empty, p.start, p.start)
	default:
		p.namedExpression()
		if p.tok != tColon || p.last().kind == NamedExpr {
			return
		}
	}
	for range 2 {
		if p.accept(tColon) && startsExpression[p.tok] {
			p.expression()
		} else {
			p.absent()
		}
	}
	p.close(Slice, 0, m)
}
