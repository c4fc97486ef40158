// Calculator is a Hermes plugin with a tool, a hook and a slash command.
package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hermes-compat/hermes-compat/plugin"
)

func main() { plugin.Serve(register) }

func register(_ context.Context, host *plugin.Host) error {
	host.RegisterTool(plugin.Tool{
		Name:        "calculate",
		Description: "Evaluate an expression of numbers, + - * / and parentheses.",
		Parameters:  `{"type": "object", "properties": {"expression": {"type": "string"}}, "required": ["expression"]}`,
		Run:         calculate,
	})
	host.RegisterCommand(plugin.Command{
		Name:        "calc",
		Description: "Evaluate an expression without the model",
		Run: func(_ context.Context, text string) (string, error) {
			result, err := evaluate(text)
			return string(result), err
		},
	})
	host.RegisterHook("post_tool_call", func(ctx context.Context, payload json.RawMessage) (any, error) {
		return nil, countUse(ctx, host, payload)
	})
	return nil
}

func calculate(_ context.Context, call plugin.ToolCall) (string, error) {
	var args struct{ Expression string }
	if err := json.Unmarshal(call.Args, &args); err != nil {
		return "", err
	}
	result, err := evaluate(args.Expression)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf(`{"result": %s}`, result), nil
}

// countUse keeps the number of calculations in the plugin's state, which outlasts the process.
func countUse(ctx context.Context, host *plugin.Host, payload json.RawMessage) error {
	var call struct {
		Tool string `json:"tool_name"`
	}
	if err := json.Unmarshal(payload, &call); err != nil || call.Tool != "calculate" {
		return err
	}
	uses := 0
	if _, err := host.State(ctx, "uses", &uses); err != nil {
		return err
	}
	return host.SetState(ctx, "uses", uses+1)
}
