// Package hostcli is the command line of hermes, the agent host: the commands that only it
// has, beside the "plugins" commands of package cli. Errors and exit codes follow that package.
package hostcli

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/agent/chat"
	"github.com/hermes-compat/hermes-compat/internal/base/version"
	"github.com/hermes-compat/hermes-compat/internal/cli"
)

// app is what every command shares.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// profile is the value of --profile, for home.Select.
	profile string
	// manifests are the values of --manifest.
	manifests []string
	// console prints what models and plugins say.
	console *chat.Console
	// exitCode is that of a signal or a plugin's command, for a command that returns nil.
	exitCode int
}

// Main runs hermes with the arguments after the program name and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	app := &app{stdin: stdin, stdout: stdout, stderr: stderr, console: &chat.Console{Stdout: stdout, Stderr: stderr}}
	code := cli.Execute(newRootCommand(app), args, stdout, stderr)
	return cmp.Or(code, app.exitCode)
}

func newRootCommand(app *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "hermes",
		Short: "A minimal agent host for Hermes plugins",
		Long: `A minimal agent host for Hermes plugins. It is part of hermes-compat, and is not
Hermes Agent itself. A command that an enabled plugin registers runs as
"hermes NAME ARG...".

Exit codes: 0 success, 1 a plugin or tool has a problem, 2 the job could not be done.`,
		Example: `  hermes plugins list
  hermes plugins compat my-plugin
  hermes -p work chat`,
		Version:           version.String(),
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              app.runPluginCommand,
	}
	root.Flags().SetInterspersed(false) // what follows a plugin's command is its own
	root.SetVersionTemplate("hermes {{.Version}} (the agent host of hermes-compat)\n")
	// Below "plugins", its own flag of this name takes the value.
	root.PersistentFlags().StringVarP(&app.profile, "profile", "p", "", "use the profile `NAME` instead of the active one")
	_ = root.RegisterFlagCompletionFunc("profile", cli.CompleteProfiles) // fails only without the flag

	plugins := cli.Plugins(root.Name(), app.stdout, app.stderr)
	plugins.Short = "List, check, enable and call plugins"
	plugins.AddCommand(app.withManifestFlag(newCallCommand(app)))
	root.AddCommand(
		app.withManifestFlag(newChatCommand(app)),
		app.withManifestFlag(newDoctorCommand(app)),
		newGatewayCommand(app),
		plugins,
		app.withManifestFlag(newUpdateCommand(app)),
		newProfileCommand(app),
		newManifestsCommand(app),
		newCompatCommand(app),
	)
	return root
}
