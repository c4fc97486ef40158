package clitest

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hermes-compat/hermes-compat/internal/base/testenv"
)

// Setup returns what gives each script a home of its own, and with it its own backups, and sets $PYTHON and $REPO.
// The scripts share their caches: otherwise each would compile Go's standard library and the Python runner again.
func Setup(t *testing.T, repo string) func(*testscript.Env) {
	t.Helper()
	var shared map[string]string
	goEnv, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE").Output()
	if err == nil {
		err = json.Unmarshal(goEnv, &shared)
	}
	if err != nil {
		t.Fatalf("the tests need the go command: %v", err)
	}
	if shared["REPO"], err = filepath.Abs(repo); err != nil {
		t.Fatal(err)
	}
	shared["PYTHON"], shared["PATH"] = testenv.Python(t), testenv.PathWithPython(t)
	shared["XDG_CACHE_HOME"] = t.TempDir()
	// Under the race detector, every command would wait a second before it ends.
	shared["GORACE"] = "atexit_sleep_ms=0"
	return func(env *testscript.Env) {
		home := t.TempDir()
		env.Setenv("HOME", home)
		env.Setenv("XDG_STATE_HOME", filepath.Join(home, "state"))
		for name, value := range shared {
			env.Setenv(name, value)
		}
	}
}
