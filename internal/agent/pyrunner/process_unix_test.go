//go:build unix

package pyrunner

import (
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func TestAForkedChildDoesNotSpeak(t *testing.T) {
	p := loaded(t, raises+`
import os
def register(ctx):
    def fork(_):
        if os.fork() == 0:
            raises(RuntimeError, ctx.has_plugin, "friend")
            print("refused")
            return "child"
        os.wait()
        return "parent"
    ctx.register_command("split", fork)
`)
	equal(t, p.call(p.Commands[0].ID, nil, ""), `"parent"`)
	contains(t, p.output(), "refused")
}

func TestClosingStdinEndsTheGroup(t *testing.T) {
	// The pipe reaches its end when the runner and its children have all gone.
	alive, held, err := os.Pipe()
	must(t, err)
	p := loaded(t, `
import subprocess, sys, threading, time
def register(ctx):
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"], pass_fds=[3])
    if sys.platform == "linux":
        subprocess.Popen(["sleep", "120"], pass_fds=[3], start_new_session=True)
    threading.Thread(target=time.sleep, args=[120]).start()
`, func(p *plugin) {
		p.before = func(cmd *exec.Cmd) {
			cmd.SysProcAttr, cmd.ExtraFiles = &syscall.SysProcAttr{Setpgid: true}, []*os.File{held}
			cmd.Env = append(cmd.Environ(), "HERMES_PLUGIN_HOST_MARK="+rand.Text())
		}
	})
	must(t, held.Close())
	must(t, p.conn.Close())
	must(t, alive.SetReadDeadline(time.Now().Add(patience)))
	_, err = io.ReadAll(alive)
	must(t, err)
}

func TestWithoutPython(t *testing.T) {
	old := files{"python3": "#!/bin/sh\nprintf '\\0003\\0008\\000/python\\000\\000'"}.write(t, tempDir(t))
	for _, test := range []struct{ path, override, want string }{
		{tempDir(t), "", "needs Python 3.11 or later, and there is none on PATH"},
		{old, "", "python3 is Python 3.8"},
		{os.Getenv("PATH"), filepath.Join(old, "absent"), "HERMES_PYTHON must name"},
	} {
		t.Setenv("PATH", test.path)
		t.Setenv("HERMES_PYTHON", test.override)
		cmd, failure := New(nil, shared.moves).Command(t.Context())
		if cmd != nil || failure == nil || failure.Stage != "start" {
			t.Fatalf("got %v and %v", cmd, failure)
		}
		contains(t, failure.Message, test.want)
	}
}

func TestAShimIsResolvedOnceAndUserPackagesStay(t *testing.T) {
	dir := tempDir(t)
	files{"shim": "#!/bin/sh\necho ran | tee -a '" + dir + "/runs'\nexec '" + shared.python.path + "' \"$@\""}.write(t, dir)
	t.Setenv("HERMES_PYTHON", filepath.Join(dir, "shim"))
	t.Setenv("HOME", dir)
	t.Setenv("PYTHONUSERBASE", "")
	runner := New(nil, shared.moves)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() { _, _ = runner.Command(t.Context()) })
	}
	all.Wait()
	p := loaded(t, "import site\ndef register(ctx): print(site.getuserbase())", func(p *plugin) { p.runner = runner })
	contains(t, p.output(), dir+"/")
	runs, err := os.ReadFile(filepath.Join(dir, "runs"))
	must(t, err)
	equal(t, string(runs), "ran\n")
}

func TestCache(t *testing.T) {
	temp := tempDir(t)
	files{"file": ""}.write(t, temp)
	t.Setenv("HERMES_PYTHON", shared.python.path)
	t.Setenv("XDG_CACHE_HOME", filepath.Join(temp, "file"))
	t.Setenv("HOME", filepath.Join(temp, "file"))
	t.Setenv("TMPDIR", temp)
	use := func(p *plugin) { p.runner = New(nil, shared.moves) }

	// With no cache folder it falls back to the temporary one, with bytecode.
	loaded(t, "def register(ctx): pass", use)
	compiled, _ := filepath.Glob(filepath.Join(temp, "*", "3.*", "hermes_runner", "__pycache__", "wire.*.pyc"))
	if len(compiled) != 1 {
		t.Fatalf("compiled: %v", compiled)
	}

	// It mends what a cleaner has thinned out.
	code, _, _ := strings.Cut(compiled[0], "/hermes_runner/")
	must(t, os.Remove(filepath.Join(code, "hermes_runner", "wire.py")))
	loaded(t, "def register(ctx): pass", use)

	// It runs no code from a folder that others can write to.
	must(t, os.Chmod(filepath.Dir(code), 0o777))
	if _, failure := New(nil, shared.moves).Command(t.Context()); failure == nil || !strings.Contains(failure.Message, "only you") {
		t.Errorf("got %v", failure)
	}
}
