// Package discover finds the plugins of a Hermes home, and says which of them
// Hermes would load and in what order. It reads manifests, settings and package
// metadata; it executes nothing and writes nothing.
//
// Where releases differ it follows the given checkout, and without one the latest.
package discover

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/secret"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

// Source says where a plugin was found.
type Source string

// The sources, in the order in which they are searched.
const (
	Bundled    Source = "bundled"
	User       Source = "user"
	Project    Source = "project"
	EntryPoint Source = "entrypoint"
)

// Plugin is one installed plugin.
type Plugin struct {
	Manifest
	// Key is its id: the manifest's name, "category/folder", or the entry point's name.
	Key    string
	Source Source
	// Dir is its folder as Hermes reaches it, which may be a link. For an entry
	// point it is the folder of its top package or module, or "" if that was not found.
	Dir string
	// Package is set for an entry point only.
	Package *Package
	// MemoryName is the value of memory.provider that selects it, or "" if none does.
	// A plugin in Go has one only while it is selected.
	MemoryName string
	// Err says why its manifest cannot be used.
	Err error

	State State
	// Reason explains a State other than Enabled, in Hermes's words where it has some.
	Reason string
	// MissingEnv lists the variables of RequiresEnv that neither the environment nor
	// .env sets. Hermes loads the plugin all the same.
	MissingEnv []string
	// Notes name faults in the user's setup of it, such as a missing dependency.
	Notes []string
}

// Module returns the name under which Hermes imports the plugin.
func (p *Plugin) Module() string {
	folder := filepath.Base(p.Dir)
	switch {
	case p.Package != nil:
		return p.Package.Module
	case p.Source == Bundled && p.MemoryName != "":
		return "plugins.memory." + folder
	case p.Kind == Exclusive && p.MemoryName != "":
		return "_hermes_user_memory." + folder
	case p.Kind == ModelProvider && p.Source == Bundled:
		return "plugins.model_providers." + strings.ReplaceAll(folder, "-", "_")
	case p.Kind == ModelProvider:
		return "_hermes_user_provider_" + strings.ReplaceAll(folder, "-", "_")
	}
	return "hermes_plugins." + strings.NewReplacer("/", "__", "-", "_").Replace(p.Key)
}

// Inventory is the outcome of a discovery.
type Inventory struct {
	Config *home.Config
	// Plugins holds all that were found, replaced ones too, in the order of the search.
	Plugins []*Plugin
	// Order holds the enabled plugins, dependencies first.
	Order []*Plugin
	// Memory is the one of those that memory.provider selects, or nil.
	Memory *Plugin
	// Unreadable lists the places that may hold plugins and could not be searched.
	Unreadable []Unreadable
	// Warnings name faults of the home as a whole, such as a config.yaml that does not parse.
	Warnings []string
}

// Unreadable is a folder or file that could not be read.
type Unreadable struct {
	Path string
	Err  error
}

// Find discovers the plugins of h. Without a checkout, which may be nil, there are
// no entry points and no version to require. It never fails: one plugin's fault
// must not hide the others, so faults are part of the Inventory.
//
// It honours HERMES_BUNDLED_PLUGINS, HERMES_ENABLE_PROJECT_PLUGINS and HERMES_SAFE_MODE.
func Find(h home.Home, c *checkout.Checkout) *Inventory {
	s := &search{Inventory: &Inventory{}, latest: c == nil || c.Split}
	var err error
	if s.Config, err = h.Config(); err != nil {
		s.warn(err.Error() + ". Until then no plugin counts as enabled")
	}
	for _, warning := range s.Config.Warnings {
		s.warn(h.ConfigFile() + ": " + warning)
	}
	if s.env, err = h.Env(); err != nil {
		s.warn(err.Error())
	}

	if dir := os.Getenv("HERMES_BUNDLED_PLUGINS"); dir != "" {
		s.folders(dir, Bundled)
		s.bundled = true
	} else if c != nil {
		s.folders(filepath.Join(c.Dir, "plugins"), Bundled)
		// A package of Hermes may keep them elsewhere, and tell only its own process.
		s.bundled = filepath.Base(c.Dir) != "site-packages" || disk.IsDir(c.Dir, "plugins")
	}
	s.folders(h.Plugins(), User)
	if s.isOn("HERMES_ENABLE_PROJECT_PLUGINS") {
		if dir, err := filepath.Abs(filepath.Join(".hermes", "plugins")); err == nil && home.Resolve(dir) != home.Resolve(h.Plugins()) {
			s.folders(dir, Project)
		}
	}
	if c != nil {
		sites := c.SitePackages()
		s.version, s.complete = c.Version, s.bundled && len(sites) > 0
		s.entryPoints(sites)
	}
	s.decide()
	var private secret.Masker
	for value, name := range s.Config.Private {
		private.AddPrivate(name, value)
	}
	for i, warning := range s.Warnings {
		s.Warnings[i] = private.Mask(warning)
	}
	return s.Inventory
}

// A search is the state of one Find.
type search struct {
	*Inventory
	latest   bool              // follow the rules from after the split
	bundled  bool              // the plugins that come with Hermes were searched
	complete bool              // and entry points were searched too, so a name that was not found is not installed
	version  string            // of Hermes
	env      map[string]string // from the home's .env
}

func (s *search) warn(text string) { s.Warnings = append(s.Warnings, text) }

// getenv returns a variable as Hermes sees it, which loads .env over its environment.
func (s *search) getenv(name string) string {
	if value, ok := s.env[name]; ok {
		return value
	}
	return os.Getenv(name)
}

func (s *search) isOn(variable string) bool {
	switch strings.ToLower(strings.TrimSpace(s.getenv(variable))) {
	case "1", "true", "yes", "on":
		return true
	}
	return false
}
