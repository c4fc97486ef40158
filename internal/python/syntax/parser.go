package syntax

import "strconv"

// Limits past which a file is refused as [File.Unreadable].
const (
	// MaxFileSize is the size of the largest source that is parsed, in bytes.
	MaxFileSize = 32 << 20
	// MaxNesting bounds the depth of the tree, so callers may recurse over it. Each
	// elif, and each link of a chain such as a+b+c or a.b().c, is one level.
	MaxNesting = 4000

	// CPython has the same two limits.
	maxBrackets = 200
	maxIndents  = 99
)

const (
	tooManyBrackets = "more than 200 nested brackets, which Python refuses too; split the expression"
	tooManyIndents  = "more than 99 levels of indentation, which Python refuses too; split the code"
	invalidSyntax   = "invalid syntax"
)

// A Parser parses one file after another in the same memory. The zero value is
// ready to use; it must not be shared between goroutines.
type Parser struct {
	last  *File
	state parser
}

// Parse parses src into memory of its own. The File and the strings that it
// returns refer to src, which must not change while they are in use.
func Parse(src []byte) *File { return new(Parser).Parse(src) }

// Parse is like the function [Parse], but the result, with its nodes, scopes and
// symbols, is valid only until the next call.
func (p *Parser) Parse(src []byte) *File {
	f := &File{Src: src}
	if p.last != nil {
		f.recycle(p.last)
	}
	p.last = f
	err := f.prepare()
	if err == nil {
		err = p.state.parse(f)
	}
	if err != nil {
		f.Unreadable, f.Errors = true, []Error{*err}
		f.nodes = append(f.nodes[:0], node{}, node{kind: Module, low: 1})
		f.idents, f.comments, f.imports, f.texts = f.idents[:0], f.comments[:0], f.imports[:0], f.texts[:0]
	}
	return f
}

// parse builds the tree of a file, unless it exceeds a limit.
func (p *parser) parse(f *File) *Error {
	*p = parser{tree: f.tree, file: f, size: len(f.Src)}
	p.nodes = append(room(p.nodes, p.size/8+48), node{})
	p.idents = room(p.idents, p.size/20+16)
	p.end = f.textStart
	p.startLine()
	p.statements(indent{})
	p.prevEnd = p.size
	p.close(Module, 0, mark{1, f.textStart})
	p.checkDepth(narrow(len(p.nodes)-1), 1)
	f.tree = p.tree
	return p.refusal
}

// parser is the state of one parse.
//
// A syntax error is sticky: it turns the current token into tError and moves the
// lexer to the end of the text, so every rule in progress runs out by itself. The
// rules still add a node each, and the statement loop then discards them all.
type parser struct {
	cursor
	tree
	file *File
	size int // of the text, without padding

	indent        indent // of the current logical line
	indents       int    // blocks in progress
	nesting       int    // recursive rules in progress that no bracket or block bounds
	fieldBrackets int    // the value of brackets directly inside the innermost f-string field

	failed  bool
	err     Error  // why, if failed
	lexErr  Error  // what is wrong with the current tError
	held    Error  // the error of a clause that was cut off from its statement
	refusal *Error // the limit exceeded, which ends the parse
	wasted  int    // bytes read in vain because of errors
}

// mark is where a node begins, among the nodes and in the text.
type mark struct {
	node, start int
}

func (p *parser) open() mark { return mark{len(p.nodes), p.start} }

// narrow converts an offset or index, all of which MaxFileSize keeps far below 2^31.
func narrow(i int) int32 { return int32(i) } //nolint:gosec // See above.

// leaf adds a node without children.
func (p *parser) leaf(kind Kind, start, end int) *node {
	i := len(p.nodes)
	p.nodes[i-1].next = narrow(i)
	p.nodes = append(p.nodes, node{})
	n := &p.nodes[i]
	n.kind, n.start, n.end, n.low = kind, narrow(start), narrow(end), narrow(i)
	return n
}

// close adds a node that ends with the last token consumed. Its children are the nodes
// added since m that have no parent yet, which are linked already: the outermost node that
// begins at a place is the sibling of the node before it. So the new one takes over that link.
func (p *parser) close(kind Kind, flags Flag, m mark) *node {
	i := len(p.nodes)
	p.nodes = append(p.nodes, node{})
	n, before := &p.nodes[i], &p.nodes[m.node-1]
	n.kind, n.flags, n.start, n.end = kind, flags, narrow(m.start), narrow(p.prevEnd)
	n.low, n.first, before.next = narrow(m.node), before.next, narrow(i)
	return n
}

