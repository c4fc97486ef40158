// Package launch picks the process that serves a plugin: the embedded runner
// for one in Python, and the plugin's own program for one in Go.
package launch

import (
	"context"
	"os/exec"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/agent/pyrunner"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/goplugin"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// New returns the Launcher for plugins that import Hermes from a checkout, or,
// if that is nil, from the stand-in that moves describes.
func New(c *checkout.Checkout, moves *manifest.Set) host.Launcher {
	python := pyrunner.New(c, moves)
	return func(ctx context.Context, plugin *discover.Plugin) (*exec.Cmd, *protocol.Failure) {
		if plugin.Package == nil && goplugin.Is(plugin.Dir) {
			return goplugin.Command(ctx, plugin.Dir)
		}
		return python.Command(ctx)
	}
}
