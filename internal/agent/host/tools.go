package host

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

const (
	// toolTimeout bounds one tool call, unless the context ends sooner.
	toolTimeout = 5 * time.Minute
	// checkCached is how long the answer of a tool's check is trusted, as in Hermes.
	checkCached = 30 * time.Second
	// mostDispatches bounds the tools that plugins run through each other at once, which ends a recursion.
	mostDispatches = 32
)

// tool is a registered tool.
type tool struct {
	protocol.Tool
	plugin *Plugin
	// lentBy is memoryProvider or contextEngine for a tool that each conversation's own one runs.
	lentBy string
	// builtIn, if set, is the tool's code, and it has no plugin.
	builtIn func(args map[string]any) ToolResult

	checked atomic.Pointer[check]
}

type check struct {
	available bool
	at        time.Time
}

// addTool registers a tool unless its name is taken. The caller holds h.mu.
func (h *Host) addTool(p *Plugin, t protocol.Tool) error {
	if other, taken := h.tools[t.Name]; taken && other.plugin != p && !t.Override {
		return fmt.Errorf("the tool %q is refused: %s has one of that name", t.Name, other.plugin.Key)
	}
	h.tools[t.Name] = &tool{Tool: t, plugin: p}
	return nil
}

// Tools returns the tools that the model may see, by name.
func (h *Host) Tools(ctx context.Context) (tools []protocol.Tool) {
	h.mu.Lock()
	all := maps.Clone(h.tools)
	h.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if h.available(ctx, all[name]) {
			tools = append(tools, all[name].Tool)
		}
	}
	return tools
}

