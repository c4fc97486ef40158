// Package scan runs the engine with both front ends, and tells them what is true of Hermes alone.
package scan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	golang "github.com/hermes-compat/hermes-compat/internal/golang/analyze"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	python "github.com/hermes-compat/hermes-compat/internal/python/analyze"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Check is [engine.Check] for Python and Go.
func Check(opts engine.Options) (*engine.Result, error) {
	opts.Languages = Languages()
	return engine.Check(opts)
}

// Languages returns Python and Go.
func Languages() engine.Languages {
	return engine.Languages{python.Language(python.Library{
		Name:   nameOf,
		Folder: "hermes-agent", Namespace: namespace, CheckoutModules: 12,
		LiveCopy: liveCopy, Refuses: refuses,
	}), golang.Language()}
}

const (
	// core is the package by which manifests and trees are known to be of Hermes.
	core = "hermes_cli"
	// namespace is the package under which Hermes loads plugins.
	namespace = "hermes_plugins"
)

// nameOf returns "Hermes" for one of its moves, and "" for that of another library.
func nameOf(r *resolve.Resolver, move manifest.Move) string {
	// A manifest for Hermes may have any name, and a library may have a package called "tools" too.
	builtin, err := moveset.Load("hermes")
	if move.Source == "" && r.Host() != nil && r.Host().Known ||
		move.Source != "" && err == nil && r.Owns(core) && slices.Contains(builtin.Roots, dotted.Root(move.From.Module)) {
		return "Hermes"
	}
	return ""
}

// liveCopy knows that Hermes runs the bundled adapter plugins.platforms.NAME as hermes_plugins.NAME_platform.
func liveCopy(r *resolve.Resolver, path string) (live, advice string) {
	rest, ok := strings.CutPrefix(path, "plugins.platforms.")
	if !ok || !r.Owns(core) {
		return "", ""
	}
	name := dotted.Root(rest)
	live = namespace + "." + name + "_platform" + rest[len(name):]
	return live, fmt.Sprintf("call gateway.platform_registry.platform_registry.get(%q), which loads the running adapter, and then import %s", name, live)
}

// AliasFile is [checkout.AliasFile].
const AliasFile = checkout.AliasFile

// NewHost returns the host that a tree is. c says what is known of its folder.
func NewHost(tree *surface.Python, c *checkout.Checkout) *resolve.Host {
	host := python.NewHost(tree)
	host.Version, host.Known = c.Version, slices.Contains(tree.Roots(), core)
	if host.Known {
		host.Name, host.EraOf = strings.TrimSpace("Hermes "+c.Version), "hermes"
	}
	switch {
	case c.Window:
		host.Era = resolve.Window
	case c.Split:
		host.Era = resolve.After
	}
	return host
}
