// Package checkout finds an installed Hermes and reads what its files say about
// it: version, era and Python environment. It never runs Hermes.
package checkout

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// A Checkout is a tree of Hermes's source.
type Checkout struct {
	Dir     string // absolute
	Version string // such as "0.20.3"; "" if its files do not say
	Split   bool   // it is from after the September split
	Window  bool   // it has the compat layer, which keeps the old paths alive
}

// Open describes the folder dir or, for an environment that holds Hermes, its site-packages. Any
// folder will do, so that another Python project can be a host too; [Is] tells whether it is Hermes.
func Open(dir string) (*Checkout, error) {
	const next = "give the folder that holds Hermes's source, such as ~/.hermes/hermes-agent"
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot locate %s: %w", dir, err)
	}
	info, err := os.Stat(abs)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: no such folder; %s", dir, next)
	case err != nil:
		return nil, fmt.Errorf("%w; %s", err, next)
	case !info.IsDir():
		return nil, fmt.Errorf("%s is not a folder; %s", dir, next)
	}
	if Core(abs) == "" {
		abs = cmp.Or(installedIn(abs), abs)
	}
	c := &Checkout{Dir: abs, Window: disk.IsFile(abs, "compat_manifest.json")}
	c.Split = c.Window || disk.IsFile(abs, AliasFile)
	if core := Core(abs); core != "" {
		c.Split = c.Split || disk.IsFile(core, "plugins_loader.py")
		c.Version = version(abs)
	}
	return c, nil
}

// AliasFile holds the table by which later versions of Hermes serve their old module paths.
const AliasFile = "hermes_agent/compat/moves.py"

// Core returns the folder of the package hermes_cli in a tree, or "". Later versions keep it
// under hermes_agent, and an update may leave a folder at the old place.
func Core(dir string) string {
	for _, core := range []string{filepath.Join(dir, "hermes_agent", "hermes_cli"), filepath.Join(dir, "hermes_cli")} {
		if disk.IsDir(core) {
			return core
		}
	}
	return ""
}

// installedIn returns the site-packages of a Python environment if Hermes is installed there, or "".
func installedIn(environment string) string {
	for _, dir := range sitePackages(environment) {
		if Is(dir) {
			return dir
		}
	}
	return ""
}

// Is reports whether dir is the top of a Hermes checkout. A package named
// hermes_cli is not enough, as plugins keep stubs of it for their tests.
func Is(dir string) bool {
	core := Core(dir)
	if core == "" || !disk.IsFile(core, "__init__.py") || disk.IsFile(dir, "plugin.yaml") || Core(filepath.Dir(dir)) == core {
		return false
	}
	hasConstants := disk.IsFile(dir, "hermes_constants.py") || disk.IsFile(filepath.Dir(core), "hermes_constants.py")
	if disk.IsFile(dir, AliasFile) || disk.IsFile(core, "plugins_loader.py") || disk.IsFile(core, "main.py") && hasConstants {
		return true
	}
	source := readText(core, "__init__.py")
	return literal(source, "__version__") != "" || literal(source, "__release_date__") != ""
}

// readText returns the first megabyte of a regular file, or "". Every file read
// here is one clue of several, so one that cannot be read is no error.
func readText(elem ...string) string {
	if !disk.IsFile(elem...) {
		return ""
	}
	f, err := os.Open(filepath.Join(elem...))
	if err != nil {
		return ""
	}
	defer f.Close()
	return readAll(f)
}

func readAll(r io.Reader) string {
	data, _ := io.ReadAll(io.LimitReader(r, 1<<20))
	return string(data)
}
