package cli

import (
	"errors"
	"fmt"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// hostFlag is the value of --host: a folder, or one of two words.
type hostFlag string

const (
	autoHost hostFlag = "auto"
	noHost   hostFlag = "none"
)

func (h *hostFlag) String() string { return string(*h) }
func (h *hostFlag) Type() string   { return "string" }

func (h *hostFlag) Set(value string) error {
	if value == "" {
		return errors.New("name a folder, auto or none")
	}
	*h = hostFlag(value)
	return nil
}

func aboutHermes(moves *manifest.Set) bool {
	return moveset.For(moves, manifest.Python).Owns("hermes_cli")
}

// checkout returns the tree that the flag stands for when paths are checked against moves, or nil.
func (h hostFlag) checkout(paths []string, moves *manifest.Set) (*checkout.Checkout, error) {
	switch {
	case h == noHost:
		return nil, nil
	case h != autoHost:
		found, err := checkout.Open(string(h))
		if err != nil {
			return nil, fmt.Errorf("--host: %w", err)
		}
		return found, nil
	case !aboutHermes(moves):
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

// open returns the host to check against, or nil.
func (h hostFlag) open(paths []string, moves *manifest.Set) (*resolve.Host, error) {
	found, err := h.checkout(paths, moves)
	if found == nil {
		return nil, err
	}
	dir, err := disk.RealPath(found.Dir)
	if err != nil {
		return nil, fmt.Errorf("--host: %w", err)
	}
	tree := surface.OpenSpokenOf(dir, moveset.For(moves, manifest.Python), scan.AliasFile)
	// With the wrong folder, nothing would be found in it and nothing would be checked against it.
	if tree == nil {
		return nil, fmt.Errorf("--host: %s has none of the packages that the manifests speak of; name the folder that holds them, or use --host none", found.Dir)
	}
	host := scan.NewHost(tree, found)
	if !host.Known {
		host.Name = disk.DisplayPath(dir)
	}
	return host, nil
}
