package eval

import (
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// textMethod follows the methods of a string by which code builds a module's path, or takes one apart.
func (r *runner) textMethod(n syntax.Node, t *thing, name string, args arguments) value {
	arg := args.at(0).only()
	if name == "format" && len(args.plain) == 1 {
		return r.fill(n, t, "{}", args.at(0))
	} else if arg == nil || arg.kind != str || arg.text == "" || !strings.Contains(t.text, arg.text) {
		return anything
	}
	at, once := strings.Index(t.text, arg.text), args.at(1).only() != nil && args.at(1).only().text == "1"
	if name[0] == 'r' {
		at = strings.LastIndex(t.text, arg.text)
	}
	parts := []string{t.text[:at], t.text[at+len(arg.text):]}
	switch splits := name == "split" || name == "rsplit"; {
	case name == "partition", name == "rpartition":
		parts = []string{parts[0], arg.text, parts[1]}
	case splits && len(args.all()) == 1:
		parts = strings.Split(t.text, arg.text)
	case !splits || !once:
		return anything
	}
	c := &thing{}
	for _, part := range parts {
		c.items = append(c.items, of(&thing{kind: str, text: part, node: t.node, frame: t.frame}))
	}
	return r.container(list, c)
}

// fill follows a template that has one place for a string.
func (r *runner) fill(n syntax.Node, template *thing, place string, v value) value {
	if template == nil || template.kind != str || strings.Count(template.text, place[:1]) != 1 {
		return anything
	}
	before, after, ok := strings.Cut(template.text, place)
	if !ok {
		return anything
	}
	return r.concat(n, r.concat(n, r.string(before, n), v), r.string(after, n))
}
