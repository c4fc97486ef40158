//go:build !amd64

package surface

func markPage(text []byte, size int, offsets *marking) int { return markPortably(text, size, offsets) }
