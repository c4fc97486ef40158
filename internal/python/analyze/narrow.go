package analyze

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// indexOldModules maps each dotted path to the modules at or below it that rows lead away from.
func (e *frontEnd) indexOldModules() map[string][]string {
	below, rows := map[string][]string{}, e.resolver.Rows()
	for i := range rows {
		if module := rows[i].From.Module; i == 0 || module != rows[i-1].From.Module {
			for path := module; path != ""; path = dotted.Parent(path) {
				below[path] = append(below[path], module)
			}
		}
	}
	return below
}

// Narrow implements [refs.NarrowWatch]. Where neither a host, nor private names,
// nor new paths are looked at, a name matters only in a module that it has left.
func (p *pass) Narrow(imports []refs.Import) func(string) bool {
	if p.resolver.Host() != nil || !p.inHost || p.hostsItself {
		return refs.AnyName
	}
	var modules, below []string
	asked := map[string]bool{}
	for i, one := range imports {
		if i > 0 && one == imports[i-1] {
			continue
		}
		if i == 0 || one.Module != imports[i-1].Module {
			for path := one.Module; path != ""; path = dotted.Parent(path) {
				if p.resolver.Listed(manifest.Symbol{Module: path}) {
					return refs.AnyName
				}
			}
			below = p.oldModules()[one.Module]
		}
		for _, module := range below {
			if !leadsTo(one, module) || asked[module] {
				continue
			}
			if asked[module] = true; p.spells(dotted.Last(module)) {
				if p.resolver.Listed(manifest.Symbol{Module: module}) {
					return refs.AnyName
				}
				modules = append(modules, module)
			}
		}
	}
	if len(modules) == 0 {
		return nil
	}
	return func(name string) bool {
		return slices.ContainsFunc(modules, func(module string) bool { return p.resolver.Listed(manifest.Symbol{Module: module, Name: name}) })
	}
}

// leadsTo reports whether attributes lead from an import to a module, which lies at or below the import's.
func leadsTo(from refs.Import, module string) bool {
	return from.Name == "" || dotted.Root(strings.TrimPrefix(module[len(from.Module):], ".")) == from.Name
}

// spells reports whether the file may ask for an attribute of that name.
func (p *pass) spells(name string) bool {
	return p.file.HasName(name) || p.file.HasName("getattr") && bytes.Contains(p.file.Src, []byte(name))
}
