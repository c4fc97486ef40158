// Command bench measures hermes-compat beside a peer tool on the same files.
// Times depend on the machine, so it reports ratios: the two commands take
// turns within one run, and each figure is a median.
//
// Run it from the root of the repository, with ruff on PATH:
//
//	go run ./internal/tools/bench [flags] [TREE...]
//	go run ./internal/tools/bench -go TREE
//	go run ./internal/tools/bench -go TREE -upgrade NEW@VERSION -from OLD
//	go run ./internal/tools/bench -list
//	go run ./internal/tools/bench -scale [TREE...]
//
// To compare something else, add an entry to the list in comparisons.go.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"text/tabwriter"
	"time"
)

// config holds the command line.
type config struct {
	binary, ruff, ty string
	trees            []string
	gofmt, goTree    string
	upgrade, from    string
	plugin, older    string
	python           string
	list, scale      bool
	runs, fastRuns   int
}

func main() {
	var c config
	flag.StringVar(&c.binary, "binary", "", "the hermes-compat to measure (default: build this checkout)")
	flag.StringVar(&c.ruff, "ruff", "ruff", "the ruff to compare with")
	flag.StringVar(&c.ty, "ty", "", "also measure check --host on the plugin beside this `ty`")
	flag.StringVar(&c.plugin, "plugin", "examples/standup-plugin", "a small plugin, for start-up time")
	flag.StringVar(&c.older, "gen-from", "", "also measure manifest gen from this older `tree` to each TREE")
	flag.StringVar(&c.goTree, "go", "", "measure check and fix on this Go `tree`, instead of on Python")
	flag.StringVar(&c.upgrade, "upgrade", "", "with -go, measure the upgrade to this `module@version` beside sed, go get and go vet")
	flag.StringVar(&c.from, "from", "", "the old `module` for -upgrade")
	flag.StringVar(&c.gofmt, "gofmt", "gofmt", "the gofmt to compare with")
	flag.BoolVar(&c.list, "list", false, "measure only plugins list, beside bare starts of Python")
	flag.BoolVar(&c.scale, "scale", false, "measure only how the cost grows with ten times the input")
	flag.StringVar(&c.python, "python", "python3", "the Python for -list")
	flag.IntVar(&c.runs, "runs", 9, "runs of each command on a tree")
	flag.IntVar(&c.fastRuns, "plugin-runs", 101, "runs of each command on the plugin")
	flag.Parse()
	c.trees = flag.Args()
	if err := run(c, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(c config, out io.Writer) error {
	if c.runs < 1 || c.fastRuns < 1 {
		return errors.New("-runs and -plugin-runs must be at least 1")
	}
	if c.goTree != "" && len(c.trees) > 0 {
		return errors.New("-go takes one tree; measure Python trees in a run of their own")
	}
	scratch, err := os.MkdirTemp("", "hermes-compat-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if c.binary == "" {
		if c.binary, err = build(scratch); err != nil {
			return err
		}
	}
	list, err := comparisons(c, scratch)
	if err != nil {
		return err
	}
	for _, cmp := range list {
		ours, peer, err := cmp.measure()
		if err != nil {
			return err
		}
		if err := printTable(out, cmp, ours, peer); err != nil {
			return err
		}
	}
	return nil
}

// build compiles the tool into dir as a release is built, and returns its path.
func build(dir string) (string, error) {
	cmd := exec.Command("go", "build", "-trimpath", "-o", dir, "./cmd/hermes-compat")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build (run this from the root of the repository): %w\n%s", err, output)
	}
	return exec.LookPath(filepath.Join(dir, "hermes-compat"))
}

// install copies a program into dir. How a program came into the file cache changes its
// start-up time by a fifth, so the two sides of a short comparison must come there alike.
func install(program, dir string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", err
	}
	// Reading it whole would raise this program's peak memory, which its children inherit.
	from, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer from.Close()
	to, err := os.OpenFile(filepath.Join(dir, "installed-"+filepath.Base(path)), os.O_CREATE|os.O_WRONLY|os.O_EXCL, 0o700)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(to, from)
	return to.Name(), errors.Join(err, to.Close())
}

func printTable(out io.Writer, c comparison, ours, peer usage) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "%s, median of %d runs\n", c.title, c.runs)
	fmt.Fprintf(table, "\t%s\t%s\tratio\t\n", c.ours.name, c.peer.name)
	row := func(label, unit string, a, b float64) {
		fmt.Fprintf(table, "%s\t%.1f %s\t%.1f %s\t%.2f\t\n", label, a, unit, b, unit, a/b)
	}
	const ms, mb = float64(time.Millisecond), 1e6
	row("wall", "ms", float64(ours.wall)/ms, float64(peer.wall)/ms)
	if !c.wallOnly {
		row("CPU", "ms", float64(ours.cpu)/ms, float64(peer.cpu)/ms)
		if peer.peakBytes > 0 {
			row("peak memory", "MB", float64(ours.peakBytes)/mb, float64(peer.peakBytes)/mb)
		}
	}
	fmt.Fprintln(table)
	return table.Flush()
}
