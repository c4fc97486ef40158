package syntax

import (
	"encoding/binary"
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
	hash       uint32
	wide       bool // not ASCII, so its bytes are not its spelling
	resolved   bool
}

// spelling returns an identifier as Python sees it.
func (f *File) spelling(i int32) string { return f.normal(&f.idents[i]) }

func (f *File) normal(id *ident) string {
	if id.wide {
		return norm.NFKC.String(f.Decode(f.Src[id.start:id.end]))
	}
	return view(f.Src[id.start:id.end])
}

// index chains the identifiers by hash, in source order. Spellings are compared
// only when a chain is read, which is far cheaper than interning every name.
func (f *File) index() {
	idents, size := f.idents, len(f.idents)+256 // most look-ups miss, and then seldom have a chain to read
	buckets := room(f.buckets, size)[:size]
	clear(buckets)
	for i := len(idents) - 1; i >= 0; i-- {
		id := &idents[i]
		bucket := &buckets[bucketOf(id.hash, size)]
		id.next, *bucket = *bucket, narrow(i+1)
	}
	f.buckets = buckets
}

func bucketOf(hash uint32, size int) int { return int(uint64(hash) * uint64(size) >> 32) } //nolint:gosec // It is below size.

// mix adds up to eight bytes to a hash. Its factor also suits keywordSlot.
func mix(hash, word uint64) uint64 { return (bits.RotateLeft64(hash, 29) ^ word) * 0x2aa3300b2b711343 }

// hashString returns the hash that the lexer works out as it reads a name. Identifiers keep its upper half.
func hashString(name string) (hash uint64) {
	for ; len(name) >= 8; name = name[8:] {
		hash = mix(hash, load([]byte(name[:8]), 0))
	}
	var last uint64
	if n := len(name); n >= 4 { // in two pieces that overlap, as a loop would be mispredicted
		last = uint64(binary.LittleEndian.Uint32([]byte(name[:4]))) | uint64(binary.LittleEndian.Uint32([]byte(name[n-4:])))<<(8*(n-4))
	} else if n > 0 {
		last = uint64(name[0]) | uint64(name[n/2])<<(8*(n/2)) | uint64(name[n-1])<<(8*(n-1))
	}
	return mix(hash, last)
}

// firstSpelled returns the first identifier with a spelling, or -1.
func (f *File) firstSpelled(name string) int32 {
	if len(f.buckets) == 0 {
		f.index()
	}
	hash := uint32(hashString(name) >> 32)
	return f.spelledFrom(f.buckets[bucketOf(hash, len(f.buckets))]-1, hash, name)
}

// nextSpelled returns the identifier after i that has the same spelling, name, or -1.
func (f *File) nextSpelled(i int32, name string) int32 {
	return f.spelledFrom(f.idents[i].next-1, f.idents[i].hash, name)
}

func (f *File) spelledFrom(i int32, hash uint32, name string) int32 {
	for i >= 0 {
		id := &f.idents[i]
		if id.hash == hash && f.normal(id) == name {
			break
		}
		i = id.next - 1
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
