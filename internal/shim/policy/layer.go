package policy

import (
	"fmt"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	golangsurface "github.com/hermes-compat/hermes-compat/internal/golang/surface"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/internal/shim/lint"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// layer answers what differs between languages.
type layer interface {
	// owns reports whether a symbol belongs in the project, and has whether it is there.
	owns(manifest.Symbol) bool
	has(manifest.Symbol) bool
	// warns reports whether an old path works, with a warning.
	warns(manifest.Symbol) bool
	// notices returns the text of each warning in the blocks.
	notices([]lint.Block) []lint.Block
}

func openLayer(dir, aliasFile string, m *manifest.Manifest, moves moveset.Index) (layer, error) {
	if m.Language == manifest.Python {
		return pythonLayer{surface.OpenLibrary(dir, moves, aliasFile)}, nil
	}
	tree, err := golangsurface.ReadGo(dir, "", false)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; name the module's top folder", dir, err)
	}
	return goLayer{tree}, nil
}

type pythonLayer struct{ *surface.Python }

func (l pythonLayer) owns(sym manifest.Symbol) bool { return l.Module(dotted.Root(sym.Module)) != nil }
func (l pythonLayer) has(sym manifest.Symbol) bool  { return l.Lookup(sym).Presence != resolve.Absent }

func (l pythonLayer) warns(sym manifest.Symbol) bool {
	if m := l.Module(sym.Module); m != nil && m.Stub && sym.Name == "" {
		return true
	}
	return l.Lookup(sym).Presence == resolve.Leaving
}

func (pythonLayer) notices(blocks []lint.Block) (notices []lint.Block) {
	for _, block := range blocks {
		has := func(code string) bool { return strings.Contains(block.Text, code) }
		if has("warnings.warn(") && has("_warned.setdefault(") {
			notices = append(notices, block)
		}
	}
	return notices
}

type goLayer struct{ *golangsurface.Go }

func (l goLayer) owns(sym manifest.Symbol) bool {
	return l.Packages[sym.Module] != nil || syntax.Within(sym.Module, l.Module)
}

func (l goLayer) has(sym manifest.Symbol) bool {
	return l.Decl(sym) != nil || sym.Name == "" && l.Packages[sym.Module] != nil
}

func (l goLayer) warns(sym manifest.Symbol) bool {
	if !l.has(sym) {
		return false
	}
	for name, decl := range l.Packages[sym.Module].Decls {
		if (sym.Name == "" || sym.Name == name) && !decl.Deprecated {
			return false
		}
	}
	return true
}

func (goLayer) notices(blocks []lint.Block) (notices []lint.Block) {
	for _, block := range blocks {
		for _, rest := range strings.Split(block.Text, "// Deprecated:")[1:] {
			var paragraph []string
			for line := range strings.Lines("//" + rest) {
				text, ok := strings.CutPrefix(strings.TrimSpace(line), "// ")
				if !ok {
					break
				}
				paragraph = append(paragraph, text)
			}
			notices = append(notices, lint.Block{File: block.File, Text: strings.Join(paragraph, " ")})
		}
	}
	return notices
}
