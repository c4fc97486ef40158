// Package bigstack makes the main stack grow once, while it is empty. Doubling it step by step takes a
// twentieth of a small check. The package imports nothing, so that it is set up before those that need the room.
package bigstack

var _ = grow(0)

//go:noinline
func grow(n int) byte {
	if n >= 0 {
		return 0
	}
	var frame [96 << 10]byte
	return frame[-n]
}
