//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

const (
	oldImport = "from tools.approval import set_current_session_key\n"
	newImport = "from tools.approval_context import set_current_session_key\n"
)

// A sandbox is a folder with a plugin to fix, in plugin/, and its backups, in state/.
type sandbox struct {
	*testing.T
	dir string
	// old and fixed hold the content of each file of the plugin, by name.
	old, fixed map[string]string
}

func newSandbox(t *testing.T, files int) *sandbox {
	s := &sandbox{T: t, dir: t.TempDir(), old: map[string]string{}, fixed: map[string]string{}}
	s.must(os.Mkdir(s.path("plugin"), 0o755))
	for i := range files {
		name, rest := fmt.Sprintf("m%03d.py", i), strings.Repeat(fmt.Sprintf("# file %d\n", i), 500)
		s.old[name], s.fixed[name] = oldImport+rest, newImport+rest
		s.write("plugin/"+name, s.old[name])
	}
	return s
}

func (s *sandbox) path(name string) string { return filepath.Join(s.dir, name) }

func (s *sandbox) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *sandbox) write(name, text string) { s.must(os.WriteFile(s.path(name), []byte(text), 0o644)) }

func (s *sandbox) read(name string) string {
	text, err := os.ReadFile(s.path(name))
	s.must(err)
	return string(text)
}

// process is a running command. done is closed when it has ended.
type process struct {
	*exec.Cmd
	output bytes.Buffer
	done   chan struct{}
}

func (s *sandbox) start(program string, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(s.Context(), program, args...), done: make(chan struct{})}
	p.Dir, p.Stdout, p.Stderr = s.dir, &p.output, &p.output
	p.Env = append(os.Environ(), "HOME="+s.dir, "XDG_STATE_HOME="+s.path("state"))
	s.must(p.Start())
	go func() {
		_ = p.Wait() // ProcessState has the outcome
		close(p.done)
	}()
	return p
}

func (s *sandbox) fix() *process  { return s.start("hermes-compat", "fix", "--host=none", "plugin") }
func (s *sandbox) undo() *process { return s.start("hermes-compat", "undo", "plugin") }

// ends waits for p, and checks its exit code and a part of its output.
func (s *sandbox) ends(p *process, code int, says string) {
	s.Helper()
	if <-p.done; p.ProcessState.ExitCode() != code || !strings.Contains(p.output.String(), says) {
		s.Fatalf("%v: %v, want exit code %d and %q:\n%s", p.Args, p.ProcessState, code, says, &p.output)
	}
}

// holds checks that the plugin has these files and no others, and that no run is marked as unfinished.
func (s *sandbox) holds(want map[string]string) {
	s.Helper()
	entries, err := os.ReadDir(s.path("plugin"))
	s.must(err)
	for _, entry := range entries {
		if text, ok := want[entry.Name()]; !ok || text != s.read("plugin/"+entry.Name()) {
			s.Fatalf("%s is left over, or has the wrong content", entry.Name())
		}
	}
	if len(entries) != len(want) || s.exists("state/hermes-compat/backups/*.*") {
		s.Fatalf("%d files of %d are there, or a mark is left", len(entries), len(want))
	}
}

func (s *sandbox) exists(pattern string) bool {
	found, err := filepath.Glob(s.path(pattern))
	s.must(err)
	return len(found) > 0
}

// until returns when the condition holds or the process has ended.
func (p *process) until(condition func() bool) {
	for !condition() {
		select {
		case <-p.done:
			return
		default:
		}
	}
}

