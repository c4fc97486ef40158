package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// readmePlugin is what the README calls the reader's plugin. The test puts a copy of the example there.
const readmePlugin = "path/to/plugin"

// TestReadme runs the README's commands in their order, with the program that the README installs.
func TestReadme(t *testing.T) {
	const thisSuite = "go test ./..."
	want := map[string]struct {
		code   int
		stdout string
	}{
		"go run ./cmd/hermes-compat fix --diff examples/standup-plugin": {1, "from tools.approval_context import"},
		"CGO_ENABLED=0 go install ./cmd/hermes-compat":                  {0, ""},
		"hermes-compat check path/to/plugin":                            {1, "4 errors found"},
		"hermes-compat fix path/to/plugin":                              {1, "Fixed 3 references"},
		"hermes-compat undo path/to/plugin":                             {0, "board.py: restored"},
		"hermes-compat fix --keep-old path/to/plugin":                   {1, "Fixed 3 references"},
		"hermes-compat plugins compat path/to/plugin":                   {1, "DEFAULT_SPAWN_FAILURE_LIMIT"},
	}
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	shown := shellCommands(t, filepath.Join(repo, "README.md"))
	if !slices.Contains(shown, thisSuite) {
		t.Errorf("the README does not show %q", thisSuite)
	}
	bin, home, work := t.TempDir(), t.TempDir(), t.TempDir()
	if err := os.CopyFS(filepath.Join(work, readmePlugin), os.DirFS(filepath.Join(repo, "examples", "standup-plugin"))); err != nil {
		t.Fatal(err)
	}
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "HERMES_") })
	env = append(env, "GOBIN="+bin, "HERMES_HOME="+home, "XDG_STATE_HOME="+filepath.Join(home, "state"))

	for _, line := range shown {
		if line == thisSuite {
			continue
		}
		expected, known := want[line]
		if !known {
			t.Fatalf("the README shows %q; add its result to this test", line)
		}
		delete(want, line)

		words := strings.Fields(line)
		var extra []string
		for strings.Contains(words[0], "=") {
			extra, words = append(extra, words[0]), words[1:]
		}
		// The go command keeps the user's home, for its caches.
		program, dir := words[0], repo
		if program != "go" {
			program, dir, extra = filepath.Join(bin, program), work, append(extra, "HOME="+home, "PATH="+bin)
		}
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), program, words[1:]...)
		cmd.Dir, cmd.Env, cmd.Stderr = dir, slices.Concat(env, extra), &stderr
		stdout, err := cmd.Output()
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
			t.Fatalf("%s: %v", line, err)
		}
		if code := cmd.ProcessState.ExitCode(); code != expected.code || !strings.Contains(string(stdout), expected.stdout) {
			t.Fatalf("%s: exit code %d, want %d and %q in:\n%s\n%s", line, code, expected.code, expected.stdout, stdout, &stderr)
		}
	}
	for line := range want {
		t.Errorf("the README no longer shows %q", line)
	}
}

// shellCommands returns the lines of a page's sh blocks, without their comments.
func shellCommands(t *testing.T, page string) (commands []string) {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	inside := false
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "```"):
			inside = line == "```sh"
		case inside && line != "":
			commands = append(commands, line)
		}
	}
	return commands
}
