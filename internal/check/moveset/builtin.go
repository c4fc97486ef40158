package moveset

import (
	"github.com/hermes-compat/hermes-compat/internal/base/manifesthook"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Defaults returns the built-in manifests, which apply when the user names none.
// Their slices are static data: they cost nothing to load or to chain, and are read-only.
func Defaults() []*manifest.Manifest { return manifesthook.Builtins().([]*manifest.Manifest) }

// IsBuiltin reports whether name is that of a built-in manifest, and so is no path.
func IsBuiltin(name string) bool { return builtin(name) != nil }

// Load is [manifest.Load], but returns a built-in manifest as [Defaults] does, without a copy.
func Load(nameOrPath string) (*manifest.Manifest, error) {
	if m := builtin(nameOrPath); m != nil {
		return m, nil
	}
	return manifest.Load(nameOrPath)
}

func builtin(name string) *manifest.Manifest {
	for _, m := range Defaults() {
		if m.Name == name {
			return m
		}
	}
	return nil
}
