// Package golangci registers gomoves as a golangci-lint module plugin when it
// is imported. Its one setting is "manifests", a list of built-in names and
// paths. See docs/go.md.
package golangci

import (
	"crypto/sha256"
	"fmt"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"

	"github.com/hermes-compat/hermes-compat/analyzers/gomoves"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/settings"
	"github.com/hermes-compat/hermes-compat/internal/golang/vet/unit"
)

func init() {
	register.Plugin(unit.Name, func(settings any) (register.LinterPlugin, error) {
		p, err := register.DecodeSettings[plugin](settings)
		return &p, err
	})
}

type plugin struct {
	Manifests unit.Manifests `json:"manifests"`
}

// GetLoadMode asks for no types, so that code which does not compile is checked.
func (*plugin) GetLoadMode() string { return register.LoadModeSyntax }

// BuildAnalyzers returns gomoves, and a silent analyzer that is named after the
// content of the manifests. golangci-lint keys its cache by the settings and
// the names of the analyzers, so an edited manifest would get old results.
func (p *plugin) BuildAnalyzers() ([]*analysis.Analyzer, error) {
	project, err := settings.Find(".")
	if err != nil {
		return nil, err
	}
	set, err := p.Manifests.Load(project.Manifests, moveset.Load)
	if err != nil {
		return nil, err
	}
	digest := sha256.New()
	for _, m := range set.Manifests() {
		digest.Write(m.YAML())
	}
	return []*analysis.Analyzer{gomoves.New(p.Manifests...), {
		Name:             fmt.Sprintf("%s_%x", unit.Name, digest.Sum(nil)[:8]),
		Doc:              "tie cached results to the content of the manifests",
		RunDespiteErrors: true,
		Run:              func(*analysis.Pass) (any, error) { return nil, nil },
	}}, nil
}
