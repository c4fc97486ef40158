package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/settings"
)

// manifestFlag holds the values of --manifest, in the order given.
type manifestFlag []string

func (f *manifestFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(f), "manifest", nil,
		"use the manifest `NAME|FILE` instead of the defaults (repeatable)")
	completeFlag(cmd, "manifest", CompleteManifests)
}

// named loads the manifests of the flag, or else those of HERMES_COMPAT_MANIFEST. There may be none.
func (f manifestFlag) named() ([]*manifest.Manifest, error) {
	if len(f) > 0 {
		return loadManifests(f)
	}
	manifests, err := loadManifests(manifest.FromEnvironment())
	if err != nil {
		err = fmt.Errorf("%s: %w", manifest.Variable, err)
	}
	return manifests, err
}

// load chains the named manifests, or else those of a project's settings, or else the defaults.
func (f manifestFlag) load(project settings.Settings) (*manifest.Set, error) {
	manifests, err := f.named()
	if err == nil && len(manifests) == 0 {
		manifests, err = loadManifests(project.Manifests)
	}
	if err != nil {
		return nil, err
	}
	if len(manifests) == 0 {
		manifests = manifest.Defaults()
	}
	return manifest.Chain(manifests...)
}

func loadManifests(names []string) (manifests []*manifest.Manifest, err error) {
	for _, name := range names {
		m, err := manifest.Load(name)
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, m)
	}
	return manifests, nil
}

// pluginMoves loads the manifests that can concern a Hermes plugin.
func pluginMoves(flag manifestFlag) (*manifest.Set, error) {
	named, err := flag.named()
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
		chosen = append(slices.DeleteFunc(manifest.Defaults(), builtinGo), chosen...)
	}
	return manifest.Chain(chosen...)
}

func isPython(m *manifest.Manifest) bool { return m.Language == manifest.Python }
