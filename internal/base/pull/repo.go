// Package pull fast-forwards a git checkout that has changes of its own, and can take that back.
//
// Nothing is touched until the new version is fetched and every change has been merged with it in memory.
// A journal in the .git folder then holds the old state until the caller is done.
package pull

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/gitread"
	"github.com/hermes-compat/hermes-compat/internal/base/secret"
)

// fetchLimit ends a fetch from a server that does not answer.
const fetchLimit = 2 * time.Minute

// Repo is a git checkout.
type Repo struct {
	// Top is its folder, with links resolved.
	Top    string
	gitDir string
}

// A Refusal says why there was no update, and ends by introducing a git command that helps.
type Refusal struct {
	Reason  string
	Command []string
}

func (r *Refusal) Error() string { return r.Reason }

func (r *Repo) refuse(reason string, args ...string) error {
	return &Refusal{reason, append([]string{"git", "-C", filepath.ToSlash(r.Top)}, args...)}
}

// Find returns the checkout that holds the absolute path dir, or nil. It does not run git.
func Find(dir string) *Repo {
	for dir = disk.Resolved(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		gitDir := filepath.Join(dir, ".git")
		if link, err := os.ReadFile(gitDir); err == nil { // a submodule, or a further work tree
			if gitDir = strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")); !filepath.IsAbs(gitDir) {
				gitDir = filepath.Join(dir, gitDir)
			}
		}
		if disk.IsDir(gitDir) {
			return &Repo{dir, gitDir}
		}
	}
	return nil
}

// Lock keeps other updates out until unlock is called.
func (r *Repo) Lock() (unlock func(), err error) {
	lock := flock.New(filepath.Join(r.gitDir, "hermes-compat-update.lock"))
	if free, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("%s cannot be written: %w; run this as the user who owns it", r.gitDir, disk.Cause(err))
	} else if !free {
		return nil, errors.New("another update of it is running; wait for that to end")
	}
	unlock = func() { _ = lock.Unlock() } // the end of the process releases it too
	if theirs := filepath.Join(r.gitDir, "index.lock"); disk.IsFile(theirs) {
		unlock()
		return nil, fmt.Errorf("git is at work there, or was cut short; if no git is running, delete %s and try again", theirs)
	}
	return unlock, nil
}

// Fetch returns the commit that is checked out, and the one to go to. They are equal if there is nothing new.
// dir is a folder that the checkout must track.
func (r *Repo) Fetch(ctx context.Context, dir string) (from, to string, err error) {
	if tracked, err := r.git(ctx, nil, "--literal-pathspecs", "ls-files", "--", dir); err != nil {
		return "", "", err
	} else if len(tracked) == 0 {
		return "", "", fmt.Errorf("its files are not part of the git checkout %s; install the new version as you installed this one", r.Top)
	}
	for _, mark := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"} {
		if _, err := os.Stat(filepath.Join(r.gitDir, mark)); err == nil {
			return "", "", r.refuse("git is in the middle of a merge or rebase there. This says how to finish it:", "status")
		}
	}
	branch := r.ask("symbolic-ref", "--quiet", "--short", "HEAD")
	if branch == "" {
		return "", "", r.refuse(`it is pinned to one version (a "detached HEAD"). To follow its author again, "git switch" to one of these branches:`, "branch", "--all")
	}
	remote := r.ask("config", "branch."+branch+".remote")
	if remote == "" {
		return "", "", r.refuse("its branch "+branch+` follows no source of updates. "git switch" to one that does:`, "branch", "-vv")
	}
	limited, cancel := context.WithTimeoutCause(ctx, fetchLimit, errors.New("it took too long"))
	defer cancel()
	if _, err := r.git(limited, nil, "fetch", "--quiet", "--no-recurse-submodules", "--", remote); ctx.Err() != nil {
		return "", "", ctx.Err()
	} else if err != nil {
		var secrets secret.Masker
		secrets.AddVariable("", r.ask("ls-remote", "--get-url", "--", remote))
		return "", "", r.refuse("the new version could not be fetched ("+secrets.Mask(cmp.Or(context.Cause(limited), err).Error())+
			"). Check the network and your access, and try again once this works:", "fetch")
	}
	from, to = r.head(), r.ask("rev-parse", "--verify", "--quiet", "@{upstream}")
	if to == "" {
		return "", "", r.refuse("the branch that it follows is gone. \"git switch\" to one of these:", "branch", "--all")
	}
	switch r.ask("merge-base", from, to) {
	case to:
		return from, from, nil
	case from:
		return from, to, nil
	}
	return "", "", r.refuse("it has commits that its author's version lacks, so the two must be joined by hand. This lists them:", "log", "--oneline", "@{upstream}..")
}

func (r *Repo) head() string { return r.ask("rev-parse", "--verify", "--quiet", "HEAD") }

// ask returns git's one-line answer, or "" if it has none.
func (r *Repo) ask(args ...string) string {
	out, err := r.git(context.Background(), nil, args...)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

// git runs the user's git with the user's settings, but lets it ask no question and leave nothing running.
func (r *Repo) git(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", r.Top, "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Env = append(gitread.Environ(), "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never", "GIT_OPTIONAL_LOCKS=0")
	var said strings.Builder
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(input), &said, 2*time.Second
	detach(cmd)
	out, err := cmd.Output()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay): // ssh may keep a connection, and with it our pipe
		return out, nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("git is not installed; install it, and try again")
	}
	return nil, errors.New("git: " + secret.Addresses(cmp.Or(strings.Join(strings.Fields(said.String()), " "), err.Error())))
}

// list returns the records that a git command prints with -z.
func (r *Repo) list(args ...string) ([]string, error) {
	out, err := r.git(context.Background(), nil, args...)
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 }), err
}
