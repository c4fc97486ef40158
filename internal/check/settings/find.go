package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// MayHold reports whether a file of that name may hold settings, or was meant to.
func MayHold(name string) bool { return name == "pyproject.toml" || looksLikeOurs(name) }

func looksLikeOurs(name string) bool {
	return strings.HasPrefix(name, ".") && slices.Contains(fileNames[:], plainName(name))
}

// misnamedIn fails if a folder has settings under a name that is slightly off. Other letter case works on some systems only.
func misnamedIn(dir string) error {
	entries, _ := os.ReadDir(dir) // a folder above the project need not be readable
	for _, entry := range entries {
		if name := entry.Name(); looksLikeOurs(name) && name != plainName(name) {
			return fmt.Errorf("%s is not read; rename it to %s", filepath.Join(dir, name), plainName(name))
		}
	}
	return nil
}

// Find returns the settings that hold for a file or folder: the nearest at or above it, within its repository.
func Find(path string) (Settings, error) {
	folders, err := foldersAbove(path, nil)
	for _, dir := range folders {
		if s, err := readIn(dir); err != nil || s.File != "" {
			return s, err
		}
	}
	return Settings{}, err
}

// FindInRun is [Find] for a run that was given the folders in named, as real paths. What settings further up exclude is
// excluded too, short of a named folder, and settings in there are not read: they may be a stranger's. A repository
// within a named folder counts as a part of it.
func FindInRun(path string, named []string) (Settings, error) {
	folders, err := foldersAbove(path, named)
	var nearest Settings
	for _, dir := range slices.Backward(folders) {
		if nearest.Excludes != nil && nearest.Excludes(dir, true) && !leadsToAny(dir, named) {
			break
		}
		s, err := readIn(dir)
		if err != nil {
			return Settings{}, err
		}
		if s.File != "" {
			outer := except(nearest.Excludes, named, func(folder string) bool { return walk.Within(dir, folder) })
			s.Excludes = either(outer, except(s.Excludes, named, func(folder string) bool { return s.Excludes(folder, true) }))
			nearest = s
		}
	}
	return nearest, err
}

func leadsToAny(dir string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return walk.Within(dir, folder) })
}

type matcher = func(path string, isDir bool) bool

func either(a, b matcher) matcher {
	if a == nil {
		return b
	}
	return func(path string, isDir bool) bool { return a(path, isDir) || b != nil && b(path, isDir) }
}

// except lets through what lies in those named folders that the user wants after all.
// A named file is different, as a commit hook names every changed one.
func except(excludes matcher, named []string, isWanted func(folder string) bool) matcher {
	if excludes == nil {
		return nil
	}
	wanted := slices.DeleteFunc(slices.Clone(named), func(folder string) bool { return !isWanted(folder) })
	return func(path string, isDir bool) bool {
		return excludes(path, isDir) && !slices.ContainsFunc(wanted, func(folder string) bool { return walk.Within(folder, path) })
	}
}

// foldersAbove returns a folder, or that of a file, and those above it to the top of the
// first repository that does not lie below one of the named folders.
func foldersAbove(path string, named []string) (folders []string, err error) {
	dir, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if dir = disk.Resolved(dir); !disk.IsDir(dir) {
		dir = filepath.Dir(dir)
	}
	for ; ; dir = filepath.Dir(dir) {
		folders = append(folders, dir)
		_, err := os.Lstat(filepath.Join(dir, ".git"))
		holds := func(folder string) bool { return walk.Within(folder, filepath.Dir(dir)) }
		if dir == filepath.Dir(dir) || err == nil && !slices.ContainsFunc(named, holds) {
			return folders, nil
		}
	}
}

// readIn returns the settings that a folder itself has.
func readIn(dir string) (Settings, error) {
	for _, name := range fileNames {
		file := filepath.Join(dir, name)
		fields, err := read(file)
		if err == nil && fields == nil {
			continue
		}
		var s Settings
		if err == nil {
			s, err = decode(file, fields)
		}
		if err != nil {
			return Settings{}, fmt.Errorf("%s: %w", file, err)
		}
		return s, nil
	}
	return Settings{}, misnamedIn(dir)
}
