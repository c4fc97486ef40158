// Package plugin is the SDK for Hermes plugins written in Go.
//
// A plugin is a folder with a plugin.yaml and a main package that calls [Serve].
// The host builds it, and runs it in a process of its own.
//
// Callbacks may run at the same time. One that panics has returned an error; a panic on
// a goroutine that the plugin started ends the plugin. Whatever is printed goes to the
// host's log of the plugin. A callback's context ends when the plugin is unloaded.
//
// The package only grows: structs gain fields, so name them in literals, and the JSON
// objects that callbacks receive gain members. It needs nothing but the standard library.
package plugin

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// Host is a plugin's access to the agent. It is safe for concurrent use, also from callbacks,
// except that Subscribe and the Register methods panic once the registration has returned.
type Host struct {
	conn *conn
	// source is the folder in which the plugin was compiled.
	source string

	mu        sync.Mutex
	load      protocol.Load
	loaded    protocol.Loaded
	sealed    bool
	callbacks []callback // the one with ID n is at n-1
	unloads   []func()
}

// Key returns the plugin's id, under which the user enables it and others subscribe to its events.
func (h *Host) Key() string { return h.load.Key }

// Dir returns the plugin's folder, for reading. In a trial load it is a copy.
func (h *Host) Dir() string { return h.load.Dir }

// DataDir returns the folder for the plugin's own files. It may not exist yet.
func (h *Host) DataDir() string { return h.load.DataDir }

// Trial reports whether the plugin is loaded only to see what it registers.
// It should then use no network and write nowhere but in DataDir; nothing enforces that.
func (h *Host) Trial() bool { return h.load.Trial != "" }

// Setting decodes one of the user's settings for this plugin into value, as [json.Unmarshal] does.
// A name with dots reaches into nested settings. If there is none, value keeps its default.
func (h *Host) Setting(name string, value any) (found bool, err error) {
	h.mu.Lock()
	var setting any = h.load.Settings
	h.mu.Unlock()
	for part := range strings.SplitSeq(name, ".") {
		object, _ := setting.(map[string]any)
		if setting, found = object[part]; !found {
			return false, nil
		}
	}
	text, _ := json.Marshal(setting) // it came from JSON
	if err := json.Unmarshal(text, value); err != nil {
		return true, fmt.Errorf("the setting %s: %w", name, err)
	}
	return true, nil
}

// SetSetting changes a setting in the user's config.yaml. A trial load keeps it in memory only.
func (h *Host) SetSetting(ctx context.Context, name string, value any) error {
	var plain any
	text, err := json.Marshal(value)
	if err == nil {
		err = protocol.Decode(text, &plain)
	}
	if err != nil {
		return err
	}
	if err := h.ask(ctx, protocol.MethodSetConfig, name, plain, nil); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.load.Settings = withSetting(h.load.Settings, name, plain)
	return nil
}

// withSetting returns a changed copy, as Setting reads without the lock.
func withSetting(settings map[string]any, name string, value any) map[string]any {
	changed := map[string]any{}
	maps.Copy(changed, settings)
	first, rest, nested := strings.Cut(name, ".")
	if nested {
		inner, _ := settings[first].(map[string]any)
		value = withSetting(inner, rest, value)
	}
	changed[first] = value
	return changed
}

// State decodes what SetState stored under a key, in this run or an earlier one, into value.
// If there is nothing, value keeps its default.
func (h *Host) State(ctx context.Context, key string, value any) (found bool, err error) {
	var stored protocol.Pair
	if err := h.conn.call(ctx, protocol.MethodGetState, protocol.Pair{Key: key}, &stored); err != nil || stored.Value == nil {
		return false, err
	}
	return true, json.Unmarshal(stored.Value, value)
}

// SetState stores a value, as JSON, in the user's profile. All values together may take 10 MiB.
func (h *Host) SetState(ctx context.Context, key string, value any) error {
	return h.ask(ctx, protocol.MethodSetState, key, value, nil)
}

// Emit queues the event "<Key>:<event>", and returns the number of its subscribers.
// The payload is nil or encodes as a JSON object.
func (h *Host) Emit(ctx context.Context, event string, payload any) (subscribers int, err error) {
	err = h.ask(ctx, protocol.MethodEmit, event, payload, &subscribers)
	return subscribers, err
}

// OnUnload adds a clean-up. They run in reverse order, and have two seconds in all.
func (h *Host) OnUnload(cleanUp func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.unloads = append(h.unloads, cleanUp)
}

func (h *Host) ask(ctx context.Context, method, key string, value, result any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return h.conn.call(ctx, method, protocol.Pair{Key: key, Value: text}, result)
}
