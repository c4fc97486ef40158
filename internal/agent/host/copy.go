package host

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

// largestCopied is the size above which a trial links to a file instead of copying it: such a file is data, like a model.
const largestCopied = 8 << 20

// Overlay gives files of a plugin, by their real paths, other content for a trial.
type Overlay map[string][]byte

// copier copies one plugin for a trial.
type copier struct {
	// pending is the part of the overlay that no copied file has taken yet.
	pending Overlay
	// originals maps the copy of each file of the overlay to its real path.
	originals map[string]string
}

// copyForTrial copies a plugin into a trial's plugins folder, or a package into its site folder,
// and returns the folder to load from.
func (c copier) copyForTrial(found *discover.Plugin, plugins, site string) (dir string, err error) {
	switch {
	case c.pending == nil && (found.Package != nil || found.Source == discover.Bundled):
		return found.Dir, nil // these are imported where they are
	case found.Package != nil:
		dir, err = c.installed(found, site)
	default:
		dir, err = c.folder(found.Dir, plugins)
	}
	if err == nil && len(c.pending) > 0 {
		err = fmt.Errorf("%s lies in a folder that is not copied", slices.Min(slices.Collect(maps.Keys(c.pending))))
	}
	return dir, err
}

// folder copies a plugin's folder, and the code that it shares with its neighbours.
func (c copier) folder(from, plugins string) (string, error) {
	// A plugin in a category keeps its depth, since it may reach shared code by a relative path.
	parent := filepath.Dir(from)
	if root := filepath.Dir(parent); filepath.Base(root) == "plugins" && filepath.Base(parent) != "plugins" {
		c.shared(root, plugins, parent)
		plugins = filepath.Join(plugins, filepath.Base(parent))
	}
	c.shared(parent, plugins, from)
	dir := filepath.Join(plugins, filepath.Base(from))
	return dir, c.tree(from, dir)
}

// shared copies the code that plugins keep beside them: Python files, and
// folders named like _common. A plugin that needs what could not be copied says so itself.
func (c copier) shared(from, to, except string) {
	entries, _ := os.ReadDir(from)
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(from, name)
		if path != except && name != "__pycache__" && (name[0] == '_' || filepath.Ext(name) == ".py") {
			_ = c.tree(path, filepath.Join(to, name))
		}
	}
}

// installed copies the folders and modules of an installed package.
func (c copier) installed(found *discover.Plugin, site string) (string, error) {
	dir := found.Dir
	for _, root := range found.Package.Paths {
		to := filepath.Join(site, importPath(found.Package.Module, root))
		if home.Within(root, found.Dir) {
			below, _ := filepath.Rel(home.Resolve(root), home.Resolve(found.Dir)) // Within has done the same
			dir = filepath.Join(to, below)
		}
		if err := c.tree(root, to); err != nil {
			return "", err
		}
	}
	return dir, nil
}

// importPath returns where a root goes, so that a portion of a namespace package keeps its dotted name.
func importPath(module, root string) string {
	parts := strings.Split(module, ".")
	for i := len(parts); i > 1; i-- {
		if path := filepath.Join(parts[:i]...); strings.HasSuffix(strings.TrimSuffix(root, ".py"), string(filepath.Separator)+path) {
			return filepath.Join(filepath.Dir(path), filepath.Base(root))
		}
	}
	return filepath.Base(root)
}

// tree copies a folder or file.
func (c copier) tree(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	from = home.Resolve(from)
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target, name := to+path[len(from):], entry.Name()
		switch {
		case entry.IsDir() && path != from && (name == ".git" || name == "__pycache__"):
			return fs.SkipDir
		case entry.IsDir() && path != from && (name == "node_modules" || name == ".venv" || name == "venv"):
			_ = os.Symlink(path, target) // where links are not allowed, the trial does without
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(target, 0o700)
		case entry.Type()&fs.ModeSymlink != 0:
			goal := home.Resolve(path)
			if home.Within(from, goal) {
				goal = to + goal[len(from):] // or it would lead back to the original
			}
			return os.Symlink(goal, target)
		case !entry.Type().IsRegular():
			return nil
		}
		content, rewritten := c.pending[path]
		delete(c.pending, path)
		info, err := entry.Info()
		if err != nil || !rewritten && info.Size() > largestCopied && os.Symlink(path, target) == nil {
			return err
		}
		if rewritten {
			c.originals[target] = path
		} else if content, err = os.ReadFile(path); err != nil {
			return err
		}
		return os.WriteFile(target, content, info.Mode().Perm()|0o600)
	})
}
