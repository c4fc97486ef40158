package surface

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"slices"
)

// A wordIndex says which sources use a word in some way. It keeps hashes and no words,
// as it is told of every call in a library and asked about a few.
type wordIndex struct {
	// latest holds, by a part of its key, the last entry of each chain.
	latest  []uint32
	entries []wordEntry
}

type wordEntry struct {
	mention
	key, earlier uint32
}

// A mention is the index of a source, and a hash of what goes with the word there.
type mention struct{ source, with uint32 }

// A use is a way in which a word is mentioned.
type use uint64

const (
	// called is a method that is called, or named in a getattr, on something other than self. The [tailHash] of that goes with it.
	called use = iota
	// tested is a name that is tested for.
	tested
	// annotated is a capitalised word after a colon.
	annotated
	// stored is an attribute that is set on something other than self. The [wordHash] of that goes with it.
	stored
	// storedOnClass is one that may be set on a class.
	storedOnClass
)

func newWordIndex(sources int) *wordIndex {
	return &wordIndex{make([]uint32, 1<<bits.Len(uint(16*sources))), make([]wordEntry, 1, 1+200*sources)} //nolint:gosec // A count is not negative.
}

func (x *wordIndex) chain(how use, hash uint64) (latest *uint32, key uint32) {
	hash = mix(hash, uint64(how))
	return &x.latest[hash>>8&uint64(len(x.latest)-1)], uint32(hash >> 32) //nolint:gosec // A length is not negative.
}

// add records a mention of the word with that hash.
func (x *wordIndex) add(how use, hash uint64, m mention) {
	latest, key := x.chain(how, hash)
	x.entries = append(x.entries, wordEntry{m, key, *latest})
	*latest = uint32(len(x.entries) - 1) //nolint:gosec // There are far fewer.
}

// has reports whether some mention of a word passes a test. The latest is tried first.
func (x *wordIndex) has(how use, word string, test func(mention) bool) bool {
	_, hash := scanWord(append(append(make([]byte, 0, 64), word...), "        "...), 0)
	latest, key := x.chain(how, hash)
	for i := *latest; i != 0; i = x.entries[i].earlier {
		if x.entries[i].key == key && test(x.entries[i].mention) {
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

func wordHash(word []byte) uint32 { return crc32.ChecksumIEEE(word) }

// tailHash returns a hash of the letters and digits that a text ends in, eight at most.
func tailHash(text []byte) uint32 {
	if len(text) < 8 {
		return tailHash(append([]byte("        "), text...))
	}
	w := binary.BigEndian.Uint64(text[len(text)-8:])
	stops := ^markAlphanumeric(w) & highs
	return uint32(mix(0, w&(1<<(bits.TrailingZeros64(stops)&^7)-1)) >> 32)
}
