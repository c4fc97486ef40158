package home

import (
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
)

const (
	maxFileSize = 4 << 20
	maxTimeout  = 600 // seconds
)

// Config is what config.yaml says about plugins.
type Config struct {
	// Enabled and Disabled hold keys or manifest names. Disabled wins.
	Enabled, Disabled []string
	// Entries holds the settings and permissions of each plugin, by key.
	Entries map[string]Entry
	// AllowDeprecatedImports has an effect only on a Hermes with the compat layer.
	AllowDeprecatedImports bool
	// LoadTimeout bounds import plus register, and HookTimeout one callback. 0 is no bound.
	LoadTimeout, HookTimeout time.Duration
	// MemoryProvider names the one external provider, or is "".
	MemoryProvider string
	// Private holds what no output may show, each value with a name for it: those that ${NAME}
	// has brought into the plugins' settings or names, and the administrator's settings of plugins.
	Private map[string]string
	// Warnings name the values that Hermes ignores.
	Warnings []string
}

// Entry is what the user has set and allowed for one plugin.
type Entry struct {
	Settings map[string]any
	// Capabilities are the granted ones, sorted, those of the older booleans included.
	Capabilities []string
}

// ConfigFile returns the path of config.yaml.
func (h Home) ConfigFile() string { return filepath.Join(h.Dir, "config.yaml") }

// Config reads config.yaml, with ${NAME} expanded and the administrator's file laid over it. A missing file
// gives the defaults. So does one that cannot be used, together with the error, since Hermes then runs on them too.
func (h Home) Config() (*Config, error) {
	l, err := h.readLayers()
	c := configOf(l.values())
	c.Private = l.private
	if l.ignored != nil {
		c.Warnings = append(c.Warnings, "your administrator's settings are ignored: "+l.ignored.Error())
	}
	return c, err
}

func configOf(values map[string]any) *Config {
	c := &Config{Entries: map[string]Entry{}}
	top := pyyaml.NewFields(values, &c.Warnings)
	top.NearMisses("plugins", "memory")
	plugins := top.Map("plugins")
	plugins.NearMisses("enabled", "disabled", "entries", "allow_deprecated_imports",
		"load_timeout_seconds", "hook_callback_timeout", "isolation", "host")
	c.Enabled, c.Disabled = plugins.Strings("enabled"), plugins.Strings("disabled")
	c.AllowDeprecatedImports = plugins.Bool("allow_deprecated_imports")
	c.LoadTimeout = seconds(plugins, "load_timeout_seconds", 10)
	c.HookTimeout = seconds(plugins, "hook_callback_timeout", 30)
	// Only Hermes acts on these two, and on the context engine. Reading them warns of a wrong shape.
	plugins.Word("isolation")
	plugins.Map("host").Strings("launcher")
	entries := plugins.Map("entries")
	for _, key := range entries.Keys() {
		c.Entries[key] = entryOf(entries.Map(key))
	}
	memory := top.Map("memory")
	memory.NearMisses("provider")
	if name := memory.Word("provider"); !slices.Contains([]string{"default", "builtin", "built-in", "none"}, strings.ToLower(name)) {
		c.MemoryProvider = name
	}
	top.Map("context").Word("engine")
	return c
}

func entryOf(f pyyaml.Fields) Entry {
	e := Entry{Settings: f.Map("settings").Values, Capabilities: f.Strings("granted_capabilities")}
	// Only Hermes acts on these two. Reading them warns of a wrong shape.
	f.Strings("mcp_allowlist")
	f.Bool("allow_gateway_injection")
	for key, value := range f.Map("config").Values { // the older name of settings
		if e.Settings == nil {
			e.Settings = map[string]any{}
		}
		if _, set := e.Settings[key]; !set {
			e.Settings[key] = value
		}
	}
	grant := func(granted bool, capability string) {
		if granted {
			e.Capabilities = append(e.Capabilities, capability)
		}
	}
	grant(f.Bool("allow_tool_override"), "tools.override")
	grant(f.Bool("allow_platform_actions"), "gateway.platform_actions")
	llm := f.Map("llm")
	for _, what := range []string{"provider", "model", "agent_id", "profile", "task"} {
		grant(llm.Bool("allow_"+what+"_override"), "llm."+what+"_override")
	}
	slices.Sort(e.Capabilities)
	e.Capabilities = slices.Compact(e.Capabilities)
	return e
}

func seconds(f pyyaml.Fields, key string, standard float64) time.Duration {
	value := standard
	if text := f.Word(key); text != "" {
		if n, err := strconv.ParseFloat(text, 64); err != nil || n < 0 || math.IsNaN(n) {
			f.Warnf(key, "is not a number of seconds; %v is used", standard)
		} else {
			value = min(n, maxTimeout)
		}
	}
	return time.Duration(value * float64(time.Second))
}
