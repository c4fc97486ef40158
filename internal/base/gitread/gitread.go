// Package gitread runs git to read a repository that is not ours.
package gitread

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Command returns a git command for the repository at dir. The repository's own
// settings cannot make it run a program, and it never reaches the network.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	settings := []string{"-C", dir, "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	cmd.Env = append(Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	cmd.WaitDelay = time.Second
	return cmd
}

// Environ returns the environment without the variables that, in a git hook, name the hook's repository and would beat -C.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		key, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE"}, key)
	})
}
