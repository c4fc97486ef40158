package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file is what the hermes command shares with hermes-compat.

// Plugins returns the "plugins" commands that both programs have, with examples that name program.
func Plugins(program string, stdout, stderr io.Writer) *cobra.Command {
	plugins := newPluginsCommand(&app{stdout: stdout, stderr: stderr})
	for _, cmd := range append([]*cobra.Command{plugins}, plugins.Commands()...) {
		cmd.Example = strings.ReplaceAll(cmd.Example, toolName+" ", program+" ")
	}
	return plugins
}

// PluginMoves returns the manifests that those commands use, given the values of --manifest.
func PluginMoves(names ...string) (*manifest.Set, error) { return pluginMoves(names) }

// NamesManifests reports whether the user has chosen manifests, by those values or the environment.
func NamesManifests(names []string) bool { return len(names)+len(moveset.FromEnvironment()) > 0 }

// HostTree returns a checkout as the host to check against. It is nil without
// one, or if that has none of the packages that the manifests speak of.
func HostTree(c *checkout.Checkout, moves *manifest.Set) *resolve.Host {
	if c == nil {
		return nil
	}
	host, _ := hostFlag(c.Dir).open(nil, moves) // the manifests then decide alone
	return host
}

// Execute runs a command tree by this package's rules for errors, and returns its exit code.
func Execute(root *cobra.Command, args []string, stdout, stderr io.Writer) int {
	return (&app{stdout: stdout, stderr: stderr}).execute(root, args)
}
