package host

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// Messages is a conversation in the form of OpenAI's chat completions.
type Messages = []map[string]any

// Engine is the context engine of one conversation. Its failures are warnings that leave the messages
// as they were, and the methods of a nil Engine do nothing. It is not safe for concurrent use.
type Engine struct {
	*loan
	// number is what the runner knows it by.
	number int
	// facts go to on_session_start.
	facts Payload
	// stuck says that a call timed out, behind which every other would wait.
	stuck bool
}

// StartEngine gives a session the engine of a name, and registers its tools. model holds the
// keywords of update_model. It returns nil if the engine cannot be had, and warns of that.
func (h *Host) StartEngine(ctx context.Context, name, session, platform string, model Payload) *Engine {
	plugins := h.Plugins()
	i := slices.IndexFunc(plugins, func(p *Plugin) bool {
		return p.Against != "" && slices.Contains(p.Extensions, protocol.Extension{Point: "context_engine", Name: name})
	})
	if i < 0 {
		if _, said := h.loans.said.LoadOrStore(name, true); !said && name != "" && h.opts.Warn != nil {
			h.opts.Warn("context.engine", "no enabled plugin has loaded an engine named "+name+", so the history is never compressed; see 'hermes plugins list'")
		}
		return nil
	}
	p, limit := plugins[i], h.opts.Config.HookTimeout
	l, alone := h.lend(p, contextEngine, session)
	l.watch(ctx)
	var taken struct {
		Number   int
		Uncopied string
	}
	if err := p.CallRunner(ctx, limit, "context_engine.take", Payload{"name": name, "alone": alone}, &taken); err != nil {
		h.warnOnce(p, "copy", "a conversation goes without its context engine, which cannot be copied for it: %v", err)
		l.giveBack()
		return nil
	}
	if taken.Uncopied != "" {
		h.warnOnce(p, "original", "its context engine runs here, but Hermes 0.20.3 would use its own compressor instead: "+
			"the engine cannot be copied (%s); give it a __deepcopy__", taken.Uncopied)
	}
	e := &Engine{loan: l, number: taken.Number}
	e.facts = Payload{"platform": platform, "model": model["model"], "context_length": model["context_length"]}
	e.Show(Messages{})
	e.call(ctx, limit, nil, "update_model", model)
	var schemas []protocol.Tool
	e.call(ctx, limit, &schemas, "get_tool_schemas", nil)
	l.addTools(schemas)
	e.call(ctx, limit, nil, "on_session_start", e.facts.With(Payload{"hermes_home": h.opts.Home.Dir, "conversation_id": nil}), session)
	return e
}

func (e *Engine) request(method string, kwargs Payload, args ...any) protocol.Call {
	return protocol.Call{Function: "context_engine.call", Args: append([]any{e.number, method}, args...), Kwargs: kwargs}
}

// call calls a method, decodes its answer into result unless that is nil, and reports whether both worked.
func (e *Engine) call(ctx context.Context, limit time.Duration, result any, method string, kwargs Payload, args ...any) bool {
	if e.stuck {
		return false
	}
	answer, err := e.plugin.process.call(ctx, limit, protocol.MethodCall, e.request(method, kwargs, args...))
	if err == nil && result != nil && len(answer) > 0 && protocol.Decode(answer, result) != nil {
		err = errors.New("it returned a value of the wrong type")
	}
	if e.stuck = errors.Is(err, errTimeout); e.stuck {
		e.host.warnOnce(e.plugin, "stuck", "its context engine's %s %v, so the conversation goes on without it", method, err)
	} else if err != nil && ctx.Err() == nil {
		e.host.failed(e.plugin, contextEngine, method, err)
	}
	return err == nil
}

// tell is call for a method that should be quick.
func (e *Engine) tell(ctx context.Context, result any, method string, kwargs Payload, args ...any) bool {
	return e != nil && e.call(ctx, e.host.opts.Config.HookTimeout, result, method, kwargs, args...)
}

