// Package site opens one version of a Python library, with whatever is installed beside it: a folder, an
// environment, a wheel, or a release that the user's installer fetches. It runs none of the library's code.
package site

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A Site is a set of top-level packages.
type Site struct {
	// Label is what to call it in a message.
	Label string
	// Dirs are the folders that it has on sys.path, absolute. There is at least one.
	Dirs []string
	// Package, if set, is the only package of Dirs that belongs to it.
	Package string
	// Environment says that it holds its libraries' dependencies too.
	Environment bool
	// Checkout says that it is a source tree, whose content may change while its version does not.
	Checkout bool
	// Named is the distribution that was asked for, or nil if that was a whole environment or has no metadata.
	Named *Distribution

	distributions func() []*Distribution
	trees         func() []*surface.Python
}

func newSite(label string, dirs ...string) *Site {
	s := &Site{Label: label, Dirs: dirs}
	s.distributions = sync.OnceValue(s.readDistributions)
	s.trees = sync.OnceValue(func() (trees []*surface.Python) {
		for _, dir := range s.Dirs {
			trees = append(trees, surface.OpenPython(dir))
		}
		return trees
	})
	return s
}

// Installed returns the virtual or conda environment or the site-packages in dir, which is absolute, or nil if it is none of these.
func Installed(dir string) *Site {
	dirs := packageFolders(dir)
	if len(dirs) == 0 && (holdsInstalled(dir) || len(Below(dir, "*.dist-info")) > 0) {
		dirs = []string{dir}
	}
	if len(dirs) == 0 {
		return nil
	}
	s := newSite(disk.DisplayPath(dir), withAddedPaths(dirs)...)
	s.Environment = true
	return s
}

func holdsInstalled(dir string) bool {
	name := filepath.Base(dir)
	return name == "site-packages" || name == "dist-packages"
}

// OfPackage returns the top-level package that dir is or lies in, or nil if dir is no package.
func OfPackage(dir string) *Site {
	label, name := disk.DisplayPath(dir), ""
	for disk.IsFile(dir, "__init__.py") && dir != filepath.Dir(dir) && !strings.ContainsAny(filepath.Base(dir), "-. ") {
		dir, name = filepath.Dir(dir), filepath.Base(dir)
	}
	if name == "" {
		return nil
	}
	s := newSite(label, dir)
	s.Package = name
	s.Named = s.Provider(name)
	return s
}

// ofFolder opens an environment, a package or a checkout.
func ofFolder(dir string) *Site {
	if s := Installed(dir); s != nil {
		return s
	}
	isCheckout := disk.IsFile(dir, "pyproject.toml") || disk.IsFile(dir, "setup.py") && !disk.IsFile(dir, "__init__.py")
	if s := OfPackage(dir); s != nil && !isCheckout {
		return s
	}
	s := newSite(disk.DisplayPath(dir), surface.OpenProject(dir, "").Dir)
	if disk.IsDir(dir, "lib") && !surface.OpenPython(s.Dirs[0]).HasPackage() && surface.OpenPython(filepath.Join(dir, "lib")).HasPackage() {
		s.Dirs[0] = filepath.Join(dir, "lib")
	}
	if s.Checkout, s.Named = true, ofCheckout(dir); s.Named != nil {
		s.Named.Roots = s.Roots()
		s.distributions = func() []*Distribution { return []*Distribution{s.Named} }
	}
	return s
}

// packageFolders returns the site-packages of the environment at prefix, each once, with the newest Python's first.
func packageFolders(prefix string) (dirs []string) {
	for _, pattern := range []string{"lib/py*3.??*/site-packages", "lib/py*/site-packages", "lib64/py*/site-packages", "Lib/site-packages"} {
		for _, dir := range slices.Backward(Below(prefix, pattern)) {
			if dir = disk.Resolved(dir); !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// withAddedPaths appends the folders that .pth files name, and the checkouts of editable installs.
func withAddedPaths(dirs []string) []string {
	for _, dir := range dirs {
		for _, file := range Below(dir, "*.pth") {
			for line := range strings.Lines(readText(file)) {
				if line = strings.TrimSpace(line); filepath.IsAbs(line) && disk.IsDir(line) {
					dirs = append(dirs, disk.Resolved(line))
				}
			}
		}
		for _, checkout := range editables(dir) {
			if disk.IsDir(checkout) {
				dirs = append(dirs, disk.Resolved(surface.OpenProject(checkout, "").Dir))
			}
		}
	}
	return dirs
}

// Locate returns the folder from which a top-level name is imported, or "".
func (s *Site) Locate(root string) string {
	for _, tree := range s.trees() {
		if (s.Package == "" || root == s.Package) && tree.Module(root) != nil {
			return tree.Dir
		}
	}
	return ""
}

// Has reports whether a top-level name can be imported from it.
func (s *Site) Has(root string) bool { return s.Locate(root) != "" }

// Lacks reports whether it has the module of a symbol, and that has no such name.
func (s *Site) Lacks(sym manifest.Symbol) bool {
	return slices.ContainsFunc(s.trees(), func(tree *surface.Python) bool {
		answer := tree.Lookup(sym)
		return answer.Presence == resolve.Absent && !answer.NoModule
	})
}

// hasNamespace reports whether a folder in it holds Python source, even without an __init__.py.
func (s *Site) hasNamespace() bool {
	return slices.ContainsFunc(Below(s.Dirs[0], "*"), func(path string) bool { return s.Has(filepath.Base(path)) })
}

// Roots returns the modules and regular packages of the first folder.
func (s *Site) Roots() []string {
	if s.Package != "" {
		return []string{s.Package}
	}
	return surface.OpenPython(s.Dirs[0]).Roots()
}

// Own returns the top-level names that the code at every one of the paths finds in its project, before any that are installed.
// The folders in libraries are not the project's, even if they lie around it.
func Own(paths []string, libraries ...string) map[string]bool {
	roots := map[string][]string{} // by folder
	for _, dir := range libraries {
		roots[dir] = nil
	}
	var own map[string]bool
	for _, path := range paths {
		shared := map[string]bool{}
		for _, dir := range Around(path) {
			for _, dir := range []string{dir, filepath.Join(dir, "src")} {
				if _, seen := roots[dir]; !seen && OfPackage(dir) == nil {
					roots[dir] = surface.OpenPython(dir).Roots()
				}
				for _, root := range roots[dir] {
					shared[root] = own == nil || own[root]
				}
			}
		}
		own = shared
	}
	return own
}

// Around returns the folder of a path and those above it, as far as the top of its project.
// Where nothing marks a top, they end at the first folder that is no package.
func Around(path string) (dirs []string) {
	dir, _ := filepath.Abs(path) // the walk reports a path that cannot be found
	if dir = disk.Resolved(dir); !disk.IsDir(dir) {
		dir = filepath.Dir(dir)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if holdsInstalled(dir) { // the code is an installed library, and those beside it are others
			return dirs
		}
		dirs = append(dirs, dir)
		if slices.ContainsFunc([]string{".git", "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "environment.yml", "plugin.yaml"}, func(mark string) bool {
			_, err := os.Lstat(filepath.Join(dir, mark))
			return err == nil
		}) {
			return dirs
		}
	}
	return dirs[:1+slices.IndexFunc(dirs, func(dir string) bool { return !disk.IsFile(dir, "__init__.py") })]
}
