// Package mend uses types to rewrite a program for another version of a library.
package mend

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// Plan returns the edits that are certain, by absolute file name and against the bytes that were loaded.
//
// before is the program, loaded with syntax and types against the old version. after gives the new version's package
// for an old import path, or nil. moves may be nil. The edits leave the library's import paths to the caller.
func Plan(before []*packages.Package, after func(oldPath string) *types.Package, moves *manifest.Set) map[string][]rewrite.Edit {
	edits := map[string][]rewrite.Edit{}
	if moves == nil {
		return edits
	}
	for _, pkg := range before {
		for id, obj := range pkg.TypesInfo.Uses {
			if obj.Pkg() == nil || obj.Parent() != obj.Pkg().Scope() {
				continue
			}
			now := after(obj.Pkg().Path())
			move, ok := moves.Lookup(manifest.Go, manifest.Symbol{Module: obj.Pkg().Path(), Name: obj.Name()})
			if now == nil || !ok || move.Manual || move.To.Name == obj.Name() || move.To.Module != now.Path() || now.Scope().Lookup(move.To.Name) == nil {
				continue
			}
			at := pkg.Fset.PositionFor(id.Pos(), false)
			edit := rewrite.Edit{Start: at.Offset, End: at.Offset + len(id.Name), Text: move.To.Name}
			if !slices.Contains(edits[at.Filename], edit) {
				edits[at.Filename] = append(edits[at.Filename], edit)
			}
		}
	}
	return edits
}
