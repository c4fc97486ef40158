package host

import (
	"encoding/json"
	"strconv"
	"sync"
	"testing"
)

func TestHostsThatShareAStateLoseNoKey(t *testing.T) {
	const hosts = 16
	home := t.TempDir()
	var running sync.WaitGroup
	for i := range hosts {
		running.Go(func() {
			if err := newState(home, "plugin").set(strconv.Itoa(i), json.RawMessage("true")); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	if values, err := newState(home, "plugin").read(); err != nil || len(values) != hosts {
		t.Errorf("%d of %d keys are stored: %v", len(values), hosts, err)
	}
}
