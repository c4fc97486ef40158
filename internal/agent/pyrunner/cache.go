package pyrunner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// extract puts the trees into one folder, compiled for python, and table into a file unless it is nil.
// Both are named after their content and appear whole, so any number of processes and versions can share the cache.
func extract(ctx context.Context, python interpreter, table []byte, trees ...fs.FS) (dir, tableFile string, err error) {
	for _, root := range cacheRoots() {
		if err = makePrivate(root); err != nil {
			continue
		}
		if dir, err = extractCode(ctx, root, python, trees); err == nil && table != nil {
			tableFile, err = extractTable(root, table)
		}
		if err == nil {
			return dir, tableFile, nil
		}
	}
	return "", "", fmt.Errorf("the Python runner could not be unpacked: %w; make the cache folder or the temporary folder writable", err)
}

// cacheRoots returns the folders to try, best first.
func cacheRoots() (roots []string) {
	if cache, err := os.UserCacheDir(); err == nil && filepath.IsAbs(cache) {
		roots = append(roots, filepath.Join(cache, "hermes-compat", "python"))
	}
	temp, _ := filepath.Abs(os.TempDir()) // a trial runs in another working directory
	return append(roots, filepath.Join(temp, fmt.Sprintf("hermes-compat-python-%d", os.Getuid())))
}

// makePrivate makes root, and refuses one into which someone else could have put code.
func makePrivate(root string) error {
	if err := os.MkdirAll(root, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(root)
	if err == nil && (!info.IsDir() || !private(info)) {
		return fmt.Errorf("%s is not a folder that only you can write to", root)
	}
	return err
}

func extractCode(ctx context.Context, root string, python interpreter, trees []fs.FS) (string, error) {
	sum := sha256.New()
	var names []string
	for _, tree := range trees {
		err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := fs.ReadFile(tree, name)
			_, _ = fmt.Fprintf(sum, "%s\x00%d\x00%s", name, len(text), text) // a hash takes anything
			names = append(names, name)
			return err
		})
		if err != nil {
			return "", err
		}
	}
	dir := filepath.Join(root, fmt.Sprintf("3.%d-%x", python.minor, sum.Sum(nil)[:12]))
	if complete(dir, names) {
		return dir, nil
	}

	draft, err := os.MkdirTemp(root, "draft-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(draft) }() // what is left does no harm
	fresh := filepath.Join(draft, "fresh")
	for _, tree := range trees {
		if err := os.CopyFS(fresh, tree); err != nil {
			return "", err
		}
	}
	// Plugins run with bytecode writing off, so this is the only chance. Without it they only start slower.
	_ = exec.CommandContext(ctx, python.path, "-I", "-S", "-B", "-m", "compileall", "-q", fresh).Run()
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if _, err := os.Stat(dir); err == nil && !complete(dir, names) {
		_ = os.Rename(dir, filepath.Join(draft, "damaged")) // the next rename tells
	}
	// Another process may have been quicker.
	if err := os.Rename(fresh, dir); err != nil && !complete(dir, names) {
		return "", err
	}
	return dir, nil
}

// complete reports whether dir has all the files. Cleaners of caches delete old ones singly.
func complete(dir string, names []string) bool {
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return false
		}
	}
	return true
}

func extractTable(root string, table []byte) (string, error) {
	sum := sha256.Sum256(table)
	file := filepath.Join(root, fmt.Sprintf("table-%x", sum[:12]))
	if info, err := os.Stat(file); err == nil && info.Size() == int64(len(table)) {
		return file, nil
	}
	return file, disk.WritePrivate(file, table)
}
