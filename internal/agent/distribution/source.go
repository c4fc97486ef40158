package distribution

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/base/secret"
)

const tokenAdvice = "if the repository needs a token, give it to git's credential helper (see 'git help credentials')"

// fetch returns the folder that holds the source, which is cloneTo for a repository,
// and the form of the source that finds it again from any working directory.
func fetch(ctx context.Context, source, cloneTo string) (dir, recorded string, err error) {
	source = strings.TrimSpace(source)
	switch {
	case source == "" || source[0] == '-':
		return "", "", fmt.Errorf("%q is not a source; name a git URL or a folder, such as ./NAME", source)
	case strings.HasPrefix(source, "github.com/") && strings.Count(strings.TrimSuffix(source, "/"), "/") == 2:
		return cloneTo, source, clone(ctx, "https://"+strings.TrimSuffix(source, "/"), cloneTo)
	case slices.ContainsFunc([]string{"git@", "ssh://", "git://", "http://", "https://", "file://"},
		func(prefix string) bool { return strings.HasPrefix(source, prefix) }):
		return cloneTo, source, clone(ctx, source, cloneTo)
	}
	dir = source
	if user, err := os.UserHomeDir(); err == nil && strings.HasPrefix(source, "~/") {
		dir = filepath.Join(user, source[2:])
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", "", err
	}
	info, err := os.Stat(dir)
	switch repository := strings.HasSuffix(strings.TrimSuffix(source, "/"), ".git"); {
	case repository && err == nil:
		return cloneTo, dir, clone(ctx, dir, cloneTo)
	case repository:
		return cloneTo, source, clone(ctx, source, cloneTo)
	case err != nil || !info.IsDir():
		return "", "", fmt.Errorf("cannot resolve distribution source %q; name a git URL or a folder that holds %s", source, manifestFile)
	}
	resolved, err := filepath.EvalSymlinks(dir)
	return resolved, dir, err
}

func clone(ctx context.Context, address, dir string) error {
	// An ext:: address is a command. Without core.symlinks, a link would pass for a small file.
	git := exec.CommandContext(ctx, "git", "-c", "protocol.ext.allow=never", "-c", "core.symlinks=true",
		"clone", "--quiet", "--depth", "1", "--", address, dir)
	git.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never")
	git.WaitDelay = time.Second
	output, err := git.CombinedOutput()
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("git is required for git-URL installs; install it, or name a folder")
	} else if err != nil {
		var secrets secret.Masker
		secrets.AddVariable("", address)
		said := secrets.Mask(strings.Join(strings.Fields(string(output)), " "))
		if strings.HasPrefix(address, "http") && bareAddresses(address) == address {
			said += "; " + tokenAdvice
		}
		return fmt.Errorf("git clone failed (%w): %s", err, said)
	}
	return os.RemoveAll(filepath.Join(dir, ".git")) // it has the address, with any token
}

// list returns the slash-separated names of the files in dir, apart from git's own.
// A link or special file is an error even where it would not be copied.
func list(ctx context.Context, dir string) (names []string, err error) {
	err = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == dir {
			return err
		}
		name, err := filepath.Rel(dir, file)
		switch name = filepath.ToSlash(name); {
		case err != nil:
			return err
		case entry.Type()&fs.ModeSymlink != 0:
			return fmt.Errorf("profile distributions cannot contain symlinks: %s", name)
		case !entry.IsDir() && !entry.Type().IsRegular():
			return fmt.Errorf("profile distributions cannot contain special files: %s", name)
		case entry.IsDir() && fold(entry.Name()) == ".git":
			return fs.SkipDir
		case !entry.IsDir():
			names = append(names, name)
		}
		return ctx.Err()
	})
	return names, err
}
