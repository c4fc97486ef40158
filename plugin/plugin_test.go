package plugin_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/goplugin"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
	"github.com/hermes-compat/hermes-compat/plugin"
)

// TestMain makes the test program a plugin when a host starts it.
func TestMain(m *testing.M) {
	if os.Getenv("HERMES_PLUGIN_HOST_PROCESS") != "" {
		fmt.Print("a line left open")
		plugin.Serve(register)
	}
	os.Exit(m.Run())
}

type exitError int

func (e exitError) Error() string { return "refused" }
func (e exitError) ExitCode() int { return int(e) }

func register(ctx context.Context, h *plugin.Host) error {
	tool := func(name string, run func(context.Context, plugin.ToolCall) (string, error)) {
		h.RegisterTool(plugin.Tool{Name: name, Run: run})
	}
	tool("echo", func(_ context.Context, call plugin.ToolCall) (string, error) {
		fmt.Println(`{"jsonrpc": "2.0", "id": 1, "result": "printed"}`)
		return string(call.Args) + call.SessionID, nil
	})
	switch h.Key() {
	case "panics":
		panic("no luck")
	case "errs":
		return errors.New("no key")
	case "memory":
		registerMemory(h)
		return nil
	}

	tool("panic", func(context.Context, plugin.ToolCall) (string, error) { panic("boom") })
	tool("goexit", func(context.Context, plugin.ToolCall) (string, error) { runtime.Goexit(); return "", nil })
	tool("huge", func(context.Context, plugin.ToolCall) (string, error) {
		return strings.Repeat("x", protocol.MaxMessage), nil
	})
	tool("late", func(context.Context, plugin.ToolCall) (string, error) {
		h.RegisterSkill(plugin.Skill{})
		return "", nil
	})
	tool("count", func(ctx context.Context, _ plugin.ToolCall) (string, error) {
		count, step := 0, 1
		_, stateErr := h.State(ctx, "count", &count)
		_, settingErr := h.Setting("counter.step", &step)
		return fmt.Sprint(count + step), errors.Join(stateErr, settingErr, h.SetState(ctx, "count", count+step), h.SetSetting(ctx, "counter.step", step*2))
	})
	tool("ids", func(ctx context.Context, _ plugin.ToolCall) (string, error) {
		var given, changed int64
		_, givenErr := h.Setting("id", &given)
		setErr := h.SetSetting(ctx, "id", given+2)
		_, changedErr := h.Setting("id", &changed)
		return fmt.Sprint(given, changed), errors.Join(givenErr, setErr, changedErr)
	})
	heard := make(chan string, 1)
	h.Subscribe(h.Key()+":rang", func(_ context.Context, payload json.RawMessage) error { heard <- string(payload); return nil })
	tool("ring", func(ctx context.Context, _ plugin.ToolCall) (string, error) {
		if n, err := h.Emit(ctx, "rang", map[string]int{"times": 2}); n != 1 {
			return "", fmt.Errorf("%d subscribers: %w", n, err)
		}
		return <-heard, nil
	})
	h.RegisterTool(plugin.Tool{Name: "hidden", Available: func(context.Context) bool { return false },
		Run: func(context.Context, plugin.ToolCall) (string, error) { return "", nil }})
	h.RegisterHook("pre_llm_call", func(_ context.Context, payload json.RawMessage) (any, error) { return payload, nil })
	h.RegisterHook("pre_llm_cal", func(context.Context, json.RawMessage) (any, error) { return math.NaN(), nil })
	h.RegisterCommand(plugin.Command{Name: "/Say It", Run: func(_ context.Context, text string) (string, error) { return text + "!", nil }})
	h.RegisterCLICommand(plugin.CLICommand{Name: "cli", Run: func(_ context.Context, call plugin.CLICall) error {
		fmt.Fprint(call.Stdout, call.Args)
		return exitError(3)
	}})
	h.RegisterSkill(plugin.Skill{Name: "read-me", Path: "plugin.go"})
	h.RegisterSkill(plugin.Skill{Name: "absent", Path: "absent.md"})
	h.RegisterTool(plugin.Tool{Name: "schemaless", Parameters: "{"})
	h.RegisterTool(plugin.Tool{Name: "idle"})
	h.OnUnload(func() { fmt.Fprint(os.Stderr, "then first ", ctx.Err()) })
	h.OnUnload(func() { panic("last") })
	return nil
}

func registerMemory(h *plugin.Host) {
	note := func(words ...any) error { _, err := fmt.Println(words...); return err }
	h.RegisterMemory(plugin.Memory{
		Name:   "notes",
		Start:  func(_ context.Context, session string) error { return note("start", session) },
		Prompt: func(context.Context) (string, error) { return "prompt", nil },
		Recall: func(_ context.Context, turn plugin.Turn) (string, error) { return turn.SessionID + turn.Message, nil },
		Store:  func(_ context.Context, turn plugin.Turn) error { return note("store", turn.Message, turn.Reply) },
		End:    func(_ context.Context, session string) error { return note("end", session) },
		Tools:  []plugin.Tool{{Name: "find", Run: func(_ context.Context, call plugin.ToolCall) (string, error) { return string(call.Args), nil }}},
	})
}

