package syntax

// block parses the colon that ends a header, and the body.
func (p *parser) block() {
	p.expect(tColon, expectedColon)
	if p.tok != tNewline {
		m := p.open()
		p.simpleStatements()
		p.close(Block, FlagInline, m)
		return
	}
	if !p.indented() {
		p.leaf(Block, p.prevEnd, p.prevEnd)
		return
	}
	m := p.open()
	p.statements(p.indent)
	p.close(Block, 0, m)
}

// indented moves from the end of a header to the next line, which must be indented further.
func (p *parser) indented() bool {
	header := p.indent
	if p.endLine(); p.failed {
		return false
	}
	if p.indent.width <= header.width {
		p.report(p.prevEnd-1, "expected an indented block after this line")
		return false
	}
	if p.indent.chars <= header.chars {
		p.report(p.start, mixedTabs)
	}
	return true
}

// clause parses a later part of a statement, if the line starts with tok at the
// statement's level. A broken clause is left unread, to fail again as a statement
// of its own, so that the parts before it stay in the tree.
func (p *parser) clause(tok token, level indent, parse func(*parser)) bool {
	if p.tok != tok || p.indent != level || p.held.Message != "" {
		return false
	}
	c := p.save()
	if parse(p); p.failed {
		p.held = p.err
		p.rewind(&c)
		return false
	}
	return true
}

// lastClause parses an optional "else" or "finally".
func (p *parser) lastClause(tok token, level indent) bool {
	found := p.clause(tok, level, func(p *parser) {
		p.next()
		p.block()
	})
	if !found {
		p.absent()
	}
	return found
}

func (p *parser) ifStatement(flags Flag) {
	m, level := p.open(), p.indent
	p.next()
	p.namedExpression()
	p.block()
	p.descend()
	if !p.clause(tElif, level, func(p *parser) { p.ifStatement(FlagElif) }) {
		p.lastClause(tElse, level)
	}
	p.nesting--
	p.close(If, flags, m)
}

func (p *parser) whileStatement() {
	m, level := p.open(), p.indent
	p.next()
	p.namedExpression()
	p.block()
	p.lastClause(tElse, level)
	p.close(While, 0, m)
}

func (p *parser) forStatement(m mark, flags Flag) {
	level := p.indent
	p.next()
	p.loopTargets()
	p.expressions()
	p.block()
	p.lastClause(tElse, level)
	p.close(For, flags, m)
}

func (p *parser) tryStatement() {
	m, level := p.open(), p.indent
	p.next()
	p.block()
	var handled, star bool
	for p.clause(tExcept, level, func(p *parser) {
		h := p.open()
		p.next()
		if !handled {
			star = p.tok == tStar
		}
		if p.accept(tStar) != star {
			p.failAt(h.start, "'except' and 'except*' cannot be mixed")
		}
		p.handler(h, star)
	}) {
		handled = true
	}
	if handled {
		p.lastClause(tElse, level)
	} else {
		p.absent()
	}
	if !p.lastClause(tFinally, level) && !handled && !p.failed && p.held.Message == "" {
		p.report(p.start, "expected 'except' or 'finally'")
	}
	var flags Flag
	if star {
		flags = FlagStar
	}
	p.close(Try, flags, m)
}

// handler parses what follows "except" or "except*".
func (p *parser) handler(m mark, star bool) {
	types := p.open()
	if p.tok == tColon && !star {
		p.absent()
	} else {
		p.expression()
	}
	if p.tok == tComma {
		for p.accept(tComma) && p.tok != tColon {
			p.expression()
		}
		p.close(Tuple, 0, types)
		p.absent()
	} else {
		p.asName()
	}
	p.block()
	p.close(Handler, 0, m)
}

func (p *parser) withStatement(m mark, flags Flag) {
	if p.next(); p.tok != tLParen || !p.bracketedItems() {
		for more := true; more; more = p.accept(tComma) {
			p.withItem()
		}
	}
	p.block()
	p.close(With, flags, m)
}

// bracketedItems adds the items of "with (a as b, c):", or reports that the
// bracket only begins the first item's expression.
func (p *parser) bracketedItems() bool {
	c := p.save()
	p.next()
	named := false
	for more := true; more; more = p.accept(tComma) && p.tok != tRParen {
		named = p.withItem() || named
	}
	if p.expect(tRParen, expectedParen); named || p.tok == tColon {
		return true
	}
	p.rewind(&c)
	return false
}

