package gen

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// A signature is how a function, or a class with an __init__, is called. It is zero for anything else.
type signature struct {
	known, async       bool
	varargs, varkwargs bool
	params             []param
}

type param struct {
	name                         string
	byPosition, byName, optional bool
}

func signatureOf(def syntax.Node) (s signature) {
	if def.Kind() == syntax.ClassDef {
		for member := range def.Body().Children() {
			if member.Kind() == syntax.FunctionDef && member.Name() == "__init__" {
				s = signatureOf(member)
			}
		}
	}
	if def.Kind() != syntax.FunctionDef {
		return s
	}
	s.known, s.async = true, def.Has(syntax.FlagAsync)
	for p := range def.AsDef().Params.Children() {
		switch {
		case p.Has(syntax.FlagStar):
			s.varargs = true
		case p.Has(syntax.FlagDoubleStar):
			s.varkwargs = true
		default:
			s.params = append(s.params, param{strings.Clone(p.Name()), !p.Has(syntax.FlagKeywordOnly), !p.Has(syntax.FlagPositionalOnly), p.AsParam().Default.Exists()})
		}
	}
	return s
}

// brokenBy says why a call that fits s may not fit next, or returns "".
func (s signature) brokenBy(next signature) string {
	switch {
	case !s.known || !next.known:
		return ""
	case !s.async && next.async:
		return "it is now async"
	case s.async && !next.async:
		return "it is no longer async"
	case s.varargs && !next.varargs, s.varkwargs && !next.varkwargs:
		return "it no longer takes arbitrary arguments"
	}
	given := make([]bool, len(next.params))
	for i, p := range s.params {
		at := slices.IndexFunc(next.params, func(q param) bool { return q.name == p.name })
		if !p.byName && i < len(next.params) {
			at = i
		}
		switch {
		case at < 0 && (next.varargs || !p.byPosition) && (next.varkwargs || !p.byName):
			continue
		case at < 0:
			return "the parameter " + p.name + " is gone"
		case p.byPosition && (at != i || !next.params[at].byPosition), p.byName && !next.params[at].byName:
			return "the parameter " + p.name + " is passed differently"
		}
		given[at] = !p.optional
	}
	for i, q := range next.params {
		if !q.optional && !given[i] {
			return "the parameter " + q.name + " is now required"
		}
	}
	return ""
}
