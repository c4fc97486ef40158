package ignore

import (
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// A comment either works or is reported, and never hides a file that was not checked.
func FuzzAdd(f *testing.F) {
	for _, seed := range []string{"# hermes-compat: ignore why", "// hermes-compat:ignore[moved, stub]: #12", "# hermes-compat: ignore[", "# hermes-compat: ignore[unparsed] x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, comment string) {
		var s Set
		src := []byte("x " + comment)
		s.Add(src, 2, len(src), func(int, int) finding.Finding { return finding.Finding{Line: 1} })
		report := finding.Report{Findings: []finding.Finding{{Line: 1, Rule: finding.Unparsed}}}
		s.Apply(&report)
		if want := 1 + len(s.all); len(report.Findings) != want || report.Ignored != 0 {
			t.Errorf("%d findings and %d ignored, want %d and 0", len(report.Findings), report.Ignored, want)
		}
	})
}
