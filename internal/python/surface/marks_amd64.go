package surface

import "golang.org/x/sys/cpu"

// markPage is [markPortably], in less time where the processor allows.
func markPage(text []byte, size int, offsets *marking) int {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasBMI1 {
		return markPortably(text, size, offsets)
	}
	return markWide(&text[:size+lookahead][0], size, offsets)
}

//go:noescape
func markWide(text *byte, size int, offsets *marking) int
