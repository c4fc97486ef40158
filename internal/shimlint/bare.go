package shimlint

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/mod/modfile"

	"github.com/hermes-compat/hermes-compat/internal/finding"
	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/pymoves"
	"github.com/hermes-compat/hermes-compat/internal/pyref"
	"github.com/hermes-compat/hermes-compat/internal/python"
	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/internal/surface"
	"github.com/hermes-compat/hermes-compat/internal/walk"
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
			if pyflow.IsBuiltin(row.From.Name) || slices.ContainsFunc(n.Symbol().Bindings(), outside) || l.tree.Lookup(row.From).Presence == surface.Present {
				continue
			}
			f := pymoves.At(file.Name, parsed, python.Span{Start: n.Start(), End: n.End()})
			if f.Effect = finding.Call; pyref.Function(n).Kind() == python.Module {
				f.Effect = finding.Load
			}
			move, _ := l.moves.Lookup(row.From)
			found = append(found, l.use(f, move))
		}
	}
	return found
}

// bareGo finds an old package's unqualified uses of its moved names.
//
// The parser's own resolution tells locals from the rest, without a build.
func (l *linter) bareGo(file walk.File, src []byte) (found []finding.Finding) {
	pkg := importPath(filepath.Dir(file.Path))
	if _, whole := l.moves.Lookup(manifest.Symbol{Module: pkg}); !whole && len(l.moves.Names(pkg)) == 0 {
		return nil
	}
	fset := token.NewFileSet()
	parsed, err := parser.ParseFile(fset, file.Name, src, 0)
	if err != nil || strings.HasSuffix(parsed.Name.Name, "_test") {
		return nil // the engine reports the first, and the second is another package
	}
	names := parsed.Unresolved
	ast.Inspect(parsed, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			if n.Obj != nil && n.Obj == parsed.Scope.Lookup(n.Name) && n.Obj.Pos() != n.Pos() {
				names = append(names, n)
			}
		case *ast.CompositeLit:
			names = append(names, valueKeys(n)...)
		}
		return true
	})
	lines := strings.Split(string(src), "\n")
	for _, name := range names {
		if move, ok := l.moves.Lookup(manifest.Symbol{Module: pkg, Name: name.Name}); ok && name.IsExported() {
			at := fset.PositionFor(name.Pos(), false)
			line := lines[at.Line-1]
			found = append(found, l.use(finding.Finding{
				File: file.Name, Line: at.Line, Column: 1 + utf8.RuneCountInString(line[:at.Column-1]), Effect: finding.Load,
				Source: strings.TrimSuffix(line, "\r"), Width: utf8.RuneCountInString(name.Name),
			}, move))
		}
	}
	return found
}

// valueKeys returns the unresolved keys of a literal that is plainly no struct. The parser does not list them, as they might be fields.
func valueKeys(literal *ast.CompositeLit) (keys []*ast.Ident) {
	switch literal.Type.(type) {
	case *ast.MapType, *ast.ArrayType:
		for _, element := range literal.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				if key, ok := pair.Key.(*ast.Ident); ok && key.Obj == nil {
					keys = append(keys, key)
				}
			}
		}
	}
	return keys
}

// importPath returns that of the package in dir, or "" outside any module.
func importPath(dir string) string {
	for below := ""; ; dir, below = filepath.Dir(dir), path.Join(filepath.Base(dir), below) {
		if data, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
			return path.Join(modfile.ModulePath(data), below)
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}
