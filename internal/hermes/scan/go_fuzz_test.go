package scan

import (
	"go/parser"
	"go/token"
	"path/filepath"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// FuzzGo tests that no source, doc link or directive makes the analyzer panic, or plan edits that overlap or do not parse.
func FuzzGo(f *testing.F) {
	for _, src := range []string{
		"package a\n\nimport \"io/ioutil\"\n\n// F is [ioutil.ReadAll] or [*io/ioutil.Discard.Write].\nvar F = ioutil.ReadAll\n",
		"package a\r\n\r\nimport (\r\n\t// old\r\n\tu \"io/ioutil\" // why\r\n\r\n\t\"os\"\r\n)\r\n\r\nfunc f(io int) { u.ReadFile(os.Args[0]); _ = u.Discard }\r\n",
		"\uFEFFpackage a; import . \"io/ioutil\"; import _ \"io\"; var _, _ = ReadDir, T{Discard: NopCloser}",
		"package a\n//go:linkname f io/ioutil.ReadAll\n//go:generate go run io/ioutil@v1\nimport (\"C\"; /* c */ `io/ioutil`)\nvar _ = ioutil. /* d */ TempDir\n",
	} {
		f.Add([]byte(src))
	}
	moves, err := manifest.Chain(moveset.Defaults()...)
	must(f, err)
	a := Languages()[1].Open(engine.Options{}, &engine.Scope{Moves: moves}).NewAnalyzer()
	file := walk.File{Name: "a.go", Path: filepath.Join(f.TempDir(), "a.go")}
	f.Fuzz(func(t *testing.T, src []byte) {
		report := a.Analyze(file, src)
		if len(report.Edits) == 0 {
			return
		}
		after, err := rewrite.Apply(src, report.Edits)
		must(t, err)
		if _, err := parser.ParseFile(token.NewFileSet(), "a.go", after, parser.SkipObjectResolution); err != nil {
			t.Fatalf("%v in the rewrite:\n%s", err, after)
		}
	})
}
