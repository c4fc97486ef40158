// Package home knows where Hermes keeps a user's state: the root, its profiles
// and the settings in their config.yaml, which it can edit without disturbing the rest.
package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/suggest"
	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
)

// DefaultProfile is the name of the profile whose home is the root.
const DefaultProfile = "default"

// A Home is the folder of one profile. It need not exist.
type Home struct {
	Profile string
	Dir     string // absolute
	Root    string // the home of the default profile, which holds the others
}

// Plugins returns the folder of the user's plugins. A profile does not inherit
// those of the root.
func (h Home) Plugins() string { return filepath.Join(h.Dir, "plugins") }

// platformDefault returns the root that Hermes uses without HERMES_HOME, or ""
// if the user has no home folder.
func platformDefault() string {
	if dir := getenv("LOCALAPPDATA"); dir != "" && runtime.GOOS == "windows" {
		return absolute(filepath.Join(dir, "hermes"))
	}
	user, err := os.UserHomeDir()
	switch {
	case err != nil:
		return ""
	case runtime.GOOS == "windows":
		return absolute(filepath.Join(user, "AppData", "Local", "hermes"))
	}
	return absolute(filepath.Join(user, ".hermes"))
}

// FromEnv returns the folder that HERMES_HOME names, or "".
func FromEnv() string {
	if dir := getenv("HERMES_HOME"); dir != "" {
		return absolute(dir)
	}
	return ""
}

// Root returns the home of the default profile.
func Root() (string, error) {
	dir, standard := FromEnv(), platformDefault()
	switch {
	case dir == "" && standard == "":
		return "", errors.New("cannot tell where Hermes keeps its files, as you have no home folder; set HERMES_HOME")
	case dir == "" || standard != "" && Within(standard, dir):
		return standard, nil
	case isProfile(dir):
		return filepath.Dir(filepath.Dir(dir)), nil
	}
	return dir, nil
}

// Select returns the home that Hermes would use. The choice is, in order: the
// given profile unless that is "", a HERMES_HOME that is a profile, the root's
// active_profile, and the default. A named profile must exist.
func Select(profile string) (Home, error) {
	root, err := Root()
	if err != nil {
		return Home{}, err
	}
	if profile != "" {
		return named(root, profile)
	}
	dir := FromEnv()
	if isProfile(dir) {
		return Home{Profile: filepath.Base(dir), Dir: dir, Root: root}, nil
	}
	file := filepath.Join(root, "active_profile")
	data, _ := os.ReadFile(file) // Hermes too takes an unreadable file for none.
	text, err := textfile.Decode(data)
	if err != nil {
		return Home{}, fmt.Errorf("%s: %w", file, err)
	}
	if active := strings.TrimSpace(text); active != "" && !strings.EqualFold(active, DefaultProfile) {
		h, err := named(root, active)
		if err != nil {
			return Home{}, fmt.Errorf("%s: %w", file, err)
		}
		return h, nil
	}
	if dir == "" {
		dir = root
	}
	return Home{Profile: DefaultProfile, Dir: dir, Root: root}, nil
}

// Profiles returns every home of root: the default, then the others by name.
func Profiles(root string) ([]Home, error) {
	homes := []Home{{Profile: DefaultProfile, Dir: root, Root: root}}
	entries, err := os.ReadDir(filepath.Join(root, "profiles"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list the profiles: %w", err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if dir := filepath.Join(root, "profiles", name); ValidName(name) && name != DefaultProfile && disk.IsDir(dir) {
			homes = append(homes, Home{Profile: name, Dir: dir, Root: root})
		}
	}
	return homes, nil
}

func named(root, profile string) (Home, error) {
	name := strings.ToLower(strings.TrimSpace(profile))
	homes, err := Profiles(root)
	if err != nil {
		return Home{}, err
	}
	names := make([]string, len(homes))
	for i, h := range homes {
		if h.Profile == name {
			return h, nil
		}
		names[i] = h.Profile
	}
	hint := ""
	if near, ok := suggest.Nearest(name, names); ok {
		hint = fmt.Sprintf(" (did you mean %q?)", near)
	}
	return Home{}, fmt.Errorf("no profile %q in %s%s; choose one with --profile: %s", profile, root, hint, strings.Join(names, ", "))
}

// ValidName reports whether a profile's name matches [a-z0-9][a-z0-9_-]{0,63}.
func ValidName(name string) bool {
	return name != "" && len(name) <= 64 && name[0] != '_' && name[0] != '-' &&
		strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") == ""
}

// Within reports whether path is dir or lies below it, once links are followed.
// Both are absolute.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(Resolve(dir), Resolve(path))
	return err == nil && filepath.IsLocal(rel)
}

// Resolve follows the links in as much of the absolute path as exists.
func Resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

func isProfile(dir string) bool { return filepath.Base(filepath.Dir(dir)) == "profiles" }

func getenv(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return filepath.Clean(path)
}
