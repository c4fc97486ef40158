package hostcli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/agent/chat"
	"github.com/hermes-compat/hermes-compat/internal/agent/gateway"
	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/base/secret"
	"github.com/hermes-compat/hermes-compat/internal/cli"
)

func newGatewayCommand(app *app) *cobra.Command {
	const example = "  hermes gateway run\n  hermes -p work gateway run"
	cmd := &cobra.Command{Use: "gateway", Short: "Run the platform adapters of your plugins", Example: example}
	cmd.AddCommand(app.withManifestFlag(&cobra.Command{
		Use:   "run",
		Short: "Connect the enabled adapters and answer their messages",
		Long: `Connect the platform adapters of the enabled plugins, and answer their messages with
the model and tools of "hermes chat". It runs in the foreground until Ctrl-C or SIGTERM.

An adapter runs once its variables are set, or with platforms.NAME.enabled: true in
config.yaml. Unknown senders are refused: list yours in the platform's variable, such as
IRC_ALLOWED_USERS, or in GATEWAY_ALLOWED_USERS, in the home's .env.

Exit codes: 1 every adapter has failed for good, 2 no adapter is enabled or the model is
not configured, 128 plus its number after a signal.`,
		Example:           example,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(*cobra.Command, []string) error { return app.gateway() },
	}))
	return cmd
}

func (app *app) gateway() error {
	in, err := app.findInstallation()
	if err != nil {
		return err
	}
	settings, err := gateway.ReadSettings(in.home)
	if err != nil {
		return err
	}
	// Someone with neither an adapter nor a model is told of the adapter first.
	model, noModel := chat.OpenModel(in.home)
	app.console.Secrets = &secret.Masker{}
	if noModel == nil {
		app.console.Secrets = model.Secrets
		for _, warning := range model.Warnings {
			app.remark("%s: %s", in.home.ConfigFile(), warning)
		}
	}
	settings.Hide(app.console.Secrets)

	err = app.withPlugins(in, model, func(ctx context.Context, h *host.Host) error {
		return gateway.Run(ctx, gateway.Options{
			Chat:    chat.Options{Host: h, Model: model, Console: app.console, Profile: in.home.Profile, HookTimeout: in.Config.HookTimeout},
			NoModel: noModel, Settings: settings, Found: in.Inventory, Say: app.remark,
		})
	})
	if errors.Is(err, gateway.ErrAllFailed) {
		app.remark("%v", err)
		return cli.ErrProblems
	} else if err != nil {
		return errors.New(app.console.Secrets.Mask(err.Error()))
	}
	return nil
}
