// Package unit holds what the analyzer and the vet tool share. Both are handed
// one package at a time by a driver, and must agree on the manifests, on the
// files that the user wrote, and on the wording and the edits of a finding.
package unit

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/manifest"
)

const (
	// Name is the analyzer's name in every driver.
	Name = "gomoves"
	// ManifestUsage is the help for a Manifests flag.
	ManifestUsage = "use this built-in manifest or file (repeatable; default $" + moveset.Variable + ", else the settings, else go-std)"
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
func (m *Manifests) Load(fromSettings []string, read moveset.Loader) (*manifest.Set, error) {
	set, err := moveset.Choose(*m, fromSettings, read)
	if err != nil {
		return nil, err
	}
	if moveset.For(set, manifest.Go).Empty() {
		// Every package would pass.
		var names []string
		for _, one := range set.Manifests() {
			names = append(names, cmp.Or(one.File, one.Name))
		}
		return nil, errors.New(`no Go moves in ` + strings.Join(names, ", ") + `; name a manifest with "language: go" and at least one move`)
	}
	return set, nil
}
