package walk

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do once for each i in [0, n) on up to GOMAXPROCS workers, and
// returns when all are done. Each worker has its own W, for buffers and other
// state that is not shared. newWorker runs on the calling goroutine only.
func Each[W any](n int, newWorker func() W, do func(w W, i int)) {
	if n <= 0 {
		return
	}
	var next atomic.Int64
	work := func(w W) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(w, i)
		}
	}
	var others sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		w := newWorker()
		others.Go(func() { work(w) })
	}
	work(newWorker())
	others.Wait()
}
