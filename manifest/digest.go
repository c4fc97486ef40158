package manifest

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/manifesthook"
)

// A digest lets an index find its way in sorted rows without reading them all.
type digest manifesthook.Digest

// newDigest returns the digest of rows that are sorted, with one for each symbol.
func newDigest(lang Language, rows []Move) *digest {
	d := &digest{Words: newHashTable(len(rows)), Sketch: make([]uint64, 1<<16/64)}
	for i := range rows {
		if module := rows[i].From.Module; i == 0 || module != rows[i-1].From.Module {
			root, _, _ := strings.Cut(module, lang.separator())
			d.Starts, d.Roots = append(d.Starts, int32(i)), append(d.Roots, root)
		}
		word := wordOf(rows[i].From)
		for _, text := range [...]string{word, cmp.Or(rows[i].From.Name, rows[i].From.Module)} {
			bit := sketchOf(text)
			d.Sketch[bit/64] |= 1 << (bit % 64)
		}
		*d.wordSlot(rows, word) = int32(i + 1)
	}
	d.Modules = newHashTable(len(d.Starts))
	for i, start := range d.Starts {
		*d.moduleSlot(rows, rows[start].From.Module) = int32(i + 1)
	}
	d.Starts, d.Roots = append(d.Starts, int32(len(rows))), slices.Compact(d.Roots)
	d.indexTargets(rows)
	return d
}

func (d *digest) indexTargets(rows []Move) {
	into := map[string][]int32{}
	for i := range rows {
		if to := rows[i].To; to.Module != "" {
			if into[to.Module] = append(into[to.Module], int32(i)); to.Name != "" && to.Name != rows[i].From.Name {
				d.Renamed = append(d.Renamed, to.Name)
			}
		}
	}
	slices.Sort(d.Renamed)
	d.Homes, d.Renamed, d.HomeStarts = slices.Sorted(maps.Keys(into)), slices.Compact(d.Renamed), []int32{0}
	for _, home := range d.Homes {
		d.Arrivals = append(d.Arrivals, into[home]...)
		d.HomeStarts = append(d.HomeStarts, int32(len(d.Arrivals))) //nolint:gosec // There are far fewer rows.
	}
}

// module returns the row for a whole module, or nil, and the rows for its names.
func (d *digest) module(rows []Move, module string) (whole *Move, names []Move) {
	i := *d.moduleSlot(rows, module)
	if i == 0 {
		return nil, nil
	}
	names = slices.Clip(rows[d.Starts[i-1]:d.Starts[i]])
	if names[0].From.Name == "" {
		return &names[0], names[1:]
	}
	return nil, names
}

func (d *digest) hasWord(rows []Move, word string) bool {
	return d.mayHaveWord(word) && *d.wordSlot(rows, word) != 0
}

// mayHaveWord is hasWord in a few instructions. It errs only towards yes, and also says yes to the path of a whole module.
func (d *digest) mayHaveWord(word string) bool {
	if word == "" {
		return false
	}
	bit := sketchOf(word)
	return d.Sketch[bit/64]&(1<<(bit%64)) != 0
}

func (d *digest) moduleSlot(rows []Move, module string) *int32 {
	return hashTable(d.Modules).slot(module, func(i int32) string { return rows[d.Starts[i]].From.Module })
}

func (d *digest) wordSlot(rows []Move, word string) *int32 {
	return hashTable(d.Words).slot(word, func(i int32) string { return wordOf(rows[i].From) })
}

// wordOf returns what a row is about: a name, or the last part of a whole module.
func wordOf(from Symbol) string {
	if from.Name == "" {
		return dotted.Last(from.Module)
	}
	return from.Name
}

// sketchOf is a hash that costs next to nothing, as it is taken of every attribute of every file.
func sketchOf(word string) uint16 {
	return uint16(word[0])*961 + uint16(word[len(word)/2])*7919 + uint16(word[len(word)-1])*31 + uint16(len(word)&0xff)*4099
}

// A hashTable finds an index by a key that is kept elsewhere. A slot holds 1 + the index, or 0.
type hashTable []int32

// newHashTable returns a table for n keys. Its size is a power of two, and leaves a slot free.
func newHashTable(n int) hashTable { return make(hashTable, 1<<bits.Len(uint(n*3/2))) }

// slot returns the slot that holds key, or else the free one that would.
func (t hashTable) slot(key string, keyOf func(index int32) string) *int32 {
	// Unlike maphash, a checksum is the same in mktable and at run time.
	for i := int(checksum(key) >> 1); ; i++ {
		if slot := &t[i&(len(t)-1)]; *slot == 0 || keyOf(*slot-1) == key {
			return slot
		}
	}
}

func checksum(key string) uint32 {
	const factor = 0x9e3779b97f4a7c15
	hash := uint64(len(key))
	if len(key) < 8 {
		for i := range len(key) {
			hash = hash<<8 | uint64(key[i])
		}
		return uint32(hash * factor >> 32)
	}
	for i := 0; i < len(key); i += 8 {
		at := min(i, len(key)-8)
		hash = (bits.RotateLeft64(hash, 29) ^ binary.LittleEndian.Uint64([]byte(key[at:at+8]))) * factor
	}
	return uint32((hash ^ hash>>29) * factor >> 32)
}
