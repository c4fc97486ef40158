package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/manifest"
)

// manifestFlag holds the values of --manifest, in the order given.
type manifestFlag []string

func (f *manifestFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(f), "manifest", nil,
		"use the manifest `NAME|FILE` instead of the defaults (repeatable)")
	completeFlag(cmd, "manifest", CompleteManifests)
}

// load chains the named manifests, or the defaults if none was named.
func (f manifestFlag) load() (*manifest.Set, error) {
	if len(f) == 0 {
		return manifest.Chain(manifest.Defaults()...)
	}
	manifests := make([]*manifest.Manifest, len(f))
	for i, name := range f {
		m, err := manifest.Load(name)
		if err != nil {
			return nil, err
		}
		manifests[i] = m
	}
	return manifest.Chain(manifests...)
}

// pluginMoves loads the manifests that can concern a Hermes plugin: those of the flag, or
// else of HERMES_COMPAT_MANIFEST. Unless one is for Python, the default for Python is added.
// A default for Go never counts, as what it lists still compiles.
func pluginMoves(flag manifestFlag) (*manifest.Set, error) {
	names := flag
	if len(flag) == 0 {
		names = manifest.FromEnvironment()
	}
	var chosen []*manifest.Manifest
	for _, name := range names {
		m, err := manifest.Load(name)
		if err != nil && len(flag) == 0 {
			return nil, fmt.Errorf("HERMES_COMPAT_MANIFEST: %w", err)
		} else if err != nil {
			return nil, err
		}
		if isPython(m) || !manifest.IsBuiltin(name) {
			chosen = append(chosen, m)
		}
	}
	if len(flag) > 0 && len(chosen) == 0 {
		return nil, errors.New("no manifest describes Python or a plugin's host; leave out --manifest, or name one that does")
	}
	if !slices.ContainsFunc(chosen, isPython) {
		chosen = append(slices.DeleteFunc(slices.Clone(manifest.Defaults()), func(m *manifest.Manifest) bool { return !isPython(m) }), chosen...)
	}
	return manifest.Chain(chosen...)
}

func isPython(m *manifest.Manifest) bool { return m.Language == manifest.Python }
