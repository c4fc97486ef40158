package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// unloadGrace bounds the clean-up, as a host that has died cannot end the process.
const unloadGrace = 2 * time.Second

// Serve calls register, runs what that registered whenever the host asks, and exits the
// process when the host is done with it. Call it from main. If register returns an error
// or panics, the plugin fails to load, with that as its reason.
//
// From then on os.Stdout is the standard error stream, and os.Stdin is empty.
func Serve(register func(context.Context, *Host) error) {
	if os.Getenv("HERMES_PLUGIN_HOST_PROCESS") == "" {
		fmt.Fprintln(os.Stderr, "This is a Hermes plugin. Put its source folder in the plugins folder of your Hermes home, and run: hermes plugins enable NAME")
		os.Exit(2)
	}
	h := &Host{conn: newConn(os.Stdin, os.Stdout)}
	if _, file, _, ok := runtime.Caller(1); ok {
		h.source = filepath.Dir(file)
	}
	os.Stdout = os.Stderr
	if empty, err := os.Open(os.DevNull); err == nil {
		os.Stdin = empty
	}

	ctx, cancel := context.WithCancel(context.Background())
	unload := sync.OnceFunc(func() {
		time.AfterFunc(unloadGrace, func() { os.Exit(1) })
		cancel()
		h.unload()
	})
	h.conn.serve(func(request message) {
		switch request.Method {
		case protocol.MethodLoad:
			h.conn.reply(request, h.register(ctx, request.Params, register), nil)
		case protocol.MethodCall:
			result, fault := h.run(ctx, request.Params)
			h.conn.reply(request, result, fault)
		case protocol.MethodShutdown:
			unload()
			h.conn.reply(request, nil, nil)
			os.Exit(0)
		default:
			h.conn.reply(request, nil, &rpcError{codeNoMethod, "this plugin has no method " + request.Method})
		}
	})
	unload()
	os.Exit(0)
}

func (h *Host) register(ctx context.Context, params json.RawMessage, register func(context.Context, *Host) error) protocol.Loaded {
	failure := h.guard(func() error {
		if err := protocol.Decode(params, &h.load); err != nil {
			return err
		}
		return register(ctx, h)
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sealed = true
	if failure != nil {
		failure.Stage = "register"
		return protocol.Loaded{Protocol: protocol.Version, Failure: failure}
	}
	h.loaded.Protocol = protocol.Version
	return h.loaded
}

func (h *Host) run(ctx context.Context, params json.RawMessage) (result json.RawMessage, fault *rpcError) {
	var c call
	err := json.Unmarshal(params, &c)
	h.mu.Lock()
	callbacks := h.callbacks
	h.mu.Unlock()
	if err != nil || c.ID < 1 || c.ID > len(callbacks) {
		return nil, &rpcError{codeBadParams, "this plugin has no such callback"}
	}
	failure := h.guard(func() error {
		value, err := callbacks[c.ID-1](ctx, c)
		if err == nil {
			result, err = json.Marshal(value) // which may run the plugin's code too
		}
		return err
	})
	if failure == nil {
		return result, nil
	}
	fmt.Fprint(os.Stderr, failure.Detail)
	if failure.File != "" {
		failure.Message += fmt.Sprintf(" (%s:%d)", failure.File, failure.Line)
	}
	return nil, &rpcError{protocol.CodeRaised, failure.Class + ": " + failure.Message}
}

func (h *Host) unload() {
	h.mu.Lock()
	unloads := slices.Clone(h.unloads)
	h.mu.Unlock()
	for _, cleanUp := range slices.Backward(unloads) {
		if failure := h.guard(func() error { cleanUp(); return nil }); failure != nil {
			fmt.Fprintf(os.Stderr, "panic: %s\n%s", failure.Message, failure.Detail)
		}
	}
}

// guard runs the plugin's code, on a goroutine of its own so that runtime.Goexit is survived too.
func (h *Host) guard(run func() error) *protocol.Failure {
	outcome := make(chan *protocol.Failure)
	go func() {
		failure := &protocol.Failure{Class: "panic", Message: "its goroutine exited"}
		defer func() {
			if cause := recover(); cause != nil {
				failure.Message, failure.Detail = fmt.Sprint(cause), string(debug.Stack())
				failure.File, failure.Line = h.innermost()
			}
			outcome <- failure
		}()
		if err := run(); err != nil {
			failure = &protocol.Failure{Class: "error", Message: err.Error()}
		} else {
			failure = nil
		}
	}()
	return <-outcome
}

// innermost returns the deepest place on the stack that is in the plugin's own code.
func (h *Host) innermost() (file string, line int) {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		// This package lies in the plugin's folder if that holds a copy of it.
		if file := h.own(frame.File); file != "" && !strings.HasPrefix(frame.Function, reflect.TypeFor[Host]().PkgPath()+".") {
			return file, frame.Line
		}
	}
	return "", 0
}

// locate returns a function's name, and its place if that is in the plugin.
func (h *Host) locate(function any) (name, file string, line int) {
	f := runtime.FuncForPC(reflect.ValueOf(function).Pointer())
	path, line := f.FileLine(f.Entry())
	if file = h.own(path); file == "" {
		line = 0
	}
	return f.Name(), file, line
}

// own returns a source file's path from the plugin's folder, or "" if it is not the plugin's.
func (h *Host) own(path string) string {
	relative, err := filepath.Rel(h.source, path)
	if relative = filepath.ToSlash(relative); err != nil || !filepath.IsLocal(relative) || strings.HasPrefix(relative, "vendor/") {
		return ""
	}
	return relative
}

// A callback serves the host's calls of one ID.
type callback func(context.Context, call) (any, error)

// call is a protocol.Call with its values left as they were sent, so that numbers stay exact.
type call struct {
	ID     int
	Args   []json.RawMessage
	Kwargs json.RawMessage
}

// argument returns a positional argument, or the zero value if the host sent none of that type.
func argument[T any](c call, i int) (value T) {
	if i < len(c.Args) {
		_ = json.Unmarshal(c.Args[i], &value)
	}
	return value
}

func (c call) sessionID() string {
	var known struct {
		SessionID string `json:"session_id"`
	}
	_ = json.Unmarshal(c.Kwargs, &known) // outside a conversation there is none
	return known.SessionID
}

// toolCall reads a call that has the tool's arguments at position i.
func (c call) toolCall(i int) ToolCall {
	return ToolCall{Args: object(argument[json.RawMessage](c, i)), SessionID: c.sessionID()}
}

// object returns text, or an empty JSON object in place of none.
func object(text json.RawMessage) json.RawMessage {
	if len(text) == 0 || string(text) == "null" {
		return json.RawMessage("{}")
	}
	return text
}

func exitCode(err error) int {
	var coded interface{ ExitCode() int }
	if errors.As(err, &coded) && coded.ExitCode() > 0 {
		return coded.ExitCode()
	}
	return 1
}
