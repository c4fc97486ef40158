package host

import "context"

// Rewrite passes value through the middleware of a kind, "tool_request" or "llm_request", which gets
// and returns it as field. As in Hermes each callback sees the original, the last change wins, and a
// callback that fails is skipped. The trace has an entry for each change.
func (h *Host) Rewrite(ctx context.Context, kind, field string, value map[string]any, payload Payload) (result map[string]any, trace []Payload) {
	payload = payload.With(Payload{
		field: value, "original_" + field: value,
		"middleware_schema_version": "hermes.middleware.v1", "telemetry_schema_version": "hermes.observer.v1",
	})
	result, trace = value, []Payload{}
	for _, p := range h.Plugins() {
		for _, callback := range p.Middleware {
			if callback.Name != kind {
				continue
			}
			answer := h.runHook(ctx, p, callback, payload)
			if changed, ok := Field[map[string]any](answer, field); ok {
				result, trace = changed, append(trace, traceEntry(answer))
			}
		}
	}
	return result, trace
}

func traceEntry(answer Answer) Payload {
	entry := Payload{}
	for _, name := range []string{"source", "reason", "name"} {
		if text, _ := Field[string](answer, name); text != "" {
			entry[name] = text
		}
	}
	if len(entry) == 0 {
		entry["source"] = "plugin"
	}
	return entry
}
