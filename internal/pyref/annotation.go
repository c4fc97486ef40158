package pyref

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/python"
)

// IsQuotedType reports whether a String stands for a type, rather than being data within one.
func IsQuotedType(n python.Node) bool {
	for child, parent := n, n.Parent(); ; child, parent = parent, parent.Parent() {
		switch parent.Kind() {
		case python.Subscript:
			generic := parent.First().Name()
			if generic == "Optional" || generic == "Union" {
				return true // in an alias too
			}
			if generic == "Literal" || generic == "Annotated" && child.Kind() == python.Tuple && !child.First().Contains(n) {
				return false
			}
		case python.Tuple, python.List, python.Binary, python.Paren:
		case python.Keyword:
			return parent.Name() == "bound" && parent.Parent().First().Name() == "TypeVar"
		case python.Call:
			return parent.First().Next() == child && parent.First().Name() == "cast"
		default:
			return child.IsAnnotation()
		}
	}
}

// Postpones reports whether a file has "from __future__ import annotations".
func Postpones(file *python.File) bool {
	return slices.ContainsFunc(file.Module().Local("annotations").Bindings(), func(b python.Node) bool {
		return b.Kind() == python.Alias && b.Parent().First().Text() == "__future__"
	})
}

// unevaluated reports whether Python skips the annotation that belongs to n.
func unevaluated(n python.Node) bool {
	return n.Kind() == python.AnnAssign && n.Scope().Kind == python.FunctionScope || Postpones(n.File())
}

// quotedType lists the attributes in a type that is written as a string.
func (c *collector) quotedType(n python.Node) {
	u := unquote(n)
	for attr := range python.Parse(u.text).Nodes(python.Attribute) {
		chain := attr.First().Text()
		if !c.watch.Watches(attr.Name()) || !pyflow.IsDottedName(chain) {
			continue
		}
		steps := strings.Split(chain, ".")
		whole := u.span(attr.Span())
		c.member(Ref{
			Form: Annotation, Node: n,
			Span:     u.span(attributeSpan(attr)),
			BaseSpan: u.span(attr.First().Span()),
			Computed: string(c.file.Src[whole.Start:whole.End]) != attr.Text(),
			Values:   c.flow.OfChain(n, steps[0], steps[1:]),
		}, strings.Clone(attr.Name()))
	}
}
