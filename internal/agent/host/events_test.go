package host

import (
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// A plugin's own thread may emit at any moment, also while the host closes.
func TestEveryAcceptedEventIsHandledBeforeCloseReturns(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8)) // threads that the system interrupts anywhere
	end, _ := net.Pipe()
	conn := jsonrpc2.NewConn(t.Context(), jsonrpc2.NewPlainObjectStream(end), nil)
	if err := conn.Close(); err != nil {
		t.Fatal(err)
	}
	p := &Plugin{Plugin: &discover.Plugin{Key: "p"}, process: &process{conn: conn}}
	p.Subscriptions = []protocol.Callback{{Name: "p:tick"}}
	for range 2000 {
		// Each delivery fails at once, and so is counted.
		var accepted, handled atomic.Int32
		b := newBus(&Host{plugins: []*Plugin{p}, opts: Options{Config: &home.Config{}, Warn: func(string, string) { handled.Add(1) }}})
		b.cancel()
		emit := func() {
			n, _ := b.emit(p, protocol.Pair{Key: "tick"})
			accepted.Add(int32(n))
		}
		emit()
		var emitting sync.WaitGroup
		emitting.Go(func() {
			for i := range int32(5) {
				for handled.Load() <= i && accepted.Load() > i {
					runtime.Gosched()
				}
				emit()
			}
		})
		b.close()
		atClose := handled.Load()
		emitting.Wait()
		if atClose != accepted.Load() {
			t.Fatalf("%d events were accepted, and %d handled", accepted.Load(), atClose)
		}
	}
}
