package discover

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
)

// Setting is one entry of a manifest's config_schema.
type Setting struct {
	// Type is string, secret, integer, number, boolean, list or object, whichever
	// synonym the manifest used, or "" if any value will do.
	Type        string
	Default     any
	Description string
	Required    bool
}

func schemaOf(f pyyaml.Fields) map[string]Setting {
	schema := map[string]Setting{}
	for _, key := range f.Keys() {
		spec := f.Map(key)
		if spec.Values == nil {
			continue
		}
		written := spec.Word("type")
		s := Setting{typeNamed(written), spec.Values["default"], spec.String("description"), spec.Bool("required")}
		if s.Type == "" && written != "" {
			spec.Warnf("type", "is %q, which is unknown, so values are not checked", written)
		}
		schema[key] = s
	}
	return schema
}

func typeNamed(name string) string {
	switch name = strings.ToLower(name); name {
	case "str", "string":
		return "string"
	case "int", "integer":
		return "integer"
	case "float", "number":
		return "number"
	case "bool", "boolean":
		return "boolean"
	case "list", "array":
		return "list"
	case "dict", "object", "mapping", "map":
		return "object"
	case "secret":
		return name
	}
	return ""
}

func (s Setting) accepts(value any) bool {
	var types []string
	switch value.(type) {
	case string:
		types = []string{"string", "secret"}
	case int:
		types = []string{"integer", "number"}
	case float64:
		types = []string{"number"}
	case bool:
		types = []string{"boolean"}
	case []any:
		types = []string{"list"}
	case map[string]any:
		types = []string{"object"}
	}
	return s.Type == "" || slices.Contains(types, s.Type)
}

// settingFaults compares a plugin's settings with its schema. It never quotes a
// value, which may be a secret.
func settingFaults(p *Plugin, settings map[string]any) []string {
	var faults []string
	for _, key := range slices.Sorted(maps.Keys(p.ConfigSchema)) {
		s, path := p.ConfigSchema[key], "plugins.entries."+p.Key+".settings."+key
		switch value := settings[key]; {
		case value == nil && s.Required && s.Default == nil && s.Type != "secret": // secrets live in .env
			faults = append(faults, path+" is required and not set")
		case value != nil && !s.accepts(value):
			faults = append(faults, fmt.Sprintf("%s is not of type %s", path, s.Type))
		}
	}
	return faults
}
