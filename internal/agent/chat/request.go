package chat

import (
	"context"
	"crypto/rand"
	"time"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
)

// ask sends the conversation to the model, between the hooks of an API request. cut says why its message is incomplete, if it is.
func (t *turn) ask(ctx context.Context) (message modelMessage, cut string, err error) {
	t.calls++
	t.ids["api_request_id"] = rand.Text()
	api := t.ids.With(host.Payload{
		"platform": t.platform, "model": t.model.Name, "provider": t.model.profile.Name, "base_url": t.model.shownURL,
		"api_mode": chatCompletions, "api_call_count": t.calls,
	})
	request, err := t.request(ctx)
	if err != nil {
		return message, "", err
	}
	request, trace := t.host.Rewrite(ctx, "llm_request", "request", request, api)
	messages, _ := request["messages"].([]any)
	tools, _ := request["tools"].([]any)
	chars := length(messages)
	shown := object{"method": "POST", "body": request}

	response, err := t.model.retry(ctx, func(before int) (*completion, *failure) {
		started := time.Now()
		t.host.Hook(ctx, "pre_api_request", api.With(host.Payload{
			"user_message": t.message, "conversation_history": t.history, "retry_count": before,
			"request_messages": messages, "message_count": len(messages), "tool_count": len(tools),
			"approx_input_tokens": chars / charsPerToken, "request_char_count": chars, "max_tokens": request["max_tokens"],
			"started_at": unixSeconds(started), "middleware_trace": trace, "request": shown,
		}))
		response, failed := t.model.send(ctx, request)
		after := api.With(host.Payload{
			"api_duration": time.Since(started).Seconds(), "started_at": unixSeconds(started), "ended_at": unixSeconds(time.Now()),
		})
		if failed == nil {
			after["message_count"] = len(messages)
			t.host.Hook(ctx, "post_api_request", after.With(describe(response)))
		} else if ctx.Err() == nil {
			t.host.Hook(ctx, "api_request_error", after.With(host.Payload{
				"status_code": orNil(failed.status), "retry_count": before, "max_retries": t.model.Tries, "retryable": failed.retryable,
				"reason": failed.reason, "error": object{"type": failed.reason, "message": failed.message}, "request": shown,
			}))
		}
		return response, failed
	})
	if err != nil {
		return message, "", err
	}
	if t.usage = usage(response); t.usage != nil {
		t.counted = int(response.Usage.PromptTokens)
		t.engine.Count(ctx, t.usage)
	}
	switch response.Choices[0].FinishReason {
	case "length":
		cut = "the model reached its limit of tokens (finish_reason length); raise model.max_tokens, or start anew with /new"
	case "content_filter":
		cut = "the server's content filter stopped it (finish_reason content_filter)"
	}
	return response.Choices[0].Message, cut, nil
}

// request returns the next request. Its lists have the type that middleware returns them in.
func (t *turn) request(ctx context.Context) (object, error) {
	var tools []any
	for _, tool := range t.host.Tools(ctx) {
		function := object{"name": tool.Name, "description": tool.Description, "parameters": tool.Parameters}
		if len(tool.Parameters) == 0 || string(tool.Parameters) == "null" {
			function["parameters"] = object{"type": "object", "properties": object{}}
		}
		tools = append(tools, object{"type": "function", "function": function})
	}
	t.shorten(ctx, tools)
	sent := append([]object{{"role": "system", "content": t.prompt}}, t.history...)
	text, _ := t.history[t.start]["content"].(string)
	sent[1+t.start] = object{"role": "user", "content": paragraphs([]string{text, t.added})}
	if chosen := t.engine.Select(ctx, sent, t.history, t.history[t.start]); chosen != nil {
		sent = paired(chosen)
	}
	messages := make([]any, len(sent))
	for i, message := range sent {
		messages[i] = message
	}
	request := object{"model": t.model.Name, "messages": messages}
	if len(tools) > 0 { // servers refuse an empty list
		request["tools"] = tools
	}
	return t.model.shape(ctx, request, t.id)
}

// usage returns a response's counts of tokens under Hermes's names, or nil.
func usage(response *completion) object {
	counts := response.Usage
	if counts == nil {
		return nil
	}
	cached := counts.PromptTokensDetails.CachedTokens
	return object{
		"input_tokens": counts.PromptTokens - cached, "output_tokens": counts.CompletionTokens, "cache_read_tokens": cached, "cache_write_tokens": 0,
		"reasoning_tokens": counts.CompletionTokensDetails.ReasoningTokens, "prompt_tokens": counts.PromptTokens,
		"completion_tokens": counts.CompletionTokens, "total_tokens": counts.TotalTokens,
	}
}

// describe returns what post_api_request is told of a response.
func describe(response *completion) host.Payload {
	choice, usage := response.Choices[0], usage(response)
	message := asHistory(choice.Message)
	return host.Payload{
		"finish_reason": choice.FinishReason, "response_model": response.Model, "usage": usage, "assistant_message": message,
		"assistant_content_chars": utf8.RuneCountInString(string(choice.Message.Content)), "assistant_tool_call_count": len(choice.Message.ToolCalls),
		"response": object{"model": response.Model, "finish_reason": choice.FinishReason, "assistant_message": message, "usage": usage},
	}
}

// asHistory returns the model's message as it is sent back. Reasoning, and the
// fields of a tool call that need no repair, stay as they came, since some servers check them.
func asHistory(message modelMessage) object {
	kept := object{"role": "assistant", "content": string(message.Content)}
	if len(message.ToolCalls) > 0 {
		kept["tool_calls"] = message.raw["tool_calls"]
	}
	for _, name := range []string{"reasoning_content", "reasoning_details"} {
		if message.raw[name] != nil {
			kept[name] = message.raw[name]
		}
	}
	return kept
}

func unixSeconds(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }

func orNil(n int) any {
	if n == 0 {
		return nil
	}
	return n
}