// TestKilled kills fix as soon as it is seen at each stage. What must hold does not depend on how far it got.
func TestKilled(t *testing.T) {
	for stage, reached := range map[string]func(*sandbox) bool{
		"backing up": func(s *sandbox) bool { return s.exists("state/hermes-compat/backups/*.writing") },
		"staging":    func(s *sandbox) bool { return s.exists("plugin/.*.tmp") },
		"renaming":   func(s *sandbox) bool { return strings.HasPrefix(s.read("plugin/m000.py"), newImport) },
	} {
		t.Run(stage, func(t *testing.T) {
			s := newSandbox(t, 100)
			p := s.fix()
			p.until(func() bool { return reached(s) })
			if err := p.Process.Kill(); !errors.Is(err, os.ErrProcessDone) {
				s.must(err)
			}
			<-p.done
			for name := range s.old {
				if text := s.read("plugin/" + name); text != s.old[name] && text != s.fixed[name] {
					t.Fatalf("%s is neither old nor new", name)
				}
			}
			s.ends(s.fix(), 0, "")
			s.holds(s.fixed)
			s.ends(s.undo(), 0, "")
			s.holds(s.old)
		})
	}
}

func TestTwoAtOnce(t *testing.T) {
	s := newSandbox(t, 20)
	first, second := s.fix(), s.fix()
	s.ends(first, 0, "")
	s.ends(second, 0, "")
	s.holds(s.fixed)
	s.ends(s.undo(), 0, "")
	s.holds(s.old)
}

// TestEditedDuringRun holds the lock of the backups, which keeps fix between reading and writing.
func TestEditedDuringRun(t *testing.T) {
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		t.Skip("only /proc shows that a process has come to the lock")
	}
	s := newSandbox(t, 2)
	s.must(os.MkdirAll(s.path("state/hermes-compat/backups"), 0o700))
	lock := flock.New(s.path("state/hermes-compat/backups/lock"))
	s.must(lock.Lock())
	p := s.fix()
	p.until(func() bool {
		open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.Process.Pid))
		for _, fd := range open {
			if target, _ := os.Readlink(fd); strings.HasSuffix(target, "backups/lock") {
				return true
			}
		}
		return false
	})
	edited := s.old["m000.py"] + "mine = 1\n"
	s.write("plugin/m000.py", edited)
	s.must(lock.Unlock())
	s.ends(p, 2, "has changed since it was read")
	s.holds(map[string]string{"m000.py": edited, "m001.py": s.fixed["m001.py"]})
	s.ends(s.fix(), 0, "")
	s.holds(map[string]string{"m000.py": s.fixed["m000.py"] + "mine = 1\n", "m001.py": s.fixed["m001.py"]})
}

// TestNoRoom limits the size of files, which fails a write as a full disk does.
func TestNoRoom(t *testing.T) {
	s := newSandbox(t, 3)
	s.ends(s.start("sh", "-c", "ulimit -f 2 && exec hermes-compat fix --host=none plugin"), 2, "no file was changed")
	s.holds(s.old)
	s.ends(s.fix(), 0, "")
	s.holds(s.fixed)
}

func TestReadOnly(t *testing.T) {
	s := newSandbox(t, 2)
	s.must(os.Chmod(s.path("plugin/m000.py"), 0o444))
	s.ends(s.fix(), 2, "read-only")
	s.holds(map[string]string{"m000.py": s.old["m000.py"], "m001.py": s.fixed["m001.py"]})
	s.ends(s.undo(), 0, "")
	s.holds(s.old)
}

func TestLinksLeadNoWriteOutside(t *testing.T) {
	s := newSandbox(t, 1)
	s.must(os.Mkdir(s.path("outside"), 0o755))
	s.write("outside/m000.py", oldImport)
	s.must(os.Symlink("../outside/m000.py", s.path("plugin/file.py")))
	s.must(os.Symlink("../outside", s.path("plugin/folder")))
	<-s.fix().done
	s.must(os.Remove(s.path("plugin/folder")))
	want := maps.Clone(s.fixed)
	want["file.py"] = oldImport
	s.holds(want)

	// Nor does undo follow a link that has since taken the place of a file.
	s.write("outside/m000.py", s.fixed["m000.py"])
	s.must(os.Remove(s.path("plugin/m000.py")))
	s.must(os.Symlink("../outside/m000.py", s.path("plugin/m000.py")))
	s.ends(s.undo(), 1, "m000.py")
	if s.read("outside/m000.py") != s.fixed["m000.py"] {
		t.Fatal("undo wrote through a link")
	}
}
