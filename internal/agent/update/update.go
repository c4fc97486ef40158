// Package update replaces the hermes program with the one in a release archive.
//
// Nothing is unpacked or run before the archive's checksum has matched. The only file
// that changes is the program, and never one inside a checkout of Hermes Agent.
// docs/updating.md describes the steps, and what two releases promise each other.
package update

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
)

const (
	stagePrefix = ".hermes-update-"
	// abandonedAfter is the age at which a staging folder counts as left behind.
	abandonedAfter = 24 * time.Hour
)

// A Release is a verified archive whose program is known to start.
type Release struct {
	// Version is the first line that the program prints for --version.
	Version string

	// dir is the staging folder, which holds program.
	dir, program string
	manifests    []member
	// precious says that dir holds the only copy of the old program.
	precious bool
}

// Target returns the real path of program, or why that must not be replaced.
func Target(program string) (string, error) {
	target, err := filepath.EvalSymlinks(program)
	if err != nil {
		return "", fmt.Errorf("locating the running program: %w", err)
	}
	for dir, below := filepath.Dir(target), target; dir != below; dir, below = filepath.Dir(dir), dir {
		if checkout.Is(dir) {
			return "", fmt.Errorf("%s is inside the Hermes checkout %s, which this command never changes; move it out first", target, dir)
		}
	}
	return target, nil
}

// Open verifies an archive and stages its program in a new folder within parent, which
// for Install must be the target's. If sha256 is "", it is read from beside the archive.
// Close the release when done.
func Open(ctx context.Context, archive, sha256, parent string) (*Release, error) {
	data, err := readVerified(archive, sha256)
	if err != nil {
		return nil, err
	}
	content, err := unpack(data)
	if err != nil {
		return nil, fmt.Errorf("%s is refused: %w", archive, err)
	}
	dir, err := os.MkdirTemp(parent, stagePrefix)
	if err != nil {
		return nil, fmt.Errorf("%w; update as a user who may write to %s", err, parent)
	}
	r := &Release{dir: dir, program: filepath.Join(dir, programName()), manifests: content.manifests}
	if err = writeDurably(r.program, content.program.data); err == nil {
		if r.Version, err = start(ctx, r.program); err != nil {
			err = fmt.Errorf("the new program does not start: %w\nThe installed one is unchanged. Is this the archive for %s/%s?", err, runtime.GOOS, runtime.GOARCH)
		}
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func programName() string {
	if runtime.GOOS == "windows" {
		return "hermes.exe"
	}
	return "hermes"
}

// writeDurably syncs the file, so that a power cut after the swap cannot leave an empty program.
func writeDurably(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Sync(), f.Close())
}

// Install puts the program in target's place, with target's permissions.
// If it does not start there, the old one is put back.
func (r *Release) Install(ctx context.Context, target string) error {
	removeAbandoned(filepath.Dir(target))
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	if err := os.Chmod(r.program, info.Mode().Perm()); err != nil {
		return err
	}
	previous := filepath.Join(r.dir, "previous-"+programName())
	if err := setAside(target, previous, info.Mode().Perm()); err != nil {
		return fmt.Errorf("keeping a copy of the installed program: %w", err)
	}
	if err = os.Rename(r.program, target); err == nil {
		if _, err = start(ctx, target); err == nil {
			return nil
		}
		err = fmt.Errorf("the new program does not start: %w", err)
	}
	if undoErr := os.Rename(previous, target); undoErr != nil {
		r.precious = true
		return fmt.Errorf("%w\nThe old one could not be put back (%w); move %s to %s", err, undoErr, previous, target)
	}
	return fmt.Errorf("%w\nThe update was rolled back, and the old program is in place", err)
}

// setAside makes previous a copy of target. Only on Windows, which can rename a running
// program but not replace it, does target go away meanwhile.
func setAside(target, previous string, mode os.FileMode) error {
	if runtime.GOOS == "windows" {
		return os.Rename(target, previous)
	}
	if os.Link(target, previous) == nil {
		return nil
	}
	data, err := os.ReadFile(target)
	if err != nil {
		return err
	}
	return errors.Join(writeDurably(previous, data), os.Chmod(previous, mode))
}

// Close removes the staging folder.
func (r *Release) Close() {
	if !r.precious {
		_ = os.RemoveAll(r.dir) // Windows keeps the running program; see removeAbandoned
	}
}

// removeAbandoned removes the staging folders that earlier updates had to leave.
func removeAbandoned(parent string) {
	entries, _ := os.ReadDir(parent) // tidying is optional
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), stagePrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
}
