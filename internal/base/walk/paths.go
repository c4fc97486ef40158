package walk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const separator = string(filepath.Separator)

// workDir is the working directory, from which files are named.
type workDir struct {
	shown string // as the shell spells it
	path  string // with links resolved, which is where ".." starts from
}

func findWorkDir() (workDir, error) {
	shown, err := os.Getwd()
	path := shown
	if err == nil {
		path, err = filepath.EvalSymlinks(shown)
	}
	if err != nil {
		return workDir{}, fmt.Errorf("cannot find the working directory: %w", err)
	}
	return workDir{shown, path}, nil
}

// A root is a given path.
type root struct {
	path, name string
	info       fs.FileInfo
}

// roots resolves the given paths. Outer ones come first, so that the order of
// the arguments does not decide which root a file has.
func (cwd workDir) roots(paths []string) ([]root, error) {
	roots := make([]root, 0, len(paths))
	for _, given := range paths {
		r, err := cwd.root(given)
		if err != nil {
			return nil, fmt.Errorf("cannot read %q: %w", given, cause(err))
		}
		roots = append(roots, r)
	}
	slices.SortFunc(roots, func(a, b root) int {
		return cmp.Or(strings.Compare(a.path, b.path), strings.Compare(a.name, b.name))
	})
	return slices.CompactFunc(roots, func(a, b root) bool { return a.path == b.path }), nil
}

func (cwd workDir) root(given string) (root, error) {
	info, err := os.Stat(given)
	if err != nil {
		return root{}, err
	}
	path, err := filepath.EvalSymlinks(given)
	if err != nil {
		return root{}, err
	}
	path = cwd.abs(path)
	reached := cwd.abs(given)
	if other, err := os.Stat(reached); err != nil || !os.SameFile(info, other) {
		reached = path // "link/.." is not where its spelling suggests
	}
	return root{path, cwd.name(reached), info}, nil
}

func (cwd workDir) abs(path string) string {
	if filepath.IsLocal(path) || strings.HasPrefix(path, "..") {
		return filepath.Join(cwd.path, path)
	}
	// Absolute already, or one of the half-absolute forms of Windows.
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// name returns the absolute path abs as it is reported.
func (cwd workDir) name(abs string) string {
	from := cwd.path
	if Within(cwd.shown, abs) {
		from = cwd.shown
	}
	rel, err := filepath.Rel(from, abs)
	if err != nil {
		return filepath.ToSlash(abs) // on another drive
	}
	return filepath.ToSlash(rel)
}

// childName returns the name of base in the folder that is named dir.
func (cwd workDir) childName(dir, base string) string {
	switch {
	case dir == ".":
		return base
	case dir == ".." || strings.HasSuffix(dir, "/.."):
		// The child may be on the way back down to the working directory.
		return cwd.name(filepath.Join(cwd.path, dir, base))
	}
	return strings.TrimSuffix(dir, "/") + "/" + base
}

// Within reports whether path is dir or below it. Both are clean and absolute.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, separator))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// resolveLink returns where the link at path ends, and what is there.
func resolveLink(path string) (string, fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", nil, err
	}
	// EvalSymlinks leaves a Windows junction as it is; Readlink reads it.
	if target, err := os.Readlink(path); err == nil && filepath.IsAbs(target) {
		path = target
	}
	path, err = filepath.EvalSymlinks(path)
	return path, info, err
}

// isJunction reports whether an entry that is listed as irregular may lead elsewhere. Windows
// lists a junction so, but also the plain files and folders that a service such as OneDrive keeps.
func isJunction(path string) bool {
	target, _, err := resolveLink(path)
	return err != nil || target != path
}

func linkError(err error) error {
	return fmt.Errorf("a link that cannot be followed: %w", cause(err))
}

// cause strips the operation and the path, which callers word better.
func cause(err error) error {
	if pe, ok := errors.AsType[*fs.PathError](err); ok {
		return pe.Err
	}
	return err
}
