package host

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// As in Hermes, an event is dropped when this many are pending, or when it ends a chain this long.
const mostPending, deepestEmit = 64, 8

type subscriber struct {
	plugin   *Plugin
	callback protocol.Callback
}

type event struct {
	name        string
	payload     map[string]any
	subscribers []subscriber
	depth       int
}

// bus delivers events in order, on one goroutine.
type bus struct {
	host   *Host
	queue  chan event
	ctx    context.Context
	cancel context.CancelFunc

	mu     sync.Mutex
	closed bool
	// pending counts the events that are queued or being delivered, and idle is signalled when none is left.
	pending int
	idle    sync.Cond
	// handling is the plugin that an event is being delivered to, and depth that event's.
	handling *Plugin
	depth    int
}

func newBus(h *Host) *bus {
	b := &bus{host: h, queue: make(chan event, mostPending)}
	b.idle.L = &b.mu
	b.ctx, b.cancel = context.WithCancel(context.Background())
	go func() {
		for e := range b.queue {
			b.deliver(e)
		}
	}()
	return b
}

// emit queues an event and returns the number of its subscribers.
func (b *bus) emit(from *Plugin, pair protocol.Pair) (int, error) {
	if pair.Key == "" || strings.Contains(pair.Key, ":") {
		return 0, errors.New(`an event's name must not be empty or hold ":"`)
	}
	e := event{name: from.Key + ":" + pair.Key}
	if len(pair.Value) > 0 {
		if err := protocol.Decode(pair.Value, &e.payload); err != nil {
			return 0, errors.New("an event's payload must be an object")
		}
	}
	for _, p := range b.host.Plugins() {
		for _, callback := range p.Subscriptions {
			if callback.Name == e.name {
				e.subscribers = append(e.subscribers, subscriber{p, callback})
			}
		}
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	if b.handling == from {
		e.depth = b.depth + 1
	}
	if b.closed || len(e.subscribers) == 0 || e.depth >= deepestEmit || len(b.queue) == cap(b.queue) {
		return 0, nil
	}
	b.pending++
	b.queue <- e
	return len(e.subscribers), nil
}

func (b *bus) deliver(e event) {
	for _, s := range e.subscribers {
		b.setHandling(s.plugin, e.depth)
		call := protocol.Call{ID: s.callback.ID, Kwargs: e.payload}
		if _, err := s.plugin.process.call(b.ctx, b.host.opts.Config.HookTimeout, protocol.MethodCall, call); err != nil {
			b.host.warn(s.plugin, "its subscriber to %s failed: %v", e.name, err)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.handling = nil
	if b.pending--; b.pending == 0 {
		b.idle.Broadcast()
	}
}

func (b *bus) setHandling(p *Plugin, depth int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.handling, b.depth = p, depth
}

// close gives the pending events, and those that they cause, a little time.
func (b *bus) close() {
	impatience := time.AfterFunc(exitGrace, b.cancel)
	defer impatience.Stop()
	defer b.cancel()
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.pending > 0 {
		b.idle.Wait()
	}
	if !b.closed {
		b.closed = true
		close(b.queue)
	}
}
