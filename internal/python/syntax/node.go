package syntax

import (
	"cmp"
	"iter"
	"strings"
)

// node is the stored form of a Node. Links are indexes into File.nodes; 0 is none.
type node struct {
	kind        Kind
	flags       Flag
	start, end  int32
	first, next int32
	parent      int32 // or 0 until it is asked for
	low         int32 // the subtree is the nodes from low to this one
	aux         int32 // the index of its identifier, or the id of the scope that it opens
}

// A Node is a place in a file's syntax tree. Nodes are small and comparable. The
// zero Node is nil: its methods return zero values, so that calls can be chained.
type Node struct {
	file  *File
	index int32
}

// nilNode is what the nil Node reads. It is never written.
var nilNode node

func (n Node) data() *node {
	if n.file == nil {
		return &nilNode
	}
	return &n.file.nodes[n.index]
}

func (n Node) at(index int32) Node {
	if index == 0 {
		return Node{}
	}
	return Node{n.file, index}
}

// IsNil reports whether n is the zero Node.
func (n Node) IsNil() bool { return n.file == nil }

// Exists reports whether n is neither nil nor the Empty that stands for an absent child.
func (n Node) Exists() bool { return n.Kind() > Empty }

// File returns the file that n belongs to.
func (n Node) File() *File { return n.file }

// Kind says what n is.
func (n Node) Kind() Kind { return n.data().kind }

// Has reports whether n has any of the given flags.
func (n Node) Has(flags Flag) bool { return n.data().flags&flags != 0 }

// Start returns the offset of n's first token. A decorated definition starts at
// its first '@'. A generator that is a call's only argument has the call's brackets.
func (n Node) Start() int { return int(n.data().start) }

// End returns the offset after n's last token, before any comment or line break.
// The semicolon after a simple statement is part of its Block, but not of the statement.
func (n Node) End() int { return int(n.data().end) }

// Text returns n's bytes in the source, undecoded and without copying them.
func (n Node) Text() string {
	if n.file == nil {
		return ""
	}
	return view(n.file.Src[n.Start():n.End()])
}

// Name returns the name that [Kind] lists for n, or "". It is normalized as
// Python does (NFKC), but a private name is not mangled.
func (n Node) Name() string {
	if id := n.identifier(); id >= 0 {
		return n.file.spelling(id)
	}
	if n.Kind() == Alias {
		return "*"
	}
	return ""
}

// identifier returns the index of n's name in File.idents, or -1.
func (n Node) identifier() int32 {
	switch d := n.data(); d.kind {
	case Name, Ident, Attribute, Keyword, Param, TypeParam:
		return d.aux
	case FunctionDef, ClassDef:
		return n.Child(1).identifier()
	case Alias:
		if as := n.Last(); as.Exists() {
			return as.identifier()
		}
		return n.First().First().identifier()
	default:
		return -1
	}
}

// Parent returns the node that has n as a child.
func (n Node) Parent() Node {
	if i := n.data().parent; i != 0 {
		return Node{n.file, i}
	}
	return n.findParent()
}

// findParent notes the parent in n and the siblings after it. It is the node after the last of them.
func (n Node) findParent() Node {
	if n.file == nil || n == n.file.Root() {
		return Node{}
	}
	nodes, last := n.file.nodes, n.index
	for nodes[last].next != 0 && nodes[last].parent == 0 {
		last = nodes[last].next
	}
	parent := cmp.Or(nodes[last].parent, last+1)
	for i := n.index; i != last; i = nodes[i].next {
		nodes[i].parent = parent
	}
	nodes[last].parent = parent
	return Node{n.file, parent}
}

// First returns n's first child.
func (n Node) First() Node { return n.at(n.data().first) }

// Next returns the sibling after n.
func (n Node) Next() Node { return n.at(n.data().next) }

// Last returns n's last child.
func (n Node) Last() Node {
	if n.data().first == 0 {
		return Node{}
	}
	return Node{n.file, n.index - 1}
}

// Child returns n's child number i, from 0, in time proportional to i.
func (n Node) Child(i int) Node {
	if i < 0 {
		return Node{}
	}
	c := n.First()
	for ; i > 0 && !c.IsNil(); i-- {
		c = c.Next()
	}
	return c
}

// Children yields n's children, the Empty ones too.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for c := n.First(); !c.IsNil() && yield(c); {
			c = c.Next()
		}
	}
}

// Walk visits n and all below it in pre-order. It skips the children of a node
// for which visit returns false.
func (n Node) Walk(visit func(Node) bool) {
	if n.file == nil {
		return
	}
	nodes := n.file.nodes
	for i := n.index; ; {
		if visit(Node{n.file, i}) && nodes[i].first != 0 {
			i = nodes[i].first
			continue
		}
		for i != n.index && nodes[i].next == 0 {
			i++ // to the parent
		}
		if i == n.index {
			return
		}
		i = nodes[i].next
	}
}

// Contains reports whether other is n or lies below it.
func (n Node) Contains(other Node) bool {
	return n.file != nil && n.file == other.file && n.data().low <= other.index && other.index <= n.index
}

// Compare orders the nodes of one file as [File.Nodes] does.
func (n Node) Compare(other Node) int { return int(n.index - other.index) }

// IsStatement reports whether n is a statement. Bad and the If of an elif are; a Block is not.
func (n Node) IsStatement() bool { return Bad <= n.Kind() && n.Kind() <= ClassDef }

// Statement returns the innermost statement that contains n, which may be n.
func (n Node) Statement() Node {
	for !n.IsNil() && !n.IsStatement() {
		n = n.Parent()
	}
	return n
}

// Path returns the names of a Dotted node joined by dots, or "*" for a star, and
// the number of dots before them.
func (n Node) Path() (dotted string, level int) {
	if n.Kind() != Dotted {
		return "", 0
	}
	first, text := n.First(), n.Text()
	if first.IsNil() {
		if text == "*" {
			return text, 0
		}
		return "", strings.Count(text, ".")
	}
	dots := first.Start() - n.Start()
	dotted, level = text[dots:], strings.Count(text[:dots], ".")
	size, wide := -1, false
	for part := range n.Children() {
		size += part.End() - part.Start() + 1
		wide = wide || n.file.idents[part.identifier()].wide
	}
	if size == len(dotted) && !wide {
		return dotted, level
	}
	var parts []string
	for part := range n.Children() {
		parts = append(parts, part.Name())
	}
	return strings.Join(parts, "."), level
}

// Span returns the bytes that n covers.
func (n Node) Span() Span { return Span{n.Start(), n.End()} }

// IsAnnotation reports whether n is the whole annotation of a parameter, result or variable.
func (n Node) IsAnnotation() bool {
	if !n.Exists() {
		return false
	}
	switch parent := n.Parent(); parent.Kind() {
	case Param:
		return parent.First() == n
	case AnnAssign:
		return parent.Child(1) == n
	case FunctionDef:
		return parent.Child(4) == n
	}
	return false
}
