package pull

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// Git's modes.
const (
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

// An entry is a file in a commit or in git's index. The zero value is no file.
type entry struct{ Mode, ID string }

// entries returns the files of a commit or, for "", of the index.
func (r *Repo) entries(commit string) (map[string]entry, error) {
	args, id := []string{"ls-tree", "-r", "-z", commit}, 2
	if commit == "" {
		args, id = []string{"ls-files", "--stage", "-z"}, 1
	}
	records, err := r.list(args...)
	entries := make(map[string]entry, len(records))
	for _, record := range records {
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)
		if commit == "" && fields[2] != "0" {
			return nil, r.refuse(name+" has a conflict from an earlier git command. This says how to settle it:", "status")
		}
		entries[name] = entry{fields[0], fields[id]}
	}
	return entries, err
}

// stage gives each file the entry that pick returns, where the index has another.
func (r *Repo) stage(files []*file, pick func(*file) entry) error {
	index, err := r.entries("")
	if err != nil {
		return err
	}
	var lines []byte
	for _, f := range files {
		switch want, have := pick(f), index[string(f.Name)]; want {
		case have:
		case entry{}:
			lines = fmt.Appendf(lines, "0 %s\t%s\x00", have.ID, f.Name)
		default:
			lines = fmt.Appendf(lines, "%s %s\t%s\x00", want.Mode, want.ID, f.Name)
		}
	}
	if lines != nil {
		_, err = r.git(context.Background(), lines, "update-index", "-z", "--index-info")
	}
	return err
}

// A content is a file's bytes, or a link's target. Nil is neither.
type content struct {
	Mode fs.FileMode
	Data []byte
}

func (c *content) regular() bool { return c != nil && c.Mode.IsRegular() }

// same leaves permissions aside.
func same(a, b *content) bool {
	return a == b || a != nil && b != nil && a.Mode.Type() == b.Mode.Type() && bytes.Equal(a.Data, b.Data)
}

// checkout returns an entry as git would write it.
func (r *Repo) checkout(name string, e entry) (*content, error) {
	c, args := &content{Mode: 0o644}, []string{"cat-file", "--filters", "--path=" + name, e.ID}
	switch e.Mode {
	case "", modeSubmodule:
		return nil, nil
	case modeLink:
		c.Mode, args = fs.ModeSymlink, []string{"cat-file", "blob", e.ID}
	case modeExecutable:
		c.Mode = 0o755
	}
	var err error
	c.Data, err = r.git(context.Background(), nil, args...)
	return c, err
}

func (r *Repo) path(name string) string { return filepath.Join(r.Top, filepath.FromSlash(name)) }

// read returns nil for a folder, and for what lies behind a link.
func read(path string) (*content, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), err == nil && (info.IsDir() || disk.FolderResolved(path) != path):
		return nil, nil
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return &content{fs.ModeSymlink, []byte(target)}, err
	}
	data, err := disk.ReadRegular(path)
	return &content{info.Mode().Perm(), data}, err
}

// write puts want in the place of have.
func write(path string, have, want *content) (err error) {
	switch {
	case same(have, want):
	case have.regular() && want.regular():
		err = disk.Replace(path, have.Data, want.Data)
	case have != nil:
		if err = os.Remove(path); err == nil {
			for dir := filepath.Dir(path); syscall.Rmdir(dir) == nil; {
				dir = filepath.Dir(dir)
			}
			return write(path, nil, want)
		}
	default:
		if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil && want.regular() {
			err = disk.Create(path, want.Data)
		} else if err == nil {
			err = os.Symlink(string(want.Data), path)
		}
	}
	if err == nil && want.regular() && (have == nil || have.Mode != want.Mode) {
		err = os.Chmod(path, want.Mode)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, disk.Cause(err))
	}
	return nil
}
