package surface

import "encoding/binary"

const blockSize = 64

// A window is a block and what follows it.
type window = [blockSize + 16]byte

// markPortably sets a bit for each byte of a block that starts ".a", and another for each that starts "\na", "r(" or ": ".
// It errs only towards too many. It takes eight bytes at a time and has no branch to mispredict, as it reads the whole library.
func markPortably(block *window) (dots, others uint64) {
	const gather = 0x0002040810204081
	zero := func(word uint64) uint64 { return ^((word&^highs + ones*0x7f) | word) }
	for i := 0; i < blockSize; i += 8 {
		word, next := binary.LittleEndian.Uint64(block[i:]), binary.LittleEndian.Uint64(block[i+1:])
		letterNext := next<<1 | next // letters and underscores have the bit 0x40, or are not ASCII
		found := zero(word^ones*'\n')&letterNext | zero((word^ones*'r')|(next^ones*'(')) | zero((word^ones*':')|(next^ones*' '))
		dots |= zero(word^ones*'.') & letterNext & highs * gather >> 56 << i
		others |= found & highs * gather >> 56 << i
	}
	return dots, others
}
