package main

import (
	"flag"
	"io"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/cli"
)

var (
	tree = flag.String("tree", "../../examples", "the folder that BenchmarkCheck checks")
	host = flag.String("host", "none", "the host that it checks against")
)

// BenchmarkCheck is the work from which release.pgo is recorded; see docs/releasing.md.
func BenchmarkCheck(b *testing.B) {
	for b.Loop() {
		if code := cli.Main([]string{"check", "--host", *host, *tree}, io.Discard, io.Discard); code > 1 {
			b.Fatalf("%s could not be checked", *tree)
		}
	}
}
