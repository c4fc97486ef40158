package scan

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// FuzzPython tests that no source makes fix panic, plan edits that overlap, or write what does not parse.
func FuzzPython(f *testing.F) {
	for _, path := range archivePaths(f) {
		_, cases := readCases(f, path)
		for _, c := range cases {
			f.Add([]byte(c.sources["__init__.py"]))
		}
	}
	_, moves := loadHost(f)
	file := filepath.Join(f.TempDir(), "a.py")
	f.Fuzz(func(t *testing.T, src []byte) {
		must(t, os.WriteFile(file, src, 0o644))
		for _, m := range modes() {
			result, err := Check(engine.Options{Paths: []string{file}, Moves: moves, Mode: m.fix, Rewrites: true})
			must(t, err)
			for _, found := range result.Findings {
				// The engine turns each of these faults into a finding.
				for _, fault := range []string{"internal error", "overlap", "would not parse"} {
					if strings.Contains(wording(found), fault) && !strings.Contains(string(src), fault) {
						t.Fatalf("%s: line %d: %s", m.name, found.Line, wording(found))
					}
				}
			}
			for _, r := range result.Rewrites {
				if errors := syntax.Parse(r.After).Errors; len(errors) > 0 {
					t.Fatalf("%s: %s in the rewrite:\n%s", m.name, errors[0].Message, r.After)
				}
			}
		}
	})
}
