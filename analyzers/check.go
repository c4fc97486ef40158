// Package analyzers checks Python and Go source for references to moved
// symbols, and works out the rewrites. It is the code behind the commands
// "hermes-compat check" and "hermes-compat fix --diff".
//
// For a go/analysis driver, see package gomoves below this one.
package analyzers

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Config says what to check against. The zero value checks against the built-in manifests alone.
type Config struct {
	// Moves says where symbols went. If it is nil, the built-in manifests do.
	Moves *manifest.Set
	// Host is the folder with the source of the library that the Python code will run on. It shows names
	// that are missing though no manifest lists them. It may be "" for none, or "auto" for the installed Hermes.
	Host string
	// Exclude holds gitignore-style patterns for what is not to be checked.
	Exclude []string
	// KeepOld makes each Python rewrite fall back to the old path, so that the code runs on old versions too.
	KeepOld bool
}

// Check checks the files and folders at paths, or else the working directory.
// It writes nothing, runs nothing that it reads, and may be called concurrently.
// It honours ignore comments, but reads no settings file and no baseline.
//
// A file that cannot be read or parsed is a finding. An error means that the
// check could not be made: a path is missing, there is no source to check, or
// ctx is done.
func Check(ctx context.Context, c Config, paths ...string) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	opts, err := c.options(paths)
	if err != nil {
		return nil, err
	}
	opts.Stop = ctx.Err
	found, err := scan.Check(opts)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return newResult(found), nil
}

func (c Config) options(paths []string) (opts engine.Options, err error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	opts = engine.Options{Paths: paths, Exclude: c.Exclude, Moves: c.Moves, Rewrites: true}
	if c.KeepOld {
		opts.Mode = engine.KeepOld
	}
	if opts.Moves == nil {
		if opts.Moves, err = manifest.Chain(moveset.Defaults()...); err != nil {
			return opts, err
		}
	}
	if opts.Host, err = scan.OpenHost(cmp.Or(c.Host, scan.NoHost), paths, opts.Moves); err != nil {
		return opts, fmt.Errorf("host: %w", err)
	}
	return opts, nil
}
