package protocol

import (
	"bytes"
	"errors"
	"io"
	"testing"
)

type buffer struct{ bytes.Buffer }

func (*buffer) Close() error { return nil }

// FuzzStream tests that a message arrives whatever a process has printed before it.
func FuzzStream(f *testing.F) {
	for _, noise := range []string{"", "loading...", "{\n", "\r\n\x00", `{"jsonrpc":"2.0","method":1}`, `{"jsonrpc":"2.0"}` + "\n{"} {
		f.Add([]byte(noise), []byte("a\nb"))
	}
	f.Fuzz(func(t *testing.T, noise, payload []byte) {
		type message struct {
			JSONRPC string `json:"jsonrpc"`
			Method  string `json:"method"`
			Params  []byte `json:"params"`
		}
		var pipe buffer
		pipe.Write(noise)
		stream := NewStream(&pipe, &pipe, io.Discard)
		if err := stream.WriteObject(message{"2.0", "last", payload}); err != nil {
			t.Fatal(err)
		}
		var last message
		for {
			var next message
			if err := stream.ReadObject(&next); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatal(err)
			}
			last = next
		}
		if last.Method != "last" || !bytes.Equal(last.Params, payload) {
			t.Fatalf("after %q the last message is %+v", noise, last)
		}
	})
}
