package discover

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// The categories that have a loader of their own, which needs no manifest.
const (
	memoryCategory = "memory"
	modelCategory  = "model-providers"
)

// folders adds the plugins in root and in its categories.
func (s *search) folders(root string, source Source) {
	for _, dir := range s.subfolders(root) {
		name := filepath.Base(dir)
		if source == Bundled && slices.Contains([]string{"context_engine", "cron_providers", "computer_use", "config_backends"}, name) {
			continue
		}
		s.folder(dir, source)
	}
}

// InFolder returns what Hermes would find if the absolute path dir were in a
// user's plugins folder: one plugin, those of a category, or none. They have no State.
func InFolder(dir string) []*Plugin {
	s := &search{Inventory: &Inventory{}}
	s.folder(dir, User)
	return s.Plugins
}

// folder adds the plugin or the category in dir.
func (s *search) folder(dir string, source Source) {
	m, err := ReadManifest(dir)
	p := &Plugin{Manifest: m, Key: m.Name, Source: source, Dir: dir}
	if source != Bundled && isImportable(dir) && mentionsMemory(opening(filepath.Join(dir, "__init__.py"))) {
		p.MemoryName = filepath.Base(dir)
	}
	switch {
	case !errors.Is(err, ErrNoManifest):
		p.Err = err
		s.Plugins = append(s.Plugins, p)
	case p.MemoryName != "":
		s.Plugins = append(s.Plugins, p)
	case !s.category(dir, source) && source != Bundled && isImportable(dir):
		s.warn(dir + " has no plugin.yaml, so Hermes does not take it for a plugin")
	}
}

// category adds the plugins directly in dir, and reports whether there are any.
func (s *search) category(dir string, source Source) bool {
	category, before := filepath.Base(dir), len(s.Plugins)
	for _, dir := range s.subfolders(dir) {
		m, err := ReadManifest(dir)
		p := &Plugin{Manifest: m, Key: category + "/" + filepath.Base(dir), Source: source, Dir: dir}
		switch {
		case category == modelCategory && isImportable(dir):
			p.Kind = ModelProvider
		case category == memoryCategory && source == Bundled && isImportable(dir):
			p.Kind, p.MemoryName = Exclusive, filepath.Base(dir)
		case errors.Is(err, ErrNoManifest):
			continue
		}
		if !errors.Is(err, ErrNoManifest) {
			p.Err = err
		}
		s.Plugins = append(s.Plugins, p)
	}
	return len(s.Plugins) > before
}

// subfolders returns the folders in dir that may be plugins, sorted, links to folders included.
func (s *search) subfolders(dir string) []string {
	var dirs []string
	for _, entry := range s.list(dir) {
		name := entry.Name()
		if strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") ||
			slices.Contains([]string{".git", ".claude-plugin", ".codex-plugin", ".cursor-plugin", ".devin-plugin", ".kimi-plugin"}, name) {
			continue
		}
		path := filepath.Join(dir, name)
		switch info, err := os.Stat(path); {
		case errors.Is(err, fs.ErrNotExist):
			s.warn(path + " is a link to nothing; remove it, or restore what it led to")
		case err != nil:
			s.unreadable(path, err)
		case info.IsDir():
			dirs = append(dirs, path)
		}
	}
	return dirs
}

// list returns the entries of a folder that need not exist.
func (s *search) list(dir string) []fs.DirEntry {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.unreadable(dir, err)
	}
	return entries
}

func (s *search) unreadable(path string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	s.Unreadable = append(s.Unreadable, Unreadable{path, err})
}

// isImportable reports whether a provider's loader would try dir.
func isImportable(dir string) bool {
	return !strings.ContainsAny(filepath.Base(dir)[:1], "_.") && disk.IsFile(filepath.Join(dir, "__init__.py"))
}
