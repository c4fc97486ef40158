package gateway

import (
	"context"
	"slices"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/agent/chat"
)

// What one adapter's conversations may hold in all. Beyond that, those that were used longest ago end.
const (
	mostConversations = 256
	mostHistory       = 16 << 20
)

// conversation is a chat's session. It is locked while a message is answered.
type conversation struct {
	sync.Mutex
	key     string
	session *chat.Session
	// users and size are guarded by the lock of [conversations].
	users, size int
}

type conversations struct {
	mu sync.Mutex
	// all has the one that was used last at its end.
	all []*conversation
}

// acquire returns a conversation, locked. A new one has no session yet.
func (cs *conversations) acquire(key string) *conversation {
	cs.mu.Lock()
	c := &conversation{key: key}
	if i := slices.IndexFunc(cs.all, func(c *conversation) bool { return c.key == key }); i >= 0 {
		c = cs.all[i]
		cs.all = slices.Delete(cs.all, i, i+1)
	}
	cs.all = append(cs.all, c)
	c.users++
	cs.mu.Unlock()
	c.Lock()
	return c
}

// release unlocks a conversation, and ends those that no longer fit.
func (cs *conversations) release(ctx context.Context, c *conversation) {
	size := c.session.Size()
	c.Unlock()
	for _, old := range cs.settle(c, size) {
		old.session.Close(ctx)
	}
}

// settle notes that c is no longer in use and has a size. It takes out and returns what no longer fits.
func (cs *conversations) settle(c *conversation, size int) (ended []*conversation) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c.users, c.size = c.users-1, size
	count, total := len(cs.all), 0
	for _, c := range cs.all {
		total += c.size
	}
	cs.all = slices.DeleteFunc(cs.all, func(c *conversation) bool {
		if c.users > 0 || count <= mostConversations && total <= mostHistory {
			return false
		}
		count, total, ended = count-1, total-c.size, append(ended, c)
		return true
	})
	return ended
}

// closeAll ends every conversation. None may be in use.
func (cs *conversations) closeAll(ctx context.Context) {
	var closing sync.WaitGroup
	for _, c := range cs.all {
		closing.Go(func() { c.session.Close(ctx) })
	}
	closing.Wait()
}
