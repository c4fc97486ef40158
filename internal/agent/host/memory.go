package host

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// The limits that Hermes sets on a memory provider.
const (
	prefetchTimeout = 8 * time.Second
	syncGrace       = 5 * time.Second
)

// Memory is the one external memory provider. Each of its failures is a warning, once, and the
// methods of a nil Memory do nothing, so a conversation goes on either way.
// It serves one conversation, and is not safe for concurrent use.
type Memory struct {
	*loan
	// methods has the ID of each method's callback.
	methods map[string]int
	// synced is closed when the last turn has been stored. Each store waits for the one before.
	synced chan struct{}
}

// provider returns the plugin whose memory provider is to be used, or nil: the one that
// memory.provider selects or, if that is not set, the first that has registered one.
func (h *Host) provider() (chosen *Plugin) {
	for _, p := range h.Plugins() {
		switch {
		case p.Memory == nil:
		case chosen == nil && p.MemoryName == h.opts.Config.MemoryProvider:
			chosen = p
		default:
			h.warnOnce(p, "unused", "its memory provider is not used; to select it, set memory.provider in config.yaml to the name of its folder")
		}
	}
	return chosen
}

// StartMemory gives a session a provider of its own, initializes that with these more keywords, and registers its tools.
// It returns nil if there is no provider, or if that is not available.
func (h *Host) StartMemory(ctx context.Context, session string, more ...Payload) *Memory {
	p, limit := h.provider(), h.opts.Config.HookTimeout
	if p == nil {
		return nil
	}
	l, alone := h.lend(p, memoryProvider, session)
	m := &Memory{loan: l, methods: p.Memory.Methods, synced: make(chan struct{})}
	close(m.synced)
	l.watch(ctx)
	var err error
	if used := h.loans.memoryUsed.Swap(true); used && p.Against != "" {
		m.methods = nil
		err = p.CallRunner(ctx, limit, "memory.another", nil, &m.methods)
	} else if p.Against == "" && !alone {
		err = errors.New("one in Go serves one at a time")
	}
	if err != nil {
		h.warnOnce(p, "another", "a further conversation goes without its memory provider: %v", err)
		l.giveBack()
		return nil
	}
	if !ask[bool](ctx, m, limit, "is_available", nil) {
		h.warnOnce(p, "unavailable", "its memory provider is not available. %s", ask[string](ctx, m, limit, "unavailable_reason", nil))
		l.close(ctx)
		return nil
	}
	l.change(func() { l.toolCall.ID = m.methods["handle_tool_call"] })
	l.addTools(ask[[]protocol.Tool](ctx, m, limit, "get_tool_schemas", nil))
	facts := Payload{"session_id": session, "hermes_home": h.opts.Home.Dir, "platform": "cli", "agent_context": "primary"}
	for _, fields := range more {
		facts = facts.With(fields)
	}
	ask[any](ctx, m, limit, "initialize", facts)
	return m
}

// ask calls one of the provider's methods, if it has it, and returns the zero value on failure.
func ask[T any](ctx context.Context, m *Memory, limit time.Duration, method string, kwargs Payload, args ...any) (result T) {
	id, ok := m.methods[method]
	if !ok {
		return result
	}
	answer, err := m.plugin.process.call(ctx, limit, protocol.MethodCall, protocol.Call{ID: id, Args: args, Kwargs: kwargs})
	if err == nil && len(answer) > 0 {
		err = json.Unmarshal(answer, &result)
	}
	if err != nil {
		m.host.failed(m.plugin, memoryProvider, method, err)
	}
	return result
}

// Prompt returns the provider's block for the system prompt.
func (m *Memory) Prompt(ctx context.Context) string {
	if m == nil {
		return ""
	}
	return ask[string](ctx, m, m.host.opts.Config.HookTimeout, "system_prompt_block", nil)
}

// Recall starts a turn, and returns what the provider remembers about the message.
func (m *Memory) Recall(ctx context.Context, turn int, message string) string {
	if m == nil {
		return ""
	}
	ask[any](ctx, m, m.host.opts.Config.HookTimeout, "on_turn_start", nil, turn, message)
	return ask[string](ctx, m, prefetchTimeout, "prefetch", Payload{"session_id": m.session}, message)
}

// Store hands over a finished turn, in the background. The history must not change afterwards.
func (m *Memory) Store(ctx context.Context, message, reply string, history any) {
	if m == nil {
		return
	}
	session, previous, done := m.session, m.synced, make(chan struct{})
	m.synced = done
	go func() {
		defer close(done)
		<-previous
		ask[any](ctx, m, toolTimeout, "sync_turn", Payload{"session_id": session, "messages": history}, message, reply)
		ask[any](ctx, m, prefetchTimeout, "queue_prefetch", Payload{"session_id": session}, message)
	}()
}

// BeforeCompress shows the history that is about to be compressed, and returns what the provider wants kept of it.
func (m *Memory) BeforeCompress(ctx context.Context, history any) string {
	if m == nil {
		return ""
	}
	return ask[string](ctx, m, m.host.opts.Config.HookTimeout, "on_pre_compress", nil, history)
}

// Compressed says that the session goes on with a shorter history.
func (m *Memory) Compressed(ctx context.Context) {
	// A provider in Go takes every switch for a new session.
	if m != nil && m.plugin.Against != "" {
		ask[any](ctx, m, syncGrace, "on_session_switch", Payload{"parent_session_id": m.session, "reset": false, "reason": "compression"}, m.session)
	}
}

// Reset ends the session and goes on with a new one.
func (m *Memory) Reset(ctx context.Context, history any, session string) {
	if m == nil {
		return
	}
	m.endSession(ctx, history)
	ask[any](ctx, m, syncGrace, "on_session_switch", Payload{"parent_session_id": m.session, "reset": true}, session)
	m.change(func() { m.session = session })
}

// End ends the session and shuts the provider down.
func (m *Memory) End(ctx context.Context, history any) {
	if m == nil {
		return
	}
	m.endSession(ctx, history)
	ask[any](ctx, m, syncGrace, "shutdown", nil)
	m.close(ctx)
}

// endSession first waits a little for pending turns.
func (m *Memory) endSession(ctx context.Context, history any) {
	select {
	case <-m.synced:
	case <-time.After(syncGrace):
		m.host.warnOnce(m.plugin, "slow", "its memory provider had not stored the last turn after %s", syncGrace)
	}
	ask[any](ctx, m, syncGrace, "on_session_end", nil, history)
}
