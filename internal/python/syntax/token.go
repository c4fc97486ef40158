package syntax

import "encoding/binary"

// token is the class of a lexeme. Indentation has no tokens: see parser.startLine.
type token uint8

const (
	tError token = iota // a malformed lexeme, or any token after a syntax error
	tEOF
	tNewline
	tName
	tNumber
	tString
	tFString // only the prefix and opening quote; the parser reads the rest

	tLParen
	tRParen
	tLBracket
	tRBracket
	tLBrace
	tRBrace
	tComma
	tSemicolon
	tColon
	tDot
	tEllipsis
	tArrow
	tBang
	tAssign
	tAugAssign
	tWalrus
	tCompare
	tPipe
	tCaret
	tAmpersand
	tShift
	tPlus
	tMinus
	tStar
	tDivide // "//" and "%"
	tSlash
	tAt
	tTilde
	tDoubleStar

	tConstant // None, True and False
	tAnd
	tAs
	tAssert
	tAsync
	tAwait
	tBreak
	tClass
	tContinue
	tDef
	tDel
	tElif
	tElse
	tExcept
	tFinally
	tFor
	tFrom
	tGlobal
	tIf
	tImport
	tIn
	tIs
	tLambda
	tNonlocal
	tNot
	tOr
	tPass
	tRaise
	tReturn
	tTry
	tWhile
	tWith
	tYield
)

// keyword is a reserved word. No two names of less than eight bytes have the same hash.
type keyword struct {
	hash uint64
	tok  token
}

// keywordSlot gives each reserved word a place of its own.
func keywordSlot(hash uint64) uint64 { return hash >> 57 }

var keywords = func() (table [128]keyword) {
	for _, k := range [...]struct {
		text string
		tok  token
	}{
		{"None", tConstant}, {"True", tConstant}, {"False", tConstant}, {"and", tAnd}, {"as", tAs},
		{"assert", tAssert}, {"async", tAsync}, {"await", tAwait}, {"break", tBreak}, {"class", tClass},
		{"def", tDef}, {"del", tDel}, {"elif", tElif}, {"else", tElse},
		{"except", tExcept}, {"finally", tFinally}, {"for", tFor}, {"from", tFrom}, {"global", tGlobal},
		{"if", tIf}, {"import", tImport}, {"in", tIn}, {"is", tIs}, {"lambda", tLambda},
		{"not", tNot}, {"or", tOr}, {"pass", tPass}, {"raise", tRaise},
		{"return", tReturn}, {"try", tTry}, {"while", tWhile}, {"with", tWith}, {"yield", tYield},
	} {
		hash := hashString(k.text)
		table[keywordSlot(hash)] = keyword{hash, k.tok}
	}
	return table
}()

// longKeyword returns the token for a name of eight bytes, which no reserved word exceeds.
func longKeyword(word uint64) token {
	switch word {
	case binary.LittleEndian.Uint64([]byte("continue")):
		return tContinue
	case binary.LittleEndian.Uint64([]byte("nonlocal")):
		return tNonlocal
	}
	return tName
}

// Binding strengths of the operators, weakest first.
const (
	precOr = iota + 1
	precAnd
	precNot
	precCompare
	precBitOr
	precBitXor
	precBitAnd
	precShift
	precSum
	precTerm
	precUnary
	precPower
)

// precedence is zero for a token that is not an infix operator.
var precedence = [256]uint8{
	tOr: precOr, tAnd: precAnd,
	tCompare: precCompare, tIn: precCompare, tIs: precCompare, tNot: precCompare,
	tPipe: precBitOr, tCaret: precBitXor, tAmpersand: precBitAnd, tShift: precShift,
	tPlus: precSum, tMinus: precSum,
	tStar: precTerm, tSlash: precTerm, tDivide: precTerm, tAt: precTerm,
	tDoubleStar: precPower,
}

// continues tells whether a token after an operand and its trailers belongs to the same expression.
var continues = func() (table [256]bool) {
	for tok, prec := range precedence {
		table[tok] = prec != 0
	}
	table[tIf] = true
	return table
}()

// trails tells whether a token after an atom starts an attribute, a call or a subscript.
var trails = [256]bool{tDot: true, tLParen: true, tLBracket: true}

// ends tells whether a byte directly after a string shows that no other string is joined to it.
var ends = [256]bool{',': true, ':': true, ')': true, ']': true, '}': true}

// startsExpression tells whether a trailing comma is followed by another element.
var startsExpression = [256]bool{
	tName: true, tNumber: true, tString: true, tFString: true, tConstant: true, tEllipsis: true,
	tLParen: true, tLBracket: true, tLBrace: true,
	tPlus: true, tMinus: true, tTilde: true, tStar: true, tNot: true, tLambda: true, tAwait: true,
}
