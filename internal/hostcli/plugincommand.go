package hostcli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/chat"
	"github.com/hermes-compat/hermes-compat/internal/cli"
	"github.com/hermes-compat/hermes-compat/internal/host"
	"github.com/hermes-compat/hermes-compat/internal/protocol"
	"github.com/hermes-compat/hermes-compat/internal/suggest"
)

// highestExitCode is what a process can exit with; a larger code might wrap to 0.
const highestExitCode = 255

// runPluginCommand runs "hermes NAME ARG..." for a name that is none of ours. Only loading the plugins tells who has it.
func (app *app) runPluginCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cli.NoCommand(root)
	}
	name, words := args[0], app.takeProfile(args[1:])
	in, err := app.findInstallation()
	if err != nil {
		return err
	}
	model, _ := chat.OpenModel(in.home) // without one, only a plugin's own model call fails
	return app.withPlugins(in, model, func(ctx context.Context, h *host.Host) error {
		var known []string
		for _, p := range h.Plugins() {
			for _, command := range p.CLICommands {
				if command.Name == name {
					return app.runCLI(ctx, p, command, words)
				}
				known = append(known, command.Name)
			}
		}
		for _, command := range root.Commands() {
			known = append(known, command.Name())
		}
		if near, ok := suggest.Nearest(name, known); ok {
			return fmt.Errorf("unknown command %q (did you mean %q?)", name, near)
		}
		return fmt.Errorf("unknown command %q; with those of the loaded plugins there are: %s", name, strings.Join(known, ", "))
	})
}

func (app *app) runCLI(ctx context.Context, p *host.Plugin, command protocol.Callback, words []string) error {
	var result protocol.CLIResult
	if err := p.Run(ctx, 0, command, words, &result); err != nil {
		result = protocol.CLIResult{Code: 1}
		if ctx.Err() == nil {
			app.remark("the command %s of %s failed: %v", command.Name, p.Key, err)
		}
	}
	if err := app.console.Print(result.Stdout); err != nil {
		return err
	}
	app.console.Note("%s", result.Stderr)
	if app.exitCode = result.Code; result.Code < 0 || result.Code > highestExitCode {
		app.exitCode = 1
	}
	return nil
}

// takeProfile removes --profile from a plugin command's words, up to a "--", and applies it.
func (app *app) takeProfile(words []string) []string {
	rest := []string{}
	for i := 0; i < len(words); i++ {
		value, joined := strings.CutPrefix(words[i], "--profile=")
		switch word := words[i]; {
		case word == "--":
			return append(rest, words[i:]...)
		case joined:
			app.profile = value
		case (word == "-p" || word == "--profile") && i+1 < len(words):
			i++
			app.profile = words[i]
		default:
			rest = append(rest, word)
		}
	}
	return rest
}
