package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// besideGofmt compares check and fix with "gofmt -l" on the same tree. Fix gets
// a fresh copy for each run, and an empty folder for its backups.
func besideGofmt(c config, scratch string) ([]comparison, error) {
	tree, state := filepath.Join(scratch, "tree"), filepath.Join(scratch, "state")
	if err := os.Setenv("XDG_STATE_HOME", state); err != nil {
		return nil, err
	}
	refresh := func() error {
		return errors.Join(os.RemoveAll(tree), os.RemoveAll(state), os.CopyFS(tree, os.DirFS(c.goTree)))
	}
	if err := refresh(); err != nil {
		return nil, err
	}
	ours := func(verb string) command {
		return command{"hermes-compat", []string{c.binary, verb, "--manifest", "go-std", tree}}
	}
	output, err := ours("fix").output("--format", "json")
	if err != nil {
		return nil, err
	}
	var report struct {
		Files int
		Fixed []struct{}
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return nil, fmt.Errorf("reading the report of fix: %w", err)
	}
	if len(report.Fixed) == 0 {
		return nil, fmt.Errorf("%s: fix has nothing to rewrite there, so its time would mean nothing", c.goTree)
	}
	gofmt := command{"gofmt -l", []string{c.gofmt, "-l", tree}}
	title := fmt.Sprintf("%s: %d files, %d references", c.goTree, report.Files, len(report.Fixed))
	return []comparison{
		{title: "check " + title, ours: ours("check"), peer: gofmt, runs: c.runs},
		{title: "fix " + title, ours: ours("fix"), peer: gofmt, runs: c.runs, prepare: refresh},
	}, refresh()
}
