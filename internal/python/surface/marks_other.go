//go:build !amd64

package surface

func markStarts(block *window) (dots, others uint64) { return markPortably(block) }