// ToolsOf returns the sorted names of the tools that a plugin serves, hidden ones too.
func (h *Host) ToolsOf(p *Plugin) (names []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for name, t := range h.tools {
		if t.plugin == p {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (h *Host) available(ctx context.Context, t *tool) bool {
	if t.Check == 0 {
		return true
	}
	last := t.checked.Load()
	if last == nil || time.Since(last.at) > checkCached {
		answer, err := t.plugin.process.call(ctx, h.opts.Config.HookTimeout, protocol.MethodCall, protocol.Call{ID: t.Check})
		if err != nil {
			h.warn(t.plugin, "the check of its tool %s failed: %v", t.Name, err)
		}
		last = &check{string(answer) == "true", time.Now()}
		t.checked.Store(last)
	}
	return last.available
}

// ToolResult is the outcome of a tool call.
type ToolResult struct {
	// Text is what the model is told. A failure is a JSON object with an "error".
	Text   string
	Failed bool
}

func toolError(format string, args ...any) ToolResult {
	text, _ := json.Marshal(map[string]string{"error": fmt.Sprintf(format, args...)}) // strings always encode
	return ToolResult{string(text), true}
}

// CallTool runs a tool between its hooks. ids holds task_id, session_id and the like.
func (h *Host) CallTool(ctx context.Context, name string, args map[string]any, ids Payload) ToolResult {
	h.mu.Lock()
	t := h.tools[name]
	h.mu.Unlock()
	if t == nil {
		return toolError("Unknown tool: %s", name)
	}
	payload := ids.With(Payload{"tool_name": name})
	args, trace := h.Rewrite(ctx, "tool_request", "args", coerce(args, t.Parameters), payload)
	payload["args"], payload["middleware_trace"] = args, trace
	started, status, errorType := time.Now(), "ok", any(nil)

	var result ToolResult
	if refusal, blocked := h.beforeTool(ctx, payload, args); blocked {
		result, status, errorType = toolError("%s", refusal), "blocked", "plugin_block"
	} else if result = h.execute(ctx, t, args, ids); result.Failed {
		status, errorType = "error", "tool_error"
	}

	payload = payload.With(Payload{
		"result": result.Text, "duration_ms": time.Since(started).Milliseconds(),
		"status": status, "error_type": errorType, "error_message": errorIn(result.Text),
	})
	h.Hook(ctx, "post_tool_call", payload)
	delete(payload, "middleware_trace")
	for _, answer := range h.Hook(ctx, "transform_tool_result", payload) {
		if text, ok := answer.Value.(string); ok {
			result.Text = text
			break
		}
	}
	return result
}

// beforeTool runs pre_tool_call, which may change args. A callback that fails blocks the tool, as in the latest Hermes.
func (h *Host) beforeTool(ctx context.Context, payload Payload, args map[string]any) (refusal string, blocked bool) {
	for _, answer := range h.Hook(ctx, "pre_tool_call", payload) {
		action, _ := Field[string](answer, "action")
		message, _ := Field[string](answer, "message")
		switch {
		case answer.Err != nil:
			return answer.Err.Error(), true
		case action == "block" && message != "":
			return message, true
		case action == "approve":
			refusal, blocked = "a plugin asks for a person's approval, which this host cannot get. "+message, true
		case action == "modify":
			changes, _ := Field[map[string]any](answer, "args")
			maps.Copy(args, changes)
		}
	}
	return refusal, blocked
}

func (h *Host) execute(ctx context.Context, t *tool, args map[string]any, ids Payload) ToolResult {
	if t.builtIn != nil {
		return t.builtIn(args)
	}
	call := protocol.Call{
		ID: t.ID, Args: []any{args},
		Kwargs: map[string]any{"task_id": ids["task_id"], "session_id": ids["session_id"], "user_task": ids["user_task"]},
	}
	if t.lentBy != "" {
		lent, ok := h.loans.toolCall(t.lentBy, ids["session_id"])
		if !ok {
			return toolError("this conversation has no %s to run %s", t.lentBy, t.Name)
		}
		call.ID, call.Function, call.Args = lent.ID, lent.Function, append(slices.Clip(lent.Args), t.Name, args)
		if lent.Kwargs != nil {
			call.Kwargs = lent.Kwargs
		}
	}
	answer, err := t.plugin.process.call(ctx, toolTimeout, protocol.MethodCall, call)
	if err != nil {
		if t.lentBy != "" {
			h.failed(t.plugin, t.lentBy, "tool "+t.Name, err)
		}
		return toolError("[TOOL_ERROR] Tool execution failed: %v", err)
	}
	var value any
	_ = json.Unmarshal(answer, &value) // what is no JSON is no string either
	if text, ok := value.(string); ok {
		return ToolResult{text, errorIn(text) != nil}
	}
	if multimodal, _ := Field[bool](Answer{Value: value}, "_multimodal"); multimodal {
		return ToolResult{Text: string(answer)}
	}
	text, _ := json.Marshal(map[string]string{ // strings always encode
		"error": "the tool must return a string", "error_type": "tool_result_contract", "tool": t.Name, "result_type": pythonType(value),
	})
	return ToolResult{string(text), true}
}

// errorIn returns the "error" of a result that is a JSON object, by which a tool signals failure.
func errorIn(text string) any {
	var object struct{ Error any }
	_ = json.Unmarshal([]byte(text), &object) // other results signal nothing
	return object.Error
}

func pythonType(value any) string {
	switch value.(type) {
	case nil:
		return "NoneType"
	case map[string]any:
		return "dict"
	case []any:
		return "list"
	case bool:
		return "bool"
	}
	return "number"
}

// dispatch runs a tool for a plugin. As in Hermes, that passes no hooks.
func (h *Host) dispatch(ctx context.Context, name string, arguments json.RawMessage) string {
	defer h.dispatches.Add(-1)
	if h.dispatches.Add(1) > mostDispatches {
		return toolError("tools call each other more than %d deep", mostDispatches).Text
	}
	h.mu.Lock()
	t := h.tools[name]
	h.mu.Unlock()
	if t == nil {
		return toolError("Unknown tool: %s", name).Text
	}
	var args map[string]any
	if len(arguments) > 0 && json.Unmarshal(arguments, &args) != nil {
		return toolError("the arguments of %s must be an object", name).Text
	}
	return h.execute(ctx, t, coerce(args, t.Parameters), nil).Text
}

// coerce returns a copy of args in which a string has the type that the schema declares, where it reads as one.
func coerce(args map[string]any, parameters json.RawMessage) map[string]any {
	var schema struct{ Properties map[string]struct{ Type any } }
	_ = json.Unmarshal(parameters, &schema) // with an odd schema nothing is converted
	out := make(map[string]any, len(args))
	for name, value := range args {
		out[name] = value
		var parsed any
		text, isText := value.(string)
		if !isText || json.Unmarshal([]byte(text), &parsed) != nil {
			continue
		}
		want := schema.Properties[name].Type
		var fits bool
		switch parsed := parsed.(type) {
		case float64:
			fits = want == "number" || want == "integer" && parsed == float64(int64(parsed))
		case bool:
			fits = want == "boolean"
		case []any:
			fits = want == "array"
		case map[string]any:
			fits = want == "object"
		}
		if fits {
			out[name] = json.RawMessage(text) // as written, so that numbers keep their digits
		}
	}
	return out
}
