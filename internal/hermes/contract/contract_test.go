package contract

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Each archive in testdata holds a plugin, and perhaps a host. A line that ends
// in "# want RULE" has that finding, and no other line has one of the archive's rules.
// The archive's first line lists those rules.
func TestRules(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no archives: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var want, got []string
			for _, file := range archive.Files {
				for i, line := range strings.Split(string(file.Data), "\n") {
					if _, rule, ok := strings.Cut(line, "# want "); ok {
						want = append(want, fmt.Sprintf("%s:%d %s", file.Name, i+1, rule))
					}
				}
			}
			rules := strings.Fields(string(archive.Comment))
			for _, f := range check(t, archive) {
				if (f.Severity == finding.Error) != (f.Rule == coreOverride) {
					t.Errorf("%s is a %s", f.Rule, f.Severity)
				}
				if slices.Contains(rules, string(f.Rule)) {
					got = append(got, fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Rule))
				}
			}
			slices.Sort(want)
			slices.Sort(got)
			if !slices.Equal(got, want) {
				t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		})
	}
}

func check(t *testing.T, archive *txtar.Archive) []finding.Finding {
	t.Helper()
	files, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
	moves, err := manifest.Chain(moveset.Defaults()...)
	if err != nil {
		t.Fatal(err)
	}
	resolver := resolve.New(moves, manifest.Python)
	if _, err := os.Stat("host"); err == nil {
		resolver.UseHost(scan.NewHost(surface.OpenPython("host"), &checkout.Checkout{}))
	}
	declared, _ := discover.ReadManifest("plugin") // most cases need none
	findings, err := Check("plugin", declared, resolver)
	if err != nil {
		t.Fatal(err)
	}
	return findings
}
