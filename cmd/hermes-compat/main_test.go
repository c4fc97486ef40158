package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hermes-compat/hermes-compat/internal/agent/confine"
	"github.com/hermes-compat/hermes-compat/internal/cli/clitest"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/script")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"hermes-compat": main})
}

// TestScripts runs the command as a user types it. Each script has a home of
// its own, and with it its own backups. It needs git and python3.
func TestScripts(t *testing.T) {
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	// A version manager's shim may not work from another home.
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		t.Fatalf("the tests need python3: %v", err)
	}
	// With caches of its own, each script would compile the standard library.
	var caches map[string]string
	goEnv, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE").Output()
	if err == nil {
		err = json.Unmarshal(goEnv, &caches)
	}
	if err != nil {
		t.Fatalf("the tests need the go command: %v", err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "../../testdata/script/hermes-compat",
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": clitest.Exits, "cpdir": clitest.CopyDir},
		Condition: func(name string) (bool, error) {
			if name != "confine" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return confine.Available(), nil
		},
		Setup: func(env *testscript.Env) error {
			home := t.TempDir()
			env.Setenv("HOME", home)
			env.Setenv("XDG_STATE_HOME", filepath.Join(home, "state"))
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			env.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(env.WorkDir))
			env.Setenv("PYTHON", strings.TrimSpace(string(python)))
			env.Setenv("REPO", repo)
			for name, dir := range caches {
				env.Setenv(name, dir)
			}
			return nil
		},
	})
}
