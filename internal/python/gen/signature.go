package gen

import (
	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// signatureOf returns how a function, or a class with an __init__, is called. It is nil for anything else.
func signatureOf(def syntax.Node) (s *signature.Signature) {
	if def.Kind() == syntax.FunctionDef {
		own := surface.SignatureOf(def, def.Scope().Kind != syntax.ModuleScope)
		return &own
	}
	for member := range def.Body().Children() {
		if member.Kind() == syntax.FunctionDef && member.Name() == "__init__" {
			s = signatureOf(member)
		}
	}
	return s
}

// breaks says why a call that fits s may not fit next, or returns "".
func breaks(s, next *signature.Signature) string {
	switch {
	case s == nil || next == nil:
		return ""
	case !s.Async && next.Async:
		return "it is now async"
	case s.Async && !next.Async:
		return "it is no longer async"
	case s.Args && !next.Args, s.Keywords && !next.Keywords:
		return "it no longer takes arbitrary arguments"
	}
	given := make([]bool, len(next.Params))
	for i, p := range s.Params {
		at := next.Named(p.Name)
		if !p.ByName && i < len(next.Params) {
			at = i
		}
		switch {
		case at < 0 && (next.Args || !p.ByPosition) && (next.Keywords || !p.ByName):
			continue
		case at < 0:
			return "the parameter " + p.Name + " is gone"
		case p.ByPosition && (at != i || !next.Params[at].ByPosition), p.ByName && !next.Params[at].ByName:
			return "the parameter " + p.Name + " is passed differently"
		}
		given[at] = p.Default == ""
	}
	for i, q := range next.Params {
		if q.Default == "" && !given[i] {
			return "the parameter " + q.Name + " is now required"
		}
	}
	return ""
}
