package host

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

const (
	// markName is the variable that a plugin's process hands down to all its descendants, by which they are found.
	markName = "HERMES_PLUGIN_HOST_MARK"
	// exitGrace is how long a plugin gets for its clean-up.
	exitGrace = 2 * time.Second
	// outputKept is how much of the end of a plugin's output is kept.
	outputKept = 16 << 10
)

// errTimeout is the cause of a call that was abandoned.
var errTimeout = errors.New("timed out")

// process is a plugin's child process and the connection to it.
type process struct {
	cmd    *exec.Cmd
	mark   string
	conn   *jsonrpc2.Conn
	output tail
	// secrets are masked in its errors and its output.
	secrets *secrets
	// exited is closed once the process has ended, and drained once its stderr has been read to the end.
	exited, drained chan struct{}
	readers         []*os.File
	stopped         sync.Once

	mu     sync.Mutex
	broken error // why the stream ended, if that was not the process's exit
}

// startProcess runs cmd by calling start, and answers its requests with serve.
func startProcess(
	cmd *exec.Cmd, start func(*exec.Cmd) error, hidden *secrets, serve func(context.Context, *jsonrpc2.Conn, *jsonrpc2.Request) (any, error),
) (*process, error) {
	p := &process{cmd: cmd, secrets: hidden, mark: markName + "=" + rand.Text(), exited: make(chan struct{}), drained: make(chan struct{})}
	cmd.Env = append(cmd.Environ(), p.mark, "HERMES_PLUGIN_HOST_PROCESS=1")
	isolate(cmd)
	// Pipes of our own: with exec's, Wait would last as long as any grandchild holds one open.
	var ends [3][2]*os.File
	for i := range ends {
		r, w, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		ends[i] = [2]*os.File{r, w}
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = ends[0][0], ends[1][1], ends[2][1]
	err := start(cmd)
	closeAll(ends[0][0], ends[1][1], ends[2][1])
	p.readers = []*os.File{ends[1][0], ends[2][0]}
	if err != nil {
		closeAll(ends[0][1], ends[1][0], ends[2][0])
		return nil, err
	}

	go func() {
		_, _ = io.Copy(&p.output, ends[2][0]) // ends when the pipe is closed
		close(p.drained)
	}()
	go func() {
		_ = cmd.Wait() // ProcessState says how it ended
		close(p.exited)
	}()
	stream := watchedStream{protocol.NewStream(ends[1][0], ends[0][1], &p.output), p}
	handler := jsonrpc2.AsyncHandler(jsonrpc2.HandlerWithError(serve).SuppressErrClosed())
	p.conn = jsonrpc2.NewConn(context.Background(), stream, handler, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // pipes, with nothing to flush
	}
}

// watchedStream remembers a breach of the protocol, which the connection would only log.
type watchedStream struct {
	*protocol.Stream
	p *process
}

func (s watchedStream) ReadObject(message any) error {
	err := s.Stream.ReadObject(message)
	if errors.Is(err, protocol.ErrTooLarge) {
		s.p.mu.Lock()
		s.p.broken = err
		s.p.mu.Unlock()
	}
	return err
}

// call sends a request and waits for its answer, for at most limit unless that is 0.
func (p *process) call(ctx context.Context, limit time.Duration, method string, params any) (json.RawMessage, error) {
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w after %gs", errTimeout, limit.Seconds()))
		defer cancel()
	}
	type answer struct {
		result json.RawMessage
		err    error
	}
	// Sending blocks too, if the plugin has stopped reading.
	answered := make(chan answer, 1)
	go func() {
		var a answer
		a.err = p.conn.Call(ctx, method, params, &a.result)
		answered <- a
	}()

	var a answer
	select {
	case a = <-answered:
	case <-ctx.Done():
		a.err = ctx.Err()
	case <-p.exited:
		// An answer may be on its way; a child that holds the pipe open must not keep us waiting for one.
		select {
		case a = <-answered:
		case <-time.After(exitGrace / 4):
			a.err = jsonrpc2.ErrClosed
		}
	}
	switch raised, ok := errors.AsType[*jsonrpc2.Error](a.err); {
	case a.err == nil:
		return a.result, nil
	case ok:
		return nil, errors.New(p.secrets.all.Mask(raised.Message))
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	return nil, p.whyGone(a.err)
}

// whyGone explains a call that got no answer.
func (p *process) whyGone(cause error) error {
	p.mu.Lock()
	broken := p.broken
	p.mu.Unlock()
	if broken != nil {
		return broken
	}
	select {
	case <-p.exited:
		return fmt.Errorf("its process ended (%s)", p.cmd.ProcessState)
	case <-time.After(exitGrace / 4):
		return fmt.Errorf("its process does not answer: %w", cause)
	}
}

// stop ends the process and all that it started. If polite, it may clean up first.
func (p *process) stop(polite bool) { p.stopped.Do(func() { p.end(polite) }) }

func (p *process) end(polite bool) {
	if polite {
		_, _ = p.call(context.Background(), exitGrace, protocol.MethodShutdown, nil) // it is killed either way
	}
	killTree(p.cmd.Process, p.mark)
	<-p.exited
	select {
	case <-p.drained:
	case <-time.After(exitGrace / 4):
	}
	closeAll(p.readers...)
	_ = p.conn.Close() // it may have closed itself
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, text[max(len(text)-outputKept, 0):]...)
	if len(t.text) > 2*outputKept {
		t.text = append(t.text[:0], t.text[len(t.text)-outputKept:]...)
	}
	return len(text), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.text[max(len(t.text)-outputKept, 0):]), "?")
}
