package syntax

import "bytes"

// statements adds the statements of a block that is indented to level. Lines
// that are indented further are an error, and are added to the same block.
func (p *parser) statements(level indent) {
	if p.indents > maxIndents {
		p.refuse(p.start, tooManyIndents)
	}
	p.indents++
	for !p.failed && p.indent.width >= level.width {
		if p.indent.width > level.width {
			// After a broken header, its body is no news.
			if p.last().kind != Bad {
				p.report(p.start, "unexpected indentation: it matches no enclosing block")
			}
			p.statements(p.indent)
			continue
		}
		if p.indent.chars != level.chars {
			p.report(p.start, mixedTabs)
		}
		// A checkpoint is slow to make, and recover needs only the token's start.
		start, chars, nodes, idents, comments := p.start, p.indent.chars, len(p.nodes), len(p.idents), len(p.comments)
		p.statement()
		if p.failed {
			p.recover(&checkpoint{cursor{start: start}, indent{level.width, chars}, nodes, idents, comments})
		}
	}
	p.indents--
}

const mixedTabs = "tabs and spaces are mixed ambiguously in the indentation"

// statement parses a compound statement or a line of simple ones.
func (p *parser) statement() {
	switch m := p.open(); p.tok {
	case tIf:
		p.ifStatement(0)
	case tWhile:
		p.whileStatement()
	case tFor:
		p.forStatement(m, 0)
	case tTry:
		p.tryStatement()
	case tWith:
		p.withStatement(m, 0)
	case tAt, tDef, tClass:
		p.definition()
	case tAsync:
		c := p.save()
		switch p.next(); p.tok {
		case tFor:
			p.forStatement(m, FlagAsync)
		case tWith:
			p.withStatement(m, FlagAsync)
		default:
			p.rewind(&c)
			p.definition()
		}
	default:
		if !p.atWord("match") || !p.matchStatement() {
			p.simpleStatements()
		}
	}
}

// simpleStatements adds the statements on the rest of the line and moves to the next.
func (p *parser) simpleStatements() {
	p.simpleStatement()
	for p.accept(tSemicolon) && p.tok != tNewline {
		p.simpleStatement()
	}
	p.endLine()
}

func (p *parser) endLine() {
	if p.tok == tNewline && !p.failed {
		p.startLine()
	} else {
		p.fail(invalidSyntax)
	}
}

func (p *parser) simpleStatement() {
	switch m := p.open(); p.tok {
	case tPass:
		p.token(Pass)
	case tBreak:
		p.token(Break)
	case tContinue:
		p.token(Continue)
	case tReturn:
		if p.next(); startsExpression[p.tok] {
			p.expressions()
		} else {
			p.absent()
		}
		p.close(Return, 0, m)
	case tRaise:
		if p.next(); startsExpression[p.tok] {
			p.expression()
			p.optional(tFrom)
		} else {
			p.absent()
			p.absent()
		}
		p.close(Raise, 0, m)
	case tAssert:
		p.next()
		p.expression()
		p.optional(tComma)
		p.close(Assert, 0, m)
	case tDel:
		p.next()
		for more := true; more; more = p.accept(tComma) && startsExpression[p.tok] {
			p.target(FlagDelete)
		}
		p.close(Delete, 0, m)
	case tGlobal:
		p.declaration(Global)
	case tNonlocal:
		p.declaration(Nonlocal)
	case tImport:
		p.importModules(m, 0)
	case tFrom:
		p.importFrom(m, 0)
	default:
		switch {
		case p.atWord("type") && p.typeAlias():
		case p.atWord("lazy") && p.lazyImport():
		default:
			p.expressionStatement()
		}
	}
}

// lazyImport parses a lazy import, or reports that "lazy" is an ordinary name here.
func (p *parser) lazyImport() bool {
	m, c := p.open(), p.save()
	switch p.next(); p.tok {
	case tImport:
		p.importModules(m, FlagLazy)
	case tFrom:
		p.importFrom(m, FlagLazy)
	default:
		p.rewind(&c)
		return false
	}
	return true
}

func (p *parser) importModules(m mark, flags Flag) {
	p.next()
	for more := true; more; more = p.accept(tComma) {
		p.alias(true)
	}
	p.imports = append(p.imports, narrow(len(p.nodes)))
	p.close(Import, flags, m)
}

func (p *parser) declaration(kind Kind) {
	m := p.open()
	p.next()
	for more := true; more; more = p.accept(tComma) {
		p.name(Ident, 0)
	}
	p.close(kind, 0, m)
}

