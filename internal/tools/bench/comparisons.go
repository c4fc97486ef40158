package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
)

// comparisons lists what to measure. Copies go into the folder scratch.
func comparisons(c config, scratch string) ([]comparison, error) {
	if c.list {
		return listBesidePython(c, scratch)
	}
	if c.scale {
		return atTenTimes(c, scratch)
	}
	if c.goTree != "" && c.upgrade != "" {
		return besideSed(c, scratch)
	}
	if c.goTree != "" {
		return besideGofmt(c, scratch)
	}
	var list []comparison
	for _, tree := range c.trees {
		onTree, err := checkBesideRuff(c, tree)
		if err != nil {
			return nil, err
		}
		list = append(list, onTree)
		if c.older != "" {
			gen := command{"manifest gen", []string{c.binary, "manifest", "gen", "--language", "python", c.older, tree}}
			plain := command{"plain check", onTree.ours.args}
			list = append(list, comparison{title: "gen from " + c.older + " to " + tree, ours: gen, peer: plain, runs: c.runs})
		}
		if checkout.Is(tree) {
			withHost := command{"with --host", []string{c.binary, "check", "--host", tree, c.plugin}}
			plain := command{"plain check of the host", onTree.ours.args}
			list = append(list, comparison{title: "check " + c.plugin + " against " + tree, ours: withHost, peer: plain, runs: c.runs})
			if c.ty != "" {
				ty := command{"ty", []string{c.ty, "check", "--project", c.plugin, "--extra-search-path", tree, c.plugin}}
				list = append(list, comparison{title: "the same beside ty", ours: withHost, peer: ty, runs: c.runs})
			}
		}
	}
	var errOurs, errPeer error
	c.binary, errOurs = install(c.binary, scratch)
	c.ruff, errPeer = install(c.ruff, scratch)
	if err := errors.Join(errOurs, errPeer); err != nil {
		return nil, err
	}
	startUp, err := checkBesideRuff(c, c.plugin)
	if err != nil {
		return nil, err
	}
	startUp.runs, startUp.wallOnly = c.fastRuns, true
	return append(list, startUp), nil
}

// checkBesideRuff compares a full check with ruff looking for one banned name.
// Ruff gets none of the tree's settings and skips just what we skip. If it
// would still read another number of files, there is no comparison.
func checkBesideRuff(c config, tree string) (comparison, error) {
	ours := command{"hermes-compat", []string{c.binary, "check", "--host", "none", tree}}
	files, excludes, err := scope(ours)
	if err != nil {
		return comparison{}, err
	}
	ruff := command{"ruff", []string{
		c.ruff, "check", "--no-cache", "--select", "TID251",
		"--isolated", "--no-respect-gitignore", "--output-format", "concise", "--target-version", "py314",
		"--config", `include = ["*.py", "*.pyi"]`,
		"--config", "exclude = [" + strings.Join(excludes, ", ") + "]",
		"--config", `lint.flake8-tidy-imports.banned-api = {"tools.approval.set_current_session_key" = {msg = "moved"}}`,
		tree,
	}}
	listing, err := ruff.output("--show-files")
	if err != nil {
		return comparison{}, err
	}
	if n := bytes.Count(listing, []byte("\n")); n != files {
		return comparison{}, fmt.Errorf("%s: hermes-compat reads %d files and ruff %d, so they cannot be compared", tree, files, n)
	}
	return comparison{title: fmt.Sprintf("check %s: %d files", tree, files), ours: ours, peer: ruff, runs: c.runs}, nil
}

// scope asks a check how many files it reads, and returns what it skips as quoted patterns.
func scope(check command) (files int, excludes []string, err error) {
	output, err := check.output("--format", "json")
	if err != nil {
		return 0, nil, err
	}
	var report struct {
		Files   int
		Skipped []struct{ Path string }
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return 0, nil, fmt.Errorf("reading the report of %s: %w", check.name, err)
	}
	for _, skipped := range report.Skipped {
		path, err := filepath.Abs(skipped.Path)
		if err != nil {
			return 0, nil, err
		}
		excludes = append(excludes, strconv.Quote(filepath.ToSlash(path)))
	}
	return report.Files, excludes, nil
}
