// Package goplugin builds a plugin that is written in Go. The build goes to the
// user's cache: the plugin's folder, its go.mod included, is only read.
package goplugin

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

const (
	// buildTimeout bounds a build, with its downloads and its wait for another.
	buildTimeout = 10 * time.Minute
	// keptFor is how long a superseded program stays, for a host that is about to start it.
	keptFor = time.Hour
)

// Is reports whether dir holds a Go main package and no __init__.py.
func Is(dir string) bool {
	if dir == "" || disk.IsFile(dir, "__init__.py") {
		return false
	}
	pkg, _ := build.ImportDir(dir, 0) // a faulty file is for the compiler to report
	return pkg.IsCommand() || pkg.Name == "" && len(pkg.InvalidGoFiles) > 0 && disk.IsFile(dir, "main.go")
}

// Command builds the plugin in dir and returns the command that serves it, not yet started.
//
// It asks the go command every time, since only that knows all of a build's inputs;
// an unchanged plugin is neither compiled nor linked again. It is safe for concurrent
// use, also by several processes. The context bounds the build, not the command.
func Command(ctx context.Context, dir string) (*exec.Cmd, *protocol.Failure) {
	program, failure := buildCached(ctx, dir)
	if failure != nil {
		return nil, failure
	}
	return exec.Command(program), nil
}

func failed(format string, args ...any) *protocol.Failure {
	return &protocol.Failure{Stage: "build", Message: fmt.Sprintf(format, args...)}
}

func buildCached(ctx context.Context, dir string) (string, *protocol.Failure) {
	goTool, err := exec.LookPath("go")
	if err != nil {
		return "", failed("it is written in Go, and there is no go command on PATH; install Go from https://go.dev/dl")
	}
	// A relative replace directive starts from the real folder, not from a link to it.
	if dir, err = filepath.Abs(dir); err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", failed("its folder cannot be read: %v", err)
	}
	cache, err := cacheFor(dir)
	if err != nil {
		return "", failed("there is no cache folder to build it in: %v", err)
	}

	ctx, cancel := context.WithTimeout(ctx, buildTimeout)
	defer cancel()
	lock := flock.New(filepath.Join(cache, "lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return "", failed("waiting for another build of it: %v", err)
	}
	defer lock.Close()

	latest := filepath.Join(cache, "latest")
	cmd := exec.CommandContext(ctx, goTool, "build", modFlag(dir), "-buildvcs=false", "-o", latest, ".")
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	// A workspace would have its go.work.sum written to.
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
	output, err := cmd.CombinedOutput()
	if ctx.Err() != nil {
		return "", failed("its build was stopped: %v", ctx.Err())
	}
	if err != nil {
		return "", diagnose(dir, string(output), err)
	}
	program, err := publish(latest)
	if err != nil {
		return "", failed("storing its program: %v", err)
	}
	return program, nil
}

func cacheFor(dir string) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(dir))
	cache := filepath.Join(root, "hermes-compat", "go-plugins", fmt.Sprintf("%x", sum[:12]))
	return cache, os.MkdirAll(cache, 0o700)
}

// modFlag overrides a -mod=mod in GOFLAGS, which would let the build edit go.mod.
func modFlag(dir string) string {
	if disk.IsFile(dir, "vendor", "modules.txt") {
		return "-mod=vendor"
	}
	return "-mod=readonly"
}

// publish gives the latest build a name that no later build writes to, and drops those long unused.
func publish(latest string) (string, error) {
	content, err := os.ReadFile(latest)
	if err != nil {
		return "", err
	}
	cache, sum := filepath.Dir(latest), sha256.Sum256(content)
	program := filepath.Join(cache, fmt.Sprintf("plugin-%x", sum[:12]))
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	// A link leaves latest in place, by which the go command sees that it has nothing to do.
	if err := os.Link(latest, program); err != nil && !errors.Is(err, fs.ErrExist) {
		if err := os.Rename(latest, program); err != nil {
			return "", err
		}
	}
	now := time.Now()
	_ = os.Chtimes(program, now, now) // at worst it is dropped early, and built again
	entries, _ := os.ReadDir(cache)   // tidying is optional
	for _, entry := range entries {
		path := filepath.Join(cache, entry.Name())
		if info, err := entry.Info(); err == nil && path != program && strings.HasPrefix(entry.Name(), "plugin-") && now.Sub(info.ModTime()) > keptFor {
			_ = os.Remove(path) // Windows keeps one that is running
		}
	}
	return program, nil
}
