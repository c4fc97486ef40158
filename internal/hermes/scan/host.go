package scan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/python/site"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// The two words that name a host in place of a folder.
const (
	// AutoHost is a checkout of Hermes among the checked paths, or else the installed one, if there is any.
	AutoHost = "auto"
	// NoHost leaves the verdict to the manifests.
	NoHost = "none"
)

// ErrWrongHost is the error, after a folder's name, for a host in which nothing would be found.
var ErrWrongHost = errors.New("has none of the packages that the manifests speak of; name the folder that holds them, an environment or a site-packages")

// AboutHermes reports whether some of the moves are those of Hermes.
func AboutHermes(moves *manifest.Set) bool { return moveset.For(moves, manifest.Python).Owns(core) }

// OpenHost returns the host to check paths against, or nil. name is a folder, [AutoHost] or [NoHost].
func OpenHost(name string, paths []string, moves *manifest.Set) (*resolve.Host, error) {
	found, err := FindCheckout(name, paths, moves)
	if found == nil {
		return nil, err
	}
	dir, err := disk.RealPath(found.Dir)
	if err != nil {
		return nil, err
	}
	index := moveset.For(moves, manifest.Python)
	packages := site.Installed(dir)
	if packages == nil {
		// A checkout may have an __init__.py, and a package may have a module of the same name as one of the manifests'.
		tree := surface.OpenMatching(dir, index, AliasFile)
		packages = site.OfPackage(dir)
		if tree != nil && (packages == nil || !index.Owns(packages.Package) && site.Installed(packages.Dirs[0]) == nil) {
			return named(NewHost(tree, found), dir), nil
		}
	}
	if packages != nil {
		var libraries []string
		if packages.Environment { // a package of the code's own is no host
			libraries = packages.Dirs[:1]
		}
		if host := HostOf(packages, site.Own(paths, libraries...), moves); len(host.Tree.Roots()) > 0 {
			return named(host, dir), nil
		}
	}
	return nil, fmt.Errorf("%s %w", found.Dir, ErrWrongHost)
}

func named(host *resolve.Host, dir string) *resolve.Host {
	if !host.Known {
		host.Name = disk.DisplayPath(dir)
	}
	return host
}

// HostOf returns the host that a set of packages is for some code. It leaves out what Python would
// find elsewhere: the code's own top-level names, the standard library and editable installs.
func HostOf(packages *site.Site, own map[string]bool, moves *manifest.Set) *resolve.Host {
	index := moveset.For(moves, manifest.Python)
	tree := surface.OpenPython(packages.Dirs[0])
	tree.AliasFile, tree.Claims = AliasFile, index.Owns
	found := &checkout.Checkout{}
	if IsHermes(packages) {
		found, _ = checkout.Open(tree.Dir) // it has just been read
		return NewHost(tree, found)
	} else if packages.Environment {
		tree.Claims = syntax.IsDottedName // every folder there is a package
	}
	host, editable := NewHost(tree, found), packages.Editable()
	roots := slices.DeleteFunc(tree.Roots(), func(root string) bool {
		return own[root] || syntax.IsStandard(root) || slices.Contains(editable, root) || packages.Package != "" && root != packages.Package
	})
	host.Tree, host.Name, host.Known = partOf{host.Tree, roots, packages}, packages.Label, false
	return host
}

// IsHermes reports whether a set of packages holds Hermes.
func IsHermes(packages *site.Site) bool {
	folder := checkout.Core(packages.Dirs[0])
	return packages.Package == "" && folder != "" && disk.IsFile(folder, "__init__.py")
}

// partOf is a tree of which only some top-level names count.
type partOf struct {
	resolve.Tree
	roots    []string
	packages *site.Site
}

func isEnvironment(host *resolve.Host) bool {
	if host == nil {
		return false
	}
	part, ok := host.Tree.(partOf)
	return ok && part.packages.Environment
}

func (t partOf) Roots() []string { return t.roots }

// Namesakes leaves out those in libraries that have nothing to do with the symbol's.
func (t partOf) Namesakes(sym manifest.Symbol) []manifest.Symbol {
	root := dotted.Root(sym.Module)
	library := t.packages.Provider(root)
	return slices.DeleteFunc(t.Tree.Namesakes(sym), func(other manifest.Symbol) bool {
		holder := t.packages.Provider(dotted.Root(other.Module))
		return dotted.Root(other.Module) != root && library != nil && holder != nil && holder != library &&
			(!library.Needs(holder) && !holder.Needs(library) || strings.HasPrefix(other.Name, "_"))
	})
}

// FindCheckout returns the folder that [OpenHost] opens, or nil.
func FindCheckout(name string, paths []string, moves *manifest.Set) (*checkout.Checkout, error) {
	switch {
	case name == NoHost:
		return nil, nil
	case name != AutoHost:
		return checkout.Open(name)
	case !AboutHermes(moves):
		return nil, nil // the manifests are about another project, which an installed Hermes says nothing of
	}
	for _, path := range paths {
		if checkout.Is(path) {
			return checkout.Open(path)
		}
	}
	found, _ := checkout.Find()
	return found, nil
}
