package pyshim

import (
	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Remove plans the removal of a manifest's layer from the project in dir.
func Remove(dir string, m *manifest.Manifest) ([]shim.File, error) {
	return Syntax.Remove(dir, ".py", shim.Of(m.Name))
}
