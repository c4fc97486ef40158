package hostcli

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/agent/chat"
	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/base/suggest"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/cli"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// highestExitCode is what a process can exit with; a larger code might wrap to 0.
const highestExitCode = 255

// largestSource is the size above which a plugin's file is taken for data.
const largestSource = 1 << 20

// runPluginCommand runs "hermes NAME ARG..." for a name that is none of ours. Only loading the plugins
// tells who has it, so that is left undone for a likely slip, unless a "--" before the name insists.
func (app *app) runPluginCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cli.NoCommand(root)
	}
	name, words := args[0], app.takeProfile(args[1:])
	in, err := app.findInstallation()
	if err != nil {
		return err
	}
	var ours []string
	for _, command := range root.Commands() {
		if !command.Hidden {
			ours = append(ours, command.Name())
		}
	}
	if near, ok := suggest.Nearest(name, ours); ok && root.ArgsLenAtDash() != 0 &&
		!slices.ContainsFunc(in.Order, func(p *discover.Plugin) bool { return mayHaveCommand(p, name) }) {
		return fmt.Errorf("unknown command %q (did you mean %q?); if a plugin has it, run: hermes -- %s", name, near, name)
	}
	model, _ := chat.OpenModel(in.home) // without one, only a plugin's own model call fails
	if model != nil {
		model.Optional = true
	}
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
		known = append(known, ours...)
		if near, ok := suggest.Nearest(name, known); ok {
			return fmt.Errorf("unknown command %q (did you mean %q?)", name, near)
		}
		return fmt.Errorf("unknown command %q; with those of the loaded plugins there are: %s", name, strings.Join(known, ", "))
	})
}

// mayHaveCommand reports whether a plugin's files, in whatever language, speak of a CLI
// command and hold name in quotes. The plugin's own name needs no mention.
func mayHaveCommand(p *discover.Plugin, name string) bool {
	paths := []string{p.Dir}
	if p.Package != nil {
		paths = p.Package.Paths
	}
	tree, err := walk.Find(paths, walk.Options{})
	if err != nil || len(paths) == 0 {
		return true // only loading can tell
	}
	registers, names := false, name == p.Key || name == p.Name
	for _, file := range tree.Files {
		text, _ := walk.Read(file.Path, nil, largestSource) // what cannot be read registers nothing
		has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
		registers = registers || has("cli_command") || has("RegisterCLICommand")
		names = names || has(`"`+name+`"`) || has("'"+name+"'")
	}
	return registers && names
}

func (app *app) runCLI(ctx context.Context, p *host.Plugin, command protocol.Callback, words []string) error {
	var result protocol.CLIResult
	if err := p.Run(ctx, 0, command, words, &result); err != nil {
		result = protocol.CLIResult{Code: 1}
		if ctx.Err() == nil {
			app.remark("the command %s of %s failed: %v", command.Name, p.Key, err)
		}
	}
	if err := app.console.Print(p.Mask(result.Stdout)); err != nil {
		return err
	}
	app.console.Note("%s", p.Mask(result.Stderr))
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
