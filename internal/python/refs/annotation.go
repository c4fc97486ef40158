package refs

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// IsQuotedType reports whether a String stands for a type, rather than being data within one.
func IsQuotedType(n syntax.Node) bool {
	for child, parent := n, n.Parent(); ; child, parent = parent, parent.Parent() {
		switch parent.Kind() {
		case syntax.Subscript:
			generic := parent.First().Name()
			if generic == "Optional" || generic == "Union" {
				return true // in an alias too
			}
			if generic == "Literal" || generic == "Annotated" && child.Kind() == syntax.Tuple && !child.First().Contains(n) {
				return false
			}
		case syntax.Tuple, syntax.List, syntax.Binary, syntax.Paren:
		case syntax.Keyword:
			return parent.Name() == "bound" && parent.Parent().First().Name() == "TypeVar"
		case syntax.Call:
			return parent.First().Next() == child && parent.First().Name() == "cast"
		default:
			return child.IsAnnotation()
		}
	}
}

// Postpones reports whether a file has "from __future__ import annotations".
func Postpones(file *syntax.File) bool {
	return slices.ContainsFunc(file.Module().Local("annotations").Bindings(), func(b syntax.Node) bool {
		return b.Kind() == syntax.Alias && b.Parent().First().Text() == "__future__"
	})
}

// unevaluated reports whether Python skips the annotation that belongs to n.
func unevaluated(n syntax.Node) bool {
	return n.Kind() == syntax.AnnAssign && n.Scope().Kind == syntax.FunctionScope || Postpones(n.File())
}

// quotedType lists the attributes in a type that is written as a string.
func (c *collector) quotedType(n syntax.Node) {
	u := unquote(n)
	c.quotedAttributes(Annotation, n, u, syntax.Parse(u.text), n)
}

// quotedAttributes lists those attributes in the code of a string that start from the file's own variables, as they are at a node.
func (c *collector) quotedAttributes(form Form, n syntax.Node, u *unquoted, code *syntax.File, at syntax.Node) {
	for attr := range code.Nodes(syntax.Attribute) {
		chain := attr.First().Text()
		if !c.watch.Watches(attr.Name()) || !syntax.IsDottedName(chain) || attr.Scope().Lookup(dotted.Root(chain)) != nil {
			continue
		}
		steps := strings.Split(chain, ".")
		whole := u.span(attr.Span())
		c.member(Ref{
			Form: form, Node: n,
			Span:     u.span(AttributeSpan(attr)),
			BaseSpan: u.span(attr.First().Span()),
			Computed: string(c.file.Src[whole.Start:whole.End]) != attr.Text(),
			Values:   c.flow.OfChain(at, steps[0], steps[1:]),
		}, strings.Clone(attr.Name()))
	}
}
