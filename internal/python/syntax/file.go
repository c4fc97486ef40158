package syntax

import (
	"iter"
	"sort"

	"golang.org/x/text/encoding"
)

// A File is a parsed source file.
type File struct {
	Src []byte
	// Errors lists the first hundred syntax errors in source order.
	Errors []Error
	// Unreadable says that the file is not text in a known coding, or exceeds a
	// limit. Errors[0] then gives the cause and the next step, and the tree is empty.
	Unreadable bool

	tree
	copied    []byte            // the memory of buf, unless that is the source's
	textStart int               // after the byte order mark
	coding    encoding.Encoding // nil for UTF-8

	// The rest is built on first use.
	alike   []int32 // for each node, the next of its kind, or 0; then for each kind, its first node
	lines   []int32 // the number of line breaks before each multiple of stride
	strides []int32 // the number of characters before each
	buckets []int32 // see File.index
	resolution
}

// tree is what the parser reads and writes.
type tree struct {
	buf      []byte  // see File.prepare
	nodes    []node  // in post-order, after an unused node 0
	idents   []ident // in source order
	comments []Span
	// imports and texts are the nodes that every look at a file starts from, in order.
	imports, texts []int32
}

// An Error is a reason why Python would not accept the file.
type Error struct {
	Offset  int
	Message string
}

// A Span is a half-open range of byte offsets.
type Span struct {
	Start, End int
}

// recycle takes over the memory of a file that is no longer in use.
func (f *File) recycle(old *File) {
	f.copied, f.tree = old.copied, tree{nil, old.nodes[:0], old.idents[:0], old.comments[:0], old.imports[:0], old.texts[:0]}
	f.alike, f.lines, f.buckets = old.alike[:0], old.lines[:0], old.buckets[:0]
	f.resolution = old.recycled()
	// A node kept by mistake must not read another file's tree, or keep its source alive.
	*old = File{}
}

// room returns an empty slice with space for n items, in the memory of old if that is enough.
// Unlike slices.Grow it neither copies nor clears, so pages that stay unused are never touched.
func room[T any](old []T, n int) []T {
	if cap(old) >= n {
		return old[:0]
	}
	return make([]T, 0, max(n, 2*cap(old)))
}

// Root returns the Module node, which spans the whole text.
func (f *File) Root() Node { return Node{f, narrow(len(f.nodes) - 1)} }

// Nodes yields every node of a kind, children before their parents and otherwise in source order.
func (f *File) Nodes(kind Kind) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := f.firstOfKind(kind); i != 0 && yield(Node{f, i}); {
			i = f.alike[i]
		}
	}
}

// Imports yields the Import and ImportFrom statements, in source order.
func (f *File) Imports() iter.Seq[Node] { return f.each(f.imports) }

// Texts yields the Strings that may spell a dotted name, an import, a prompt or an option, in the order of [File.Nodes].
func (f *File) Texts() iter.Seq[Node] { return f.each(f.texts) }

func (f *File) each(indexes []int32) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for _, i := range indexes {
			if !yield(Node{f, i}) {
				return
			}
		}
	}
}

// firstOfKind returns the first node of a kind, or 0. The others follow in f.alike.
func (f *File) firstOfKind(kind Kind) int32 {
	nodes := f.nodes
	if len(f.alike) == 0 {
		const kinds = int(Pattern) + 1
		f.alike = room(f.alike, len(nodes)+kinds)[:len(nodes)+kinds]
		alike, firstOf := f.alike[:len(nodes)], f.alike[len(nodes):]
		clear(firstOf)
		for i := len(nodes) - 1; i > 0; i-- {
			first := &firstOf[nodes[i].kind]
			alike[i], *first = *first, narrow(i)
		}
	}
	return f.alike[len(nodes)+int(kind)]
}

// Comments returns the comments that start in [start, end), each from its '#' to
// before its line break. The caller must not change the result.
func (f *File) Comments(start, end int) []Span {
	from := sort.Search(len(f.comments), func(i int) bool { return f.comments[i].Start >= start })
	rest := f.comments[from:]
	n := sort.Search(len(rest), func(i int) bool { return rest[i].Start >= end })
	return rest[:n:n]
}
