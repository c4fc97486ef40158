package surface

import (
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file tells which folder of a Python project would be on sys.path: its top, or its src.
// Each aliasFile becomes the tree's [Python.AliasFile], and may be empty.

// OpenProject goes by the layout alone: it takes src if that is no package, and the top has none.
func OpenProject(dir, aliasFile string) *Python {
	t := OpenPython(dir)
	t.AliasFile = aliasFile
	if src := t.Module("src"); src != nil && src.File == "" && !t.HasPackage() {
		t = OpenPython(filepath.Join(dir, "src"))
		t.AliasFile = aliasFile
	}
	return t
}

// OpenMatching opens dir or its src, whichever first has a package which the manifests move names from or to, or returns nil.
func OpenMatching(dir string, moves moveset.Index, aliasFile string) *Python {
	matches := func(root string) bool {
		return moves.Owns(root) || slices.ContainsFunc(moves.Rows(), func(m manifest.Move) bool {
			// A manifest with "roots" has said which are its own.
			return dotted.Root(m.To.Module) == root && !moves.Private(dotted.Root(m.From.Module))
		})
	}
	for _, dir := range []string{dir, filepath.Join(dir, "src")} {
		tree := OpenPython(dir)
		tree.Claims, tree.AliasFile = moves.Owns, aliasFile
		if roots := tree.Roots(); slices.ContainsFunc(roots, matches) || moves.Empty() && len(roots) > 0 {
			return tree
		}
	}
	return nil
}

// OpenLibrary is for the project that the manifests are about. It goes by them, and where they do not tell, by the layout.
func OpenLibrary(dir string, moves moveset.Index, aliasFile string) *Python {
	if tree := OpenMatching(dir, moves, aliasFile); tree != nil {
		return tree
	}
	return OpenProject(dir, aliasFile)
}
