package surface

import (
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// SignatureOf returns the parameters of a def or lambda as they are written, whatever its decorators do.
// If method is set, the first one is the receiver and is left out. The result does not refer to the source.
func SignatureOf(def syntax.Node, method bool) signature.Signature {
	s := signature.Signature{Async: def.Has(syntax.FlagAsync)}
	params := def.AsDef().Params
	for p := range params.Children() {
		switch {
		case p.Has(syntax.FlagStar):
			s.Args = true
		case p.Has(syntax.FlagDoubleStar):
			s.Keywords = true
		case !method || p != params.First() || p.Has(syntax.FlagKeywordOnly):
			s.Params = append(s.Params, signature.Param{
				Name: strings.Clone(p.Name()), Default: defaultOf(p.AsParam().Default),
				ByPosition: !p.Has(syntax.FlagKeywordOnly), ByName: !p.Has(syntax.FlagPositionalOnly),
			})
		}
	}
	return s
}

func defaultOf(value syntax.Node) string {
	if !value.Exists() {
		return ""
	}
	return strings.Clone(signature.Literal(value.Text()))
}

// CallOf returns the shape of a call's arguments. The result does not refer to the source.
func CallOf(call syntax.Node) signature.Call {
	outer := call.Parent()
	for outer.Kind() == syntax.Paren {
		outer = outer.Parent()
	}
	c := signature.Call{Awaited: outer.Kind() == syntax.Await}
	for arg := range call.Arguments() {
		switch arg.Kind() {
		case syntax.Keyword:
			c.Keywords = append(c.Keywords, strings.Clone(arg.Name()))
		case syntax.Starred, syntax.DoubleStarred:
			c.Open = true
		default:
			c.Positional++
		}
	}
	return c
}
