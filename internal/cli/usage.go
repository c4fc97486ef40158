package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/check/report"
)

// setUpUsage gives a command tree its help, its completion command and its messages for wrong usage.
func setUpUsage(root *cobra.Command) {
	name := root.Name()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	scripts := map[string]string{
		"bash":       "  source <(" + name + " completion bash)",
		"zsh":        "  source <(" + name + " completion zsh)",
		"fish":       "  " + name + " completion fish | source",
		"powershell": "  " + name + " completion powershell | Out-String | Invoke-Expression",
	}
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Example = "  " + name + " help plugins compat"
			cmd.Run, cmd.RunE = nil, showHelp
		case "completion":
			cmd.Short, cmd.Example = "Print the script that completes commands in a shell", scripts["bash"]+"\n"+scripts["fish"]
			for _, shell := range cmd.Commands() {
				shell.Example = scripts[shell.Name()]
				shell.Long = "Print the completion script for " + shell.Name() + ". To keep it, put the example in your\nshell's start-up file."
				if shell.Name() == "bash" {
					shell.Long += " The script needs the package bash-completion."
				}
			}
		}
	}
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		out := cmd.OutOrStdout()
		_, _ = io.WriteString(out, report.FitHelp(cmp.Or(cmd.Long, cmd.Short+".")+"\n\n"+cmd.UsageString(), report.DetectTerminal(out))) // cobra takes no error here
	})
	root.SetFlagErrorFunc(usageError)
	explainUsageErrors(root)
}

// showHelp is the help command. Cobra's own prints the top page for a topic that does not exist.
func showHelp(help *cobra.Command, args []string) error {
	cmd, rest, err := help.Root().Find(args)
	if err != nil || len(rest) > 0 && cmd.HasSubCommands() {
		return needSubcommand(cmd, rest)
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	return cmd.Help()
}

// NoCommand is the error of a group of commands that was run without one.
func NoCommand(group *cobra.Command) error {
	return fmt.Errorf("name a command\n\n%s", report.FitHelp(group.UsageString(), report.DetectTerminal(group.ErrOrStderr())))
}

// explainUsageErrors makes wrong arguments point at the help, throughout a
// command tree. A group such as "plugins" also fails without a known
// subcommand: cobra would print help and exit 0, and a misspelt CI line would pass.
func explainUsageErrors(cmd *cobra.Command) {
	if !cmd.Runnable() {
		cmd.Args = cobra.ArbitraryArgs
		cmd.RunE = needSubcommand
	} else if validate := cmd.Args; validate != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if validate(cmd, args) != nil { // each of ours only counts
				return usageError(cmd, fmt.Errorf("got %s, but the usage is: %s", report.Count(len(args), "argument"), cmd.UseLine()))
			}
			return nil
		}
	}
	for _, sub := range cmd.Commands() {
		explainUsageErrors(sub)
	}
}

func needSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return NoCommand(cmd)
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return usageError(cmd, fmt.Errorf("unknown command %q (did you mean %q?)", args[0], near[0]))
	}
	return usageError(cmd, fmt.Errorf("unknown command %q", args[0]))
}

// usageError adds the way to the command's help.
func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nSee '%s --help'.", err, cmd.CommandPath()) //nolint:revive,staticcheck // a whole sentence, never wrapped again
}
