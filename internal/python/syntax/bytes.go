package syntax

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// The lexer examines eight bytes at a time, which spares it a mispredicted
// branch at the end of most names and short strings.

const (
	ones  = 0x0101010101010101
	highs = 0x8080808080808080

	// padding is the number of NULs after the text that the lexer reads. They end
	// every scan, and make it safe to load a word at any offset of the text.
	padding = 16
)

// load returns the eight bytes from offset i on, with one test of the bounds where a slice would take three.
func load(buf []byte, i int) uint64 {
	last := unsafe.Pointer(&buf[i+7])                                      //nolint:gosec // No offset is negative.
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(last, -7))[:]) //nolint:gosec // See above.
}

// firstMarked returns the position of the first byte whose high bit is set, or 8.
func firstMarked(marks uint64) int { return bits.TrailingZeros64(marks) >> 3 }

// markEqual sets the high bit of each byte of w that equals c. After the first it may set more,
// and all other bits mean nothing.
func markEqual(w uint64, c byte) uint64 {
	w ^= ones * uint64(c)
	return (w - ones) &^ w
}

// markNonWord marks the first byte that is no ASCII letter, digit or underscore. Later marks mean nothing.
func markNonWord(w uint64) uint64 {
	lower := w | ones*0x20
	// Each sum sets the high bit from some byte on, so an odd number of them does within a range.
	inside := (lower + ones*(0x80-'a')) ^ (lower + ones*(0x7f-'z')) ^ (w + ones*(0x80-'0')) ^ (w + ones*(0x7f-'9')) ^
		(w + ones*(0x80-'_')) ^ (w + ones*(0x7f-'_'))
	return (^inside | w) & highs
}

// skipSpaces returns the offset of the first byte from i on that is not a space.
func skipSpaces(buf []byte, i int) int {
	for {
		if w := load(buf, i) ^ ones*' '; w != 0 {
			return i + firstMarked(w)
		}
		i += 8
	}
}

func isDigit(c byte) bool    { return c-'0' < 10 }
func isHexDigit(c byte) bool { return isDigit(c) || (c|0x20)-'a' < 6 }
func isLetter(c byte) bool   { return (c|0x20)-'a' < 26 || c == '_' }
func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c >= 0x80 }

func isASCII(b []byte) bool {
	for _, c := range b {
		if c >= 0x80 {
			return false
		}
	}
	return true
}

// view returns b as a string without copying it.
func view(b []byte) string {
	return unsafe.String(unsafe.SliceData(b), len(b)) //nolint:gosec // Parse forbids changes to the source.
}
