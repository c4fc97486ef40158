package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/manifest"
)

// This file is what the hermes command shares with hermes-compat.

// ErrProblems ends a command with exit code 1 and prints nothing: the command has said what is wrong.
var ErrProblems = errProblems

// Plugins returns the "plugins" commands that both programs have.
func Plugins(stdout, stderr io.Writer) *cobra.Command {
	return newPluginsCommand(&app{stdout: stdout, stderr: stderr})
}

// PluginMoves returns the manifests that those commands use without --manifest.
func PluginMoves() (*manifest.Set, error) { return pluginMoves(nil) }

// Execute runs a command tree by this package's rules for errors, and returns its exit code.
func Execute(root *cobra.Command, args []string, stdout, stderr io.Writer) int {
	return (&app{stdout: stdout, stderr: stderr}).execute(root, args)
}
