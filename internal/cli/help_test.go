package cli

import (
	"io"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/cli/clitest"
)

func TestEveryCommandHasHelpWithExamples(t *testing.T) {
	root := newRootCommand(&app{stdout: io.Discard, stderr: io.Discard}, nil)
	setUpUsage(root)
	clitest.CheckHelp(t, root)
}

func TestACommandIsBuiltAlone(t *testing.T) {
	app := &app{stdout: io.Discard, stderr: io.Discard}
	for _, cmd := range newRootCommand(app, nil).Commands() {
		if alone := newRootCommand(app, []string{cmd.Name()}).Commands(); len(alone) != 1 || alone[0].Name() != cmd.Name() {
			t.Errorf("%s: %d commands were built", cmd.Name(), len(alone))
		}
	}
}
