package goshim

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Remove plans the removal of a manifest's layer from dir. A vendored library
// keeps its own, although its manifest may have the same name.
func Remove(dir string, m *manifest.Manifest) ([]shim.File, error) {
	files, err := Syntax.Remove(dir, ".go", shim.Of(m.Name))
	return slices.DeleteFunc(files, func(file shim.File) bool {
		return slices.Contains(strings.Split(strings.TrimPrefix(file.Path, dir), string(filepath.Separator)), "vendor")
	}), err
}
