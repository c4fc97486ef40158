package analyze

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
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
func (p *pass) Narrow(imports []refs.Import) (names []string, anyName bool) {
	if p.resolver.Host() != nil || !p.inHost || p.hostsItself {
		return nil, true
	}
	var below []string
	var asked []string
	for i, one := range imports {
		if i > 0 && one == imports[i-1] {
			continue
		}
		if i == 0 || one.Module != imports[i-1].Module {
			for path := one.Module; path != ""; path = dotted.Parent(path) {
				if p.resolver.Listed(manifest.Symbol{Module: path}) {
					return nil, true
				}
			}
			below = p.oldModules()[one.Module]
		}
		for _, module := range below {
			if !leadsTo(one, module) || slices.Contains(asked, module) {
				continue
			}
			if asked = append(asked, module); p.spells(dotted.Last(module)) {
				if p.resolver.Listed(manifest.Symbol{Module: module}) {
					return nil, true
				}
				for i, rows := 0, p.resolver.Names(module); i < len(rows); i++ {
					names = append(names, rows[i].From.Name)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), false
}

// leadsTo reports whether attributes lead from an import to a module, which lies at or below the import's.
func leadsTo(from refs.Import, module string) bool {
	return from.Name == "" || dotted.Root(strings.TrimPrefix(module[len(from.Module):], ".")) == from.Name
}

// spells reports whether the file may ask for an attribute of that name.
func (p *pass) spells(name string) bool {
	if p.file.HasName(name) {
		return true
	}
	for n := range p.file.Named("getattr") {
		if asked := flow.Argument(n.Parent(), 1, ""); asked.Kind() != syntax.String {
			return bytes.Contains(p.file.Src, []byte(name))
		} else if strings.Contains(asked.Text(), name) {
			return true
		}
	}
	return false
}
