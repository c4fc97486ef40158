package cli

import (
	"io"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/clitest"
)

func TestEveryCommandHasHelpWithExamples(t *testing.T) {
	root := newRootCommand(&app{stdout: io.Discard, stderr: io.Discard}, nil)
	setUpUsage(root)
	clitest.CheckHelp(t, root)
}
