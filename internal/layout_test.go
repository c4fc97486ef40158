// Package internal_test holds the folders of internal/ to their order.
package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/hermes-compat/hermes-compat/"

// order lists the folders of internal/ and the public packages. Each may import only those of later rows.
var order = [][]string{
	{"cmd", "examples"},
	{"internal/tools"},
	{"internal/cli"},
	{"internal/agent"},
	{"analyzers", "plugin", "plugincompat"},
	{"internal/hermes"},
	{"internal/shim"},
	{"internal/python", "internal/golang"},
	{"internal/check"},
	{"manifest", "rewrite"},
	{"internal/base"},
}

// place returns the entry of order that holds a path within the module, and its row, or -1.
func place(path string) (folder string, row int) {
	for row, folders := range order {
		if i := slices.IndexFunc(folders, func(f string) bool { return strings.HasPrefix(path+"/", f+"/") }); i >= 0 {
			return folders[i], row
		}
	}
	return path, -1
}

// TestImportsPointDown reads the files of every system. Tests may import what they like.
func TestImportsPointDown(t *testing.T) {
	imports := 0
	err := fs.WalkDir(os.DirFS(".."), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || path != "." && entry.Name()[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join("..", path), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		from, fromRow := place(path)
		for _, spec := range file.Imports {
			if target, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours {
				imports++
				if to, toRow := place(target); fromRow < 0 || to != from && toRow <= fromRow {
					t.Errorf("%s imports %s, but %s may not import %s", path, target, from, to)
				}
			}
		}
		return nil
	})
	if err != nil || imports == 0 {
		t.Fatalf("%d imports were read: %v", imports, err)
	}
}

func TestFoldersAreFewAndExplained(t *testing.T) {
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	folders := slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() })
	if len(folders) > 10 {
		t.Errorf("internal/ has %d folders, want at most 10", len(folders))
	}
	for _, folder := range folders {
		name := folder.Name()
		if _, row := place("internal/" + name); row < 0 {
			t.Errorf("%s has no place in the order", name)
		}
		doc, _ := os.ReadFile(filepath.Join(name, "doc.go"))
		if text := string(doc); !strings.HasPrefix(text, "// Package "+name+" ") || !strings.Contains(text, " import") {
			t.Errorf("%s/doc.go must say what lives there and what it may import", name)
		}
	}
}
