package surface

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sort"
)

// A wordIndex says which sources use a word in some way. It keeps hashes and no words,
// as it is told of every call in a library and asked about a few.
type wordIndex struct {
	// entries holds a key and the withBits of each mention, and starts the first entry of each source.
	entries []uint64
	starts  []int
	// The entries are chained by the start of their keys: latest holds the last of each chain. Entry 0 is none.
	latest, earlier []uint32
	shift           int
}

const withBits = 1<<24 - 1

// A mention is the index of a source, and a hash of what goes with the word there.
type mention struct {
	source int
	with   uint64
}

// A use is a way in which a word is mentioned.
type use uint64

const (
	// called is a method that is called, or named in a getattr, on something other than self. The [tailHash] of that goes with it.
	called use = iota
	calledOnSelf
	// tested is a name that is tested for.
	tested
	// annotated is a capitalised word after a colon.
	annotated
	// stored is an attribute that is set on something other than self. The withBits of the [wordHash] of that goes with it.
	stored
	// storedOnClass is one that may be set on a class.
	storedOnClass
	// defined is a name that a module seems to define.
	defined
)

func newWordIndex(sources int) *wordIndex {
	return &wordIndex{entries: make([]uint64, 1, 1+256*sources)}
}

// keyOf starts with the use, so that no rare test for a name shares a chain with a common call.
func keyOf(how use, hash uint64) uint64 { return uint64(how)<<61 | hash>>3&^withBits }

// nextSource begins the mentions of a source.
func (x *wordIndex) nextSource() { x.starts = append(x.starts, len(x.entries)) }

// add records a mention of the word with that hash.
func (x *wordIndex) add(how use, hash, with uint64) {
	x.entries = append(x.entries, keyOf(how, hash)|with)
}

// close makes the index ready for questions. Chaining the entries as they come would miss the processor's cache for each.
func (x *wordIndex) close() {
	size := bits.Len(uint(len(x.entries) / 4))
	x.latest, x.earlier, x.shift = make([]uint32, 1<<size), make([]uint32, len(x.entries)), 64-size
	for i, entry := range x.entries {
		x.earlier[i], x.latest[entry>>x.shift] = x.latest[entry>>x.shift], uint32(i) //nolint:gosec // There are far fewer.
	}
}

// has reports whether some mention of a word passes a test. The latest is tried first.
func (x *wordIndex) has(how use, word string, test func(mention) bool) bool {
	key := keyOf(how, wordHash([]byte(word)))
	for i := x.latest[key>>x.shift]; i != 0; i = x.earlier[i] {
		if entry := x.entries[i]; entry&^withBits == key && test(mention{sort.SearchInts(x.starts, int(i)+1) - 1, entry & withBits}) {
			return true
		}
	}
	return false
}

func anywhere(mention) bool { return true }

// of returns the mentions of a word, in the order of the sources.
func (x *wordIndex) of(how use, word string) (found []mention) {
	x.has(how, word, func(m mention) bool {
		found = append(found, m)
		return false
	})
	slices.Reverse(found)
	return found
}

const ones, highs = 0x0101010101010101, 0x8080808080808080

func mix(hash, word uint64) uint64 {
	high, low := bits.Mul64(hash^word^0x243f6a8885a308d3, 0x9e3779b97f4a7c15)
	return high ^ low
}

// markAlphanumeric sets the high bit of each byte that is a letter, a digit or not ASCII.
func markAlphanumeric(w uint64) uint64 {
	ascii := w &^ highs
	lower := ascii | ones*0x20
	letters, digits := (lower+ones*(0x80-'a'))^(lower+ones*(0x7f-'z')), (ascii+ones*(0x80-'0'))^(ascii+ones*(0x7f-'9'))
	return (letters | digits | w) & highs
}

// scanWord returns the end and the hash of the word at an offset. Eight more bytes must follow it.
func scanWord(text []byte, i int) (end int, hash uint64) {
	for ; ; i += 8 {
		w := binary.LittleEndian.Uint64(text[i:])
		if stops := ^markAlphanumeric(w) & ((w&^highs ^ ones*'_') + ones*0x7f) & highs; stops != 0 {
			return i + bits.TrailingZeros64(stops)/8, mix(hash, w&((stops^(stops-1))>>8))
		}
		hash = mix(hash, w)
	}
}

func wordHash(word []byte) uint64 {
	_, hash := scanWord(append(append(make([]byte, 0, 64), word...), "        "...), 0)
	return hash
}

// tailHash returns a hash of the letters and digits that a text ends in, eight at most.
func tailHash(text []byte) uint64 {
	if len(text) < 8 {
		return tailHash(append([]byte("        "), text...))
	}
	w := binary.BigEndian.Uint64(text[len(text)-8:])
	stops := ^markAlphanumeric(w) & highs
	return mix(0, w&(1<<(bits.TrailingZeros64(stops)&^7)-1)) & withBits
}
