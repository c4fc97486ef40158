package syntax

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// pythonFiles lists the regular .py files below root, outside any site-packages in it.
func pythonFiles(tb testing.TB, root string) []string {
	tb.Helper()
	var paths []string
	err := filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && d.Name() == "site-packages" && path != root:
			return fs.SkipDir
		case d.Type().IsRegular() && strings.HasSuffix(path, ".py"):
			paths = append(paths, path)
		}
		return nil
	})
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no Python files below %s: %v", root, err)
	}
	return paths
}

func readFile(tb testing.TB, path string) []byte {
	tb.Helper()
	src, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return src
}

// BenchmarkParse reads the tree that HERMES_COMPAT_TEST_TREE names, or else testdata.
func BenchmarkParse(b *testing.B) {
	root := os.Getenv("HERMES_COMPAT_TEST_TREE")
	if root == "" {
		root = "testdata"
	}
	var sources [][]byte
	var size int64
	for _, path := range pythonFiles(b, root) {
		src := readFile(b, path)
		sources, size = append(sources, src), size+int64(len(src))
	}
	resolve := func(kind Kind) func(*File) {
		return func(f *File) {
			for n := range f.Nodes(kind) {
				n.Symbol()
			}
		}
	}
	for _, bench := range []struct {
		name string
		then func(*File)
	}{
		{"tree", func(*File) {}},
		{"index", func(f *File) { f.HasName("getattr") }},
		{"imports", resolve(Alias)},
		{"names", resolve(Name)},
	} {
		b.Run(bench.name, func(b *testing.B) {
			b.SetBytes(size)
			b.ReportAllocs()
			var p Parser
			for b.Loop() {
				for _, src := range sources {
					bench.then(p.Parse(src))
				}
			}
		})
	}
}
