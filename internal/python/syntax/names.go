package syntax

import (
	"iter"
	"math/bits"

	"golang.org/x/text/unicode/norm"
)

// ident is one occurrence of an identifier.
type ident struct {
	start, end int32
	node       int32 // the node that it names
	next       int32 // 1 + the next identifier in its hash bucket, or 0
	symbol     int32 // the id of its Symbol, or 0
	nextUse    int32 // 1 + the next identifier that reads that Symbol, or 0
	wide       bool  // not ASCII, so its bytes are not its spelling
	resolved   bool
}

// spelling returns an identifier as Python sees it.
func (f *File) spelling(i int32) string {
	id := &f.idents[i]
	if id.wide {
		return norm.NFKC.String(f.Decode(f.Src[id.start:id.end]))
	}
	return view(f.Src[id.start:id.end])
}

// index chains the identifiers by hash, in source order. Spellings are compared
// only when a chain is read, which is far cheaper than interning every name.
func (f *File) index() {
	size := 1 << bits.Len(uint(len(f.idents)))
	buckets := room(f.buckets, size)[:size]
	clear(buckets)
	for i := len(f.idents) - 1; i >= 0; i-- {
		id := &f.idents[i]
		var h uint64
		if id.wide {
			h = hashString(f.spelling(narrow(i)))
		} else {
			h = hashPadded(f.buf, int(id.start), int(id.end))
		}
		bucket := &buckets[bucketOf(h, size)]
		id.next, *bucket = *bucket, narrow(i+1)
	}
	f.buckets = buckets
}

func bucketOf(hash uint64, size int) int { return int(hash>>33) & (size - 1) }

func mix(h, word uint64) uint64 {
	hi, lo := bits.Mul64(h^word, 0x9e3779b97f4a7c15)
	return hi ^ lo
}

// hashPadded hashes buf[i:end], and may read the seven bytes after it.
func hashPadded(buf []byte, i, end int) (h uint64) {
	for ; end-i > 8; i += 8 {
		h = mix(h, load(buf, i))
	}
	return mix(h, load(buf, i)<<(uint(8*(8-(end-i)))&63))
}

func hashString(name string) uint64 {
	var space [64]byte
	return hashPadded(append(append(space[:0], name...), 0, 0, 0, 0, 0, 0, 0, 0), 0, len(name))
}

// firstSpelled returns the first identifier with a spelling, or -1.
func (f *File) firstSpelled(name string) int32 {
	if len(f.buckets) == 0 {
		f.index()
	}
	return f.spelledFrom(f.buckets[bucketOf(hashString(name), len(f.buckets))]-1, name)
}

// nextSpelled returns the identifier after i that has the same spelling, name, or -1.
func (f *File) nextSpelled(i int32, name string) int32 {
	return f.spelledFrom(f.idents[i].next-1, name)
}

func (f *File) spelledFrom(i int32, name string) int32 {
	for i >= 0 && f.spelling(i) != name {
		i = f.idents[i].next - 1
	}
	return i
}

// HasName reports whether an identifier with this spelling occurs in any role:
// as a variable, attribute, keyword argument or part of an import, or as a word
// in a statement that did not parse.
func (f *File) HasName(name string) bool { return f.firstSpelled(name) >= 0 }

// Occurrences yields the Name nodes with this spelling, in source order.
func (f *File) Occurrences(name string) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for n := range f.Named(name) {
			if n.Kind() == Name && !yield(n) {
				return
			}
		}
	}
}

// Named yields the Name, Attribute, Ident, Keyword, Param and TypeParam nodes
// with this name, in the order in which the names stand in the source.
func (f *File) Named(name string) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := f.firstSpelled(name); i >= 0; i = f.nextSpelled(i, name) {
			if n := f.owner(i); n.Kind() != Bad && !yield(n) {
				return
			}
		}
	}
}

func (f *File) owner(i int32) Node { return Node{f, f.idents[i].node} }
