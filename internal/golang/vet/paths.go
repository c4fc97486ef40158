package vet

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// findManifest loads a manifest for the package in dir.
//
// The go command runs the tool in each package's folder and does not say where
// the user stood. That is nearly always dir or a folder above it, so a relative
// path is tried from each of them, and must lead to exactly one file.
func findManifest(name, dir string) (*manifest.Manifest, error) {
	if moveset.IsBuiltin(name) || name == "" || filepath.IsAbs(name) {
		return moveset.Load(name)
	}
	const remedy = `go vet and go fix do not tell a tool where they were started, so give an absolute path, as in "$PWD/moves.yaml"`
	found := filesAbove(dir, name)
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("manifest %s is not built in, and was not found from %s or any folder above it\n%s", name, dir, remedy)
	case 1:
		return moveset.Load(found[0])
	}
	return nil, fmt.Errorf("manifest %s could be %s or %s\n%s", name, found[0], found[1], remedy)
}

// filesAbove returns the files that the relative path name leads to from dir
// and from each folder above it, the nearest first.
func filesAbove(dir, name string) []string {
	var found []string
	for {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && !info.IsDir() && !slices.Contains(found, path) {
			found = append(found, path)
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return found
		}
		dir = parent
	}
}
