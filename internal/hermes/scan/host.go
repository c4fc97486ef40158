package scan

import (
	"errors"
	"fmt"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// The two words that name a host in place of a folder.
const (
	// AutoHost is a checkout of Hermes among the checked paths, or else the installed one, if there is any.
	AutoHost = "auto"
	// NoHost leaves the verdict to the manifests.
	NoHost = "none"
)

// ErrWrongHost is the error, after a folder's name, for a host in which nothing would be found.
var ErrWrongHost = errors.New("has none of the packages that the manifests speak of; name the folder that holds them")

// AboutHermes reports whether some of the moves are those of Hermes.
func AboutHermes(moves *manifest.Set) bool { return moveset.For(moves, manifest.Python).Owns(core) }

// OpenHost returns the host to check paths against, or nil. name is a folder, [AutoHost] or [NoHost].
func OpenHost(name string, paths []string, moves *manifest.Set) (*resolve.Host, error) {
	found, err := FindCheckout(name, paths, moves)
	if found == nil {
		return nil, err
	}
	dir, err := disk.RealPath(found.Dir)
	if err != nil {
		return nil, err
	}
	tree := surface.OpenMatching(dir, moveset.For(moves, manifest.Python), AliasFile)
	if tree == nil {
		return nil, fmt.Errorf("%s %w", found.Dir, ErrWrongHost)
	}
	host := NewHost(tree, found)
	if !host.Known {
		host.Name = disk.DisplayPath(dir)
	}
	return host, nil
}

// FindCheckout returns the folder that [OpenHost] opens, or nil.
func FindCheckout(name string, paths []string, moves *manifest.Set) (*checkout.Checkout, error) {
	switch {
	case name == NoHost:
		return nil, nil
	case name != AutoHost:
		return checkout.Open(name)
	case !AboutHermes(moves):
		return nil, nil // the manifests are about another project, which an installed Hermes says nothing of
	}
	for _, path := range paths {
		if checkout.Is(path) {
			return checkout.Open(path)
		}
	}
	found, _ := checkout.Find()
	return found, nil
}
