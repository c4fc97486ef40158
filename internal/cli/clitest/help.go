package clitest

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// CheckHelp fails unless cmd and each visible command below it has a summary and an
// example of itself, and the examples of this program name only commands and flags that exist.
func CheckHelp(t *testing.T, cmd *cobra.Command) {
	t.Helper()
	if cmd.Hidden {
		return
	}
	root, path := cmd.Root(), cmd.CommandPath()
	shown := false
	for line := range strings.Lines(cmd.Example) {
		_, call, ok := strings.Cut(line, root.Name()+" ")
		if !ok {
			t.Errorf("%s: the example %q does not run %s", path, line, root.Name())
			continue
		}
		if end := strings.IndexAny(call, "|<>);"); end >= 0 {
			call = call[:end]
		}
		target, words, err := root.Find(strings.Fields(call))
		if err == nil {
			err = target.ParseFlags(words)
		}
		if err != nil {
			t.Errorf("%s: the example %q: %v", path, line, err)
		} else if target.HasSubCommands() {
			t.Errorf("%s: the example %q names no command", path, line)
		}
		shown = shown || strings.HasPrefix(target.CommandPath(), path)
	}
	if cmd.Short == "" || !shown {
		t.Errorf("%s lacks a summary or an example of itself", path)
	}
	for _, sub := range cmd.Commands() {
		CheckHelp(t, sub)
	}
}
