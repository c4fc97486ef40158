package analyze

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// indexOldModules maps each package to the modules that rows lead away from and that its attributes reach.
func (e *frontEnd) indexOldModules() map[string][]string {
	reached, rows := map[string][]string{}, e.resolver.Rows()
	for i := range rows {
		if module := rows[i].From.Module; i == 0 || module != rows[i-1].From.Module {
			for path := module; path != ""; path = dotted.Parent(path) {
				reached[path] = append(reached[path], module)
			}
		}
	}
	return reached
}

// Narrow implements [refs.NarrowWatch]. Where neither a host, nor private names,
// nor new paths are looked at, a name matters only in a module that it has left.
func (p *pass) Narrow(names []string, imports []refs.Import) (_ []string, anyName bool) {
	if p.resolver.Host() != nil || !p.inHost || p.hostsItself {
		return names, true
	}
	var below []string
	asked, reached := make([]refs.Import, 0, 16), p.oldModules()
	for i, one := range imports {
		if i == 0 || one.Module != imports[i-1].Module {
			if below = reached[one.Module]; p.resolver.MovesWhole(one.Module) {
				return names, true
			}
		}
		for _, module := range below {
			if one.Name != "" && (len(module) <= len(one.Module) || !dotted.Within(module[len(one.Module)+1:], one.Name)) {
				continue
			}
			way := refs.Import{Module: module, Quoted: one.Quoted && module == one.Module}
			if slices.Contains(asked, way) {
				continue
			}
			if asked = append(asked, way); way.Quoted || p.spells(dotted.Last(module)) {
				if p.resolver.MovesWhole(module) {
					return names, true
				}
				rows := p.resolver.Names(module)
				for i := range rows {
					names = append(names, rows[i].From.Name)
				}
			}
		}
	}
	return names, false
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
