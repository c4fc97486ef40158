package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// hostFlag is the value of --host: a folder, or one of two words.
type hostFlag string

const (
	autoHost hostFlag = scan.AutoHost
	noHost   hostFlag = scan.NoHost
)

// hostFlags holds every --host.
type hostFlags struct {
	// host is the one in use, and hosts are those that were given.
	host  hostFlag
	hosts []hostFlag
	// repeatable says that the command takes more than one.
	repeatable bool
}

var errOneHost = errors.New("only check and fix, with paths, take more than one --host; run this once for each")

func (h *hostFlags) String() string { return string(h.host) }
func (h *hostFlags) Type() string   { return "string" }

func (h *hostFlags) Set(value string) error {
	switch {
	case value == "":
		return errors.New("name a folder, auto or none")
	case slices.Contains(h.hosts, hostFlag(value)):
		return nil
	case len(h.hosts) > 0 && !h.repeatable:
		return errOneHost
	}
	h.host, h.hosts = hostFlag(value), append(h.hosts, hostFlag(value))
	return nil
}

// checkout returns the tree that the flag stands for when paths are checked against moves, or nil.
func (h hostFlag) checkout(paths []string, moves *manifest.Set) (*checkout.Checkout, error) {
	found, err := scan.FindCheckout(string(h), paths, moves)
	return found, hostError(err)
}

// open returns the host to check paths against, or nil.
func (h hostFlag) open(paths []string, moves *manifest.Set) (*resolve.Host, error) {
	host, err := scan.OpenHost(string(h), paths, moves)
	return host, hostError(err)
}

// hostError words an error as that of the flag.
func hostError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, scan.ErrWrongHost):
		return fmt.Errorf("--host: %w, or use --host none", err)
	}
	return fmt.Errorf("--host: %w", err)
}
