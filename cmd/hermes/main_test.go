package main

import (
	"flag"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hermes-compat/hermes-compat/internal/cli"
	"github.com/hermes-compat/hermes-compat/internal/cli/clitest"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/script")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"hermes":        main,
		"hermes-compat": func() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr)) },
	})
}

// TestScripts runs both commands as a user types them. HERMES_HOME is the
// script's folder "home". It needs python3 and go, and no network.
func TestScripts(t *testing.T) {
	setup := clitest.Setup(t, "../..")
	testscript.Run(t, testscript.Params{
		Dir:                 "../../testdata/script/hermes",
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": clitest.Exits, "cpdir": clitest.CopyDir, "expand": expand, "model": model, "gitserver": gitServer, "await": await,
		},
		Setup: func(env *testscript.Env) error {
			setup(env)
			env.Setenv("HERMES_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("GOPROXY", "off")
			return nil
		},
	})
}

// gitServer is "gitserver DIR TOKEN". It serves the repositories in DIR on loopback to
// those who have the token, and sets $GIT_HOST to its host and port.
func gitServer(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: gitserver DIR TOKEN")
	}
	git, err := exec.LookPath("git")
	ts.Check(err)
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + ts.MkAbs(args[0]), "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != args[1] {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	ts.Defer(server.Close)
	ts.Setenv("GIT_HOST", server.Listener.Addr().String())
}

// expand is "expand FROM TO": it copies a file, with the script's variables filled in.
func expand(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: expand FROM TO")
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}
