package moveset

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/manifest"
)

// Variable is the environment variable that lists manifests, like PATH.
const Variable = "HERMES_COMPAT_MANIFEST"

// FromEnvironment returns the names and paths in [Variable].
func FromEnvironment() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv(Variable)), func(name string) bool { return name == "" })
}

// A Loader is [Load], or a driver's own way to find a manifest by its name.
type Loader func(nameOrPath string) (*manifest.Manifest, error)

// Named loads the manifests that flags name, or else those of [Variable]. There may be none.
func Named(flags []string, load Loader) ([]*manifest.Manifest, error) {
	if len(flags) > 0 {
		return load.all(flags)
	}
	manifests, err := load.all(FromEnvironment())
	if err != nil {
		err = fmt.Errorf("%s: %w", Variable, err)
	}
	return manifests, err
}

// Choose chains the [Named] manifests, or else those of a project's settings, or else the defaults.
func Choose(flags, settings []string, load Loader) (*manifest.Set, error) {
	manifests, err := Named(flags, load)
	if err == nil && len(manifests) == 0 {
		manifests, err = load.all(settings)
	}
	if err != nil {
		return nil, err
	}
	if len(manifests) == 0 {
		manifests = Defaults()
	}
	return manifest.Chain(manifests...)
}

func (load Loader) all(names []string) (manifests []*manifest.Manifest, err error) {
	for _, name := range names {
		m, err := load(name)
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, m)
	}
	return manifests, nil
}
