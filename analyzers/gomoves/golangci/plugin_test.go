package golangci

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"
)

// build does what golangci-lint does with the plugin's settings.
func build(settings map[string]any) ([]*analysis.Analyzer, error) {
	newPlugin, err := register.GetPlugin("gomoves")
	if err != nil {
		return nil, err
	}
	p, err := newPlugin(settings)
	if err != nil {
		return nil, err
	}
	return p.BuildAnalyzers()
}

func TestNamesFollowTheManifest(t *testing.T) {
	path := filepath.Join(t.TempDir(), "moves.yaml")
	names := func(to string) (all string) {
		text := "version: 1\nname: m\nlanguage: go\nmoves:\n  - {from: example.com/a, to: " + to + "}\n"
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		analyzers, err := build(map[string]any{"manifests": []string{path}})
		if err != nil {
			t.Fatal(err)
		}
		if err := analysis.Validate(analyzers); err != nil {
			t.Fatal(err)
		}
		if got := analyzers[0].Flags.Lookup("manifest").Value.String(); got != path {
			t.Errorf("the analyzer reads %q, want %q", got, path)
		}
		for _, a := range analyzers {
			all += a.Name + " "
		}
		return all
	}
	first, again, edited := names("example.com/b"), names("example.com/b"), names("example.com/c")
	if first != again || first == edited {
		t.Errorf("names: %q at first, %q unchanged, %q after an edit", first, again, edited)
	}
}

func TestBadSettingsFail(t *testing.T) {
	for _, settings := range []map[string]any{
		{"manifset": "go-std"},
		{"manifests": []string{"missing.yaml"}},
		{"manifests": []string{"hermes"}},
	} {
		if _, err := build(settings); err == nil {
			t.Errorf("%v was accepted", settings)
		}
	}
}
