package surface

import (
	"errors"
	"os"
	"slices"
	"testing"
	"testing/fstest"
)

func treeOf(t *testing.T, files map[string]string) string {
	t.Helper()
	source, dir := fstest.MapFS{}, t.TempDir()
	for name, text := range files {
		source[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, source); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestReadGo(t *testing.T) {
	tree, err := ReadGo(treeOf(t, map[string]string{
		"go.mod":            "module m.io",
		"a.go":              "package m\nimport \"m.io/odd\"\ntype A = even.E\nvar hidden int\nfunc (A) Method() {}\nfunc W(even T) { even.F(even) }",
		"a_linux.go":        "package m\ntype Split = A\nconst Linux = 1",
		"a_windows.go":      "package m\ntype Split int\nconst Windows = 1",
		"a_test.go":         "package m\nfunc TestA() {}",
		"gen.go":            "//go:build ignore\n\npackage m\nfunc Ignored() {}",
		"odd/e.go":          "package even\ntype E int",
		"odd/broken.go":     "package even\nfunc (",
		"cmd/main.go":       "package main\nfunc Run() {}",
		"internal/i.go":     "package internal\nfunc I() {}",
		"testdata/t.go":     "package t\nfunc T() {}",
		"nested/go.mod":     "module other.io/n/v2",
		"nested/sub/sub.go": "package sub\nfunc N() {}",
	}), "", false)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, pkg := range tree.Packages {
		for _, d := range pkg.Decls {
			got = append(got, d.Symbol.Spec()+">"+d.Forward.To.Spec())
		}
	}
	slices.Sort(got)
	want := []string{"m.io/odd:E>", "m.io:A>m.io/odd:E", "m.io:Linux>", "m.io:Split>", "m.io:W>", "m.io:Windows>", "other.io/n/v2/sub:N>"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if len(tree.Unread) != 1 || !tree.Packages["m.io/odd"].Partial || tree.Packages["m.io"].Partial {
		t.Errorf("unread: %v; want only odd/broken.go, and its package partial", tree.Unread)
	}
}

func TestReadGoWithoutGoMod(t *testing.T) {
	files := map[string]string{"b/b.go": "package b"}
	if _, err := ReadGo(treeOf(t, files), "", false); !errors.Is(err, ErrNoModulePath) {
		t.Errorf("got %v, want ErrNoModulePath", err)
	}
	files["a/a.go"] = "package a\nimport _ \"m.io/lib/b\""
	if tree, err := ReadGo(treeOf(t, files), "", false); err != nil || tree.Module != "m.io/lib" {
		t.Errorf("got %+v, %v; want the module m.io/lib", tree, err)
	}
}
