package protocol

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// MaxMessage is the size of the largest message, in bytes.
const MaxMessage = 16 << 20

// ErrTooLarge ends a stream whose peer sent a message over MaxMessage. Its text
// is a constant, as formatting it would cost every start of both programs.
var ErrTooLarge = errors.New("it sent a message over 16 MiB")

// messageStart opens every message, which tells it from whatever else a process prints.
const messageStart = "{"

// Stream carries one JSON-RPC message per line. It is a jsonrpc2.ObjectStream.
type Stream struct {
	in    *bufio.Reader
	out   io.WriteCloser
	stray io.Writer
}

// NewStream returns a Stream. Lines that are no message go to stray.
func NewStream(in io.Reader, out io.WriteCloser, stray io.Writer) *Stream {
	return &Stream{in: bufio.NewReaderSize(in, 64<<10), out: out, stray: stray}
}

// WriteObject sends a message. It starts a new line first, in case something else has left one open.
func (s *Stream) WriteObject(message any) error {
	text, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if len(text) > MaxMessage {
		return fmt.Errorf("the message is over %d MiB", MaxMessage>>20)
	}
	_, err = s.out.Write(append(append([]byte("\n"), text...), '\n'))
	return err
}

// ReadObject receives the next message.
func (s *Stream) ReadObject(message any) error {
	for {
		line, err := s.line()
		if err != nil {
			return err
		}
		var envelope struct{ JSONRPC string }
		if json.Unmarshal(line, &envelope) == nil && envelope.JSONRPC == "2.0" && json.Unmarshal(line, message) == nil {
			return nil
		}
		if len(bytes.TrimSpace(line)) > 0 {
			_, _ = s.stray.Write(line) // only a log
		}
	}
}

// line returns the next line that could be a message. Others pass to stray without being held in memory.
func (s *Stream) line() (line []byte, err error) {
	for stray := false; ; {
		part, err := s.in.ReadSlice('\n')
		if stray = stray || len(line) == 0 && len(part) > 1 && !bytes.HasPrefix(part, []byte(messageStart)); stray {
			_, _ = s.stray.Write(part) // only a log
		} else if line = append(line, part...); len(line) > MaxMessage+1 {
			return nil, ErrTooLarge
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// Close closes the sending side, which tells the peer to exit.
func (s *Stream) Close() error { return s.out.Close() }
