package analyzers

import (
	"fmt"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/go/packages"
)

// What is exported is promised for good. A line of testdata/api.txt may be added, but never changed or removed.
func TestExportedAPI(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, ".", "../manifest", "../rewrite")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("the packages do not load: %v", err)
	}
	var lines []string
	for _, pkg := range loaded {
		lines = append(lines, exported(pkg.Types)...)
	}
	slices.Sort(lines)
	got := strings.Join(lines, "\n") + "\n"
	if strings.Contains(got, "/internal/") {
		t.Error("the API shows an internal type")
	}
	want, err := os.ReadFile("testdata/api.txt")
	if diff := udiff.Unified("testdata/api.txt", "exported", strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" || err != nil {
		t.Errorf("the API has changed (%v):\n%s", err, diff)
	}
}

// exported returns a line for each exported name, field and method.
func exported(pkg *types.Package) (lines []string) {
	short := func(p *types.Package) string {
		if strings.Contains(p.Path(), "/internal/") {
			return p.Path()
		}
		return p.Name()
	}
	add := func(name string, object types.Object, typ types.Type) {
		if object.Exported() {
			lines = append(lines, fmt.Sprintf("%s.%s %s", pkg.Name(), name, types.TypeString(typ, short)))
		}
	}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		named, isNamed := object.Type().(*types.Named)
		if !isNamed || named.Obj() != object || !object.Exported() {
			add(name, object, types.Unalias(object.Type()))
			continue
		}
		if fields, ok := named.Underlying().(*types.Struct); ok {
			add(name, object, types.NewStruct(nil, nil))
			for field := range fields.Fields() {
				add(name+"."+field.Name(), field, field.Type())
			}
		} else {
			add(name, object, named.Underlying())
		}
		for method := range named.Methods() {
			add(name+"."+method.Name(), method, method.Type())
		}
	}
	return lines
}
