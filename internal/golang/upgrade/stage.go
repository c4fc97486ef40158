package upgrade

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/golang/verify"
)

// A stage is new content that the go command sees in place of the disk's.
type stage struct {
	// temp is a folder for the files through which it does.
	temp    string
	content map[string][]byte
	sources *sources
}

// newStage returns one that shows the disk as it is. Its folder is for the caller to remove.
func newStage(t *tree) (*stage, error) {
	temp, err := os.MkdirTemp("", "hermes-compat-upgrade-")
	return &stage{temp: temp, sources: &sources{fset: token.NewFileSet(), own: t.files}}, err
}

// write puts files, given by name, in a new temporary folder.
func (s *stage) write(files map[string][]byte) (dir string, err error) {
	if dir, err = os.MkdirTemp(s.temp, ""); err != nil {
		return "", err
	}
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	return dir, err
}

// read returns the staged content of a file, or else the disk's, or else nil.
func (s *stage) read(path string) []byte {
	if text, ok := s.content[path]; ok {
		return text
	}
	text, _ := os.ReadFile(path) // the go command reports a file that is needed and cannot be read
	return text
}

// overlay returns the flag that shows the staged files, and more, to the go command.
func (s *stage) overlay(more map[string][]byte) (string, error) {
	files, replace := map[string][]byte{}, map[string]string{}
	for _, content := range []map[string][]byte{s.content, more} {
		for path, text := range content {
			name := fmt.Sprint(len(files), "-", filepath.Base(path))
			files[name], replace[path] = text, name
		}
	}
	dir, err := s.write(files)
	if err != nil {
		return "", err
	}
	for path, name := range replace {
		replace[path] = filepath.Join(dir, name)
	}
	text, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	index := filepath.Join(dir, "overlay.json")
	return "-overlay=" + index, os.WriteFile(index, text, 0o600)
}

// workspace returns the value of GOWORK for a unit. It names a copy, since even a listing may write go.work.sum.
func (s *stage) workspace(u *unit) (string, error) {
	if u.work == nil {
		return "off", nil
	}
	work, err := modfile.ParseWork(u.workPath, s.read(u.workPath), nil)
	if err != nil {
		return "", err
	}
	for _, use := range u.work.Use {
		err = errors.Join(err, work.DropUse(use.Path), work.AddUse(folder(u.dir, use.Path), ""))
	}
	for _, r := range u.work.Replace {
		if r.New.Version == "" {
			err = errors.Join(err, work.AddReplace(r.Old.Path, r.Old.Version, folder(u.dir, r.New.Path), ""))
		}
	}
	if err != nil {
		return "", err
	}
	work.Cleanup()
	dir, err := s.write(map[string][]byte{"go.work": modfile.Format(work.Syntax), "go.work.sum": s.read(u.workPath + ".sum")})
	return filepath.Join(dir, "go.work"), err
}

// runGo runs the go command. Its failure is worded in what it printed.
func runGo(ctx context.Context, dir string, env []string, args ...string) (stdout, stderr string, err error) {
	var out, log bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &log
	cmd.Env = append(cmd.Environ(), env...)
	err = cmd.Run()
	stderr = verify.Complaint(errors.New(log.String()))
	switch {
	case errors.Is(err, exec.ErrNotFound):
		err = errors.New("the go command is needed, and is not on PATH")
	case err != nil && stderr != "":
		err = fmt.Errorf("in %s: %s", disk.DisplayPath(dir), stderr)
	}
	return out.String(), stderr, err
}

// readFolder returns the files below dir, by the paths that they would have below as.
func readFolder(dir, as string) (map[string][]byte, error) {
	files := map[string][]byte{}
	if !disk.IsDir(dir) {
		return files, nil
	}
	return files, filepath.WalkDir(dir, func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			files[as+strings.TrimPrefix(name, dir)], err = os.ReadFile(name)
		}
		return err
	})
}
