package plugin

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// A Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	// Parameters is the JSON Schema of the arguments. Empty means that there are none.
	Parameters string
	// Run returns what the model is told, by convention JSON. It is told an error too.
	Run func(context.Context, ToolCall) (string, error)
	// Available, if set, hides the tool from the model while it returns false.
	Available func(context.Context) bool

	_ struct{}
}

// A ToolCall is one use of a tool.
type ToolCall struct {
	// Args is a JSON object. The model wrote it, so it need not follow the schema.
	Args json.RawMessage
	// SessionID names the conversation, if there is one.
	SessionID string

	_ struct{}
}

// A Command is a slash command of a chat.
type Command struct {
	Name, Description string
	// Run gets the text after the name, and returns what to show.
	Run func(ctx context.Context, text string) (string, error)

	_ struct{}
}

// A CLICommand is run as "hermes NAME".
type CLICommand struct {
	Name, Description string
	// Run's error is printed, and makes the exit code 1, or that of its method ExitCode() int.
	Run func(context.Context, CLICall) error

	_ struct{}
}

// A CLICall is one run of a CLICommand.
type CLICall struct {
	// Args are the words after the command's name.
	Args []string
	// Stdout and Stderr are shown when the command has returned.
	Stdout, Stderr io.Writer

	_ struct{}
}

// A Skill is a document that the model may read.
type Skill struct {
	// Name consists of letters, digits, "_" and "-".
	Name, Description string
	// Path is absolute, or starts from the plugin's folder.
	Path string

	_ struct{}
}

// RegisterTool adds a tool. Like any registration that makes no sense, a faulty one
// is refused with a warning that "hermes plugins doctor" shows.
func (h *Host) RegisterTool(t Tool) {
	defer h.registering()()
	tool, ok := h.describeTool(t)
	if !ok {
		return
	}
	tool.Callback = h.add(t.Name, t.Description, t.Run, func(ctx context.Context, c call) (any, error) {
		return t.Run(ctx, c.toolCall(0))
	})
	if t.Available != nil {
		tool.Check = h.add(t.Name, "", t.Available, func(ctx context.Context, _ call) (any, error) { return t.Available(ctx), nil }).ID
	}
	h.loaded.Tools = append(h.loaded.Tools, tool)
}

func (h *Host) describeTool(t Tool) (protocol.Tool, bool) {
	if t.Parameters == "" {
		t.Parameters = `{"type": "object", "properties": {}}`
	}
	var schema map[string]json.RawMessage
	if json.Unmarshal([]byte(t.Parameters), &schema) != nil || schema == nil {
		h.warn("the tool %q is refused: its Parameters are not a JSON object", t.Name)
		return protocol.Tool{}, false
	}
	described := protocol.Callback{Name: t.Name, Description: t.Description}
	return protocol.Tool{Callback: described, Toolset: h.load.Key, Parameters: json.RawMessage(t.Parameters)}, h.complete("tool", t.Name, t.Run != nil)
}

// RegisterHook adds a callback to a hook such as "pre_tool_call". The payload is a JSON
// object. The result is encoded as JSON, and nil has no effect. Both depend on the hook.
func (h *Host) RegisterHook(name string, run func(ctx context.Context, payload json.RawMessage) (any, error)) {
	defer h.registering()()
	if !h.complete("hook", name, run != nil) {
		return
	}
	if !slices.Contains(protocol.HookNames(), name) {
		h.warn("unknown hook %q", name) // kept, as a later host may have it
	}
	h.loaded.Hooks = append(h.loaded.Hooks, h.add(name, "", run, func(ctx context.Context, c call) (any, error) {
		return run(ctx, object(c.Kwargs))
	}))
}

// Subscribe adds a callback for the event "<key of the plugin that emits it>:<name>".
// The payload is a JSON object.
func (h *Host) Subscribe(event string, run func(ctx context.Context, payload json.RawMessage) error) {
	defer h.registering()()
	if !h.complete("subscription", event, run != nil) {
		return
	}
	h.loaded.Subscriptions = append(h.loaded.Subscriptions, h.add(event, "", run, func(ctx context.Context, c call) (any, error) {
		return nil, run(ctx, object(c.Kwargs))
	}))
}

// RegisterCommand adds a slash command. Its name is lower-cased, and spaces become "-".
func (h *Host) RegisterCommand(command Command) {
	defer h.registering()()
	name := strings.ReplaceAll(strings.TrimLeft(strings.ToLower(strings.TrimSpace(command.Name)), "/"), " ", "-")
	if !h.complete("command", name, command.Run != nil) {
		return
	}
	h.loaded.Commands = append(h.loaded.Commands, h.add(name, command.Description, command.Run, func(ctx context.Context, c call) (any, error) {
		return command.Run(ctx, argument[string](c, 0))
	}))
}

// RegisterCLICommand adds a subcommand to hermes.
func (h *Host) RegisterCLICommand(command CLICommand) {
	defer h.registering()()
	if !h.complete("CLI command", command.Name, command.Run != nil) {
		return
	}
	h.loaded.CLICommands = append(h.loaded.CLICommands, h.add(command.Name, command.Description, command.Run, func(ctx context.Context, c call) (any, error) {
		var stdout, stderr strings.Builder
		code := 0
		if err := command.Run(ctx, CLICall{Args: argument[[]string](c, 0), Stdout: &stdout, Stderr: &stderr}); err != nil {
			fmt.Fprintln(&stderr, err)
			code = exitCode(err)
		}
		return protocol.CLIResult{Stdout: stdout.String(), Stderr: stderr.String(), Code: code}, nil
	}))
}

// RegisterSkill adds a skill, which the model knows as "<plugin>:<name>".
func (h *Host) RegisterSkill(s Skill) {
	defer h.registering()()
	if !filepath.IsAbs(s.Path) {
		s.Path = filepath.Join(h.load.Dir, s.Path)
	}
	switch info, err := os.Stat(s.Path); {
	case s.Name == "" || strings.Trim(s.Name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") != "":
		h.warn(`the skill %q is refused: a name consists of letters, digits, "_" and "-"`, s.Name)
	case err != nil || info.IsDir():
		h.warn("the skill %q is refused: there is no file %s", s.Name, s.Path)
	default:
		h.loaded.Skills = append(h.loaded.Skills, protocol.Skill{Name: s.Name, Description: s.Description, Path: s.Path})
	}
}

// registering takes the lock, which the methods below need, and returns its release.
func (h *Host) registering() (done func()) {
	h.mu.Lock()
	if h.sealed {
		h.mu.Unlock()
		panic("plugin: too late to register; do so in the function given to Serve")
	}
	return h.mu.Unlock
}

// add gives run an ID. The plugin's own function, which run wraps, is named in the host's messages.
func (h *Host) add(name, description string, own any, run callback) protocol.Callback {
	h.callbacks = append(h.callbacks, run)
	added := protocol.Callback{ID: len(h.callbacks), Name: name, Description: description}
	added.Function, added.File, added.Line = h.locate(own)
	return added
}

func (h *Host) complete(kind, name string, hasFunction bool) bool {
	if name == "" || !hasFunction {
		h.warn("the %s %q is refused: it needs a name and a function", kind, name)
		return false
	}
	return true
}

func (h *Host) warn(format string, args ...any) {
	h.loaded.Warnings = append(h.loaded.Warnings, fmt.Sprintf(format, args...))
}
