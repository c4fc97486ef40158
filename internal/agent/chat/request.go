package chat

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
)

// charsPerToken is the rule of thumb behind approx_input_tokens.
const charsPerToken = 4

// ask sends the conversation to the model, between the hooks of an API request.
func (t *turn) ask(ctx context.Context) (modelMessage, error) {
	t.calls++
	t.ids["api_request_id"] = rand.Text()
	api := t.ids.With(host.Payload{
		"platform": t.platform, "model": t.model.Name, "provider": provider, "base_url": t.model.shownURL,
		"api_mode": "chat_completions", "api_call_count": t.calls,
	})
	request, trace := t.host.Rewrite(ctx, "llm_request", "request", t.request(ctx), api)
	messages, _ := request["messages"].([]any)
	tools, _ := request["tools"].([]any)
	text, _ := json.Marshal(messages) // only its length matters
	shown := object{"method": "POST", "body": request}

	response, err := t.model.retry(ctx, func(before int) (*completion, *failure) {
		started := time.Now()
		t.host.Hook(ctx, "pre_api_request", api.With(host.Payload{
			"user_message": t.message, "conversation_history": t.history, "retry_count": before,
			"request_messages": messages, "message_count": len(messages), "tool_count": len(tools),
			"approx_input_tokens": len(text) / charsPerToken, "request_char_count": len(text), "max_tokens": request["max_tokens"],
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
		return modelMessage{}, err
	}
	return response.Choices[0].Message, nil
}

// request returns the body of the next request. Its lists have the type that middleware returns them in.
func (t *turn) request(ctx context.Context) object {
	messages := []any{object{"role": "system", "content": t.prompt}}
	for i, message := range t.history {
		if i == t.start {
			message = object{"role": "user", "content": t.extended}
		}
		messages = append(messages, message)
	}
	request := object{"model": t.model.Name, "messages": messages}
	var tools []any
	for _, tool := range t.host.Tools(ctx) {
		function := object{"name": tool.Name, "description": tool.Description, "parameters": tool.Parameters}
		if len(tool.Parameters) == 0 || string(tool.Parameters) == "null" {
			function["parameters"] = object{"type": "object", "properties": object{}}
		}
		tools = append(tools, object{"type": "function", "function": function})
	}
	if len(tools) > 0 { // servers refuse an empty list
		request["tools"] = tools
	}
	return request
}

// describe returns what post_api_request is told of a response.
func describe(response *completion) host.Payload {
	choice, counts := response.Choices[0], response.Usage
	var usage object
	if counts != nil {
		cached := counts.PromptTokensDetails.CachedTokens
		usage = object{
			"input_tokens": counts.PromptTokens - cached, "output_tokens": counts.CompletionTokens, "cache_read_tokens": cached,
			"reasoning_tokens": counts.CompletionTokensDetails.ReasoningTokens, "prompt_tokens": counts.PromptTokens, "total_tokens": counts.TotalTokens,
		}
	}
	message := asHistory(choice.Message)
	return host.Payload{
		"finish_reason": choice.FinishReason, "response_model": response.Model, "usage": usage, "assistant_message": message,
		"assistant_content_chars": utf8.RuneCountInString(string(choice.Message.Content)), "assistant_tool_call_count": len(choice.Message.ToolCalls),
		"response": object{"model": response.Model, "finish_reason": choice.FinishReason, "assistant_message": message, "usage": usage},
	}
}

// asHistory returns the model's message as it is sent back. Tool calls and
// reasoning stay as they came, since some servers check them.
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
