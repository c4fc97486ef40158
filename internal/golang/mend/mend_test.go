package mend_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"

	"github.com/hermes-compat/hermes-compat/internal/golang/mend"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(t *testing.T, dir string, tests bool) []*packages.Package {
	t.Helper()
	pkgs := must(packages.Load(&packages.Config{Mode: packages.LoadSyntax, Dir: dir, Tests: tests, Env: append(os.Environ(), "GOWORK=off")}, "./..."))
	if packages.PrintErrors(pkgs) > 0 {
		t.Fatalf("%s does not compile", dir)
	}
	return pkgs
}

func TestPlan(t *testing.T) {
	dir, archive := must(filepath.EvalSymlinks(t.TempDir())), must(txtar.ParseFile("../../../testdata/go/mend/cases.txtar"))
	if err := os.CopyFS(dir, must(txtar.FS(archive))); err != nil {
		t.Fatal(err)
	}
	newer := map[string]*packages.Package{}
	for _, pkg := range load(t, filepath.Join(dir, "new"), false) {
		newer[strings.Replace(pkg.PkgPath, "/v2", "", 1)] = pkg
	}
	moves := must(manifest.Chain(must(manifest.Load(filepath.Join(dir, "moves.yaml")))))
	edits, doubts := mend.Plan(load(t, filepath.Join(dir, "app"), true), func(path string) *packages.Package { return newer[path] }, moves)

	expected := regexp.MustCompile(`(?m)^(\t*).*( // => (.*))$`)
	for _, file := range archive.Files {
		name, ok := strings.CutPrefix(file.Name, "app/")
		if !ok {
			continue
		}
		path := filepath.Join(dir, file.Name)
		want, err := os.ReadFile(filepath.Join(dir, "want", name))
		if err != nil {
			want = expected.ReplaceAll(file.Data, []byte("$1$3$2"))
		}
		if diff := rewrite.Diff(name, want, must(rewrite.Apply(file.Data, edits[path]))); len(diff) > 0 {
			t.Errorf("from wanted to got:\n%s", diff)
		}
		for i, line := range strings.Split(string(file.Data), "\n") {
			at := slices.IndexFunc(doubts, func(d mend.Doubt) bool { return d.Position.Filename == path && d.Position.Line == i+1 })
			if at >= 0 != strings.HasSuffix(line, "// doubt") {
				t.Errorf("%s:%d: the doubts are %v", name, i+1, doubts)
			}
		}
	}
}
