package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// The error codes of JSON-RPC itself.
const (
	codeNoMethod  = -32601
	codeBadParams = -32602
)

// message is a JSON-RPC request, if it has a method, or else a response.
type message struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *rpcError       `json:"error,omitempty"`
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// conn is the plugin's end of the connection. It uses no JSON-RPC library, because
// every plugin would have to download that and list it in its go.sum for good.
type conn struct {
	stream  *protocol.Stream
	closed  chan struct{}
	lastID  atomic.Int64
	waiting sync.Map // a request's ID -> chan message
}

// newConn needs an out that keeps each write whole, as an os.File does.
func newConn(in io.Reader, out io.WriteCloser) *conn {
	return &conn{stream: protocol.NewStream(in, out, io.Discard), closed: make(chan struct{})}
}

// serve handles each request on a new goroutine, until the host closes the stream.
func (c *conn) serve(handle func(message)) {
	defer close(c.closed)
	for {
		var m message
		if c.stream.ReadObject(&m) != nil {
			return
		}
		if m.Method != "" {
			go handle(m)
		} else if answered, ok := c.waiting.LoadAndDelete(string(m.ID)); ok {
			answered.(chan message) <- m
		}
	}
}

// reply answers a request. A result that cannot be sent becomes an error.
func (c *conn) reply(request message, result any, fault *rpcError) {
	if request.ID == nil {
		return // a notification
	}
	response := message{JSONRPC: "2.0", ID: request.ID, Error: fault}
	var err error
	if fault == nil {
		response.Result, err = json.Marshal(result)
	}
	if err == nil {
		err = c.stream.WriteObject(response)
	}
	if err != nil {
		response.Result, response.Error = nil, &rpcError{protocol.CodeRaised, "error: " + err.Error()}
		_ = c.stream.WriteObject(response) // if this fails too, the host is gone
	}
}

// call asks the host, and decodes its answer into result unless that is nil.
func (c *conn) call(ctx context.Context, method string, params, result any) error {
	text, err := json.Marshal(params)
	if err != nil {
		return err
	}
	id, answered := strconv.FormatInt(c.lastID.Add(1), 10), make(chan message, 1)
	c.waiting.Store(id, answered)
	defer c.waiting.Delete(id)
	if err := c.stream.WriteObject(message{JSONRPC: "2.0", ID: json.RawMessage(id), Method: method, Params: text}); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-c.closed:
		return errors.New("the host is gone")
	case response := <-answered:
		if response.Error != nil {
			return errors.New(response.Error.Message)
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(response.Result, result)
	}
}
