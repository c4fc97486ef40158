package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

func newEnableCommand(app *app, profile *string) *cobra.Command {
	return newSwitchCommand(app, profile, "enable", discover.Enabled)
}

func newDisableCommand(app *app, profile *string) *cobra.Command {
	return newSwitchCommand(app, profile, "disable", discover.Disabled)
}

func newSwitchCommand(app *app, profile *string, verb string, want discover.State) *cobra.Command {
	return &cobra.Command{
		Use:   verb + " NAME",
		Short: "Mark a plugin as " + string(want) + " in config.yaml",
		Long: `Put the plugin's key in plugins.` + string(want) + ` of config.yaml, and take it out of the
other list. The file keeps its comments, order and layout. No plugin is run.

Exit codes: 0 done, 1 there is no such plugin, 2 the file could not be changed.`,
		Example:           "  hermes-compat plugins " + verb + " calculator",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: FirstOnly(CompletePlugins),
		RunE:              func(_ *cobra.Command, args []string) error { return app.switchPlugin(*profile, args[0], want) },
	}
}

func (app *app) switchPlugin(profile, name string, want discover.State) error {
	h, err := home.Select(profile)
	if err != nil {
		return err
	}
	c := installedCheckout(autoHost)
	inventory := discover.Find(h, c)
	p, err := pluginNamed(inventory, name)
	if err != nil {
		return err
	}
	if p == nil {
		if want != discover.Disabled || !slices.Contains(inventory.Config.Enabled, name) {
			return notFound(app.stdout, inventory, name)
		}
		p = &discover.Plugin{Key: name, Manifest: discover.Manifest{Name: name}} // it was removed while enabled
	}
	edit := h.Enable
	if want == discover.Disabled {
		edit = h.Disable
	}
	changed, err := edit(p.Key, p.Name)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("Plugin '%s' is already %s.", p.Key, want)
	if changed {
		text = fmt.Sprintf("Plugin '%s' %s. It takes effect in the next session.", p.Key, want)
	}
	// The lists are not all that decides.
	if now, _ := pluginNamed(discover.Find(h, c), p.Key); now != nil && now.State != want && now.State != discover.Deferred {
		app.warn("it will not load: " + now.Reason)
	}
	_, err = fmt.Fprintln(app.stdout, report.Escape(text))
	return written(err)
}
