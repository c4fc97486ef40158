// Command hermes-compat finds and fixes the imports of a Hermes plugin that
// point at moved code. See docs/commands.md. It is also a tool for go vet and
// go fix; see docs/go.md.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	_ "github.com/hermes-compat/hermes-compat/internal/base/bigstack"
	"github.com/hermes-compat/hermes-compat/internal/cli"
	"github.com/hermes-compat/hermes-compat/internal/golang/vet"
)

func main() {
	delayCollector()
	if code, handled := vet.Main(os.Args[1:], os.Stdout, os.Stderr); handled {
		os.Exit(code)
	}
	os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
}

// delayCollector has the first collection wait for 32 MB in place of 4. Most runs end before that.
func delayCollector() {
	runtime.AddCleanup(new([32]byte), func(usual int) { debug.SetGCPercent(usual) }, debug.SetGCPercent(800))
}
