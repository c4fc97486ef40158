// Package unit holds what the analyzer and the vet tool share. Both are handed
// one package at a time by a driver, and must agree on the manifests, on the
// files that the user wrote, and on the wording and the edits of a finding.
package unit

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/manifest"
)

const (
	// Name is the analyzer's name in every driver.
	Name = "gomoves"
	// ManifestUsage is the help for a Manifests flag.
	ManifestUsage = "use this built-in manifest or file (repeatable; default $" + manifest.Variable + ", else the settings, else go-std)"
)

// Manifests lists built-in names and paths. It is a repeatable flag.Value.
type Manifests []string

// String returns the list as the environment variable would hold it.
func (m *Manifests) String() string {
	return strings.Join(*m, string(filepath.ListSeparator))
}

// Set adds one manifest.
func (m *Manifests) Set(name string) error {
	*m = append(*m, name)
	return nil
}

// Load chains the listed manifests, or else those of the environment, of the settings, or the defaults.
func (m *Manifests) Load(fromSettings []string, read func(name string) (*manifest.Manifest, error)) (*manifest.Set, error) {
	names := []string(*m)
	if len(names) == 0 {
		names = manifest.FromEnvironment()
	}
	if len(names) == 0 {
		names = fromSettings
	}
	var loaded []*manifest.Manifest
	for _, name := range names {
		one, err := read(name)
		if err != nil {
			return nil, err
		}
		loaded = append(loaded, one)
	}
	if len(loaded) == 0 {
		loaded = manifest.Defaults()
	}
	set, err := manifest.Chain(loaded...)
	if err != nil {
		return nil, err
	}
	if set.For(manifest.Go).Empty() {
		// Every package would pass.
		return nil, errors.New(`no Go moves in ` + strings.Join(names, ", ") + `; name a manifest with "language: go" and at least one move`)
	}
	return set, nil
}
