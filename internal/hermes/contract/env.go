package contract

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// isAmbient reports whether a variable belongs to the system or to Hermes, and so is no plugin's to declare.
func isAmbient(name string) bool {
	const names = "HOME PATH USER USERNAME LOGNAME SHELL PWD TERM COLORTERM LANG LANGUAGE TZ TMPDIR TEMP TMP EDITOR VISUAL PAGER BROWSER " +
		"DISPLAY WAYLAND_DISPLAY HOSTNAME COMPUTERNAME CI NO_COLOR FORCE_COLOR COLUMNS LINES APPDATA LOCALAPPDATA USERPROFILE PROGRAMFILES " +
		"PROGRAMFILES(X86) PROGRAMDATA SYSTEMROOT WINDIR COMSPEC PATHEXT VIRTUAL_ENV PREFIX CA_BUNDLE HERMES_HOME HERMES_PROFILE HERMES_INTERACTIVE " +
		"HERMES_PLATFORM HERMES_QUIET HERMES_YOLO_MODE HERMES_MODEL HERMES_CRON_SESSION HERMES_GATEWAY_SESSION HERMES_EXEC_ASK HERMES_TIMEZONE"
	const prefixes = "XDG_ LC_ PYTHON PYTEST_ SSH_ SSL_CERT_ CONDA_ WSL TERMUX_ TERMINAL_ " +
		"HERMES_SESSION_ HERMES_GATEWAY_ _HERMES_ GATEWAY_ALLOW HERMES_INFERENCE_ HERMES_EPHEMERAL_"
	name = strings.ToUpper(name)
	return slices.Contains(strings.Fields(names), name) || strings.HasSuffix(name, "_PROXY") && strings.Count(name, "_") == 1 ||
		slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// environment reports the first read of each variable that the manifest does not name and the plugin does not set.
func (p *plugin) environment() {
	settled := map[string]bool{}
	for _, field := range []string{"requires_env", "optional_env"} {
		entries, _ := p.manifest.Fields[field].([]any)
		for _, entry := range entries {
			if described, ok := entry.(map[string]any); ok {
				entry = described["name"]
			}
			name, _ := entry.(string)
			settled[name] = true
		}
	}
	type read struct {
		in   *unit
		key  syntax.Node
		name string
	}
	var reads []read
	for _, u := range p.order {
		for _, name := range u.declaredInCode() {
			settled[name] = true
		}
		for _, access := range u.envAccesses() {
			names, _ := u.Strings(access.key)
			for _, name := range names {
				if access.sets {
					settled[name] = true
				} else {
					reads = append(reads, read{u, access.key, name})
				}
			}
		}
	}
	for _, r := range reads {
		if !settled[r.name] && r.name != "" && !isAmbient(r.name) {
			settled[r.name] = true
			p.warn(r.in, r.key, undeclaredEnv, r.name, r.name+" is read, but plugin.yaml does not declare it, so no installer asks for it",
				"add it to requires_env, or to optional_env")
		}
	}
}

// declaredInCode returns the variables that a registration or a provider's set-up schema names, for which Hermes asks too.
func (u *unit) declaredInCode() (names []string) {
	collect := func(value syntax.Node) {
		value.Walk(func(n syntax.Node) bool {
			texts, _ := u.Strings(n)
			names = append(names, texts...)
			return true
		})
	}
	declares := func(key string) bool {
		return slices.Contains([]string{"env_var", "env_vars", "required_env", "requires_env", "allowed_users_env", "allow_all_env", "cron_deliver_env_var"}, key)
	}
	for n := range u.File.Nodes(syntax.Keyword) {
		if declares(n.Name()) {
			collect(n.Value())
		}
	}
	for n := range u.File.Nodes(syntax.KeyValue) {
		if key, _ := n.Key().StringValue(); declares(key) {
			collect(n.Value())
		}
	}
	return names
}

// envAccess is a use of the environment with the variable's name in key.
type envAccess struct {
	key  syntax.Node
	sets bool
}

func (u *unit) envAccesses() (found []envAccess) {
	for _, call := range u.callsOf("getenv") {
		if u.Is(call.Callee(), "os.getenv") {
			found = append(found, envAccess{key: flow.Argument(call, 0, "key")})
		}
	}
	for n := range u.File.Named("environ") {
		switch user := n.Parent(); {
		case !u.Is(n, "os.environ"):
		case user.Kind() == syntax.Subscript:
			found = append(found, envAccess{user.Index(), user.Has(syntax.FlagStore | syntax.FlagDelete)})
		case user.Kind() == syntax.Attribute && (user.Name() == "get" || user.Name() == "setdefault"):
			found = append(found, envAccess{flow.Argument(user.Parent(), 0, "key"), user.Name() == "setdefault"})
		}
	}
	slices.SortFunc(found, func(a, b envAccess) int { return a.key.Start() - b.key.Start() })
	return found
}
