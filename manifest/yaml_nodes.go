package manifest

import (
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermes-compat/hermes-compat/internal/base/suggest"
)

// The methods here read one YAML value of an expected shape. Each takes a nil
// node as an absent key, and reports a wrong shape under the key's name.

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// fields returns the values of a mapping by key. A misspelt key stands in for
// the key that it resembles, so that one slip gives one error.
func (r *reader) fields(node *yaml.Node, keys ...string) map[string]*yaml.Node {
	values := make(map[string]*yaml.Node, len(keys))
	// A mapping can be repeated by alias, so its faults must be bounded.
	content := node.Content[:min(len(node.Content), 2*(len(keys)+maxShown))]
	var unknown []*yaml.Node
	for pair := range slices.Chunk(content, 2) {
		switch key := pair[0]; {
		case key.Kind != yaml.ScalarNode || !slices.Contains(keys, key.Value):
			r.failf(key.Line, "unknown key %s %s", quote(key.Value), choose(key.Value, keys))
			unknown = append(unknown, pair...)
		case values[key.Value] != nil:
			r.failf(key.Line, "the key %q is given twice", key.Value)
		default:
			values[key.Value] = resolve(pair[1])
		}
	}
	for pair := range slices.Chunk(unknown, 2) {
		if near, ok := suggest.Nearest(pair[0].Value, keys); ok && values[near] == nil {
			values[near] = resolve(pair[1])
		}
	}
	return values
}

// require reports whether a mapping has all of keys.
func (r *reader) require(node *yaml.Node, values map[string]*yaml.Node, keys ...string) bool {
	complete := true
	for _, key := range keys {
		if values[key] == nil {
			r.failf(node.Line, "the key %q is missing", key)
			complete = false
		}
	}
	return complete
}

func (r *reader) list(node *yaml.Node, key string) []*yaml.Node {
	if node == nil || isNull(node) {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		r.failf(node.Line, `%q must be a list, with "- " before each entry`, key)
		return nil
	}
	entries := make([]*yaml.Node, len(node.Content))
	for i, entry := range node.Content {
		entries[i] = resolve(entry)
	}
	return entries
}

// pairs yields the entries of a mapping whose keys the user chooses.
func (r *reader) pairs(node *yaml.Node, key, form string) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(_, _ *yaml.Node) bool) {
		if node == nil || isNull(node) {
			return
		}
		if node.Kind != yaml.MappingNode {
			r.failf(node.Line, "%q has the form %s", key, form)
			return
		}
		seen := map[string]bool{}
		for pair := range slices.Chunk(node.Content, 2) {
			name := resolve(pair[0])
			if seen[name.Value] {
				r.failf(name.Line, "%s: %s is given twice", key, quote(name.Value))
			} else if seen[name.Value] = true; !yield(name, resolve(pair[1])) {
				return
			}
		}
	}
}

// text returns a scalar as it is written, whatever type YAML would give it.
func (r *reader) text(node *yaml.Node, key string) string {
	if node == nil || isNull(node) {
		return ""
	}
	if node.Kind != yaml.ScalarNode {
		r.failf(node.Line, "%q must be text; put its value in quotes", key)
		return ""
	}
	return strings.TrimSpace(node.Value)
}

func (r *reader) flag(node *yaml.Node, key string) bool {
	if node == nil {
		return false
	}
	switch strings.ToLower(strings.TrimSpace(node.Value)) {
	case "true", "yes":
		return true
	case "false", "no":
		return false
	}
	r.failf(node.Line, "%q must be true or false, not %s", key, quote(node.Value))
	return false
}

// symbol reads "module:name". Without a language nothing can be said of it.
func (r *reader) symbol(node *yaml.Node, key string) (Symbol, bool) {
	if node == nil || r.manifest.Language == "" {
		return Symbol{}, false
	}
	if node.Kind != yaml.ScalarNode {
		r.failf(node.Line, `%q must be text of the form "module:name", with no space after the colon`, key)
		return Symbol{}, false
	}
	sym, err := ParseSymbol(r.manifest.Language, r.text(node, key))
	if err != nil {
		r.failf(node.Line, "%s: %v", key, err)
	}
	return sym, err == nil
}