// withItem reports whether the item has a target.
func (p *parser) withItem() bool {
	m := p.open()
	p.expression()
	named := p.accept(tAs)
	if named {
		p.target(FlagStore)
	} else {
		p.absent()
	}
	p.close(WithItem, 0, m)
	return named
}

// definition parses a function or a class, with its decorators.
func (p *parser) definition() {
	m, level := p.open(), p.indent
	if p.tok != tAt {
		p.leaf(Decorators, p.start, p.start)
	} else {
		for p.accept(tAt) {
			p.namedExpression()
			if p.endLine(); p.indent != level {
				p.fail("expected a definition at the indentation of its decorator")
			}
		}
		p.close(Decorators, 0, m)
	}
	if p.accept(tClass) {
		p.name(Ident, 0)
		p.typeParameters()
		if bases := p.open(); p.tok == tLParen {
			p.arguments(false)
			p.expect(tRParen, expectedParen)
			p.close(Bases, 0, bases)
		} else {
			p.leaf(Bases, p.prevEnd, p.prevEnd)
		}
		p.block()
		p.close(ClassDef, 0, m)
		return
	}
	var flags Flag
	if p.accept(tAsync) {
		flags = FlagAsync
	}
	p.expect(tDef, "expected a definition")
	p.name(Ident, 0)
	p.typeParameters()
	params := p.open()
	p.expect(tLParen, "expected '('")
	p.parameters(tRParen)
	p.expect(tRParen, expectedParen)
	p.close(Params, 0, params)
	p.optional(tArrow)
	p.block()
	p.close(FunctionDef, flags, m)
}

// parameters adds each parameter up to closer, which is tColon for a lambda.
func (p *parser) parameters(closer token) {
	first := len(p.nodes)
	var slash, defaults bool
	var flags Flag // FlagKeywordOnly once a star has been seen
	for p.tok != closer {
		switch m := p.open(); {
		case p.tok == tSlash && !slash && flags == 0 && m.node > first:
			slash = true
			for c := m.node - 1; c >= first; c = int(p.nodes[c].low) - 1 {
				p.nodes[c].flags |= FlagPositionalOnly
			}
			p.next()
		case p.tok == tStar && flags == 0:
			flags = FlagKeywordOnly
			if p.next(); !p.accept(tComma) {
				p.parameter(m, FlagStar, closer)
				break
			}
			p.parameter(p.open(), flags, closer)
		case p.accept(tDoubleStar):
			p.parameter(m, FlagDoubleStar, closer)
			p.accept(tComma)
			return
		case p.parameter(m, flags, closer):
			defaults = true
		case defaults && flags == 0:
			p.failAt(m.start, "a parameter without a default cannot follow one that has one")
		}
		if !p.accept(tComma) {
			return
		}
	}
}

// parameter parses a parameter from its name on, and reports whether it has a default.
func (p *parser) parameter(m mark, flags Flag, closer token) bool {
	id := p.word()
	switch {
	case closer == tColon || !p.accept(tColon):
		p.absent()
	case flags == FlagStar && p.tok == tStar:
		p.starred(Starred)
	default:
		p.expression()
	}
	hasDefault := p.tok == tAssign
	if hasDefault && flags&(FlagStar|FlagDoubleStar) != 0 {
		p.fail("a starred parameter cannot have a default")
	}
	p.optional(tAssign)
	p.closeNamed(Param, flags, m, id)
	return hasDefault
}

func (p *parser) typeParameters() {
	list := p.open()
	if !p.accept(tLBracket) {
		p.leaf(TypeParams, p.prevEnd, p.prevEnd)
		return
	}
	for more := true; more; more = p.accept(tComma) && p.tok != tRBracket {
		m, prefix := p.open(), p.tok
		if prefix == tStar || prefix == tDoubleStar {
			p.next()
		}
		id := p.word()
		if prefix == tName {
			p.optional(tColon)
		} else {
			p.absent()
		}
		switch {
		case !p.accept(tAssign):
			p.absent()
		case prefix == tStar && p.tok == tStar:
			p.starred(Starred)
		default:
			p.expression()
		}
		p.closeNamed(TypeParam, 0, m, id)
	}
	p.expect(tRBracket, expectedBracket)
	p.close(TypeParams, 0, list)
}
