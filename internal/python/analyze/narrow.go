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

// An oldModule is one that rows lead away from, with the names in them.
type oldModule struct {
	path, last string
	movesWhole bool
	names      []string
}

// indexOldModules maps each package to the old modules that its attributes reach.
func (e *frontEnd) indexOldModules() map[string][]*oldModule {
	reached, rows := map[string][]*oldModule{}, e.resolver.Rows()
	var old *oldModule
	for i := range rows {
		if module := rows[i].From.Module; old == nil || module != old.path {
			old = &oldModule{path: module, last: dotted.Last(module), movesWhole: e.resolver.MovesWhole(module)}
			for path := module; path != ""; path = dotted.Parent(path) {
				reached[path] = append(reached[path], old)
			}
		}
		if name := rows[i].From.Name; name != "" {
			old.names = append(old.names, name)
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
	var below []*oldModule
	path := make([]byte, 0, 128)
	reached, asked, taken := p.oldModules(), make([]*oldModule, 0, 16), make([]*oldModule, 0, 16)
	for i, one := range imports {
		if i == 0 || one.Module != imports[i-1].Module {
			if below = reached[one.Module]; p.resolver.MovesWhole(one.Module) {
				return names, true
			}
		}
		modules := below
		if one.Name != "" && len(below) > 0 {
			path = append(append(append(path[:0], one.Module...), '.'), one.Name...)
			modules = reached[string(path)]
		}
		for _, old := range modules {
			if slices.Contains(taken, old) {
				continue
			}
			if !one.Quoted || old.path != one.Module {
				if slices.Contains(asked, old) {
					continue
				} else if asked = append(asked, old); !p.spells(old.last) {
					continue
				}
			}
			if old.movesWhole {
				return names, true
			}
			names, taken = append(names, old.names...), append(taken, old)
		}
	}
	return names, false
}

// Ignores implements [refs.NarrowWatch]. The first look at a checkout of the host needs only what may be a finding.
func (p *pass) Ignores(sym manifest.Symbol) bool {
	return p.mayAssume && p.inHost && !p.hostsItself && p.resolver.IsFine(sym)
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