func self(context.Context, *discover.Plugin) (*exec.Cmd, *protocol.Failure) {
	return exec.Command(os.Args[0]), nil
}

func load(t *testing.T, key, dir string, launch host.Launcher) (*host.Host, *host.Plugin) {
	t.Helper()
	config := &home.Config{LoadTimeout: time.Minute, HookTimeout: time.Minute, Entries: map[string]home.Entry{
		key: {Settings: map[string]any{"counter": map[string]any{"step": 5}, "id": int64(1<<53 + 1)}},
	}}
	h := host.New(host.Options{Home: home.Home{Dir: t.TempDir()}, Config: config, Launch: launch})
	t.Cleanup(h.Close)
	return h, h.Load(t.Context(), &discover.Plugin{Key: key, Dir: dir})
}

func has(t *testing.T, got any, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if text := fmt.Sprintf("%+v", got); !strings.Contains(text, want) {
			t.Errorf("%q is not in %.2000s", want, text)
		}
	}
}

func TestServe(t *testing.T) {
	h, p := load(t, "all", ".", self)
	if p.Failure != nil {
		t.Fatalf("%+v", p.Failure)
	}
	ctx := t.Context()
	for _, c := range [][2]string{
		{"panic", "panic: boom (plugin_test.go:"}, {"goexit", "goroutine exited"}, {"huge", "over 16 MiB"}, {"late", "too late to register"},
		{"count", "Text:5 "}, {"count", "Text:15 "}, {"ring", `{"times":2}`}, {"echo", `{"n":9007199254740993}s1`},
		{"ids", "9007199254740993 9007199254740995"},
	} {
		has(t, h.CallTool(ctx, c[0], map[string]any{"n": 1<<53 + 1}, host.Payload{"session_id": "s1"}), c[1])
	}
	if offered := h.Tools(ctx); len(offered) != len(p.Tools)-1 {
		t.Errorf("%d of %d tools are offered, and one is hidden", len(offered), len(p.Tools))
	}
	has(t, p.Tools[0], "File:plugin_test.go")
	has(t, h.Hook(ctx, "pre_llm_call", host.Payload{"model": "m"}), "model:m")
	has(t, h.Hook(ctx, "pre_llm_cal", nil), "unsupported value: NaN")
	has(t, p.Warnings, `unknown hook "pre_llm_cal"`, `skill "absent" is refused`, `"schemaless" is refused`, `"idle" is refused`)
	has(t, p.Skills, "read-me")

	var said string
	var result protocol.CLIResult
	if err := errors.Join(p.Run(ctx, 0, p.Commands[0], "hi", &said), p.Run(ctx, 0, p.CLICommands[0], []string{"a", "b"}, &result)); err != nil {
		t.Fatal(err)
	}
	has(t, []any{p.Commands[0].Name, said, result}, "say-it hi! {Stdout:[a b] Stderr:refused\n Code:3}")

	h.Close()
	has(t, p.Output(), `"printed"`, "panic: last", "then first context canceled")
}

func TestFailedRegistration(t *testing.T) {
	_, p := load(t, "panics", ".", self)
	has(t, p.Failure, "Stage:register Class:panic Message:no luck File:plugin_test.go")
	_, p = load(t, "errs", ".", self)
	has(t, p.Failure, "Stage:register Class:error Message:no key")
}

func TestMemory(t *testing.T) {
	h, p := load(t, "memory", ".", self)
	ctx := t.Context()
	m := h.StartMemory(ctx, "s1")
	has(t, m.Prompt(ctx)+" "+m.Recall(ctx, 1, "?"), "prompt s1?")
	has(t, h.CallTool(ctx, "find", map[string]any{"q": 1}, nil), `{"q":1}`)
	m.Store(ctx, "question", "reply", nil)
	m.Reset(ctx, nil, "s2")
	m.End(ctx, nil)
	h.Close()
	has(t, p.Output(), "start s1\nstore question reply\nend s1\nstart s2\nend s2\n")
}

func TestCalculatorExample(t *testing.T) {
	dir, err := filepath.Abs("../examples/calculator-go")
	goCache, cacheErr := exec.Command("go", "env", "GOCACHE").Output()
	if err := errors.Join(err, cacheErr); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	// The SDK must build with nothing downloaded.
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOPROXY", "off")
	h, p := load(t, "calculator-go", dir, func(ctx context.Context, p *discover.Plugin) (*exec.Cmd, *protocol.Failure) {
		return goplugin.Command(ctx, p.Dir)
	})
	if p.Failure != nil {
		t.Fatalf("%+v", p.Failure)
	}
	for expression, want := range map[string]string{
		"2 * (3 + 4)": `{"result": 14}`, "0.1 + 0.2": `{"result": 0.3}`, "-7 / 2": `{"result": -3.5}`,
		"1 / 0": "division by zero", "f(1)": "only numbers", "1 +": "not an expression", "1e999": "too large",
	} {
		has(t, h.CallTool(t.Context(), "calculate", map[string]any{"expression": expression}, nil), want)
	}
}
