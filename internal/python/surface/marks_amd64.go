package surface

// markStarts is [markPortably] in about half the time.
//
//go:noescape
func markStarts(block *window) (dots, others uint64)
