package diagnose

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/discover"
	"github.com/hermes-compat/hermes-compat/internal/engine"
	"github.com/hermes-compat/hermes-compat/internal/home"
)

// largestDrafted is the size above which a file that is not rewritten is linked to: it is data, like a model.
const largestDrafted = 8 << 20

// roots returns the folders and modules that make up a plugin.
func roots(p *discover.Plugin) []string {
	if p.Package != nil {
		return p.Package.Paths
	}
	return []string{p.Dir}
}

// Holds reports whether the file at a real path is part of a copy of the plugin.
func Holds(p *discover.Plugin, path string) bool {
	return slices.ContainsFunc(roots(p), func(root string) bool { return home.Within(root, path) })
}

// draft copies a plugin into scratch with the rewrites applied, and describes the copy.
func draft(p *discover.Plugin, scratch string, rewrites []engine.Rewrite) (*discover.Plugin, error) {
	pending := map[string][]byte{}
	for _, rw := range rewrites {
		pending[rw.Path] = rw.After
	}
	copied := *p
	for _, root := range roots(p) {
		to := filepath.Join(scratch, importPath(p, root))
		if home.Within(root, p.Dir) {
			below, _ := filepath.Rel(home.Resolve(root), home.Resolve(p.Dir)) // Within has done the same
			copied.Dir = filepath.Join(to, below)
		}
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return nil, err
		}
		if err := copyTree(home.Resolve(root), to, pending); err != nil {
			return nil, err
		}
	}
	for path := range pending {
		return nil, fmt.Errorf("%s lies in a folder that is not copied", path)
	}
	return &copied, nil
}

// importPath returns where a root goes, so that a portion of a namespace package keeps its dotted name.
func importPath(p *discover.Plugin, root string) string {
	if p.Package != nil {
		parts := strings.Split(p.Package.Module, ".")
		for i := len(parts); i > 1; i-- {
			if path := filepath.Join(parts[:i]...); strings.HasSuffix(strings.TrimSuffix(root, ".py"), string(filepath.Separator)+path) {
				return filepath.Join(filepath.Dir(path), filepath.Base(root))
			}
		}
	}
	return filepath.Base(root)
}

// copyTree copies a folder or file. A file in pending gets that content, and is taken out of it.
func copyTree(from, to string, pending map[string][]byte) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target, name := to+path[len(from):], entry.Name()
		switch {
		case entry.IsDir() && path != from && (name == ".git" || name == "__pycache__"):
			return fs.SkipDir
		case entry.IsDir() && path != from && (name == "node_modules" || name == ".venv" || name == "venv"):
			_ = os.Symlink(path, target) // where links are not allowed, both copies do without
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(target, 0o700)
		case entry.Type()&fs.ModeSymlink != 0:
			goal := home.Resolve(path)
			if home.Within(from, goal) {
				goal = to + goal[len(from):] // or it would lead to the old content
			}
			return os.Symlink(goal, target)
		case !entry.Type().IsRegular():
			return nil
		}
		content, rewritten := pending[path]
		delete(pending, path)
		info, err := entry.Info()
		if err != nil || !rewritten && info.Size() > largestDrafted && os.Symlink(path, target) == nil {
			return err
		}
		if !rewritten {
			if content, err = os.ReadFile(path); err != nil {
				return err
			}
		}
		return os.WriteFile(target, content, info.Mode().Perm()|0o600)
	})
}

// Enclosing returns the innermost plugin folder around a file, or nil.
func Enclosing(path string) *discover.Plugin {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "__init__.py")); err != nil {
			continue
		}
		found := discover.InFolder(dir)
		// A package within a plugin may mention a memory provider, and is none unless it lies in a plugins folder.
		if len(found) == 1 && found[0].Dir == dir && (found[0].File != "" || filepath.Base(filepath.Dir(dir)) == "plugins") {
			return found[0]
		}
	}
	return nil
}
