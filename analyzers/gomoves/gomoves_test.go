package gomoves_test

import (
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/hermes-compat/hermes-compat/analyzers/gomoves"
)

const moves = "testdata/moves.yaml"

func TestCases(t *testing.T) {
	results := analysistest.RunWithSuggestedFixes(t, analysistest.TestData(), gomoves.New(moves), "./cases/...")
	// analysistest merges all fixes, tidies the imports, and overlooks a golden
	// file that got no fix. An editor applies one fix as it is.
	for _, result := range results {
		for _, d := range result.Diagnostics {
			if len(d.SuggestedFixes) > 0 {
				checkFix(t, result.Action, d)
			} else if !strings.Contains(d.Message, "not rewritten: ") {
				t.Errorf("%s has neither a fix nor a reason", d.Message)
			}
		}
	}
}

// analysistest reads no expectations from these files.
func TestFilesThatTheDriverDoesNotDescribe(t *testing.T) {
	for _, test := range []struct {
		name, file string
		line       int
	}{{"tags", "never.go", 7}, {"line", "a.go", 6}, {"cgo", "a.go", 8}} {
		t.Run(test.name, func(t *testing.T) {
			if test.name == "cgo" && !build.Default.CgoEnabled {
				t.Skip("cgo is off")
			}
			act := analyze(t, gomoves.New(moves), "unlisted/"+test.name)
			if act.Err != nil || len(act.Diagnostics) != 1 {
				t.Fatalf("got %v, %v; want one diagnostic", act.Diagnostics, act.Err)
			}
			d := act.Diagnostics[0]
			at := act.Package.Fset.Position(d.Pos)
			if at.Filename != filepath.Join(analysistest.TestData(), "unlisted", test.name, test.file) || at.Line != test.line {
				t.Errorf("reported at %s, want %s:%d", at, test.file, test.line)
			}
			if test.name != "cgo" {
				checkFix(t, act, d)
			} else if len(d.SuggestedFixes) > 0 || !strings.Contains(d.Message, "run hermes-compat fix") {
				t.Errorf("got %+v, want advice in place of a fix", d)
			}
		})
	}
}

func TestManifestSources(t *testing.T) {
	t.Setenv("HERMES_COMPAT_MANIFEST", moves)
	if act := analyze(t, gomoves.Analyzer, "cases/names"); len(act.Diagnostics) != 1 {
		t.Errorf("from the environment: got %v, %v; want one diagnostic", act.Diagnostics, act.Err)
	}
	a := gomoves.New()
	if err := a.Flags.Set("manifest", "missing.yaml"); err != nil {
		t.Fatal(err)
	}
	if act := analyze(t, a, "cases/names"); act.Err == nil || !strings.Contains(act.Err.Error(), "missing.yaml") {
		t.Errorf("from the flag: got error %v, want one about missing.yaml", act.Err)
	}
}

// analyze runs a on one package below testdata.
func analyze(t *testing.T, a *analysis.Analyzer, dir string) *checker.Action {
	t.Helper()
	pkgs, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax, Dir: analysistest.TestData()}, "./"+dir)
	if err != nil {
		t.Fatal(err)
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{a}, pkgs, nil)
	if err != nil {
		t.Fatal(err)
	}
	return graph.Roots[0]
}

// checkFix checks that the fix of d alone gives the golden file, byte for byte.
func checkFix(t *testing.T, act *checker.Action, d analysis.Diagnostic) {
	t.Helper()
	file := act.Package.Fset.File(d.Pos)
	if len(d.SuggestedFixes) != 1 {
		t.Fatalf("%s: %d fixes, want 1", file.Name(), len(d.SuggestedFixes))
	}
	got, err := os.ReadFile(file.Name())
	if err != nil {
		t.Fatal(err)
	}
	want, err := os.ReadFile(file.Name() + ".golden")
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range slices.Backward(d.SuggestedFixes[0].TextEdits) {
		got = slices.Replace(got, file.Offset(e.Pos), file.Offset(e.End), e.NewText...)
	}
	if string(got) != string(want) {
		t.Errorf("%s: got\n%s\nwant\n%s", file.Name(), got, want)
	}
}
