package hostcli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/agent/chat"
	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/cli"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
)

func newChatCommand(app *app) *cobra.Command {
	var query string
	cmd := &cobra.Command{
		Use:   "chat",
		Short: "Talk to a model that can call the tools of your plugins",
		Long: `Talk to a model that can call the tools of the enabled plugins. Without -q, each
line of the input is a message or a slash command; /help lists those.

The model is model.default at the OpenAI-compatible endpoint model.base_url, both
from config.yaml. Its key is model.api_key, which may be ${NAME} for a variable of the
home's .env or the environment. OpenAI, Azure and OpenRouter get OPENAI_API_KEY without that.
If model.provider names a model-provider plugin, that supplies the endpoint and the
variable of its key. context.engine and memory.provider select plugins too.

Exit codes: 0 answered, 1 stopped by a plugin or the turn limit, 2 the model is
not configured or did not answer.`,
		Example: `  hermes chat
  hermes chat -q "What is 6 times 7?"`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("query") && strings.TrimSpace(query) == "" {
				return errors.New("--query is empty; give a message, or leave the flag out to type some")
			}
			return app.chat(query)
		},
	}
	cmd.Flags().StringVarP(&query, "query", "q", "", "answer `TEXT` and exit")
	return cmd
}

func (app *app) chat(query string) error {
	in, err := app.findInstallation()
	if err != nil {
		return err
	}
	model, err := chat.OpenModel(in.home)
	if err != nil {
		return err
	}
	app.console.Secrets = model.Secrets
	for _, warning := range model.Warnings {
		app.remark("%s: %s", in.home.ConfigFile(), warning)
	}
	oldPaths, err := app.oldPaths(in)
	if err != nil {
		return err
	}
	app.announce(in, oldPaths, app.console.Note)
	app.console.Interactive = query == "" && app.atTerminal()

	err = app.withPlugins(in, model, func(ctx context.Context, h *host.Host) error {
		session := chat.Start(ctx, chat.Options{
			Host: h, Model: model, Console: app.console, Profile: in.home.Profile, HookTimeout: in.Config.HookTimeout,
		})
		defer session.Close(ctx)
		if query != "" {
			return session.Handle(ctx, query)
		}
		return session.Interact(ctx, app.stdin)
	})
	if errors.Is(err, chat.ErrStopped) {
		app.remark("%v", err)
		return cli.ErrProblems
	} else if err != nil {
		return errors.New(model.Secrets.Mask(err.Error()))
	}
	return nil
}

// load loads the enabled plugins. With a model, its providers come first, as any other plugin may call the model.
func (app *app) load(ctx context.Context, in *installation, h *host.Host, model *chat.Model) error {
	if model == nil {
		h.LoadAll(ctx, in.Inventory)
		return nil
	}
	rest := &discover.Inventory{Memory: in.Memory}
	for _, p := range in.Order {
		if p.Kind != discover.ModelProvider {
			rest.Order = append(rest.Order, p)
		} else if p.Source != discover.Bundled || model.NamesProvider() && mayProvide(p, model.Provider) {
			h.Load(ctx, p)
		}
	}
	notes, err := model.Connect(ctx, h)
	if !model.Optional {
		for _, note := range notes {
			app.remark("%s", model.Secrets.Mask(note))
		}
		if err != nil {
			return err
		}
	}
	h.LoadAll(ctx, rest)
	return nil
}

// mayProvide reports whether a provider's source holds a name in quotes. It spares a process for each of the dozens that come with Hermes.
func mayProvide(p *discover.Plugin, name string) bool {
	source, err := os.ReadFile(filepath.Join(p.Dir, "__init__.py"))
	return err != nil || filepath.Base(p.Dir) == name || strings.Contains(strings.ReplaceAll(string(source), "'", `"`), `"`+name+`"`)
}
