package flow

import (
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// Strings returns the strings that n may be. It is complete when n can be nothing else.
func (f *Flow) Strings(n syntax.Node) (texts []string, complete bool) {
	if text, ok := n.StringValue(); ok && n.Kind() == syntax.String {
		return []string{text}, true
	}
	complete = true
	for _, v := range f.Of(n) {
		if v.Kind == Str {
			texts = append(texts, v.Text)
		}
		complete = complete && v.Kind == Str && v.Via&MayBeReplaced == 0
	}
	return texts, complete && len(texts) > 0
}

// text evaluates a literal, "a" + b, or an f-string whose fields are plain expressions.
func (f *Flow) text(n syntax.Node) Values {
	if n.Kind() == syntax.Binary {
		left, right := n.First(), n.Last()
		if strings.Trim(string(f.File.Src[left.End():right.Start()]), " \t\r\n\\") != "+" {
			return unknown()
		}
		return concat(f.eval(left), f.eval(right))
	}
	if text, ok := n.StringValue(); ok {
		return Values{{Kind: Str, Text: text}}
	}
	raw := n.Text()
	if len(raw) < 3 || raw[0] != 'f' || strings.ContainsAny(raw, "\\\n") {
		return unknown()
	}
	out, done := Values{{Kind: Str}}, 2
	for field := range n.Children() {
		start, end := field.Start()-n.Start(), field.End()-n.Start()
		if start <= done || raw[start-1] != '{' || raw[end] != '}' {
			return unknown()
		}
		out = concat(concat(out, Values{{Kind: Str, Text: raw[done : start-1]}}), f.eval(field))
		done = end + 1
	}
	return concat(out, Values{{Kind: Str, Text: raw[min(done, len(raw)-1) : len(raw)-1]}})
}

func concat(left, right Values) Values {
	const longestPath = 512
	return left.flatMap(func(a Value) Values {
		return right.flatMap(func(b Value) Values {
			if a.Kind != Str || b.Kind != Str || len(a.Text)+len(b.Text) > longestPath {
				return unknown()
			}
			return Values{{Kind: Str, Text: a.Text + b.Text}}
		})
	})
}

// modulesNamed returns the modules that the string expression n names.
func (f *Flow) modulesNamed(n syntax.Node) Values {
	return f.Of(n).flatMap(func(v Value) Values {
		if v.Kind != Str || !syntax.IsDottedName(strings.TrimLeft(v.Text, ".")) {
			return unknown()
		}
		return pathValue(v.Text, 0)
	})
}
