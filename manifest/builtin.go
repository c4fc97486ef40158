package manifest

import (
	"maps"
	"slices"
)

// The sources of the built-in manifests are builtin/*.yaml. Parsing them would
// take longer than a whole check of a plugin, so they are compiled into static
// data, which costs nothing until it is read.
//
//go:generate go run ../internal/tools/mktable -o builtin_table.go builtin

// sharedBuiltins returns the built-in manifests. Their slices are the static data, and so read-only.
func sharedBuiltins() []*Manifest {
	manifests := make([]*Manifest, len(builtins))
	for i := range builtins {
		m := builtins[i]
		manifests[i] = &m
	}
	return manifests
}

// builtin returns the shared built-in manifest of that name, or nil.
func builtin(name string) *Manifest {
	for _, m := range sharedBuiltins() {
		if m.Name == name {
			return m
		}
	}
	return nil
}

// clone returns a copy that shares nothing with m. As it may be changed, it has no digest.
func (m *Manifest) clone() *Manifest {
	c := *m
	c.Roots, c.Supported, c.Kept = slices.Clone(m.Roots), slices.Clone(m.Supported), slices.Clone(m.Kept)
	c.Packages, c.Moves, c.Warnings = slices.Clone(m.Packages), slices.Clone(m.Moves), slices.Clone(m.Warnings)
	c.Changes, c.Aliases = slices.Clone(m.Changes), maps.Clone(m.Aliases)
	for i, change := range c.Changes {
		c.Changes[i].Keywords, c.Changes[i].Passes = maps.Clone(change.Keywords), slices.Clone(change.Passes)
	}
	c.digest = nil
	return &c
}
