// Command hermes-compat finds and fixes the imports of a Hermes plugin that
// point at moved code. See docs/commands.md.
package main

import (
	"os"

	"github.com/hermes-compat/hermes-compat/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
}
