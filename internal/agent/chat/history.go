package chat

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// charsPerToken is the rule of thumb for a text that no server has counted.
const charsPerToken = 4

func length(value any) int {
	text, _ := json.Marshal(value) // only its length matters
	return len(text)
}

// shorten lets the context engine replace the history before a request that has these tools.
func (t *turn) shorten(ctx context.Context, tools []any) {
	if t.engine == nil || !t.model.Compress {
		return
	}
	first := t.calls == 1
	tokens := max(t.counted, (len(t.prompt)+length(t.history)+length(tools))/charsPerToken)
	if t.engine.Due(ctx, t.history, tokens, first) {
		if t.adopt(t.engine.Compress(ctx, t.history, tokens, t.memory.BeforeCompress(ctx, t.history))) {
			t.console.Progress("the history is compressed")
			t.engine.Compressed(ctx)
			t.memory.Compressed(ctx)
		}
	} else if !first {
		t.adopt(t.engine.Prune(ctx, t.history, tokens))
	}
}

// adopt takes an engine's history, unless it is nil or the same. The message that is being answered is put back if it is gone.
func (t *turn) adopt(history []object) bool {
	if history == nil || reflect.DeepEqual(history, t.history) {
		return false
	}
	history = paired(history)
	// since is where the calls and results of this turn begin.
	since := len(history)
	for left := len(t.history) - t.start - 1; left > 0 && since > 0 && isToolUse(history[since-1]); left-- {
		since--
	}
	start := since - 1
	for ; start >= 0; start-- {
		if text, _ := history[start]["content"].(string); history[start]["role"] == "user" && strings.HasSuffix(text, t.message) {
			break
		}
	}
	// Before the first request, a message that has a reply behind it is an earlier one with the same words.
	if start < 0 || t.calls == 1 && slices.ContainsFunc(history[start:], func(m object) bool { return m["role"] == "assistant" }) {
		for start = since; start < len(history) && history[start]["role"] == "tool"; {
			start++
		}
		history = slices.Insert(history, start, object{"role": "user", "content": t.message})
	}
	t.history, t.start, t.counted = history, start, 0
	return true
}

func isToolUse(message object) bool { return message["role"] == "tool" || message["tool_calls"] != nil }

// paired gives each call of a tool one result right behind it, and drops the results of no call, as servers demand.
func paired(messages []object) (mended []object) {
	var open []string
	answerOpen := func() {
		for _, id := range open {
			mended = append(mended, object{"role": "tool", "tool_call_id": id, "content": "[this result is no longer in the history]"})
		}
		open = nil
	}
	for _, message := range messages {
		if message["role"] == "tool" {
			id, _ := message["tool_call_id"].(string)
			if i := slices.Index(open, id); i >= 0 {
				open, mended = slices.Delete(open, i, i+1), append(mended, message)
			}
			continue
		}
		answerOpen()
		mended = append(mended, message)
		calls, _ := message["tool_calls"].([]any)
		for _, call := range calls {
			fields, _ := call.(object)
			id, _ := fields["id"].(string)
			open = append(open, id)
		}
	}
	answerOpen()
	return mended
}
