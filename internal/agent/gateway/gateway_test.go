package gateway

import (
	"strconv"
	"testing"
	"time"
)

func TestBackOffDoublesUpToFiveMinutes(t *testing.T) {
	for failures, seconds := range map[int]time.Duration{1: 30, 2: 60, 3: 120, 4: 240, 5: 300, 1000: 300} {
		if got := backOff(failures); got != seconds*time.Second {
			t.Errorf("after %d failures: %s, want %ds", failures, got, seconds)
		}
	}
}

func TestTheLongestIdleConversationEnds(t *testing.T) {
	var cs conversations
	use := func(key string, size int) []*conversation {
		c := cs.acquire(key)
		c.Unlock()
		return cs.settle(c, size)
	}
	cs.acquire("busy")
	for i := range mostConversations - 1 {
		if ended := use(strconv.Itoa(i), 1); ended != nil {
			t.Fatalf("%q ended with room to spare", ended[0].key)
		}
	}
	use("0", 1)
	if ended := use("one more", 1); len(ended) != 1 || ended[0].key != "1" {
		t.Errorf("%d ended, want only 1", len(ended))
	}
	if use("large", mostHistory); len(cs.all) != 2 {
		t.Errorf("%d are left, want the busy and the large one", len(cs.all))
	}
}
