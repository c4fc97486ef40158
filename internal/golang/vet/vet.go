// Package vet speaks the protocol of "go vet -vettool" and "go fix -fixtool":
// two questions (-V=full and -flags), then one run per package with the path
// of a JSON file that describes it.
//
// It stands in for x/tools's unitchecker, which needs code that type-checks,
// and whose results the go command caches without regard to the manifest or to
// excluded files. The go command caches a run only if it wrote the file
// VetxOutput. This tool never does, so no result is ever stale.
package vet

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/golang/vet/unit"
)

const (
	exitOK       = 0
	exitProblems = 1
	exitFailed   = 2

	// prefixedFlag is how a multichecker spells the manifest flag.
	prefixedFlag = unit.Name + ".manifest"
)

// options are the flags of one run.
type options struct {
	manifests       unit.Manifests
	json, fix, diff bool
}

// Main serves the go command, and returns the exit code. If the arguments
// after the program name are not the go command's, it does nothing and handled
// is false.
func Main(args []string, stdout, stderr io.Writer) (code int, handled bool) {
	var err error
	switch {
	case len(args) == 1 && args[0] == "-V=full":
		// The answer is only ever a cache key.
		_, err = fmt.Fprintln(stdout, "hermes-compat version uncached")
	case len(args) == 1 && args[0] == "-flags":
		err = describeFlags(stdout)
	default:
		opts, path, ok := parse(args)
		if !ok {
			return 0, false
		}
		code, err = run(opts, path, stdout, stderr)
	}
	if err != nil {
		for line := range strings.SplitSeq("hermes-compat: "+err.Error(), "\n") {
			fmt.Fprintln(stderr, report.Escape(line))
		}
		return exitFailed, true
	}
	return code, true
}

// parse accepts only our flags followed by one .cfg file, so that no command
// line with a subcommand in it is taken for the go command's.
func parse(args []string) (opts options, path string, ok bool) {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Var(&opts.manifests, "manifest", "")
	flags.Var(&opts.manifests, prefixedFlag, "")
	flags.BoolVar(&opts.json, "json", false, "")
	flags.BoolVar(&opts.fix, "fix", false, "")
	flags.BoolVar(&opts.diff, "diff", false, "")
	ok = flags.Parse(args) == nil && flags.NArg() == 1 && strings.HasSuffix(flags.Arg(0), ".cfg")
	return opts, flags.Arg(0), ok
}

// describeFlags lists the flags that the go command is to pass on. It adds
// -fix and -diff by itself, from Go 1.26; unlisted, older ones refuse them.
func describeFlags(w io.Writer) error {
	return json.NewEncoder(w).Encode([]struct {
		Name  string
		Bool  bool
		Usage string
	}{
		{"manifest", false, unit.ManifestUsage},
		{prefixedFlag, false, "the same as -manifest"},
		{"json", true, "print diagnostics and fixes as JSON"},
	})
}
