package flow

import (
	"sync"
	"sync/atomic"
)

// mostCached bounds a cache, so that memory does not grow with the tree. Files
// are checked in order, and what one folder needs is seldom needed much later.
const mostCached = 1024

// cache holds answers that can be worked out again, and starts afresh when it is full.
type cache[K comparable, V any] struct {
	entries sync.Map
	size    atomic.Int32
}

func (c *cache[K, V]) load(key K) (value V, ok bool) {
	held, ok := c.entries.Load(key)
	if ok {
		value = held.(V)
	}
	return value, ok
}

// store keeps value unless the key has one already, and returns the one that it has.
func (c *cache[K, V]) store(key K, value V) V {
	held, had := c.entries.LoadOrStore(key, value)
	if !had && c.size.Add(1) > mostCached {
		c.size.Store(0)
		c.entries.Clear()
	}
	return held.(V)
}
