package surface

import (
	"encoding/binary"
	"math/bits"
)

// The marking of a text takes it a page at a time, and looks up to lookahead bytes past that.
const (
	pageSize  = 4096
	blockSize = 64
	lookahead = blockSize + 16
)

// A marking has room for the offsets of all the marks in a page.
type marking = [pageSize + 2]uint16

// markPortably writes the offsets in the first size bytes of a text that start ".a", "\na", "tr(", ": A", ": aA" or ": a.", and returns their number.
// It errs only towards too many, and goes on to the end of a block. It takes eight bytes at a time, as it reads the whole library.
func markPortably(text []byte, size int, offsets *marking) (count int) {
	const gather = 0x0002040810204081
	zero := func(word uint64) uint64 { return ^((word&^highs + ones*0x7f) | word) }
	for start := 0; start < size; start += blockSize {
		block, marks := (*[lookahead]byte)(text[start:]), uint64(0)
		for i := 0; i < blockSize; i += 8 {
			a, b, c, d := binary.LittleEndian.Uint64(block[i:]), binary.LittleEndian.Uint64(block[i+1:]), binary.LittleEndian.Uint64(block[i+2:]), binary.LittleEndian.Uint64(block[i+3:])
			// Letters and underscores have the bit 0x40, or are not ASCII. Capitals lack the bit 0x20.
			found := (zero(a^ones*'.')|zero(a^ones*'\n'))&(b<<1|b) | zero((a^ones*'t')|(b^ones*'r')|(c^ones*'(')) |
				zero((a^ones*':')|(b^ones*' '))&(^(c&d)<<2|zero(d^ones*'.'))
			marks |= found & highs * gather >> 56 << i
		}
		for ; marks != 0; marks &= marks - 1 {
			offsets[count] = uint16(start + bits.TrailingZeros64(marks)) //nolint:gosec // It is within the page.
			count++
		}
	}
	return count
}
