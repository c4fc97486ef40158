package walk

import (
	"runtime"
	"sync"
)

// backlog is how far a producer may be ahead of the workers.
const backlog = 128

// Spread calls do once for each item that produce gives, on up to GOMAXPROCS
// workers, and returns when all are done. Each worker has its own W, for buffers
// and other state that is not shared. produce and newWorker run on the calling goroutine.
func Spread[W, T any](produce func(give func(T)), newWorker func() W, do func(w W, item T)) {
	items := make(chan T, backlog)
	var workers sync.WaitGroup
	idle := runtime.GOMAXPROCS(0)
	produce(func(item T) {
		if idle > 0 {
			idle--
			w := newWorker()
			workers.Go(func() {
				for item := range items {
					do(w, item)
				}
			})
		}
		items <- item
	})
	close(items)
	workers.Wait()
}

// Each is [Spread] for each i in [0, n).
func Each[W any](n int, newWorker func() W, do func(w W, i int)) {
	Spread(func(give func(int)) {
		for i := range n {
			give(i)
		}
	}, newWorker, do)
}
