// Package installed checks the plugins of Hermes homes, says what each has lost,
// and plans their repair. It plans no change to Hermes itself, nor to a file that
// a plugin merely shares a folder with.
package installed

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/goplugin"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Survey is the outcome of checking the plugins of some homes.
type Survey struct {
	// Plugins holds each plugin once, however many homes have it, sorted by name.
	Plugins []*Plugin
	// Warnings name faults of the homes themselves.
	Warnings []string
}

// Plugin is one checked plugin, or a place that may hold one and could not be read.
type Plugin struct {
	*discover.Plugin
	// Uses has one entry for each home that has it.
	Uses []Use
	// Result has errors and notes only: a warning breaks nothing at run time.
	engine.Result
	// Unchecked says what was left out for want of a manifest, or is "".
	Unchecked string

	cwd    string
	loaded *loading // made on first use
}

// Use is a plugin as one home sees it.
type Use struct {
	Home home.Home
	*discover.Plugin
	// AllowsOldPaths is the home's plugins.allow_deprecated_imports.
	AllowsOldPaths bool
}

// Check checks the run-time files of each plugin of homes that is not part of
// Hermes. The checkout, which may be nil, is the one whose environment holds the
// entry-point plugins. An undo of the first home that has a plugin covers its rewrites.
func Check(homes []home.Home, c *checkout.Checkout, opts engine.Options) (*Survey, error) {
	cwd, err := filepath.Abs(".")
	if err != nil {
		return nil, err
	}
	s, byPlace := &Survey{}, map[string]*Plugin{}
	for _, h := range homes {
		inventory := discover.Find(h, c)
		s.Warnings = append(s.Warnings, inventory.Warnings...)
		for _, u := range inventory.Unreadable {
			inventory.Plugins = append(inventory.Plugins, &discover.Plugin{
				Manifest: discover.Manifest{Name: filepath.Base(u.Path), File: u.Path},
				Dir:      filepath.Dir(u.Path), Source: discover.User, State: Unreadable, Err: u.Err,
			})
		}
		for _, found := range inventory.Plugins {
			if found.Source == discover.Bundled {
				continue
			}
			place := placeOf(found)
			if byPlace[place] == nil {
				byPlace[place] = &Plugin{Plugin: found, cwd: home.Resolve(cwd)}
				s.Plugins = append(s.Plugins, byPlace[place])
			}
			byPlace[place].Uses = append(byPlace[place].Uses, Use{h, found, inventory.Config.AllowDeprecatedImports})
		}
	}
	slices.SortStableFunc(s.Plugins, func(a, b *Plugin) int { return cmp.Compare(a.Name, b.Name) })
	for _, p := range s.Plugins {
		if err := p.check(opts, c); err != nil {
			return nil, fmt.Errorf("plugin %s: %w", p.Name, err)
		}
	}
	return s, nil
}

// CheckOne checks one plugin as h sees it, wherever that is from.
func CheckOne(found *discover.Plugin, h home.Home, c *checkout.Checkout, opts engine.Options) (*Plugin, error) {
	cwd, err := filepath.Abs(".")
	if err != nil {
		return nil, err
	}
	p := &Plugin{Plugin: found, Uses: []Use{{Home: h, Plugin: found}}, cwd: home.Resolve(cwd)}
	return p, p.check(opts, c)
}

// Unreadable is the state of a Plugin that stands for a place that could not be searched.
const Unreadable discover.State = "unreadable"

// placeOf is equal for the same plugin reached from two homes.
func placeOf(p *discover.Plugin) string {
	switch {
	case p.Package != nil:
		return p.Package.Distribution + ":" + p.Key
	case p.State == Unreadable:
		return p.File
	}
	return home.Resolve(p.Dir)
}

func (p *Plugin) check(opts engine.Options, c *checkout.Checkout) error {
	opts.Paths, opts.RuntimeOnly = []string{p.Dir}, true
	switch {
	case p.State == Unreadable:
		p.fail(p.File, "not checked: "+p.Err.Error(), "make it readable")
		return nil
	case p.Package != nil && len(p.Package.Paths) == 0:
		p.fail(p.Package.Site, "not checked: no source of the module "+p.Package.Module+" was found",
			"reinstall "+p.Package.Distribution+", or check its source folder by name")
		return nil
	case p.Package != nil:
		opts.Paths = p.Package.Paths
	}
	inGo := p.Package == nil && goplugin.Is(p.Dir)
	if inGo && moveset.For(opts.Moves, manifest.Go).Empty() {
		p.Unchecked = "its Go code was not checked, as no manifest for Go was named with --manifest or HERMES_COMPAT_MANIFEST"
	}
	if !p.Portable && (p.Package != nil || inGo && p.Unchecked == "" || holdsPython(p.Dir)) {
		result, err := p.checkSource(opts)
		if err != nil && !errors.Is(err, engine.ErrNothingToCheck) {
			return err
		} else if err != nil {
			p.fail(p.Dir, "not checked: all of its source files are tests, ignored or excluded", "check them by name")
		} else {
			p.Result = *result
			p.confine(c)
		}
	}
	if p.State == discover.Invalid {
		p.fail(p.File, "Hermes drops the plugin, as its manifest cannot be read: "+p.Err.Error(), "")
	}
	finding.Sort(p.Findings)
	return nil
}

// fail records an error about a whole file or folder.
func (p *Plugin) fail(path, message, advice string) {
	p.Findings = append(p.Findings, finding.Finding{
		File: p.name(path), Line: 1, Column: 1, Rule: finding.Unparsed, Severity: finding.Error,
		Effect: finding.Load, Message: message, Advice: advice,
	})
}

// holdsPython tells a plugin of skills or locales alone from one with code.
func holdsPython(dir string) (found bool) {
	_ = filepath.WalkDir(home.Resolve(dir), func(path string, _ fs.DirEntry, err error) error {
		if found = err != nil || strings.HasSuffix(path, ".py"); found { // the check reports what cannot be read
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// name returns what a finding calls the file at an absolute path.
func (p *Plugin) name(path string) string {
	if rel, err := filepath.Rel(p.cwd, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

// path returns the real path of a file that a finding names.
func (p *Plugin) path(name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return home.Resolve(name)
	}
	if shown, err := filepath.Abs(name); err == nil && filepath.IsLocal(name) {
		return home.Resolve(shown)
	}
	return home.Resolve(filepath.Join(p.cwd, name))
}

// Within returns the name of a finding's file from the plugin's folder. That of an
// entry point includes its package, as a distribution may have several.
func (p *Plugin) Within(name string) string {
	base := p.Dir
	if p.Package != nil && (base == "" || slices.Contains(p.Package.Paths, base)) {
		base = filepath.Dir(cmp.Or(base, p.Package.Site))
	}
	reached := filepath.FromSlash(name)
	if !filepath.IsAbs(reached) {
		reached = filepath.Join(p.cwd, reached)
	}
	for _, pair := range [][2]string{{base, reached}, {home.Resolve(base), p.path(name)}} {
		if rel, err := filepath.Rel(pair[0], pair[1]); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(rel)
		}
	}
	return name
}

// Shorten names the plugin's files in a finding's text from the plugin's folder.
func (p *Plugin) Shorten(text string) string {
	if p.Package != nil {
		return text
	}
	return strings.ReplaceAll(" "+text, " "+p.name(p.Dir)+"/", " ")[1:]
}
