package hostcli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/agent/chat"
	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/base/suggest"
	"github.com/hermes-compat/hermes-compat/internal/cli"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
)

func newCallCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:   "call NAME TOOL [JSON]",
		Short: "Run one tool of a plugin, with no model",
		Long: `Run the tool TOOL of the enabled plugin NAME with the arguments JSON, an object,
and print its result. This is no trial: the enabled plugins load as for a chat,
and their tool hooks apply.

Exit codes: 0 the tool succeeded, 1 it failed, was blocked or its plugin did not
load, 2 there is no such plugin or tool, or the arguments are no JSON object.`,
		Example:           `  hermes plugins call calculator calculate '{"expression": "6 * 7"}'`,
		Args:              cobra.RangeArgs(2, 3),
		ValidArgsFunction: cli.FirstOnly(cli.CompletePlugins),
		RunE: func(cmd *cobra.Command, args []string) error {
			app.profile = cmd.Flag("profile").Value.String() // "plugins" has a flag of its own
			return app.call(args[0], args[1], strings.Join(args[2:], ""))
		},
	}
}

func (app *app) call(name, tool, arguments string) error {
	args, err := chat.ParseArguments(arguments)
	if err != nil {
		return fmt.Errorf(`%w; write them as '{"name": "value"}'`, err)
	}
	in, err := app.findInstallation()
	if err != nil {
		return err
	}
	found, err := in.enabled(name)
	if err != nil {
		return err
	}
	return app.withPlugins(in, nil, func(ctx context.Context, h *host.Host) error {
		plugins := h.Plugins()
		p := plugins[slices.IndexFunc(plugins, func(p *host.Plugin) bool { return p.Plugin == found })]
		if p.Failure != nil {
			return cli.ErrProblems
		}
		session := chat.NewID()
		if p.Memory != nil { // a provider's tools need its session
			defer h.StartMemory(ctx, session).End(context.WithoutCancel(ctx), []any{})
		}
		if tools := h.ToolsOf(p); !slices.Contains(tools, tool) {
			return fmt.Errorf("%s has no tool %q; it has: %s", p.Key, tool, cmp.Or(strings.Join(tools, ", "), "none"))
		}
		result := h.CallTool(ctx, tool, args, host.Payload{
			"session_id": session, "task_id": session, "turn_id": "", "tool_call_id": "", "api_request_id": "",
		})
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := app.console.Print(p.Mask(result.Text)); err != nil || !result.Failed {
			return err
		}
		return cli.ErrProblems
	})
}

// enabled returns the plugin that has a key or name and will be loaded, or why there is none.
func (in *installation) enabled(name string) (*discover.Plugin, error) {
	var idle *discover.Plugin
	var keys []string
	for _, p := range in.Plugins {
		keys = append(keys, p.Key)
		if p.Key != name && p.Name != name {
			continue
		}
		if p.State == discover.Enabled {
			return p, nil
		}
		idle = p
	}
	if idle != nil {
		if idle.State == discover.NotEnabled || idle.State == discover.Disabled {
			return nil, fmt.Errorf("%q is %s; 'hermes plugins enable' changes that", name, idle.State)
		}
		return nil, fmt.Errorf("%q is not loaded: %s", name, idle.Reason)
	}
	if near, ok := suggest.Nearest(name, keys); ok {
		return nil, fmt.Errorf("there is no plugin %q (did you mean %q?)", name, near)
	}
	return nil, fmt.Errorf("there is no plugin %q in %s; 'hermes plugins list' shows what is installed", name, in.home.Dir)
}
