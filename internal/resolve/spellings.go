package resolve

import (
	"hash/maphash"
	"math/bits"

	"github.com/hermes-compat/hermes-compat/internal/dotted"
	"github.com/hermes-compat/hermes-compat/internal/manifest"
)

// spellings is the set of the words that rows are about: a name, or the last part of a whole module.
//
// It is made at every start and asked about every attribute of every file. A map would take
// several times the memory, and page faults are most of what a check of a small plugin costs.
type spellings struct {
	rows []manifest.Move
	// sketch has a bit for the sketchOf each word, which turns most questions away.
	sketch [1 << 16 / 64]uint64
	// slots is a hash table with linear probing. A slot holds 1 + an index into rows, or 0.
	slots []int32
	seed  maphash.Seed
}

func newSpellings(rows []manifest.Move) *spellings {
	s := &spellings{rows: rows, slots: make([]int32, 1<<bits.Len(uint(len(rows)*5/4))), seed: maphash.MakeSeed()}
	for i := range rows {
		word := wordOf(&rows[i])
		bit := sketchOf(word)
		s.sketch[bit/64] |= 1 << (bit % 64)
		*s.slot(word) = int32(i + 1)
	}
	return s
}

func (s *spellings) has(word string) bool {
	if word == "" {
		return false
	}
	bit := sketchOf(word)
	return s.sketch[bit/64]&(1<<(bit%64)) != 0 && *s.slot(word) != 0
}

// slot returns the slot that holds word, or else the free one that would. There are more slots than rows.
func (s *spellings) slot(word string) *int32 {
	for i := maphash.String(s.seed, word); ; i++ {
		if slot := &s.slots[i&uint64(len(s.slots)-1)]; *slot == 0 || wordOf(&s.rows[*slot-1]) == word {
			return slot
		}
	}
}

func wordOf(row *manifest.Move) string {
	if row.From.Name == "" {
		return dotted.Last(row.From.Module)
	}
	return row.From.Name
}

// sketchOf is a hash that costs next to nothing.
func sketchOf(word string) uint16 {
	return uint16(word[0])*961 + uint16(word[len(word)/2])*7919 + uint16(word[len(word)-1])*31 + uint16(len(word)&0xff)*4099
}
