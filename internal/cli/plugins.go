package cli

import (
	"github.com/spf13/cobra"
)

// newPluginsCommand returns the commands that bear the names of Hermes's own.
func newPluginsCommand(app *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plugins",
		Short: `Stand in for the "hermes plugins" commands`,
		Example: `  hermes-compat plugins list
  hermes-compat plugins compat my-plugin
  hermes-compat plugins validate my-plugin`,
	}
	profile := cmd.PersistentFlags().StringP("profile", "p", "", "use the profile `NAME` instead of the active one")
	completeFlag(cmd, "profile", CompleteProfiles)
	cmd.AddCommand(
		newCompatCommand(app, profile),
		newListCommand(app, profile),
		newShowCommand(app, profile),
		newDoctorCommand(app, profile),
		newValidateCommand(app),
		newUpdateCommand(app, profile),
		newEnableCommand(app, profile),
		newDisableCommand(app, profile),
	)
	return cmd
}
