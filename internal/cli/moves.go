package cli

import (
	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/manifest"
)

// manifestFlag holds the values of --manifest, in the order given.
type manifestFlag []string

func (f *manifestFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(f), "manifest", nil,
		"use the manifest `NAME|FILE` instead of the defaults (repeatable)")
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
