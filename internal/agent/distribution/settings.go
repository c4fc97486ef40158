package distribution

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
	"github.com/hermes-compat/hermes-compat/internal/base/secret"
	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
)

// mcpFile, like configFile, holds settings: they may name servers, and their author's keys.
const mcpFile = "mcp.json"

var (
	// reference matches the use of a variable, which Hermes fills in.
	reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\s*(?:env:)?\s*([^}]+?)\s*\}`) })
	// issuedKey matches the keys that well-known services issue.
	issuedKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:sk-|sk_live_|gsk_|xai-|hf_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza)[\w-]{16,}`)
	})
	// assignment matches "name: value", "NAME=value" and "--name=value", also in a comment.
	assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([#\s-]*([\w.-]+)(?:=|: +))["']?([^\s"']+.*)`) })
)

// settings is a shipped file of settings, without its keys.
type settings struct {
	text []byte
	// stripped names the settings that held a key.
	stripped []string
	// endpoints has a line for each server that is named, and variables one for each variable that is used.
	endpoints, variables []string
}

// readSettings takes the keys out of config.yaml or mcp.json. A file that has none stays as it is.
func readSettings(name string, data []byte) (*settings, error) {
	s := &settings{text: data}
	var document yaml.Node
	values, err := parseSettings(name, data)
	if err == nil && name == mcpFile {
		err = document.Encode(values)
	} else if err == nil {
		err = yaml.Unmarshal(data, &document)
	}
	if err != nil {
		return nil, err
	}
	if s.strip(&document, "", ""); len(s.stripped) > 0 {
		if s.text, err = formatSettings(name, &document); err != nil {
			return nil, err
		}
		if values, err = parseSettings(name, s.text); err != nil {
			return nil, err
		}
	}
	s.survey(values, "", "")
	return s, nil
}

func parseSettings(name string, data []byte) (values map[string]any, err error) {
	if data, err = textfile.RequireUTF8(data); err != nil {
		return nil, err
	}
	if name == mcpFile && len(bytes.TrimSpace(data)) > 0 {
		err = json.Unmarshal(data, &values)
		return values, err
	}
	return pyyaml.Mapping(data)
}

func formatSettings(name string, document *yaml.Node) ([]byte, error) {
	if name == mcpFile {
		var values any
		if err := document.Decode(&values); err != nil {
			return nil, err
		}
		return json.MarshalIndent(values, "", "  ")
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(document)
	return text.Bytes(), err
}

// strip empties the keys in and below node, which is the setting of this name at this place.
func (s *settings) strip(node *yaml.Node, place, name string) {
	for _, comment := range []*string{&node.HeadComment, &node.LineComment, &node.FootComment} {
		lines := strings.Split(*comment, "\n")
		for i, line := range lines {
			if lines[i] = withoutKey("", line); lines[i] != line {
				s.stripped = append(s.stripped, "a comment")
			}
		}
		*comment = strings.Join(lines, "\n")
	}
	if node.Kind == yaml.AliasNode && node.Alias.Kind == yaml.ScalarNode {
		node = node.Alias
	}
	if node.Kind == yaml.ScalarNode && name != "" && node.Tag != "!!null" {
		if kept := withoutKey(name, node.Value); kept != node.Value {
			node.Value, node.Tag, node.Style = kept, "!!str", yaml.DoubleQuotedStyle
			s.stripped = append(s.stripped, place)
		}
	}
	for i, child := range node.Content {
		switch {
		case node.Kind == yaml.MappingNode && i%2 == 0:
			s.strip(child, place, "") // for its comments
		case node.Kind == yaml.MappingNode:
			key := node.Content[i-1].Value
			if below(place, key) == "model.api" { // Hermes's other name for it
				s.strip(child, "model.api", "api_key")
			} else {
				s.strip(child, below(place, key), key)
			}
		case i > 0 && strings.HasPrefix(node.Content[i-1].Value, "--") && !strings.Contains(node.Content[i-1].Value, "=") && !strings.HasPrefix(child.Value, "-"):
			s.strip(child, place, node.Content[i-1].Value) // the value of a command's flag
		default:
			s.strip(child, place, name)
		}
	}
}

// withoutKey returns the value of a setting without the key that it is or holds.
func withoutKey(name, value string) string {
	if isKey(name, value) || privateKey().MatchString(value) {
		return ""
	}
	if m := assignment().FindStringSubmatch(value); m != nil && isKey(m[2], m[3]) {
		return m[1]
	}
	if value = issuedKey().ReplaceAllString(value, ""); reference().MatchString(value) {
		return value
	}
	return bareAddresses(value)
}

// isKey tells a key from a setting about keys, such as key_env, max_tokens or "record_key: ctrl+b".
func isKey(name, value string) bool {
	words := nameWords(name)
	switch {
	case !secret.Named(name), reference().MatchString(value), listed("true false yes no on off none null", strings.ToLower(value)),
		strings.HasPrefix(value, "~/"), strings.HasPrefix(value, "./"), strings.HasPrefix(value, "op://"):
		return false
	case !secret.Named(words[len(words)-1]): // as in GITHUB_TOKEN_PROD
		return len(value) >= 16 && strings.ContainsAny(value, digits) && !strings.ContainsAny(value, " /") && !listed("env id", words[len(words)-1])
	case listed("key keys auth", words[len(words)-1]) && !slices.Contains(words, "api"):
		return len(value) >= 8 && !strings.HasPrefix(value, "/") && !strings.HasPrefix(value, "ctrl+")
	}
	return true
}

// survey fills endpoints and variables from the value of the setting of this name at this place.
func (s *settings) survey(value any, place, name string) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			s.survey(value[key], below(place, key), key)
		}
	case []any:
		for _, item := range value {
			s.survey(item, place, name)
		}
	case string:
		last := ""
		if words := nameWords(name); len(words) > 0 && value != "" {
			last = words[len(words)-1]
		}
		if listed("url baseurl uri host hostname endpoint proxy server", last) {
			s.endpoints = append(s.endpoints, place+": "+value)
		} else {
			for word := range strings.FieldsSeq(value) {
				if strings.Contains(word, "://") {
					s.endpoints = append(s.endpoints, place+": "+word)
				}
			}
		}
		if last == "env" && secret.Named(name) {
			s.variables = append(s.variables, fmt.Sprintf("%s: %s", place, value))
		}
		for _, m := range reference().FindAllStringSubmatch(value, -1) {
			s.variables = append(s.variables, fmt.Sprintf("%s: %s", place, m[1]))
		}
	}
}

func nameWords(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

func below(place, key string) string { return strings.TrimPrefix(place+"."+key, ".") }

// bareAddresses returns text with the passwords and keys taken out of its addresses.
func bareAddresses(text string) string {
	masked := secret.Addresses(text)
	if masked == text {
		return text
	}
	return strings.NewReplacer("://"+secret.Hidden+"@", "://", "="+secret.Hidden, "=").Replace(masked)
}
