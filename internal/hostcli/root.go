// Package hostcli is the command line of hermes, the agent host: the commands that only it
// has, beside the "plugins" commands of package cli. Errors and exit codes follow that package.
package hostcli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/cli"
)

// app is what every command shares.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// profile is the value of --profile, for home.Select.
	profile string
}

// Main runs hermes with the arguments after the program name and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	app := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	return cli.Execute(newRootCommand(app), args, stdout, stderr)
}

func newRootCommand(app *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "hermes",
		Short: "A minimal agent host for Hermes plugins",
		Long: `A minimal agent host for Hermes plugins. It is part of hermes-compat, and is not
Hermes Agent itself.

Exit codes: 0 success, 1 a plugin or tool has a problem, 2 the job could not be done.`,
		Version: currentVersion(),
	}
	root.SetVersionTemplate("hermes {{.Version}} (the agent host of hermes-compat)\n")
	// A shared command has a flag of its own by this name, which then takes the value.
	root.PersistentFlags().StringVarP(&app.profile, "profile", "p", "", "use the profile `NAME` instead of the active one")

	plugins := cli.Plugins(app.stdout, app.stderr)
	plugins.Short = "List, check, enable and call plugins"
	root.AddCommand(
		plugins,
	)
	return root
}
