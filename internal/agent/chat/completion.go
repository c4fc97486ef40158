package chat

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strings"
)

// completion is what a chat reads of a server's answer.
type completion struct {
	Model   string `json:"model"`
	Choices []struct {
		Message      modelMessage `json:"message"`
		FinishReason string       `json:"finish_reason"`
	} `json:"choices"`
	Usage *struct {
		PromptTokens        int64 `json:"prompt_tokens"`
		CompletionTokens    int64 `json:"completion_tokens"`
		TotalTokens         int64 `json:"total_tokens"`
		PromptTokensDetails struct {
			CachedTokens int64 `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
		CompletionTokensDetails struct {
			ReasoningTokens int64 `json:"reasoning_tokens"`
		} `json:"completion_tokens_details"`
	} `json:"usage"`
}

// parseCompletion reports whether body has a choice. A field of an unexpected type is left empty.
func parseCompletion(body []byte) (*completion, bool) {
	var c completion
	_ = json.Unmarshal(body, &c) // what is no JSON has no choices
	return &c, len(c.Choices) > 0
}

// modelMessage is what the model says in one answer.
type modelMessage struct {
	Content   content    `json:"content"`
	Refusal   string     `json:"refusal"`
	ToolCalls []toolCall `json:"tool_calls"`
	// raw has every field as it came.
	raw object
}

func (m *modelMessage) UnmarshalJSON(data []byte) error {
	type fields modelMessage
	// As in parseCompletion, a field of an unexpected type is left empty.
	_ = json.Unmarshal(data, (*fields)(m))
	_ = json.Unmarshal(data, &m.raw)
	m.repairCalls()
	return nil
}

// repairCalls gives each tool call what a strict server demands when it comes back:
// an id of its own, a type, and arguments that are a JSON object in a string.
func (m *modelMessage) repairCalls() {
	calls, _ := m.raw["tool_calls"].([]any)
	seen := map[spelled]bool{"": true}
	for i := range min(len(calls), len(m.ToolCalls)) {
		call := &m.ToolCalls[i]
		if seen[call.ID] {
			call.ID = spelled("call_" + rand.Text())
		}
		seen[call.ID] = true
		arguments := string(call.Function.Arguments)
		if _, err := ParseArguments(arguments); err != nil || strings.TrimSpace(arguments) == "" {
			arguments = "{}" // the call's result says what was wrong
		}
		fields := object{}
		if sent, ok := calls[i].(object); ok {
			fields = sent
		}
		fields["id"], fields["type"] = string(call.ID), "function"
		fields["function"] = object{"name": cmp.Or(call.Function.Name, "unnamed"), "arguments": arguments}
		calls[i] = fields
	}
}

type toolCall struct {
	ID       spelled `json:"id"`
	Function struct {
		Name      string  `json:"name"`
		Arguments spelled `json:"arguments"`
	} `json:"function"`
}

// spelled is a string, or the JSON of the value that a server sends in its place.
type spelled string

func (s *spelled) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(s)) != nil {
		*s = spelled(data)
	}
	return nil
}

// content is a string, or the text of a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return (*spelled)(c).UnmarshalJSON(data)
	}
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
	}
	*c = content(text.String())
	return nil
}

// complaint finds the message in the body of an error, which each kind of server nests in its own way.
func complaint(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case []any:
		if len(value) > 0 {
			return complaint(value[0])
		}
	case object:
		return cmp.Or(complaint(value["message"]), complaint(value["error"]), complaint(value["detail"]), complaint(value["msg"]))
	}
	return ""
}