// usable reports whether a method has returned a conversation, and warns if not.
func (e *Engine) usable(method string, messages Messages) bool {
	ok := len(messages) > 0 && !slices.ContainsFunc(messages, func(m map[string]any) bool {
		role, _ := m["role"].(string)
		return role == ""
	})
	if !ok {
		e.host.failed(e.plugin, contextEngine, method, errors.New("it must return a list of messages, each with a role"))
	}
	return ok
}

// Show sets the history that the engine's tools get. It must not change afterwards.
func (e *Engine) Show(history Messages) {
	if e != nil {
		e.change(func() { e.toolCall = e.request("handle_tool_call", Payload{"messages": history}) })
	}
}

// Due reports whether the engine wants to compress a history of so many tokens. first says that a turn is starting.
func (e *Engine) Due(ctx context.Context, history Messages, tokens int, first bool) (due bool) {
	if e.tell(ctx, &due, "should_compress", nil, tokens); !due && first {
		e.tell(ctx, &due, "should_compress_preflight", nil, history)
	}
	return due
}

// Compress returns a history to replace this one, or nil. remembered is what the memory provider wants kept.
func (e *Engine) Compress(ctx context.Context, history Messages, tokens int, remembered string) (shorter Messages) {
	kwargs := Payload{"current_tokens": tokens, "focus_topic": nil, "force": false, "memory_context": remembered}
	if !e.call(ctx, toolTimeout, &shorter, "compress", kwargs, history) || !e.usable("compress", shorter) {
		return nil
	}
	return shorter
}

// Compressed says that the history has been replaced.
func (e *Engine) Compressed(ctx context.Context) {
	e.tell(ctx, nil, "on_session_start", Payload{
		"boundary_reason": "compression", "old_session_id": e.session, "platform": e.facts["platform"], "conversation_id": nil,
	}, e.session)
}

// Prune returns the history with shorter results of tools, or nil.
func (e *Engine) Prune(ctx context.Context, history Messages, tokens int) (shorter Messages) {
	const method = "prune_tool_results_only"
	var count json.Number
	pair := [2]any{&shorter, &count}
	if !e.tell(ctx, &pair, method, Payload{"current_tokens": tokens}, history) || count == "" || count == "0" || !e.usable(method, shorter) {
		return nil
	}
	return shorter
}

// Select returns the messages that one request is to have in place of these, or nil.
func (e *Engine) Select(ctx context.Context, request, history Messages, incoming map[string]any) (chosen Messages) {
	if e == nil {
		return nil
	}
	kwargs := Payload{"conversation_messages": history, "incoming_message": incoming, "budget_tokens": e.facts["context_length"]}
	if !e.tell(ctx, &chosen, "select_context", kwargs, request) || chosen == nil || !e.usable("select_context", chosen) {
		return nil
	}
	return chosen
}

// Count passes on the tokens that a request has used.
func (e *Engine) Count(ctx context.Context, usage map[string]any) {
	e.tell(ctx, nil, "update_from_response", nil, usage)
}

// EndTurn shows the history after a turn.
func (e *Engine) EndTurn(ctx context.Context, history Messages, facts Payload) {
	e.tell(ctx, nil, "on_turn_complete", facts, history)
}

// Reset ends the session and goes on with a new one.
func (e *Engine) Reset(ctx context.Context, history Messages, session string) {
	if e == nil {
		return
	}
	e.tell(ctx, nil, "on_session_end", nil, e.session, history)
	e.tell(ctx, nil, "on_session_reset", nil)
	e.tell(ctx, nil, "on_session_start", e.facts.With(Payload{"old_session_id": e.session, "carry_over_context": false}), session)
	e.change(func() { e.session = session })
	e.Show(Messages{})
}

// End ends the session.
func (e *Engine) End(ctx context.Context, history Messages) {
	if e == nil {
		return
	}
	e.call(ctx, syncGrace, nil, "on_session_end", nil, e.session, history)
	_ = e.plugin.CallRunner(ctx, syncGrace, "context_engine.release", Payload{"number": e.number}, nil) // its process may have ended
	e.close(ctx)
}
