package home

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// layers are the two files that Hermes's settings come from, as they are written.
type layers struct {
	user, managed map[string]any
	// ignored says why the administrator's file cannot be used.
	ignored error
	env     func() map[string]string
	// private is [Config.Private]. Expanding adds to it.
	private map[string]string
}

// managedDir returns the folder of the administrator's config.yaml and .env, or "".
func managedDir() string {
	if dir := cmp.Or(getenv("HERMES_MANAGED_DIR"), "/etc/hermes"); disk.IsDir(dir) {
		return dir
	}
	return ""
}

func readManaged() (map[string]any, error) {
	if dir := managedDir(); dir != "" {
		return readMapping(filepath.Join(dir, "config.yaml"))
	}
	return nil, nil
}

// readMapping returns the values of a YAML file, and none if there is no such file.
func readMapping(file string) (values map[string]any, err error) {
	data, err := walk.Read(file, nil, maxFileSize)
	if err == nil {
		values, err = pyyaml.Mapping(data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return values, nil
}

// readLayers reads both files. The error is about the user's, which then counts as empty.
func (h Home) readLayers() (l *layers, err error) {
	l = &layers{private: map[string]string{}}
	l.env = sync.OnceValue(func() map[string]string {
		env, _ := h.Env() // discovery reports a .env that cannot be read
		return env
	})
	l.managed, l.ignored = readManaged()
	l.user, err = readMapping(h.ConfigFile())
	return l, err
}

// readConfig returns the settings as Hermes sees them.
func (h Home) readConfig() (map[string]any, error) {
	l, err := h.readLayers()
	return l.values(), err
}

func (l *layers) values() map[string]any {
	mapTexts(lookup(l.managed, []string{"plugins", "entries"}), "", func(key, text string) string {
		if key != "granted_capabilities" {
			l.private[text] = key
		}
		return text
	})
	values := merged(longModel(l.user), longModel(l.managed))
	for section, value := range values {
		values[section] = mapTexts(value, "", func(_, text string) string {
			return l.expand(text, section == "plugins" || section == "memory")
		})
	}
	return values
}

// longModel spells "model: NAME" out, so that it can be merged with a mapping.
func longModel(values map[string]any) map[string]any {
	if name, ok := values["model"].(string); ok {
		values["model"] = map[string]any{"default": name}
	}
	return values
}

// merged lays one mapping over another, key by key. A list is replaced whole, and an empty section replaces no mapping.
func merged(under, over map[string]any) map[string]any {
	all := make(map[string]any, len(under))
	maps.Copy(all, under)
	for key, value := range over {
		old, wasMapping := under[key].(map[string]any)
		if mapping, ok := value.(map[string]any); ok && wasMapping {
			all[key] = merged(old, mapping)
		} else if value != nil || !wasMapping {
			all[key] = value
		}
	}
	return all
}

var configReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}]+\}`) })

// Expand replaces each ${NAME} and ${env:NAME} in a setting by what value makes of the name and the whole reference.
func Expand(text string, value func(name, reference string) string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	return configReference().ReplaceAllStringFunc(text, func(reference string) string {
		return value(strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(reference[2:len(reference)-1]), "env:")), reference)
	})
}

// expand takes each value from .env, else from the environment. A reference to one that is not set stays as it is.
func (l *layers) expand(text string, isPrivate bool) string {
	return Expand(text, func(name, reference string) string {
		value, ok := l.env()[name]
		if !ok {
			value, ok = os.LookupEnv(name)
		}
		if !ok {
			return reference
		}
		if isPrivate {
			l.private[value] = name
		}
		return value
	})
}

// unexpanded returns value with each text that is an expansion of one below path put back as that is written.
func (l *layers) unexpanded(path []string, value any) any {
	written := map[string]string{}
	for _, layer := range []map[string]any{l.managed, l.user} {
		mapTexts(lookup(layer, path), "", func(_, text string) string {
			if expanded := l.expand(text, false); expanded != text && expanded != "" {
				written[expanded] = text
			}
			return text
		})
	}
	return mapTexts(value, "", func(_, text string) string { return cmp.Or(written[text], text) })
}

// mapTexts returns a copy of value in which change has replaced each text. It is given the nearest key above too.
func mapTexts(value any, key string, change func(key, text string) string) any {
	switch value := value.(type) {
	case string:
		return change(key, value)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = mapTexts(item, key, change)
		}
		return list
	case map[string]any:
		mapping := make(map[string]any, len(value))
		for key, item := range value {
			mapping[key] = mapTexts(item, key, change)
		}
		return mapping
	}
	return value
}

// pins reports whether the administrator's values decide the one at path, or a part of it.
func pins(managed map[string]any, path []string) bool {
	value := managed[path[0]]
	if mapping, ok := value.(map[string]any); ok && len(path) > 1 {
		return pins(mapping, path[1:])
	}
	return value != nil
}

func pinnedError(path []string) error {
	return fmt.Errorf("%s is set in %s, which wins over your own settings; ask your administrator to change it",
		strings.Join(path, "."), filepath.Join(managedDir(), "config.yaml"))
}
