//go:build unix

package home

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

// After "sudo hermes plugins enable", the user's own Hermes must still be able to read its private config.yaml.
func TestEditKeepsTheOwner(t *testing.T) {
	const user = 12345
	h := Home{Dir: t.TempDir()}
	if err := os.WriteFile(h.ConfigFile(), []byte("model: x\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chown(h.ConfigFile(), user, user); err != nil {
		t.Skip("needs the right to give a file away:", err)
	}
	if changed, err := h.Enable("a"); !changed || err != nil {
		t.Fatal(changed, err)
	}
	var info syscall.Stat_t
	if err := syscall.Stat(h.ConfigFile(), &info); err != nil || info.Uid != user || info.Gid != user {
		t.Errorf("the owner is now %d:%d, %v", info.Uid, info.Gid, err)
	}
}

func TestEditLeavesADanglingLink(t *testing.T) {
	h := Home{Dir: t.TempDir()}
	if err := os.Symlink("dotfiles/config.yaml", h.ConfigFile()); err != nil {
		t.Fatal(err)
	}
	if _, err := h.Enable("a"); err == nil || !strings.Contains(err.Error(), "link to dotfiles/config.yaml") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Readlink(h.ConfigFile()); err != nil {
		t.Error("the link is gone:", err)
	}
}
