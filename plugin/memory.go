package plugin

import (
	"context"
	"fmt"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// A Memory is a memory provider. The host runs the one whose folder memory.provider in
// config.yaml names or, without that setting, the first among the enabled plugins.
// Only Name is required; errors are warnings, and the chat goes on.
type Memory struct {
	Name string
	// Available returns why the provider cannot be used, or nil.
	Available func(context.Context) error
	// Start and End frame each conversation.
	Start, End func(ctx context.Context, sessionID string) error
	// Prompt returns a block for the system prompt.
	Prompt func(context.Context) (string, error)
	// Recall returns what is remembered about a turn that has no Reply yet.
	Recall func(context.Context, Turn) (string, error)
	// Store is given each finished turn, in order.
	Store func(context.Context, Turn) error
	// Tools are offered to the model while the provider is in use. Their Available is asked once.
	Tools []Tool

	_ struct{}
}

// A Turn is a message of the user and the agent's reply.
type Turn struct {
	SessionID, Message, Reply string

	_ struct{}
}

// RegisterMemory adds the plugin's one memory provider.
func (h *Host) RegisterMemory(m Memory) {
	defer h.registering()()
	if m.Name == "" || h.loaded.Memory != nil {
		h.warn("the memory provider %q is refused: a plugin may have one, with a name", m.Name)
		return
	}
	h.loaded.Memory = &protocol.Memory{Name: m.Name, Methods: map[string]int{}}
	h.addAvailability(m.Available)
	h.addSession(m)
	h.addMemoryTools(m.Tools)
	if m.Prompt != nil {
		h.addMethod("system_prompt_block", func(ctx context.Context, _ call) (any, error) { return m.Prompt(ctx) })
	}
	if m.Recall != nil {
		h.addMethod("prefetch", func(ctx context.Context, c call) (any, error) { return m.Recall(ctx, c.turn()) })
	}
	if m.Store != nil {
		h.addMethod("sync_turn", func(ctx context.Context, c call) (any, error) { return nil, m.Store(ctx, c.turn()) })
	}
}

func (c call) turn() Turn {
	return Turn{SessionID: c.sessionID(), Message: argument[string](c, 0), Reply: argument[string](c, 1)}
}

func (h *Host) addMethod(name string, run callback) {
	h.loaded.Memory.Methods[name] = h.add(name, "", run, run).ID
}

func (h *Host) addAvailability(available func(context.Context) error) {
	if available == nil {
		available = func(context.Context) error { return nil }
	}
	h.addMethod("is_available", func(ctx context.Context, _ call) (any, error) { return available(ctx) == nil, nil })
	h.addMethod("unavailable_reason", func(ctx context.Context, _ call) (any, error) {
		if err := available(ctx); err != nil {
			return err.Error(), nil
		}
		return "", nil
	})
}

// addSession remembers the session's id, which the host does not repeat at its end.
func (h *Host) addSession(m Memory) {
	var session string // guarded by h.mu
	start := func(ctx context.Context, id string) (any, error) {
		h.mu.Lock()
		session = id
		h.mu.Unlock()
		if m.Start == nil {
			return nil, nil
		}
		return nil, m.Start(ctx, id)
	}
	h.addMethod("initialize", func(ctx context.Context, c call) (any, error) { return start(ctx, c.sessionID()) })
	h.addMethod("on_session_switch", func(ctx context.Context, c call) (any, error) { return start(ctx, argument[string](c, 0)) })
	if m.End != nil {
		h.addMethod("on_session_end", func(ctx context.Context, _ call) (any, error) {
			h.mu.Lock()
			ended := session
			h.mu.Unlock()
			return nil, m.End(ctx, ended)
		})
	}
}

func (h *Host) addMemoryTools(all []Tool) {
	var tools []Tool
	var schemas []protocol.Tool
	for _, t := range all {
		if schema, ok := h.describeTool(t); ok {
			tools, schemas = append(tools, t), append(schemas, schema)
		}
	}
	h.addMethod("get_tool_schemas", func(ctx context.Context, _ call) (any, error) {
		offered := []protocol.Tool{}
		for i, t := range tools {
			if t.Available == nil || t.Available(ctx) {
				offered = append(offered, schemas[i])
			}
		}
		return offered, nil
	})
	h.addMethod("handle_tool_call", func(ctx context.Context, c call) (any, error) {
		name := argument[string](c, 0)
		i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("the memory provider has no tool %q", name)
		}
		return tools[i].Run(ctx, c.toolCall(1))
	})
}
