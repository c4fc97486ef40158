package pyyaml

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/suggest"
)

// Fields reads the values of a mapping by their expected shape. As in Hermes a
// wrong shape gives the zero value, not an error; it also adds a warning.
type Fields struct {
	Values   map[string]any
	path     string // of this mapping, with a final dot
	warnings *[]string
}

// NewFields returns the Fields of a top-level mapping, which append to warnings.
func NewFields(values map[string]any, warnings *[]string) Fields {
	return Fields{Values: values, warnings: warnings}
}

// Warnf adds a warning about key.
func (f Fields) Warnf(key, format string, args ...any) {
	*f.warnings = append(*f.warnings, f.path+key+" "+fmt.Sprintf(format, args...))
}

// Keys returns the keys in sorted order.
func (f Fields) Keys() []string { return slices.Sorted(maps.Keys(f.Values)) }

// NearMisses warns of each unknown key that resembles a known one which is absent.
func (f Fields) NearMisses(known ...string) {
	for _, key := range f.Keys() {
		if slices.Contains(known, key) {
			continue
		}
		if near, ok := suggest.Nearest(key, known); ok && f.Values[near] == nil {
			f.Warnf(key, "is not a known key and is ignored (did you mean %q?)", near)
		}
	}
}

// Map returns the mapping at key.
func (f Fields) Map(key string) Fields {
	values, ok := f.Values[key].(map[string]any)
	if !ok && f.Values[key] != nil {
		f.Warnf(key, "is not a mapping and is ignored")
	}
	return Fields{Values: values, path: f.path + key + ".", warnings: f.warnings}
}

// String returns the scalar at key as text.
func (f Fields) String(key string) string {
	text, ok := Text(f.Values[key])
	if !ok && f.Values[key] != nil {
		f.Warnf(key, "is not text and is ignored")
	}
	return text
}

// Word is [Fields.String] without the blanks around it.
func (f Fields) Word(key string) string { return strings.TrimSpace(f.String(key)) }

// Bool reports whether key holds the boolean true. The text "true" is not that.
func (f Fields) Bool(key string) bool {
	value, ok := f.Values[key].(bool)
	if !ok && f.Values[key] != nil {
		f.Warnf(key, "is not true or false, without quotes, and is ignored")
	}
	return value
}

// List returns the sequence at key.
func (f Fields) List(key string) []any {
	list, ok := f.Values[key].([]any)
	if !ok && f.Values[key] != nil {
		f.Warnf(key, "is not a list and is ignored; write it as [a, b]")
	}
	return list
}

// Strings returns the scalars of the sequence at key as text.
func (f Fields) Strings(key string) []string {
	var texts []string
	for i, item := range f.List(key) {
		if text, ok := Text(item); ok {
			texts = append(texts, text)
		} else {
			f.Warnf(key, "item %d is not text and is ignored", i+1)
		}
	}
	return texts
}

// Records returns the sequence at key, whose items are mappings that have the key
// id. A bare scalar stands for a mapping with only that.
func (f Fields) Records(key, id string) []Fields {
	var records []Fields
	for i, item := range f.List(key) {
		values, ok := item.(map[string]any)
		if !ok {
			values = map[string]any{id: item}
		}
		if text, _ := Text(values[id]); strings.TrimSpace(text) == "" {
			f.Warnf(key, "item %d has no %s and is ignored", i+1, id)
			continue
		}
		records = append(records, Fields{Values: values, path: f.path + key + ".", warnings: f.warnings})
	}
	return records
}
