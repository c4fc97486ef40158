package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// manifestFlag holds the values of --manifest, in the order given.
type manifestFlag []string

func (f *manifestFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(f), "manifest", nil,
		"use the manifest `NAME|FILE` instead of the defaults (repeatable)")
	completeFlag(cmd, "manifest", CompleteManifests)
}

// pluginMoves loads the manifests that can concern a Hermes plugin.
func pluginMoves(flag manifestFlag) (*manifest.Set, error) {
	named, err := moveset.Named(flag, moveset.Load)
	if err != nil {
		return nil, err
	}
	return flag.forPlugins(named)
}

// forPlugins chains the named manifests and, unless one is for Python, the default for Python.
// A built-in one for Go never counts, as what it lists still compiles.
func (f manifestFlag) forPlugins(named []*manifest.Manifest) (*manifest.Set, error) {
	builtinGo := func(m *manifest.Manifest) bool { return !isPython(m) && m.File == "" }
	chosen := slices.DeleteFunc(slices.Clone(named), builtinGo)
	if len(f) > 0 && len(chosen) == 0 {
		return nil, errors.New("no manifest describes Python or a plugin's host; leave out --manifest, or name one that does")
	}
	if !slices.ContainsFunc(chosen, isPython) {
		chosen = append(slices.DeleteFunc(moveset.Defaults(), builtinGo), chosen...)
	}
	return manifest.Chain(chosen...)
}

func isPython(m *manifest.Manifest) bool { return m.Language == manifest.Python }
