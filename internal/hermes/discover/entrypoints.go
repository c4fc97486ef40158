package discover

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// The entry-point groups that Hermes reads.
const (
	pluginGroup     = "hermes_agent.plugins"
	memoryGroup     = "hermes_agent.memory_providers"
	capabilityGroup = "hermes_agent.plugin_capabilities"
)

// Package is the installed Python distribution behind an entry point.
type Package struct {
	Distribution string
	// Module and Attribute are the parts of "module:attribute"; the second may be "".
	Module, Attribute string
	// Paths are its top packages and modules. There are none if its source was not found.
	Paths []string
	// Files holds the Python files that the installer recorded as its own. It is
	// nil if Module is not among them, as in an editable install.
	Files map[string]bool
	// Site is the folder that holds its metadata.
	Site string
}

type entryPoint struct{ name, value string }

// entryPoints adds the plugins that the distributions of an environment declare.
func (s *search) entryPoints(sites []string) {
	env := s.environment(sites)
	seen := map[string]bool{}
	for _, site := range env.path {
		for _, entry := range s.list(site) {
			if ext := filepath.Ext(entry.Name()); ext != ".dist-info" && ext != ".egg-info" {
				continue
			}
			// Python takes the first distribution of a name. Hermes's own is no plugin.
			name, _, _ := strings.Cut(strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name())), "-")
			name = strings.ToLower(strings.ReplaceAll(name, ".", "_"))
			if info := filepath.Join(site, entry.Name()); !seen[name] && name != "hermes_agent" && disk.IsDir(info) {
				seen[name] = true
				s.distribution(info, env)
			}
		}
	}
}

func (s *search) distribution(info string, env *environment) {
	file := filepath.Join(info, "entry_points.txt")
	data, err := walk.Read(file, nil, maxFileSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.unreadable(file, err)
	}
	groups := parseEntryPoints(string(data))
	for _, ep := range groups[pluginGroup] {
		p := newEntryPoint(ep, info, env)
		for _, c := range groups[capabilityGroup] {
			if id, ok := strings.CutPrefix(c.name, ep.name+"."); ok && c.value == ep.value {
				p.Capabilities = append(p.Capabilities, id)
			}
		}
		if slices.ContainsFunc(groups[memoryGroup], func(m entryPoint) bool { return m.name == ep.name }) {
			p.MemoryName = ep.name
		}
		s.Plugins = append(s.Plugins, p)
	}
	for _, ep := range groups[memoryGroup] {
		if !slices.ContainsFunc(groups[pluginGroup], func(p entryPoint) bool { return p.name == ep.name }) {
			p := newEntryPoint(ep, info, env)
			p.Kind, p.MemoryName = Exclusive, ep.name
			s.Plugins = append(s.Plugins, p)
		}
	}
}

func newEntryPoint(ep entryPoint, info string, env *environment) *Plugin {
	metadata := readText(filepath.Join(info, "METADATA")) + readText(filepath.Join(info, "PKG-INFO"))
	target, _, _ := strings.Cut(ep.value, "[") // extras follow
	module, attribute, _ := strings.Cut(target, ":")
	pkg := &Package{
		Distribution: header(metadata, "Name"), Site: filepath.Dir(info),
		Module: strings.TrimSpace(module), Attribute: strings.TrimSpace(attribute),
	}
	p := &Plugin{Key: ep.name, Source: EntryPoint, Package: pkg, Manifest: Manifest{
		Name: ep.name, Version: header(metadata, "Version"), Description: header(metadata, "Summary"),
		ManifestVersion: 1, Kind: Standalone,
	}}
	if top, file := env.locate(pkg, info); top != "" {
		p.Dir, p.Kind = top, detectKind(file)
		if !disk.IsDir(top) {
			p.Dir = filepath.Dir(top)
		}
	}
	return p
}

// parseEntryPoints returns the entries of an entry_points.txt by group.
func parseEntryPoints(text string) map[string][]entryPoint {
	groups, group := map[string][]entryPoint{}, ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch name, value, ok := strings.Cut(line, "="); {
		case strings.HasPrefix(line, "#"), strings.HasPrefix(line, ";"):
		case strings.HasPrefix(line, "["):
			group = strings.Trim(line, "[]")
		case ok:
			groups[group] = append(groups[group], entryPoint{strings.TrimSpace(name), strings.TrimSpace(value)})
		}
	}
	return groups
}

// header returns a field of a distribution's metadata, whose body follows a blank line.
func header(metadata, field string) string {
	for line := range strings.Lines(metadata) {
		if strings.TrimRight(line, "\r\n") == "" {
			break
		}
		if name, value, _ := strings.Cut(line, ":"); strings.EqualFold(name, field) {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
