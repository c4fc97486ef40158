package home

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
)

// This file makes, reads and writes the YAML nodes of a document.

func isBlock(node *yaml.Node, kind yaml.Kind) bool {
	return node != nil && node.Kind == kind && node.Style&yaml.FlowStyle == 0
}

func nodeOf(value any) *yaml.Node {
	// The encoder would write floats as 1 and 1e-05, which Hermes reads as an integer and as text.
	value = pyyaml.SpellFloats(value, func(text string) any { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} })
	node := &yaml.Node{}
	_ = node.Encode(value) // what YAML has decoded it can encode, and splice checks the outcome
	return node
}

func render(node *yaml.Node) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(node) // as in nodeOf
	_ = encoder.Close()
	return text.String()
}

// graft returns the node for value, which differs from that of old only at path. A mapping's other
// entries stay in order and as they are written: decoding would turn a date or a numeric key into text.
func graft(old *yaml.Node, path []string, value any) *yaml.Node {
	if len(path) == 0 || old.Kind != yaml.MappingNode || len(old.Content) == 0 {
		fresh := nodeOf(value)
		if len(old.Content) > 0 && old.Kind == fresh.Kind {
			fresh.Style = old.Style
		}
		return fresh
	}
	fresh := uncommented(old)
	if i := keyIndex(fresh, path[0]); i >= 0 {
		fresh.Content[i+1] = graft(fresh.Content[i+1], path[1:], lookup(value, path[:1]))
	} else {
		fresh.Content = append(fresh.Content, nodeOf(path[0]), nodeOf(lookup(value, path[:1])))
	}
	return fresh
}

// uncommented returns a deep copy of node without its comments and its own anchor.
func uncommented(node *yaml.Node) *yaml.Node {
	bare := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value, Alias: node.Alias}
	if node.Tag == "!!null" {
		bare.Value = cmp.Or(node.Value, "null") // within braces, nothing would be written as ''
	}
	if node.Tag == "!!timestamp" && strings.Contains(node.Value, ":") {
		bare.Style |= yaml.TaggedStyle // within braces it is written in quotes, which alone would make it text
	}
	for _, item := range node.Content {
		child := uncommented(item)
		child.Anchor = item.Anchor
		bare.Content = append(bare.Content, child)
	}
	return bare
}

// keyIndex returns where in a mapping's Content a key is, or a negative number. Of two equal keys the last wins.
func keyIndex(mapping *yaml.Node, key string) int {
	i := len(mapping.Content) - 2
	for i >= 0 && mapping.Content[i].Value != key {
		i -= 2
	}
	return i
}

// besideItems returns the comments at the ends of the lines within a collection.
func besideItems(node *yaml.Node) (comments string) {
	for _, item := range node.Content {
		if item.LineComment != "" {
			comments += item.LineComment + "\n"
		}
		comments += besideItems(item)
	}
	return comments
}
