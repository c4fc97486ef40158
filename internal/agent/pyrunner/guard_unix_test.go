//go:build unix

package pyrunner

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// attempts loads a plugin on trial that must be refused each statement, and returns what was reported.
func attempts(t *testing.T, setup, statements string, env ...string) string {
	t.Helper()
	source := raises + setup + "\ndef register(ctx): pass\n"
	for statement := range strings.Lines(strings.TrimSpace(statements)) {
		source += fmt.Sprintf("raises(PermissionError, exec, %q, globals())\n", strings.TrimSpace(statement))
	}
	return strings.Join(loaded(t, source, onTrial, func(p *plugin) { p.env = env }).Blocked, "\n")
}

func snapshot(t *testing.T, dir string) (entries []string) {
	t.Helper()
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			entries = append(entries, fmt.Sprint(path, info.Mode(), info.Size(), info.ModTime()))
		}
		return err
	}))
	return entries
}

func TestTrialBlocksChangesOutside(t *testing.T) {
	outside := files{"file": "precious", "folder/inner": "precious"}.write(t, tempDir(t))
	before := snapshot(t, outside)
	blocked := attempts(t, `
import os, pathlib, shutil, sqlite3
out = os.environ["OUT"]
os.symlink(out, "link")
os.symlink(out + "/file", "file-link")
os.symlink(out + "/new", "dangling")
open("mine", "w").close()
folder, reader = os.open(out, os.O_RDONLY), os.open(out + "/file", os.O_RDONLY)
`, `
		open(out + "/file", "a")
		open(os.fsencode(out + "/file"), "r+b")
		open(os.path.relpath(out) + "/new", "x")
		open(os.getcwd() + "-neighbour", "w")
		pathlib.Path("link/new").write_text("")
		open("file-link", "w")
		open("dangling", "w")
		os.open("new", os.O_CREAT, dir_fd=folder)
		os.remove("link/file")
		os.remove("file", dir_fd=folder)
		shutil.rmtree(out + "/folder")
		os.rename(out + "/file", "taken")
		os.replace("mine", out + "/file")
		shutil.copy("mine", out)
		os.makedirs(out + "/a/b")
		os.link(out + "/file", "hard")
		os.symlink("mine", out + "/new")
		os.mkfifo(out + "/new")
		os.truncate("file-link", 0)
		os.chmod(reader, 0)
		os.utime(out + "/file")
		sqlite3.connect(out + "/new")
		sqlite3.connect(pathlib.Path("link/new"))
		sqlite3.connect(f"file://{out}/n%65w?mode=rwc", uri=True)
	`, "OUT="+outside)
	contains(t, blocked, "writing "+outside+"/file", "deleting "+outside+"/folder/inner", "renaming "+outside+"/file", "opening the database "+outside+"/new")
	equal(t, snapshot(t, outside), before)
}

func TestTrialBlocksTheNetwork(t *testing.T) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	defer func() { _ = listener.Close() }()
	packets, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	defer func() { _ = packets.Close() }()
	blocked := attempts(t, `
import asyncio, http.client, os, socket, _socket
tcp, udp = (("127.0.0.1", int(os.environ[name])) for name in ("TCP", "UDP"))
`, `
		socket.socket().connect(tcp)
		socket.socket().connect_ex(tcp)
		_socket.socket().connect(tcp)
		socket.socket().bind(tcp)
		socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", udp)
		socket.socket(type=socket.SOCK_DGRAM).sendmsg([b"x"], [], 0, udp)
		socket.getaddrinfo(*tcp)
		socket.gethostbyname(tcp[0])
		http.client.HTTPConnection(*tcp).connect()
		asyncio.run(asyncio.open_connection(*tcp))
	`, "TCP="+strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), "UDP="+strconv.Itoa(packets.LocalAddr().(*net.UDPAddr).Port))
	contains(t, blocked, "connecting to "+listener.Addr().String(), "connecting to "+packets.LocalAddr().String(), "listening on", "looking up 127.0.0.1")
	// Whatever was sent is queued by now.
	must(t, listener.SetDeadline(time.Now().Add(50*time.Millisecond)))
	if _, err := listener.Accept(); !os.IsTimeout(err) {
		t.Errorf("a connection arrived: %v", err)
	}
}

func TestTrialBlocksChildProcesses(t *testing.T) {
	blocked := attempts(t, `
import multiprocessing, os, subprocess, sys
argv = [sys.executable, "-c", "pass"]
`, `
		subprocess.run(argv)
		os.system("exit 0")
		os.popen("exit 0")
		os.fork()
		os.posix_spawn(argv[0], argv, {})
		os.execv(argv[0], argv)
		multiprocessing.get_context("spawn").Process(target=int).start()
	`)
	contains(t, blocked, "running "+shared.python.path, "running a shell command", "starting a child process")
}

func TestTrialAllowsWorkInside(t *testing.T) {
	outside := files{"file": "text"}.write(t, tempDir(t))
	p := loaded(t, `
import asyncio, os, shutil, socket, sqlite3, tempfile
def register(ctx):
    out = os.environ["OUT"]
    os.makedirs(out, exist_ok=True)
    os.makedirs("a/b")
    shutil.copy2(out + "/file", "a/b")
    os.symlink(out, "a/link")
    os.rename("a/link", "a/moved")
    sqlite3.connect("a/db").execute("create table t(x)")
    sqlite3.connect(":memory:")
    assert shutil.rmtree.avoids_symlink_attacks
    shutil.rmtree("a")
    tempfile.TemporaryFile().write(b"x")
    open(os.devnull, "w").write("x")
    socket.socket().bind(("127.0.0.1", 0))
    asyncio.run(asyncio.sleep(0))
`, onTrial, func(p *plugin) { p.env = []string{"OUT=" + outside} })
	equal(t, p.Blocked, nil)
}
