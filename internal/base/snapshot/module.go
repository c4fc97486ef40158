package snapshot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"
)

// openModule has the go command put a module into its cache.
func openModule(ctx context.Context, spec string) (*Snapshot, error) {
	path, version, _ := strings.Cut(spec, "@")
	if err := module.CheckPath(path); err != nil {
		return nil, fmt.Errorf("%q is neither a folder nor a Go module@version: %w", spec, err)
	}
	if version == "" || strings.HasPrefix(version, "-") {
		return nil, fmt.Errorf("%q has no version; write it as in %s@v1.2.3", spec, path)
	}
	// In a module of our own, the user's go.mod and go.sum neither count nor change.
	work, err := os.MkdirTemp("", "hermes-compat-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(work) }() // the result does not depend on it
	if err := os.WriteFile(filepath.Join(work, "go.mod"), []byte("module snapshot\n"), 0o600); err != nil {
		return nil, err
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "go", "mod", "download", "-json", "--", spec)
	cmd.Dir, cmd.Stderr = work, &stderr
	cmd.Env = append(cmd.Environ(), "GO111MODULE=on", "GOWORK=off", "GOTOOLCHAIN=local")
	out, err := cmd.Output()

	var result struct{ Version, Dir, Error string }
	err = errors.Join(err, json.Unmarshal(out, &result))
	if err != nil || result.Dir == "" {
		return nil, fmt.Errorf("cannot download %s: %w\nCheck the version with 'go list -m -versions %s', or name a folder that holds it",
			spec, failure(err, result.Error+"\n"+stderr.String()), path)
	}
	return &Snapshot{Dir: result.Dir, Label: path + "@" + result.Version, Module: path}, nil
}
