// Package settings reads a project's settings for hermes-compat, from
// .hermes-compat.yaml or the table [tool.hermes-compat] of pyproject.toml.
package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
	"github.com/hermes-compat/hermes-compat/internal/base/suggest"
	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
)

const (
	// formatVersion is the latest version of the settings; a file that names none is of version 1.
	formatVersion = 1
	maxSize       = 4 << 20
	tableName     = "hermes-compat"
)

// Settings are a project's defaults for the flags of the same names. The zero value sets nothing.
// Paths are absolute, having been relative to the file.
type Settings struct {
	// File is where they were read from, or "".
	File      string
	Manifests []string
	Host      string
	Strict    bool
	Baseline  string
	// Excludes reports whether the settings leave out an absolute path. It is nil if they have no patterns.
	Excludes func(path string, isDir bool) bool
}

// fileNames are those that settings are read from. The first that has any wins.
var fileNames = [...]string{".hermes-compat.yaml", ".hermes-compat.yml", "pyproject.toml"}

// read returns the settings in a file, or nil if it is absent or has none.
func read(file string) (map[string]any, error) {
	data, err := walk.Read(file, nil, maxSize)
	isTOML := filepath.Ext(file) == ".toml"
	var text string
	if err == nil {
		text, err = textfile.Decode(data)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), isTOML && !strings.Contains(plainName(string(data)), tableName):
		return nil, nil // another tool's file, whose faults are not ours to report
	case err != nil:
		return nil, err
	case !isTOML:
		return readYAML(text)
	}
	var project struct{ Tool map[string]any }
	if err := toml.Unmarshal([]byte(text), &project); err != nil {
		if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := bad.Position()
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		return nil, err
	}
	for name, value := range project.Tool {
		if _, isTable := value.(map[string]any); plainName(name) == tableName && (name != tableName || !isTable) {
			return nil, fmt.Errorf("tool.%s is not read; write it as the table [tool.%s]", name, tableName)
		}
	}
	table, _ := project.Tool[tableName].(map[string]any)
	return table, nil
}

// readYAML refuses a key that stands twice, of which Hermes's way of reading would drop the first in silence.
func readYAML(text string) (map[string]any, error) {
	fields, err := pyyaml.Mapping([]byte(text))
	if err != nil {
		return nil, err
	}
	if twice, ok := errors.AsType[*yaml.TypeError](yaml.Unmarshal([]byte(text), new(map[string]yaml.Node))); ok {
		return nil, fmt.Errorf("%s; keep one", twice.Errors[0])
	}
	return fields, nil
}

// plainName evens out the ways to misspell the name of the table, and the NUL bytes of UTF-16.
func plainName(text string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(text, "_", "-"), "\x00", ""))
}

func decode(file string, fields map[string]any) (s Settings, err error) {
	s.File = file
	dir := filepath.Dir(file)
	local := func(path string) string {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			if home, err := os.UserHomeDir(); err == nil {
				return filepath.Join(home, filepath.FromSlash(rest))
			}
		}
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, filepath.FromSlash(path))
	}
	if version, ok := fields["version"]; ok && fmt.Sprint(version) != fmt.Sprint(formatVersion) {
		return s, fmt.Errorf("version %v is not known; this hermes-compat reads version %d", version, formatVersion)
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		value, ok, shape := fields[key], true, "text"
		switch key {
		case "version":
		case "manifests", "manifest":
			var names []string
			names, ok = texts(value)
			for _, name := range names {
				if !moveset.IsBuiltin(name) {
					name = local(name)
				}
				s.Manifests = append(s.Manifests, name)
			}
			shape = "a list of names or paths"
		case "exclude":
			var patterns []string
			if patterns, ok = texts(value); len(patterns) > 0 {
				s.Excludes, err = walk.Matcher(dir, patterns)
			}
			shape = "a list of patterns"
		case "host":
			if s.Host, ok = value.(string); s.Host != "auto" && s.Host != "none" {
				s.Host = local(s.Host)
			}
		case "baseline":
			s.Baseline, ok = value.(string)
			s.Baseline = local(s.Baseline)
		case "strict":
			s.Strict, ok = value.(bool)
			shape = "true or false"
		default:
			return s, unknownKey(key)
		}
		if !ok {
			return s, fmt.Errorf("%s must be %s", key, shape)
		}
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

func unknownKey(key string) error {
	if near, ok := suggest.Nearest(key, []string{"version", "manifests", "host", "exclude", "strict", "baseline"}); ok {
		return fmt.Errorf("unknown key %q (did you mean %q?)", key, near)
	}
	return fmt.Errorf("unknown key %q; the keys are version, manifests, host, exclude, strict and baseline", key)
}

// texts reads a list of strings, or one string.
func texts(value any) (list []string, ok bool) {
	items, isList := value.([]any)
	if !isList && value != nil {
		items = []any{value}
	}
	for _, item := range items {
		text, ok := item.(string)
		if !ok {
			return nil, false
		}
		list = append(list, text)
	}
	return list, true
}
