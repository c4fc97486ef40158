package chat

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// mostResult is how many bytes of a tool's result the model gets.
const mostResult = 100_000

// turn is the work on one message of the user.
type turn struct {
	*Session
	ids     host.Payload
	message string
	// added is what plugins and memory add to the message. The model gets it during this turn only.
	added string
	// usage is the count of tokens for the last request, or nil.
	usage object
	// start is the message's index in the history, and calls the number of model requests so far.
	start, calls int
}

// converse returns the reply to a message.
func (s *Session) converse(ctx context.Context, message string) (string, error) {
	s.turns++
	t := &turn{Session: s, message: message, ids: host.Payload{"session_id": s.id, "task_id": s.id, "turn_id": rand.Text()}}
	reply, reason, err := t.run(ctx)
	interrupted := ctx.Err() != nil
	if interrupted {
		reason, err = "interrupted_by_user", context.Cause(ctx)
		var cancel context.CancelFunc
		ctx, cancel = farewell(ctx)
		defer cancel()
	}
	completed := err == nil
	if t.calls > 0 {
		s.engine.EndTurn(ctx, s.history, host.Payload{
			"usage": t.usage, "turn_id": t.ids["turn_id"], "task_id": s.id, "api_call_count": t.calls,
			"interrupted": interrupted, "failed": !completed && !interrupted, "turn_exit_reason": reason,
		})
	}
	s.host.Hook(ctx, "on_session_end", t.payload(host.Payload{
		"completed": completed, "failed": !completed && !interrupted, "interrupted": interrupted, "turn_exit_reason": reason,
	}))
	return reply, err
}

func (t *turn) payload(more host.Payload) host.Payload {
	return t.facts().With(more).With(host.Payload{"task_id": t.ids["task_id"], "turn_id": t.ids["turn_id"]})
}

// run returns the reply, and in Hermes's words why the turn ended.
func (t *turn) run(ctx context.Context) (reply, reason string, err error) {
	t.start = len(t.history)
	t.history = append(t.history, object{"role": "user", "content": t.message})
	if err := t.prepare(ctx); err != nil {
		t.history = t.history[:t.start] // the model must not see it in a later turn either
		return "", "blocked_by_plugin", err
	}
	for empty := 0; t.calls-empty < t.model.MaxTurns && ctx.Err() == nil; {
		message, cut, err := t.ask(ctx)
		if err != nil {
			return "", "all_retries_exhausted_no_response", err
		}
		if len(message.ToolCalls) == 0 {
			if reply = cmp.Or(string(message.Content), message.Refusal); strings.TrimSpace(reply) != "" {
				return t.flag(t.finish(ctx, reply), cut), "text_response", nil
			}
			if empty++; cut != "" { // another try would end the same way
				return "", "empty_response_exhausted", errors.New("the model's reply is empty: " + cut)
			} else if empty >= t.model.Tries {
				return "", "empty_response_exhausted", fmt.Errorf("the model's reply was still empty on try %d", empty)
			}
			continue
		}
		if cut != "" {
			t.console.Note("the model's call of a tool is cut off: %s", cut)
		}
		if message.Content != "" {
			t.console.Note("%s", message.Content)
		}
		t.history = append(t.history, asHistory(message))
		for _, call := range message.ToolCalls {
			t.engine.Show(slices.Clone(t.history))
			t.history = append(t.history, object{"role": "tool", "tool_call_id": string(call.ID), "content": t.callTool(ctx, call)})
		}
	}
	return "", fmt.Sprintf("max_iterations_reached(%d/%d)", t.calls, t.model.MaxTurns),
		fmt.Errorf("%w: the model was still calling tools at its limit of %d requests (agent.max_turns)", ErrStopped, t.calls)
}

// flag tells the user why a reply is cut off, if it is. Away from a terminal only the reply reaches them.
func (t *turn) flag(reply, cut string) string {
	switch {
	case cut == "":
	case t.platform == terminal:
		t.console.Note("the reply is cut off: %s", cut)
	default:
		reply += "\n\n[The reply is cut off: " + cut + ".]"
	}
	return reply
}

// prepare collects what memory and pre_llm_call add to the message, unless the latter blocks it.
func (t *turn) prepare(ctx context.Context) error {
	var added []string
	for _, answer := range t.host.Hook(ctx, "pre_llm_call", t.payload(host.Payload{
		"user_message": t.message, "conversation_history": t.history, "is_first_turn": t.start == 0, "parent_session_id": "", "sender_id": t.sender,
	})) {
		if action, _ := host.Field[string](answer, "action"); action == "block" {
			why, _ := host.Field[string](answer, "message")
			return fmt.Errorf("%w by a plugin: %s", ErrStopped, cmp.Or(why, "it gave no reason"))
		}
		text, _ := answer.Value.(string)
		field, _ := host.Field[string](answer, "context")
		added = append(added, cmp.Or(text, field))
	}
	recalled := t.memory.Recall(ctx, t.turns, t.message)
	if recalled != "" {
		recalled = "<memory-context>\n" + recalled + "\n</memory-context>"
	}
	t.added = paragraphs(append([]string{recalled}, added...))
	return nil
}

// callTool returns what the model is told about its call.
func (t *turn) callTool(ctx context.Context, call toolCall) string {
	t.console.Progress("calling " + call.Function.Name)
	args, err := ParseArguments(string(call.Function.Arguments))
	if err != nil {
		text, _ := json.Marshal(object{"error": err.Error()}) // strings always encode
		return string(text)
	}
	result := t.host.CallTool(ctx, call.Function.Name, args, t.ids.With(host.Payload{"tool_call_id": string(call.ID), "user_task": t.message}))
	return clip(result.Text, mostResult)
}

// finish takes the model's reply through the last hooks and into history and memory.
func (t *turn) finish(ctx context.Context, reply string) string {
	for _, answer := range t.host.Hook(ctx, "transform_llm_output", t.facts().With(host.Payload{"response_text": reply})) {
		if text, _ := answer.Value.(string); text != "" {
			reply = text
			break
		}
	}
	t.history = append(t.history, object{"role": "assistant", "content": reply})
	t.host.Hook(ctx, "post_llm_call", t.payload(host.Payload{
		"user_message": t.message, "assistant_response": reply, "conversation_history": t.history,
	}))
	t.memory.Store(context.WithoutCancel(ctx), t.message, reply, slices.Clone(t.history))
	return reply
}

// ParseArguments reads a tool's arguments, a JSON object or nothing. Numbers keep all their digits.
func ParseArguments(text string) (map[string]any, error) {
	var value any
	if err := protocol.Decode([]byte(cmp.Or(strings.TrimSpace(text), "{}")), &value); err != nil {
		return nil, fmt.Errorf("the arguments are not JSON: %w", err)
	}
	args, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New("the arguments are not a JSON object")
	}
	return args, nil
}

// clip shortens a text of more than limit bytes, and says so.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return fmt.Sprintf("%s [cut here; it has %d bytes]", strings.ToValidUTF8(text[:limit], ""), len(text))
}
