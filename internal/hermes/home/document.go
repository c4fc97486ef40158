package home

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
)

// A document is YAML that is edited line by line, so that what an edit does not
// concern keeps its bytes. An edit counts only if the result reads as intended.
type document struct {
	bom, newline string
	lines        []string
	root         *yaml.Node // nil if it is empty
	values       map[string]any
}

func parseDocument(text string) (*document, error) {
	body := strings.TrimPrefix(text, textfile.Mark)
	d := &document{bom: text[:len(text)-len(body)], newline: "\n", lines: slices.Collect(strings.Lines(body))}
	if strings.Contains(body, "\r\n") {
		d.newline = "\r\n"
	}
	var top yaml.Node
	err := yaml.Unmarshal([]byte(body), &top)
	if err != nil {
		return nil, err
	}
	if len(top.Content) > 0 && top.Content[0].Kind == yaml.MappingNode {
		d.root = top.Content[0]
	}
	d.values, err = pyyaml.Mapping([]byte(body))
	return d, err
}

func (d *document) text() string { return d.bom + strings.Join(d.lines, "") }

// add appends the first of names to the list at path, unless that has one of them.
func (d *document) add(path, names []string) error {
	items, isList := d.get(path).([]any)
	if !isList && d.get(path) != nil {
		return fmt.Errorf("%s is not a list; make it one, such as [a, b]", strings.Join(path, "."))
	}
	if slices.ContainsFunc(items, among(names)) {
		return nil
	}
	items = append(slices.Clone(items), names[0])
	key, list, rest := d.find(path)
	if len(rest) > 0 || !isBlock(list, yaml.SequenceNode) {
		return d.set(path, items)
	}
	first := d.lines[min(list.Content[0].Line, len(d.lines))-1]
	return d.splice(d.end(key), d.end(key), indent(render(nodeOf(names[:1])), margin(first)), path, items)
}

// remove takes names out of the list at path.
func (d *document) remove(path, names []string) error {
	for {
		items, _ := d.get(path).([]any)
		i := slices.IndexFunc(items, among(names))
		if i < 0 {
			return nil
		}
		items = slices.Delete(slices.Clone(items), i, i+1)
		var err error
		if _, list, rest := d.find(path); len(rest) == 0 && len(items) > 0 && isBlock(list, yaml.SequenceNode) {
			line, comment := min(list.Content[i].Line, len(d.lines)), list.Content[i].LineComment
			if comment != "" {
				comment = indent(comment+"\n", margin(d.lines[line-1]))
			}
			err = d.splice(line-1, line, comment, path, items)
		} else {
			err = d.set(path, items)
		}
		if err != nil {
			return err
		}
	}
}

func among(names []string) func(any) bool {
	return func(item any) bool {
		text, ok := pyyaml.Text(item)
		return ok && slices.Contains(names, text)
	}
}

// set writes anew the innermost entry that holds path, or adds one to the innermost mapping.
func (d *document) set(path []string, value any) error {
	for i := 1; i < len(path); i++ {
		if _, isMap := d.get(path[:i]).(map[string]any); !isMap && d.get(path[:i]) != nil {
			return fmt.Errorf("%s is not a mapping; make it one, or remove it", strings.Join(path[:i], "."))
		}
	}
	whole := with(d.values, path, value)
	key, old, rest := d.find(path)
	reached := path[:len(path)-len(rest)]
	if key == nil || len(rest) > 0 && isBlock(old, yaml.MappingNode) {
		at, columns := len(d.lines), 0
		if key != nil {
			at = d.end(key)
		}
		if old != nil {
			columns = old.Column - 1
		}
		entry := map[string]any{rest[0]: lookup(whole, path[:len(reached)+1])}
		return d.splice(at, at, indent(render(nodeOf(entry)), columns), path, value)
	}

	if key.Line > len(d.lines) {
		return errLayout(path) // its lines end in something other than a line feed
	}
	name, fresh := *key, graft(old, rest, lookup(whole, reached))
	// Comments on lines of their own move above the entry; the one beside it stays there.
	from, to, comments := key.Line-1, d.end(key), ""
	for _, line := range d.lines[from:to] {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			comments += strings.TrimSpace(line) + "\n"
		}
	}
	comments += besideItems(old)
	name.HeadComment, name.LineComment, name.FootComment = "", "", ""
	head, tail, _ := strings.Cut(render(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{&name, fresh}}), "\n")
	if beside := cmp.Or(key.LineComment, old.LineComment); beside != "" {
		before, _, _ := strings.Cut(d.lines[from], beside)
		head += cmp.Or(before[len(strings.TrimRight(before, " ")):], " ") + beside
	}
	return d.splice(from, to, indent(comments+head+"\n"+tail, key.Column-1), path, value)
}

// find follows path through block mappings. It returns the last entry that it
// reached, and what is left of path. With no key, the node is the root.
func (d *document) find(path []string) (key, node *yaml.Node, rest []string) {
	for node = d.root; len(path) > 0 && isBlock(node, yaml.MappingNode); path = path[1:] {
		i := keyIndex(node, path[0])
		if i < 0 {
			break
		}
		key, node = node.Content[i], node.Content[i+1]
	}
	return key, node, path
}

// end returns the index of the line after an entry. The comments that follow it are not its own.
func (d *document) end(key *yaml.Node) int {
	end := min(key.Line, len(d.lines))
	for i := end; i < len(d.lines); i++ {
		text := strings.TrimSpace(d.lines[i])
		if text == "" || text[0] == '#' {
			continue
		}
		continues := text == "-" || strings.HasPrefix(text, "- ") || text[0] == ']' || text[0] == '}'
		if deeper := margin(d.lines[i]) - (key.Column - 1); deeper < 0 || deeper == 0 && !continues {
			break
		}
		end = i + 1
	}
	return end
}

// splice replaces some lines, provided that this gives path its value and changes no other.
func (d *document) splice(from, to int, text string, path []string, value any) error {
	head := strings.Join(d.lines[:from], "")
	if head != "" && !strings.HasSuffix(head, "\n") {
		head += d.newline
	}
	edited, err := parseDocument(d.bom + head + strings.ReplaceAll(text, "\n", d.newline) + strings.Join(d.lines[to:], ""))
	if err != nil || render(nodeOf(edited.values)) != render(nodeOf(with(d.values, path, value))) {
		return errLayout(path)
	}
	*d = *edited
	return nil
}

func errLayout(path []string) error {
	return fmt.Errorf("%s is written in a form that cannot be edited safely, such as with an anchor; edit it by hand", strings.Join(path, "."))
}

func (d *document) get(path []string) any { return lookup(d.values, path) }

func lookup(value any, path []string) any {
	for _, key := range path {
		values, _ := value.(map[string]any)
		value = values[key]
	}
	return value
}

// with returns a copy of root in which path has value.
func with(root any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	old, _ := root.(map[string]any)
	values := map[string]any{}
	maps.Copy(values, old)
	values[path[0]] = with(old[path[0]], path[1:], value)
	return values
}

func margin(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func indent(text string, columns int) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(strings.Repeat(" ", columns) + line)
	}
	return out.String()
}
