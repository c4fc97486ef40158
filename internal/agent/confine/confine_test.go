package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// TestMain plays the confined process, which prints each attempt that was not refused.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "attempt" {
		os.Exit(m.Run())
	}
	file, tcp, udp := os.Args[2], os.Args[3], os.Args[4]
	second := func(_ any, err error) error { return err }
	send := func() error {
		conn, err := net.ListenPacket("udp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		to, _ := net.ResolveUDPAddr("udp", udp)
		return second(conn.WriteTo([]byte("x"), to))
	}
	parent, _ := os.FindProcess(os.Getppid())
	for _, a := range []struct {
		name string
		err  error
	}{
		{"inside", errors.Join(os.Mkdir("d", 0o700), os.WriteFile("f", nil, 0o600), os.Rename("f", "d/f"), os.WriteFile(os.DevNull, nil, 0))},
		{"read", second(os.ReadFile(file))},
		{"chmod", os.Chmod(file, 0o600)},
		{"signal", parent.Signal(syscall.Signal(0))},
		{"write", os.WriteFile(file, nil, 0o600)},
		{"truncate", os.Truncate(file, 0)},
		{"create", os.Mkdir(file+".d", 0o700)},
		{"remove", os.Remove(file)},
		{"connect", second(net.Dial("tcp", tcp))},
		{"listen", second(net.Listen("tcp", "127.0.0.1:0"))},
		{"send", send()},
		{"run", exec.Command(os.Args[0], "-test.run=^$").Run()},
	} {
		if a.err == nil {
			fmt.Print(a.name, " ")
		} else if !errors.Is(a.err, fs.ErrPermission) {
			fmt.Print(a.err, " ")
		}
	}
}

func TestStart(t *testing.T) {
	if !Available() {
		t.Skip("this system cannot confine a process")
	}
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer tcp.Close()
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer udp.Close()
	for selfGuarded, want := range map[bool]string{false: "inside read ", true: "inside read chmod signal "} {
		file := filepath.Join(t.TempDir(), "notes")
		if err := os.WriteFile(file, []byte("mine"), 0o600); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		cmd := exec.Command(os.Args[0], "attempt", file, tcp.Addr().String(), udp.LocalAddr().String())
		cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &out, &out
		if err := (Rules{Folder: cmd.Dir, SelfGuarded: selfGuarded}).Start(cmd); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Wait(); err != nil || out.String() != want {
			t.Errorf("SelfGuarded %v allowed %q (%v), want %q", selfGuarded, out.String(), err, want)
		}
		// The rules must not stay with the process that set them.
		if err := os.Remove(file); err != nil {
			t.Error(err)
		}
	}
}
