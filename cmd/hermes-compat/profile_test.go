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

// BenchmarkCheck runs a whole check in this process, for -cpuprofile and -memprofile.
func BenchmarkCheck(b *testing.B) {
	for b.Loop() {
		if code := cli.Main([]string{"check", "--host", *host, *tree}, io.Discard, io.Discard); code > 1 {
			b.Fatalf("%s could not be checked", *tree)
		}
	}
}
