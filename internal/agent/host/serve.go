package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// mostInjected bounds the messages that wait for the conversation's next turn.
const mostInjected = 64

// server returns the handler for one plugin's requests.
func (h *Host) server(p *Plugin) func(context.Context, *jsonrpc2.Conn, *jsonrpc2.Request) (any, error) {
	return func(ctx context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
		if request.Params == nil {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: request.Method + " needs parameters"}
		}
		if request.Method == protocol.MethodComplete {
			return h.complete(ctx, *request.Params)
		}
		var pair protocol.Pair
		if err := json.Unmarshal(*request.Params, &pair); err != nil {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
		}
		return h.serve(ctx, p, request.Method, pair)
	}
}

func (h *Host) serve(ctx context.Context, p *Plugin, method string, pair protocol.Pair) (any, error) {
	switch method {
	case protocol.MethodGetState:
		value, err := p.state.get(pair.Key)
		return protocol.Pair{Key: pair.Key, Value: value}, err
	case protocol.MethodSetState:
		return nil, p.state.set(pair.Key, pair.Value)
	case protocol.MethodSetConfig:
		var value any
		if err := protocol.Decode(pair.Value, &value); err != nil || h.opts.SetConfig == nil {
			return nil, err
		}
		return nil, h.opts.SetConfig(p.Key, pair.Key, value)
	case protocol.MethodEmit:
		return h.events.emit(p, pair)
	case protocol.MethodDispatch:
		return h.dispatch(ctx, pair.Key, pair.Value), nil
	case protocol.MethodHasPlugin:
		return slices.ContainsFunc(h.Plugins(), func(other *Plugin) bool {
			return other.Failure == nil && (other.Key == pair.Key || other.Name == pair.Key)
		}), nil
	case protocol.MethodInject:
		return h.inject(pair)
	case protocol.MethodWarn:
		h.warn(p, "%s", pair.Key)
		return nil, nil
	}
	return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: fmt.Sprintf("this host has no method %q", method)}
}

func (h *Host) inject(pair protocol.Pair) (bool, error) {
	message := protocol.Message{Role: pair.Key}
	if err := json.Unmarshal(pair.Value, &message.Content); err != nil {
		return false, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.injected) >= mostInjected {
		return false, nil
	}
	h.injected = append(h.injected, message)
	return true, nil
}

func (h *Host) complete(ctx context.Context, params json.RawMessage) (any, error) {
	if h.opts.Complete == nil {
		return nil, errors.New("no model is available here; only a chat has one")
	}
	var completion protocol.Completion
	if err := json.Unmarshal(params, &completion); err != nil {
		return nil, err
	}
	return h.opts.Complete(ctx, completion)
}
