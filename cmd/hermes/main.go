// Command hermes is a minimal agent host for Hermes plugins. See docs/agent-host.md.
package main

import (
	"os"

	"github.com/hermes-compat/hermes-compat/internal/cli/hostcli"
)

func main() {
	os.Exit(hostcli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
