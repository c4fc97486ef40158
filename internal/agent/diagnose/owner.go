package diagnose

import (
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

// Holds reports whether the file at a real path is part of a copy of the plugin.
func Holds(p *discover.Plugin, path string) bool {
	if p.Package == nil {
		return home.Within(p.Dir, path)
	}
	return slices.ContainsFunc(p.Package.Paths, func(root string) bool { return home.Within(root, path) })
}

// Enclosing returns the innermost plugin folder around a file, or nil.
func Enclosing(path string) *discover.Plugin {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if !disk.IsFile(dir, "__init__.py") {
			continue
		}
		found := discover.InFolder(dir)
		// A package within a plugin may mention a memory provider, and is none unless it lies in a plugins folder.
		if len(found) == 1 && found[0].Dir == dir && (found[0].File != "" || filepath.Base(filepath.Dir(dir)) == "plugins") {
			return found[0]
		}
	}
	return nil
}
