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

// besideSed compares upgrade with what people do without it. Each side gets a fresh copy of the tree for each run.
func besideSed(c config, scratch string) ([]comparison, error) {
	const script = `cd "$1" && find . -name '*.go' -exec sed -i "s#\"$2\([\"/]\)#\"${3%@*}\1#" {} + && go get "$3" || exit 2; go vet ./...`
	if c.from == "" {
		return nil, errors.New("-upgrade needs -from")
	}
	ours, theirs, state := filepath.Join(scratch, "ours"), filepath.Join(scratch, "theirs"), filepath.Join(scratch, "state")
	refresh := func() (err error) {
		for _, tree := range []string{ours, theirs} {
			err = errors.Join(err, os.RemoveAll(tree), os.CopyFS(tree, os.DirFS(c.goTree)))
		}
		return errors.Join(err, os.RemoveAll(state))
	}
	return []comparison{{
		title: fmt.Sprintf("upgrade %s to %s", c.goTree, c.upgrade), runs: c.runs, prepare: refresh, wallOnly: true,
		ours: command{"hermes-compat", []string{c.binary, "upgrade", c.upgrade, "--from", c.from, ours}},
		peer: command{"sed, get, vet", []string{"sh", "-c", script, "sh", theirs, c.from, c.upgrade}},
	}}, os.Setenv("XDG_STATE_HOME", state)
}
