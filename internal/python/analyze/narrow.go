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

// indexOldModules maps each import to the modules that rows lead away from and that its attributes reach.
func (e *frontEnd) indexOldModules() map[refs.Import][]string {
	reached, rows := map[refs.Import][]string{}, e.resolver.Rows()
	for i := range rows {
		if module := rows[i].From.Module; i == 0 || module != rows[i-1].From.Module {
			for path := module; path != ""; path = dotted.Parent(path) {
				for _, way := range [...]refs.Import{{Module: path}, {Module: dotted.Parent(path), Name: dotted.Last(path)}} {
					reached[way] = append(reached[way], module)
				}
			}
		}
	}
	return reached
}

// Narrow implements [refs.NarrowWatch]. Where neither a host, nor private names,
// nor new paths are looked at, a name matters only in a module that it has left.
func (p *pass) Narrow(imports []refs.Import) (names []string, anyName bool) {
	if p.resolver.Host() != nil || !p.inHost || p.hostsItself {
		return nil, true
	}
	var asked []string
	for i, one := range imports {
		if (i == 0 || one.Module != imports[i-1].Module) && p.resolver.MovesWhole(one.Module) {
			return nil, true
		}
		for _, module := range p.oldModules()[one] {
			if slices.Contains(asked, module) {
				continue
			}
			if asked = append(asked, module); p.spells(dotted.Last(module)) {
				if p.resolver.MovesWhole(module) {
					return nil, true
				}
				rows := p.resolver.Names(module)
				names = slices.Grow(names, len(rows))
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
