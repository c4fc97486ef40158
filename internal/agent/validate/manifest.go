package validate

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
	"github.com/hermes-compat/hermes-compat/internal/hermes/goplugin"
)

func missing(value any) bool {
	text, _ := pyyaml.Text(value)
	return strings.TrimSpace(text) == ""
}

// declared words the detail of a check on an optional field.
func (v *validation) declared(field, passed string) string {
	if v.plugin.Fields[field] == nil {
		return "not declared"
	}
	return passed
}

// list returns the items of a field, and fails the check if it is something other than a list.
func (v *validation) list(field string) []any {
	items, ok := v.plugin.Fields[field].([]any)
	if !ok && v.plugin.Fields[field] != nil {
		v.fail(v.layout.at(field), "%s must be a list", field)
	}
	return items
}

func (v *validation) has(name string) bool {
	_, err := os.Stat(filepath.Join(v.plugin.Dir, name))
	return err == nil
}

func (v *validation) fields() {
	for _, field := range []string{"name", "version", "description"} {
		if missing(v.plugin.Fields[field]) {
			v.fail(v.layout.at(field), "%s is missing or empty", field)
		}
	}
	v.conclude("manifest fields", "name, version and description are set")
}

func (v *validation) requiresHermes() {
	const field = "requires_hermes"
	// Reading the manifest has warned of each clause that does not parse.
	for _, warning := range v.plugin.Warnings {
		if strings.HasPrefix(warning, field+" ") {
			v.fail(v.layout.at(field), "%s", warning)
		}
	}
	v.conclude(field, v.declared(field, v.plugin.RequiresHermes+" parses"))
}

func (v *validation) configSchema() {
	const field = "config_schema"
	schema, ok := v.plugin.Fields[field].(map[string]any)
	if !ok && v.plugin.Fields[field] != nil {
		v.fail(v.layout.at(field), "%s must be a map", field)
	}
	for _, key := range slices.Sorted(maps.Keys(schema)) {
		entry, ok := schema[key].(map[string]any)
		if !ok {
			v.fail(v.layout.at(field, key), "%s.%s must be a map", field, key)
		}
		if entry["type"] != nil && v.plugin.ConfigSchema[key].Type == "" {
			v.fail(v.layout.at(field, key, "type"), "%s.%s has the unknown type '%v'", field, key, entry["type"])
		}
		if _, ok := entry["required"].(bool); !ok && entry["required"] != nil {
			v.fail(v.layout.at(field, key, "required"), "%s.%s.required must be true or false", field, key)
		}
	}
	v.conclude("config schema", v.declared(field, "its entries are well formed"))
}

func (v *validation) requiresEnv() {
	const field, letters = "requires_env", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	for i, item := range v.list(field) {
		if entry, ok := item.(map[string]any); ok {
			item = entry["name"]
		}
		if name, ok := item.(string); !ok {
			v.fail(v.layout.at(field, i), "%s entry %d must be a name, or a map that has one", field, i+1)
		} else if strings.IndexAny(name, letters) != 0 || strings.Trim(name, letters+"0123456789_") != "" {
			v.fail(v.layout.at(field, i), "%s name '%s' does not match [A-Z][A-Z0-9_]*", field, name)
		}
	}
	v.conclude(field, v.declared(field, "its names are well formed"))
}

func (v *validation) loadable() {
	found := slices.DeleteFunc([]string{"__init__.py", "desktop/plugin.js", "plugin.json"}, func(name string) bool { return !v.has(name) })
	if len(v.plugin.ProvidesLocales) > 0 && v.has("locales") {
		found = append(found, "locales/")
	}
	if goplugin.Is(v.plugin.Dir) {
		found = append(found, "a Go program")
	}
	if len(found) == 0 {
		v.fail(v.layout.at(), "there is nothing to load: add __init__.py, desktop/plugin.js, plugin.json or declared locales/")
	}
	v.conclude("loadable", "has "+strings.Join(found, ", "))
}
