package hostcli

import (
	"io"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/cli"
	"github.com/hermes-compat/hermes-compat/internal/cli/clitest"
)

func TestEveryCommandHasHelpWithExamples(t *testing.T) {
	root := newRootCommand(&app{stdout: io.Discard, stderr: io.Discard})
	if code := cli.Execute(root, []string{"--help"}, io.Discard, io.Discard); code != 0 { // adds help and completion
		t.Fatalf("--help exits %d", code)
	}
	clitest.CheckHelp(t, root)
}
