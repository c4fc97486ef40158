// Package snapshot turns the name of a version into a folder of its source: a
// folder as it is, a git revision, or a Go module@version. It runs none of the
// project's code, and writes nothing into its repository.
package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Snapshot is one version of a project. Its folder is read-only.
type Snapshot struct {
	Dir string
	// Label names the version without a path of this machine.
	Label string
	// Module is the path of the Go module, if the version was named by one.
	Module string

	temporary bool
}

// Open returns the version that spec names: a revision of the repository at
// repo, or if repo is "", a folder or else a module@version. Close it after use.
func Open(ctx context.Context, spec, repo string) (*Snapshot, error) {
	if repo != "" {
		return openRevision(ctx, repo, spec)
	}
	info, err := os.Stat(spec)
	switch {
	case err == nil && info.IsDir():
		return openFolder(spec)
	case err == nil:
		return nil, fmt.Errorf("%s is a file; name the folder that holds the version", spec)
	case strings.Contains(spec, "@"):
		return openModule(ctx, spec)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no folder %q; for a git revision add --repo DIR, and for a Go module write module@version", spec)
	}
	return nil, err
}

func openFolder(path string) (*Snapshot, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.EvalSymlinks(abs)
	if err != nil {
		return nil, err
	}
	return &Snapshot{Dir: dir, Label: filepath.Base(abs)}, nil
}

// Close removes the folder if Open made it.
func (s *Snapshot) Close() error {
	if !s.temporary {
		return nil
	}
	return os.RemoveAll(s.Dir)
}

// failure prefers what a command said on stderr to its exit status.
func failure(err error, stderr string) error {
	if said := strings.TrimSpace(stderr); said != "" {
		return errors.New(said)
	}
	return err
}
