//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestInterruptedFixFinishesAndSaysSo(t *testing.T) {
	t.Run("folder", func(t *testing.T) { interruptFix(t, ".") })
	t.Run("installed", func(t *testing.T) { interruptFix(t, "--installed") })
}

func interruptFix(t *testing.T, target string) {
	const files = 600
	home, state := t.TempDir(), t.TempDir()
	dir := filepath.Join(home, "plugins", "p")
	if err := os.CopyFS(dir, fstest.MapFS{"plugin.yaml": {Data: []byte("name: p\n")}, "__init__.py": {}}); err != nil {
		t.Fatal(err)
	}
	for i := range files {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint("m", i, ".py")), []byte("from hermes_cli.kanban_db import connect\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var stdout, stderr strings.Builder
	cmd := exec.Command("hermes-compat", "fix", "--host", "none", target)
	cmd.Stdout = &stdout
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "XDG_STATE_HOME="+state, "HERMES_HOME="+home), &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for writing := []string(nil); len(writing) == 0 && len(ended) == 0; {
		writing, _ = filepath.Glob(filepath.Join(state, "hermes-compat", "backups", "*.writing"))
	}
	_ = cmd.Process.Signal(os.Interrupt)
	if err := <-ended; err == nil {
		t.Skip("the fix was over before the signal came")
	}
	if got := stderr.String(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(got, "600 files changed. To take that back: hermes-compat undo .") {
		t.Errorf("%v, and on stderr %q", cmd.ProcessState, got)
	}
	if strings.Contains(stdout.String(), "the failure") {
		t.Error("the report speaks of a failure, though every file was written")
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) != files+2 {
		t.Errorf("the folder has %d files, want %d: %v", len(left), files+2, err)
	}
}
