// Package pyyaml reads YAML the way Hermes does, so that we and Hermes see the
// same settings: "yes" and "off" are booleans, and of two equal keys the last wins.
package pyyaml

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
)

// The bounds stop aliases that hold themselves or multiply one another.
const (
	maxValues = 1 << 20
	maxDepth  = 200
)

// Mapping parses a document whose top is a mapping. Values are nil, bool, int,
// float64, string, []any and map[string]any. An empty document is an empty mapping.
func Mapping(data []byte) (map[string]any, error) {
	data, err := textfile.RequireUTF8(data)
	if err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var document, second yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return map[string]any{}, nil
	} else if err != nil {
		return nil, syntaxError(data, err)
	}
	if err := decoder.Decode(&second); err == nil {
		return nil, fmt.Errorf(`line %d: a second document begins; remove the "---"`, second.Line)
	} else if !errors.Is(err, io.EOF) {
		return nil, syntaxError(data, err)
	}
	var c converter
	top := c.value(document.Content[0], 0)
	if c.err != nil {
		return nil, c.err
	}
	switch top := top.(type) {
	case nil:
		return map[string]any{}, nil
	case map[string]any:
		return top, nil
	}
	return nil, errors.New(`it is not a mapping; write lines of "key: value"`)
}

// Accident returns the offset of one of the usual accidents of pasting in text that does
// not parse, and what to do about it, or "". The library's wording does not help with them.
func Accident(text string) (offset int, advice string) {
	for _, accident := range [][2]string{
		{"\n```", "remove this Markdown code fence"},
		{"\n//", "neither YAML nor JSON has // comments"},
		{"\n\t", "YAML is indented with spaces, not tabs"},
		{"\n\u00a0", "replace this no-break space with a plain one"},
		{":\u00a0", "replace this no-break space with a plain one"},
	} {
		if at := strings.Index("\n"+text, accident[0]); at >= 0 {
			return at, accident[1]
		}
	}
	return 0, ""
}

func syntaxError(data []byte, err error) error {
	if at, advice := Accident(string(data)); advice != "" {
		return fmt.Errorf("line %d: %s", 1+bytes.Count(data[:at], []byte("\n")), advice)
	}
	return fmt.Errorf("%s; correct the YAML", strings.TrimPrefix(err.Error(), "yaml: "))
}

// A converter keeps its first error.
type converter struct {
	values int
	err    error
}

func (c *converter) value(node *yaml.Node, depth int) any {
	if c.values++; c.err == nil && (c.values > maxValues || depth > maxDepth) {
		c.err = fmt.Errorf("line %d: the value is too large or too deep; look for an alias that repeats itself", node.Line)
	}
	if c.err != nil {
		return nil
	}
	switch node.Kind {
	case yaml.AliasNode:
		return c.value(node.Alias, depth+1)
	case yaml.MappingNode:
		return c.mapping(node, depth+1)
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			list[i] = c.value(item, depth+1)
		}
		return list
	}
	return scalar(node)
}

func (c *converter) mapping(node *yaml.Node, depth int) map[string]any {
	merged, own := map[string]any{}, map[string]any{}
	for pair := range slices.Chunk(node.Content, 2) {
		value := c.value(pair[1], depth)
		if pair[0].ShortTag() != "!!merge" {
			key, _ := Text(c.value(pair[0], depth))
			own[key] = value
			continue
		}
		sources, ok := value.([]any)
		if !ok {
			sources = []any{value}
		}
		for _, source := range slices.Backward(sources) {
			fields, _ := source.(map[string]any)
			maps.Copy(merged, fields)
		}
	}
	maps.Copy(merged, own)
	return merged
}

func scalar(node *yaml.Node) any {
	if node.Style == 0 {
		switch node.Value {
		case "yes", "Yes", "YES", "on", "On", "ON":
			return true
		case "no", "No", "NO", "off", "Off", "OFF":
			return false
		}
		if node.ShortTag() == "!!float" && !strings.Contains(node.Value, ".") {
			return node.Value // in YAML 1.1 a float has a point
		}
	}
	var value any
	if node.Decode(&value) == nil {
		switch value.(type) {
		case nil, bool, int, float64:
			return value
		}
	}
	return node.Value
}

// Text returns a scalar as Python's str spells it, and false for null or a collection.
func Text(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case int:
		return strconv.Itoa(value), true
	case float64:
		text := strconv.FormatFloat(value, 'f', -1, 64)
		if strings.Trim(text, "-0123456789") == "" {
			text += ".0"
		}
		return text, true
	case bool:
		if value {
			return "True", true
		}
		return "False", true
	}
	return "", false
}

// SpellFloats returns a copy of value in which each finite float is what literal makes of its [Text], which has a point.
func SpellFloats(value any, literal func(text string) any) any {
	switch value := value.(type) {
	case float64:
		if text, _ := Text(value); !math.IsInf(value, 0) && !math.IsNaN(value) {
			return literal(text)
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = SpellFloats(item, literal)
		}
		return items
	case map[string]any:
		values := make(map[string]any, len(value))
		for key, item := range value {
			values[key] = SpellFloats(item, literal)
		}
		return values
	}
	return value
}
