package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// rest is how long a callback that timed out is skipped.
const rest = time.Minute

type restingKey struct {
	plugin *Plugin
	id     int
}

// Payload is the keyword arguments of a hook.
type Payload map[string]any

// With returns a copy of p with more added.
func (p Payload) With(more Payload) Payload {
	all := Payload{}
	maps.Copy(all, p)
	maps.Copy(all, more)
	return all
}

// Answer is what one hook callback returned.
type Answer struct {
	// Value is JSON as [protocol.Decode] gives it, and nil if Err is set.
	Value any
	Err   error
}

// Hook runs every callback of a hook in order. It returns their failures, and their results other than None.
func (h *Host) Hook(ctx context.Context, name string, payload Payload) (answers []Answer) {
	payload = payload.With(Payload{"telemetry_schema_version": "hermes.observer.v1"})
	for _, p := range h.Plugins() {
		for _, callback := range p.Hooks {
			if callback.Name != name {
				continue
			}
			if answer := h.runHook(ctx, p, callback, payload); answer.Value != nil || answer.Err != nil {
				answers = append(answers, answer)
			}
		}
	}
	return answers
}

func (h *Host) runHook(ctx context.Context, p *Plugin, callback protocol.Callback, payload Payload) (answer Answer) {
	key := restingKey{p, callback.ID}
	h.mu.Lock()
	resting := time.Now().Before(h.resting[key])
	h.mu.Unlock()
	if resting {
		return Answer{Err: fmt.Errorf("the %s hook of %s timed out a moment ago", callback.Name, p.Key)}
	}
	result, err := p.process.call(ctx, h.opts.Config.HookTimeout, protocol.MethodCall, protocol.Call{ID: callback.ID, Kwargs: payload})
	if err == nil && len(result) > 0 {
		err = protocol.Decode(result, &answer.Value)
	}
	if errors.Is(err, errTimeout) {
		h.mu.Lock()
		h.resting[key] = time.Now().Add(rest)
		h.mu.Unlock()
	}
	if err != nil {
		h.warn(p, "hook '%s' callback %s failed: %v", callback.Name, callback.Function, err)
		return Answer{Err: fmt.Errorf("the %s hook of %s failed: %w", callback.Name, p.Key, err)}
	}
	return answer
}

// Field returns a member of a result that is an object, if it has that type.
func Field[T any](a Answer, name string) (value T, ok bool) {
	object, _ := a.Value.(map[string]any)
	value, ok = object[name].(T)
	return value, ok
}

// Run calls a command or prompt section that a plugin registered, and decodes its result into result.
// A limit of 0 is none. keywords go with the argument.
func (p *Plugin) Run(ctx context.Context, limit time.Duration, callback protocol.Callback, argument, result any, keywords ...Payload) error {
	call := protocol.Call{ID: callback.ID, Args: []any{argument}}
	for _, more := range keywords {
		call.Kwargs = more.With(call.Kwargs)
	}
	answer, err := p.process.call(ctx, limit, protocol.MethodCall, call)
	if err != nil || len(answer) == 0 {
		return err
	}
	if slices.Contains(p.Commands, callback) { // its text is for the user
		answer = json.RawMessage(p.Mask(string(answer)))
	}
	return json.Unmarshal(answer, result)
}
