package walk

import (
	"runtime"
	"sync"
	"time"
)

const (
	// backlog is how far a producer may be ahead of the workers.
	backlog = 128
	// headStart is how long the caller works alone. A shorter job gains less from threads than it costs to wake them.
	headStart = 2 * time.Millisecond
)

// Spread calls do once for each item that produce gives, on up to GOMAXPROCS
// workers, and returns when all are done. Each worker has its own W, for buffers
// and other state that is not shared. produce and newWorker run on the calling goroutine.
func Spread[W, T any](produce func(give func(T)), newWorker func() W, do func(w W, item T)) {
	var (
		start, first = time.Now(), sync.OnceValue(newWorker)
		items        chan T
		workers      sync.WaitGroup
	)
	produce(func(item T) {
		if items == nil {
			if time.Since(start) < headStart {
				do(first(), item)
				return
			}
			items = make(chan T, backlog)
			for i, next := 0, first; i < runtime.GOMAXPROCS(0); i, next = i+1, newWorker {
				w := next()
				workers.Go(func() {
					for item := range items {
						do(w, item)
					}
				})
			}
		}
		items <- item
	})
	if items != nil {
		close(items)
		workers.Wait()
	}
}

// Each is [Spread] for each i in [0, n).
func Each[W any](n int, newWorker func() W, do func(w W, i int)) {
	Spread(func(give func(int)) {
		for i := range n {
			give(i)
		}
	}, newWorker, do)
}
