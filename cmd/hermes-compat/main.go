// Command hermes-compat finds and fixes the imports of a Hermes plugin that
// point at moved code. See docs/commands.md. It is also a tool for go vet and
// go fix; see docs/go.md.
package main

import (
	"os"

	"github.com/hermes-compat/hermes-compat/internal/cli"
	"github.com/hermes-compat/hermes-compat/internal/golang/vet"
)

func main() {
	if code, handled := vet.Main(os.Args[1:], os.Stdout, os.Stderr); handled {
		os.Exit(code)
	}
	os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
}
