package contract

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

//go:embed published.txt
var builtinAPI string

// api is the list of what Hermes promises to keep: modules, and single "module:Name" entries.
type api struct {
	entries map[string]bool
	basis   string
	// hooks are the names of its hooks.
	hooks []string
}

// loadAPI reads the host's own list, which is the authority, or else the built-in one.
func loadAPI(host *resolve.Host) (*api, error) {
	list := &api{entries: map[string]bool{}, basis: "the built-in list"}
	list.hooks = protocol.HookNames()
	if host != nil {
		list.hooks = checkout.ReadAPI(host.Dir).Hooks
	}
	var data []byte
	var path, text string
	err := fs.ErrNotExist
	if host != nil && checkout.Core(host.Dir) != "" {
		path = filepath.Join(checkout.Core(host.Dir), "data", "plugin_api.json")
		data, err = os.ReadFile(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		for line := range strings.Lines(builtinAPI) {
			list.add(strings.TrimSpace(line))
		}
		return list, nil
	}
	var file struct{ Groups []struct{ Entries []string } }
	if err == nil {
		text, err = textfile.Decode(data)
	}
	if err == nil {
		err = json.Unmarshal([]byte(text), &file)
	}
	if err == nil && file.Groups == nil {
		err = errors.New(`it has no "groups"`)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w; mend the checkout, or use --host none", path, err)
	}
	list.basis = "plugin_api.json of " + host.Name
	for _, group := range file.Groups {
		for _, entry := range group.Entries {
			list.add(entry)
		}
	}
	return list, nil
}

// add publishes an entry in both spellings, with hermes_agent before it and without.
func (a *api) add(entry string) {
	entry = strings.TrimPrefix(entry, "hermes_agent.")
	a.entries[entry], a.entries["hermes_agent."+entry] = true, true
}

// allows reports whether a symbol is published, or is a module on the way to something that is.
func (a *api) allows(sym manifest.Symbol, isModule func(manifest.Symbol) bool) bool {
	if a.entries[sym.Spec()] || a.entries[sym.String()] {
		return true
	}
	for entry := range a.entries {
		if strings.HasPrefix(entry, sym.String()+".") || strings.HasPrefix(entry, sym.String()+":") {
			return true
		}
	}
	return a.entries[sym.Module] && !resolve.IsPrivate(sym.Name) && !isModule(sym)
}

// inside reports whether a path leads into something published, such as a method of a class.
func (a *api) inside(path string) bool {
	for dot := strings.LastIndexByte(path, '.'); dot > 0; dot = strings.LastIndexByte(path[:dot], '.') {
		name, _, _ := strings.Cut(path[dot+1:], ".")
		if a.entries[path[:dot]] || a.entries[path[:dot]+":"+name] {
			return true
		}
	}
	return false
}

// imports reports, once per file, each part of Hermes that is used and not published.
func (p *plugin) imports(u *unit, list *api) {
	isModule := func(sym manifest.Symbol) bool {
		host := p.resolver.Host()
		return host != nil && host.Tree.HasModule(sym.String())
	}
	context := refs.NewContext(u.Flow)
	var reported []string
	for _, ref := range u.refs() {
		path := ref.Symbol.String()
		switch {
		case ref.Form != refs.FromImport && ref.Form != refs.ImportModule && ref.Form != refs.NamedModule && ref.Form != refs.Attribute && ref.Form != refs.ByName,
			ref.Node.Kind() == syntax.ImportFrom && ref.Node.Last().Name() != "*",          // its names are judged
			ref.Soft && list.inside(ref.Symbol.Module) && !list.entries[ref.Symbol.Module], // a probe for the plugin's own mark
			strings.HasSuffix(path, "__"), strings.HasPrefix(path, "hermes_plugins"),
			!ref.Base.IsNil() && list.inside(ref.Symbol.Module) && !list.entries[ref.Symbol.Module] && !resolve.IsPrivate(ref.Symbol.Name),
			list.allows(ref.Symbol, isModule), context.Effect(ref) == finding.Types, below(path, reported), p.isOwn(u, ref.Symbol):
			continue
		}
		reported = append(reported, path)
		advice := p.adviceFor(path, "use a published name or a member of ctx, or test against each Hermes release")
		at := ref.Node
		if at.Kind() == syntax.ImportFrom {
			at = at.First()
		}
		p.warn(u, at, unpublished, path, path+" is not in Hermes's published plugin API, so it may move without notice", advice).Basis = list.basis
	}
}

func below(path string, reported []string) bool {
	return slices.ContainsFunc(reported, func(above string) bool { return dotted.Within(path, above) })
}

// isOwn reports whether the plugin reaches its own code by a path through Hermes, as a bundled one does.
func (p *plugin) isOwn(u *unit, sym manifest.Symbol) bool {
	parts := strings.Split(sym.String(), ".")
	folder := strings.ReplaceAll(filepath.Base(u.source.Root), "-", "_")
	if parts[0] == "plugins" && (len(parts) > 1 && parts[1] == folder || len(parts) > 2 && parts[2] == folder) {
		return true
	}
	// Plugins that are installed together may share code in a folder beside them.
	for dir, up := u.source.Root, 0; parts[0] == "plugins" && len(parts) > 1 && strings.HasPrefix(parts[1], "_") && up < 2; up++ {
		dir = filepath.Dir(dir)
		if _, err := os.Stat(filepath.Join(dir, parts[1])); err == nil {
			return true
		}
	}
	_, own := p.project.Own(u.place(), sym.Module, sym.Name)
	return own
}