// expressionStatement parses an expression, or an assignment of any kind.
func (p *parser) expressionStatement() {
	m, kind := p.open(), ExprStmt
	if p.tok != tName {
		p.value()
	} else if p.expression(); p.tok == tComma {
		p.moreExpressions(m)
	}
	switch p.tok {
	case tAssign:
		kind = Assign
		for p.tok == tAssign {
			p.markTarget(p.last(), FlagStore)
			p.next()
			p.value()
		}
	case tAugAssign:
		kind = AugAssign
		p.markSingleTarget()
		p.next()
		p.value()
	case tColon:
		kind = AnnAssign
		p.markSingleTarget()
		p.next()
		p.expression()
		if p.accept(tAssign) {
			p.value()
		} else {
			p.absent()
		}
	case tNewline:
		// Of a docstring only the examples are code.
		if last := len(p.texts) - 1; last >= 0 && int(p.texts[last]) == len(p.nodes)-1 && bytes.IndexByte(p.buf[m.start:p.prevEnd], '>') < 0 {
			p.texts = p.texts[:last]
		}
	case tString, tName, tNumber:
		if view(p.buf[m.start:p.prevEnd]) == "print" {
			p.fail("print needs brackets; this looks like Python 2")
		}
	}
	p.close(kind, 0, m)
}

// target parses one target of "for", "with" or "del".
func (p *parser) target(flag Flag) {
	if p.tok == tStar {
		p.starred(Starred)
	} else {
		p.binary(precBitOr)
	}
	p.markTarget(p.last(), flag)
}

// loopTargets parses what stands between "for" and "in", and consumes the "in".
func (p *parser) loopTargets() {
	m := p.open()
	p.target(FlagStore)
	if p.tok == tComma {
		for p.accept(tComma) && p.tok != tIn {
			p.target(FlagStore)
		}
		p.close(Tuple, FlagStore, m)
	}
	p.expect(tIn, "expected 'in'")
}

// markTarget flags an expression that has turned out to be assigned to or deleted.
func (p *parser) markTarget(n *node, flag Flag) {
	switch {
	case n.kind == Name, n.kind == Attribute, n.kind == Subscript:
		n.flags |= flag
	case n.kind == Tuple, n.kind == List:
		n.flags |= flag
		for c := n.first; c != 0; c = p.nodes[c].next {
			p.markTarget(&p.nodes[c], flag)
		}
	case n.kind == Paren, n.kind == Starred && flag == FlagStore:
		p.markTarget(&p.nodes[n.first], flag)
	default:
		p.failAt(int(n.start), "this expression cannot be assigned to or deleted")
	}
}

func (p *parser) markSingleTarget() {
	n := p.last()
	for n.kind == Paren {
		n = &p.nodes[n.first]
	}
	if n.kind == Tuple || n.kind == List || n.kind == Starred {
		p.failAt(int(n.start), "only a single target can be annotated or updated")
	}
	p.markTarget(n, FlagStore)
}

// typeAlias parses a type statement, or reports that "type" is an ordinary name here.
func (p *parser) typeAlias() bool {
	m, c := p.open(), p.save()
	if p.next(); p.tok != tName {
		p.rewind(&c)
		return false
	}
	p.name(Name, FlagStore)
	p.typeParameters()
	p.expect(tAssign, "expected '='")
	p.expression()
	p.close(TypeAlias, 0, m)
	return true
}

// alias parses one imported name, which in a plain import may have dots.
func (p *parser) alias(dots bool) {
	m := p.open()
	for more := true; more; more = dots && p.accept(tDot) {
		p.name(Ident, 0)
	}
	p.close(Dotted, 0, m)
	p.asName()
	p.close(Alias, 0, m)
}

func (p *parser) asName() {
	if p.accept(tAs) {
		p.name(Ident, 0)
	} else {
		p.absent()
	}
}

func (p *parser) importFrom(m mark, flags Flag) {
	p.next()
	module := p.open()
	for p.tok == tDot || p.tok == tEllipsis {
		p.next()
	}
	if p.tok != tImport || p.start == module.start {
		for more := true; more; more = p.accept(tDot) {
			p.name(Ident, 0)
		}
	}
	p.close(Dotted, 0, module)
	p.expect(tImport, "expected 'import'")
	switch star := p.open(); {
	case p.tok == tStar:
		p.token(Dotted)
		p.absent()
		p.close(Alias, 0, star)
	case p.accept(tLParen):
		flags |= FlagParens
		for more := true; more; more = p.accept(tComma) && p.tok != tRParen {
			p.alias(false)
		}
		p.expect(tRParen, expectedParen)
	default:
		for more := true; more; more = p.accept(tComma) {
			p.alias(false)
		}
	}
	p.imports = append(p.imports, narrow(len(p.nodes)))
	p.close(ImportFrom, flags, m)
}
