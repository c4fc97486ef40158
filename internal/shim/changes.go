package shim

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// ListChanges adds to Unserved each change that can break old code. A layer forwards names, and edits no class or function.
func (p *Plan) ListChanges(m *manifest.Manifest) {
	listed := map[manifest.Symbol]bool{}
	for _, u := range p.Unserved {
		listed[u.Move.From] = true
	}
	for _, c := range moveset.SortedChanges(m) {
		if old, reason := moveset.Subject(c), Obstacle(c); reason != "" && !listed[old] {
			p.Unserved = append(p.Unserved, Unserved{manifest.Move{From: old, Source: c.Source, Line: c.Line}, reason})
		}
	}
}

// Obstacle says why old code would not work after a change, and what the maintainer can do; it returns "" if it would.
func Obstacle(c manifest.Change) string {
	switch {
	case c.To != "":
		return "a layer cannot add a member; keep the old one, and have it use " + c.To
	case c.Removed:
		return "a layer cannot add a member; keep the old one until the removal"
	case c.Abstract:
		return "old implementations lack it; give it a default until the removal"
	case len(c.Passes) > 0:
		return "old overrides may refuse what is now passed; have the caller pass only what they take"
	case c.Call != "" || len(c.Keywords) > 0 || c.Params != "" && !onlyWidens(c.Was, c.Params):
		return "its calls have changed; keep a definition that accepts the old ones"
	case c.Manual && c.From.IsZero():
		return "the row is manual: " + c.Note
	}
	return ""
}

// onlyWidens reports whether the new parameters are the old ones, and then optional ones.
func onlyWidens(was, params string) bool {
	before, err1 := signature.Parse(was)
	after, err2 := signature.Parse(params)
	n := len(before.Params)
	return err1 == nil && err2 == nil && before.Async == after.Async && before.Args == after.Args && (!before.Keywords || after.Keywords) &&
		n <= len(after.Params) && slices.Equal(before.Params, after.Params[:n]) &&
		!slices.ContainsFunc(after.Params[n:], func(p signature.Param) bool { return p.Default == "" || p.ByPosition && before.Args })
}
