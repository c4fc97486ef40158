package surface

// markStarts is [markPortably] in a quarter of the time.
//
//go:noescape
func markStarts(block *window) (dots, others uint64)
