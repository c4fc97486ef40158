package analyze

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A checkout of the host nearly always has the names that its own files import. So the first look takes
// that for granted of a file whose turn has not yet come, in place of parsing it twice, and it is confirmed later.

// An assumption is that the project has a symbol in a file.
type assumption struct {
	manifest.Symbol
	file string
}

// own returns the file in which the project has a symbol itself, if that puts an import of it in doubt.
func (p *pass) own(sym manifest.Symbol) (string, bool) {
	if p.hostsItself {
		return "", false
	}
	if !p.mayAssume || !p.inHost || sym.Name == "" {
		return p.project.Own(p.place, sym.Module, sym.Name)
	}
	return p.project.OwnIf(p.place, sym.Module, func(base, file string) bool {
		if defines, known := p.project.Remembers(file, sym.Module, sym.Name); known {
			return defines
		} else if !p.project.IsHost(base) {
			return p.project.Defines(file, sym.Module, sym.Name)
		}
		p.assumed = append(p.assumed, assumption{manifest.Symbol{Module: strings.Clone(sym.Module), Name: strings.Clone(sym.Name)}, file})
		return true
	})
}

// confirm has each file followed that assumed what is not so.
func (e *frontEnd) confirm(files []*engine.File) {
	wrong := func(a assumption) bool { return !e.project.Defines(a.file, a.Module, a.Name) }
	for _, f := range files {
		if told := factsOf(f); slices.ContainsFunc(told.assumed, wrong) {
			told.follow = true
			f.Facts = told
		}
	}
}

// remember keeps what others will ask of the file, if its path is that of a module which names have left.
func (p *pass) remember() {
	module := strings.Trim(modulePath(strings.TrimPrefix(p.place.Path, p.place.Root)), ".")
	if !p.Owns(dotted.Root(module)) {
		return
	}
	if below := p.oldModules()[module]; len(below) > 0 && below[0].path == module {
		p.flow.Remember(module, below[0].names)
	}
}

// ownElsewhere reports whether a file of the project that is on no usual search path may be the module of a name, and binds it.
func (p *pass) ownElsewhere(sym manifest.Symbol) bool {
	return !p.inHost && sym.Name != "" && slices.ContainsFunc(p.elsewhere[dotted.Last(sym.Module)], func(path string) bool {
		return strings.HasSuffix(modulePath(path), "."+sym.Module) && p.project.Defines(path, sym.Module, sym.Name)
	})
}

// modulePath returns the path of a file as that of a module.
func modulePath(file string) string {
	return strings.TrimSuffix(strings.ReplaceAll(filepath.ToSlash(strings.TrimSuffix(file, ".py")), "/", "."), ".__init__")
}
