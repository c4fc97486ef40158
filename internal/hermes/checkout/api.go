package checkout

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// API is what one Hermes offers to plugins. The Python runner gets it as JSON.
type API struct {
	// Context has the members of ctx, each method with its signature if reading shows that.
	// It is nil if they are not known.
	Context map[string]string `json:"context"`
	// MemoryContext is the same for the ctx of a memory provider. MemoryForwards says that
	// it also takes any register_* method, and only logs a failure of that.
	MemoryContext  map[string]string `json:"memory_context"`
	MemoryForwards bool              `json:"memory_forwards"`
	// PlatformFields are those of a platform's entry, or nil if they are not known.
	PlatformFields []string `json:"platform_fields"`
	// Hooks are the names of the hooks.
	Hooks []string `json:"hooks"`
	// LoadsOnWorker says that import and register do not run on the main thread.
	LoadsOnWorker bool `json:"loads_on_worker"`
	// CommandKeywords says that the handler of a slash command is told of its session.
	CommandKeywords bool `json:"command_keywords"`
}

// API is [ReadAPI] for a checkout. For nil it is what is known of the latest Hermes.
func (c *Checkout) API() API {
	if c == nil {
		return API{Hooks: protocol.HookNames(), LoadsOnWorker: true, CommandKeywords: true}
	}
	return ReadAPI(c.Dir)
}

// ReadAPI reads the API from the source in dir. Where that does not show the hooks, they are those of the latest Hermes.
func ReadAPI(dir string) API {
	api := API{Hooks: protocol.HookNames()}
	core := Core(dir)
	if core == "" {
		return api
	}
	var hooks sync.Map // by module
	tree := surface.OpenPython(dir)
	tree.AliasFile = AliasFile
	tree.Visit = func(m *surface.Module, f *syntax.File) {
		if bindings := f.Module().Local("VALID_HOOKS").Bindings(); len(bindings) > 0 {
			hooks.Store(m.Path, hookNames(bindings))
		}
	}
	if class := tree.Class(manifest.Symbol{Module: "hermes_cli.plugins", Name: "PluginContext"}); isListed(class) {
		if api.Context = members(class); len(class.Gaps) > 0 {
			addTabled(api.Context, core)
		}
	}
	if class := tree.Class(manifest.Symbol{Module: "plugins.memory", Name: "_ProviderCollector"}); class != nil && api.Context != nil {
		api.MemoryForwards = strings.Contains(readText(tree.Module(class.Name.Module).File), `if not attr.startswith("register_"):`)
		if api.MemoryForwards || isListed(class) {
			api.MemoryContext = members(class)
		}
	}
	origin, _ := tree.Origin(manifest.Symbol{Module: "hermes_cli.plugins", Name: "VALID_HOOKS"})
	if m := tree.Module(origin.Module); m != nil {
		if names, ok := hooks.Load(m.Path); ok {
			api.Hooks = names.([]string)
		}
	}
	entry := tree.Class(manifest.Symbol{Module: "gateway.platform_registry", Name: "PlatformEntry"})
	if entry != nil && entry.Constructor.Written != nil && !entry.Constructor.Written.Keywords {
		for _, field := range entry.Constructor.Written.Params {
			api.PlatformFields = append(api.PlatformFields, field.Name)
		}
	}
	api.LoadsOnWorker = strings.Contains(readText(core, "plugins_loader.py"), "load_timeout_seconds")
	api.CommandKeywords = readText(core, "plugin_command_dispatch.py") != ""
	return api
}

// isListed reports whether there is a class, and no member of it can come from code that was not read.
func isListed(class *surface.Class) bool {
	return class != nil && !slices.ContainsFunc(class.Gaps, func(gap string) bool {
		return gap == surface.Forwards || strings.HasPrefix(gap, surface.UnreadBase)
	})
}

func members(class *surface.Class) map[string]string {
	all := map[string]string{}
	for name, member := range class.Members {
		if all[name] = ""; member.Written != nil {
			all[name] = member.Written.String()
		}
	}
	return all
}

// addTabled adds the methods that some versions make from a table of their names.
func addTabled(members map[string]string, core string) {
	quoted := regexp.MustCompile(`"(register_\w+)"`)
	for _, file := range []string{"plugins.py", "plugins_context.py", "plugins_registrars.py"} {
		for _, match := range quoted.FindAllStringSubmatch(readText(core, file), -1) {
			if _, declared := members[match[1]]; !declared {
				members[match[1]] = ""
			}
		}
	}
}

// hookNames returns the strings that a variable is set to. If it is also made from others, it may have any hook of the latest Hermes.
func hookNames(bindings []syntax.Node) (names []string) {
	computed := len(bindings) > 1
	for _, binding := range bindings {
		value := binding.Parent().Value()
		if !value.Exists() {
			computed = true
			continue
		}
		value.Walk(func(n syntax.Node) bool {
			if name, ok := n.StringValue(); ok {
				names = append(names, strings.Clone(name))
				return false
			}
			computed = computed || n.Kind() == syntax.Name && n.Name() != "set" && n.Name() != "frozenset"
			return true
		})
	}
	if computed || len(names) == 0 {
		return append(names, protocol.HookNames()...)
	}
	return names
}
