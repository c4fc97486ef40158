package syntax

import (
	"errors"
	"go/ast"
	"go/build"
	"go/token"
	"go/types"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

type noImports struct{}

func (noImports) Import(string) (*types.Package, error) { return nil, errors.New("not loaded") }

// TestScopesAgreeWithTypes compares with go/types, on a sample of the Go source tree, which identifiers are free.
func TestScopesAgreeWithTypes(t *testing.T) {
	const sample = 150
	var paths []string
	for _, pattern := range []string{"*/*.go", "*/*/*.go"} {
		found, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, "src", pattern))
		paths = append(paths, found...)
	}
	if len(paths) < sample {
		t.Skip("the Go source tree is not installed")
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	compared := 0
	for _, path := range paths[:sample] {
		src, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if f, err := Parse(path, src); err == nil {
			compared += compareScopes(t, f)
		}
	}
	t.Logf("compared %d identifiers", compared)
	if compared < 10*sample {
		t.Error("too few to show anything")
	}
}

func TestScopesOfRareForms(t *testing.T) {
	f, err := Parse("a.go", []byte(`package p
type x int
type G[T any] struct{ next *G[T] }
func (g G[x]) m(v x) x { return v }
func f(v any, c chan x) {
	switch x := v.(type) {
	case x, []x:
		_ = x
	}
	switch x := x(1); x := any(x).(type) {
	default:
		_ = x
	}
	select {
	case x := <-c:
		_ = x
	case c <- x(1):
	}
	for x := range x(3) {
		_ = x
	}
	{
		const x, y = x(1), 2
		_ = x
	}
	_ = func(x x) (y x) { return x }
	var _ x
	type x []x
}`))
	if err != nil {
		t.Fatal(err)
	}
	if compareScopes(t, f) == 0 {
		t.Error("nothing was compared")
	}
}

// compareScopes returns how many identifiers the type checker resolved. It misses some, since no import is loaded.
func compareScopes(t *testing.T, f *File) (compared int) {
	t.Helper()
	fset := token.NewFileSet()
	fset.AddExistingFiles(f.token)
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	config := types.Config{Importer: noImports{}, Error: func(error) {}}
	pkg, _ := config.Check("p", fset, []*ast.File{f.File}, info)

	ast.PreorderStack(f.File, nil, func(n ast.Node, stack []ast.Node) bool {
		id, _ := n.(*ast.Ident)
		object := info.Uses[id]
		if _, label := object.(*types.Label); object == nil || label || object.Parent() == nil {
			return true // a label, a field or a method
		}
		if selector, ok := stack[len(stack)-1].(*ast.SelectorExpr); ok && selector.Sel == id {
			return true
		}
		_, imported := object.(*types.PkgName)
		want := imported || object.Parent() == pkg.Scope() || object.Parent() == types.Universe
		if got := slices.Contains(f.Free(id.Name), id); got != want {
			t.Errorf("%s: %s is free: %t, want %t", fset.Position(id.Pos()), id.Name, got, want)
		}
		compared++
		return true
	})
	return compared
}
