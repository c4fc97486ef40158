package lint

import (
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/golang/analyze"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	pymoves "github.com/hermes-compat/hermes-compat/internal/python/analyze"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	python "github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// barePython finds an old module's own reads of a name that it no longer binds outside its blocks.
// A module's __getattr__ does not serve those, so they raise NameError even while the layer stands.
func (l *linter) barePython(p *python.Parser, file walk.File, src []byte, blocks []shim.Block) (found []finding.Finding) {
	below := strings.TrimSuffix(strings.TrimPrefix(file.Path, l.tree.Dir), ".py")
	rows := l.moves.Names(strings.TrimSuffix(strings.ReplaceAll(strings.Trim(filepath.ToSlash(below), "/"), "/", "."), ".__init__"))
	if len(rows) == 0 {
		return nil
	}
	parsed := p.Parse(src)
	outside := func(n python.Node) bool {
		return !slices.ContainsFunc(blocks, func(b shim.Block) bool { return b.Start <= n.Start() && n.Start() < b.End })
	}
	for _, row := range rows {
		for n := range parsed.Occurrences(row.From.Name) {
			if python.IsBuiltin(row.From.Name) || slices.ContainsFunc(n.Symbol().Bindings(), outside) || l.tree.Lookup(row.From).Presence == resolve.Present {
				continue
			}
			f := pymoves.At(file.Name, parsed, python.Span{Start: n.Start(), End: n.End()})
			if f.Effect = finding.Call; refs.Function(n).Kind() == python.Module {
				f.Effect = finding.Load
			}
			move, _ := l.moves.Lookup(row.From)
			found = append(found, l.use(f, move))
		}
	}
	return found
}

// bareGo finds an old package's unqualified uses of its moved names. A key that may be a field does not count.
func (l *linter) bareGo(file walk.File, src []byte) (found []finding.Finding) {
	pkg := l.project.Module(file.Path).ImportPath(file.Path)
	if _, whole := l.moves.Lookup(manifest.Symbol{Module: pkg}); !whole && len(l.moves.Names(pkg)) == 0 {
		return nil
	}
	parsed, err := syntax.Parse(file.Path, src)
	if err != nil {
		f := analyze.SyntaxError(file.Name, parsed, err)
		f.Severity = finding.Error // here a use needs no import, so any file may hide one
		return []finding.Finding{f}
	}
	if library, ok := l.project.PackageName(parsed, pkg); ok && library != parsed.Name.Name || strings.HasSuffix(parsed.Name.Name, "_test") {
		return nil // a generator or an outside test is another package
	}
	for name := range parsed.FreeNames() {
		move, moved := l.moves.Lookup(manifest.Symbol{Module: pkg, Name: name})
		if !moved || !token.IsExported(name) {
			continue
		}
		for _, id := range parsed.Free(name) {
			if !parsed.MayBeField(id) {
				f := analyze.At(file.Name, parsed, parsed.SpanOf(id))
				f.Effect = finding.Load
				found = append(found, l.use(f, move))
			}
		}
	}
	return found
}
