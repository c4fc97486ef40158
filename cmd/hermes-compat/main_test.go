package main

import (
	"flag"
	"fmt"
	"path/filepath"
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
	setup := clitest.Setup(t, "../..")
	testscript.Run(t, testscript.Params{
		Dir:                 "../../testdata/script/hermes-compat",
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": clitest.Exits, "cpdir": clitest.CopyDir, "goproxy": clitest.GoProxy},
		Condition: func(name string) (bool, error) {
			if name != "confine" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return confine.Available(), nil
		},
		Setup: func(env *testscript.Env) error {
			setup(env)
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			env.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(env.WorkDir))
			return nil
		},
	})
}