// drop forgets the nodes from the given one on.
func (p *parser) drop(from int) {
	p.nodes = p.nodes[:from]
	p.last().next = 0
}

// checkDepth refuses a tree that goes deeper than MaxNesting, given the depth of one of its nodes.
func (p *parser) checkDepth(i, depth int32) {
	n := &p.nodes[i]
	if depth > MaxNesting {
		p.refuseNesting(int(n.start))
	}
	// A subtree is no deeper than it has nodes.
	for c := n.first; c != 0 && depth+i-n.low > MaxNesting && p.refusal == nil; c = p.nodes[c].next {
		p.checkDepth(c, depth+1)
	}
}

// absent holds the place of an optional child.
func (p *parser) absent() { p.leaf(Empty, p.prevEnd, p.prevEnd) }

// token consumes the current token as a node.
func (p *parser) token(kind Kind) {
	p.leaf(kind, p.start, p.end)
	p.next()
}

// last returns the node added most recently.
func (p *parser) last() *node { return &p.nodes[len(p.nodes)-1] }

// word consumes an identifier and returns its index. It belongs to the next node
// to be added, unless closeNamed says otherwise.
func (p *parser) word() int32 {
	id := p.addIdent(len(p.nodes))
	p.expect(tName, "expected a name")
	return id
}

// name consumes an identifier as a Name or an Ident.
func (p *parser) name(kind Kind, flags Flag) {
	n := p.leaf(kind, p.start, p.end)
	n.flags, n.aux = flags, p.addIdent(len(p.nodes)-1)
	p.expect(tName, "expected a name")
}

// addIdent records the current token as the identifier of a node.
func (p *parser) addIdent(node int) int32 {
	i := len(p.idents)
	p.idents = append(p.idents, ident{})
	id := &p.idents[i]
	id.start, id.end, id.node, id.hash, id.wide = narrow(p.start), narrow(p.end), narrow(node), p.hash, p.wide
	return narrow(i)
}

// closeNamed is close for a node that owns the identifier id.
func (p *parser) closeNamed(kind Kind, flags Flag, m mark, id int32) {
	p.idents[id].node = narrow(len(p.nodes))
	p.close(kind, flags, m).aux = id
}

// text returns the current token.
func (p *parser) text() string { return view(p.buf[p.start:p.end]) }

// atWord reports whether the current token is the given soft keyword.
func (p *parser) atWord(word string) bool { return p.tok == tName && p.text() == word }

func (p *parser) accept(tok token) bool {
	if p.tok != tok {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(tok token, message string) {
	if p.tok == tok {
		p.next()
	} else {
		p.fail(message)
	}
}

// fail abandons the statement because of the current token.
func (p *parser) fail(message string) {
	if p.tok == tError {
		p.failAt(p.lexErr.Offset, p.lexErr.Message)
	} else {
		p.failAt(p.start, message)
	}
}

func (p *parser) failAt(offset int, message string) {
	if !p.failed {
		p.failed, p.err = true, Error{offset, message}
	}
	p.tok, p.start, p.end = tError, p.size, p.size
}

// refuse abandons the file.
func (p *parser) refuse(offset int, message string) {
	if p.refusal == nil {
		p.refusal = &Error{offset, message}
	}
	p.failAt(offset, message)
}

func (p *parser) refuseNesting(offset int) {
	p.refuse(offset, "nested or chained more than "+strconv.Itoa(MaxNesting)+" levels deep; split the code, or exclude the file")
}

// descend must be paired with p.nesting-- around a rule that can recurse without end.
func (p *parser) descend() {
	if p.nesting++; p.nesting > MaxNesting {
		p.refuseNesting(p.start)
	}
}

// checkpoint is a place within a logical line, or at its start, to go back to.
type checkpoint struct {
	cursor
	indent                  indent
	nodes, idents, comments int
}

func (p *parser) save() checkpoint {
	return checkpoint{p.cursor, p.indent, len(p.nodes), len(p.idents), len(p.comments)}
}

// rewind forgets all that was read since c, with any syntax error. A refusal stands.
func (p *parser) rewind(c *checkpoint) {
	if p.refusal != nil {
		return
	}
	p.cursor, p.indent, p.failed = c.cursor, c.indent, false
	p.drop(c.nodes)
	p.idents, p.comments = p.idents[:c.idents], p.comments[:c.comments]
	for _, list := range [...]*[]int32{&p.imports, &p.texts} {
		for len(*list) > 0 && int((*list)[len(*list)-1]) >= c.nodes {
			*list = (*list)[:len(*list)-1]
		}
	}
}
