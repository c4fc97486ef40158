package host

import (
	"context"
	"maps"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// Again loads a plugin in a further process, which only [Plugin.CallRunner] reaches: its hooks and tools are not used.
func (h *Host) Again(ctx context.Context, p *Plugin) *Plugin {
	further := h.fresh(ctx, p)
	further.Loaded = protocol.Loaded{Failure: further.Failure, Against: further.Against}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.plugins = append(h.plugins, further)
	return further
}

// Restart kills a plugin's process and loads it anew. The result takes the old one's place in the order of hooks,
// and its tools. If the load fails, the old one stays, so that a hook which guards tools still blocks them.
func (h *Host) Restart(ctx context.Context, old *Plugin) (*Plugin, *protocol.Failure) {
	if old.process != nil {
		old.process.stop(false)
	}
	p := h.fresh(ctx, old)
	if p.Failure != nil {
		return old, p.Failure
	}
	if old.Protocol == 0 { // it came from Again
		p.Loaded = protocol.Loaded{Against: p.Against}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.plugins[slices.Index(h.plugins, old)] = p
	maps.DeleteFunc(h.tools, func(_ string, t *tool) bool { return t.plugin == old })
	for _, t := range p.Tools {
		if _, taken := h.tools[t.Name]; !taken {
			h.tools[t.Name] = &tool{Tool: t, plugin: p}
		}
	}
	return p, nil
}

// fresh starts another process for a plugin, and tells nobody of it.
func (h *Host) fresh(ctx context.Context, old *Plugin) *Plugin {
	p := &Plugin{Plugin: old.Plugin, state: old.state, secrets: &h.secrets}
	if p.Loaded = h.start(ctx, p, p.Dir); p.Failure != nil && p.process != nil {
		p.process.stop(false)
	}
	h.secrets.maskLoad(&p.Loaded)
	return p
}
