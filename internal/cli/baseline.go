package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/check/baseline"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/settings"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

// openBaseline opens the file of --baseline, or else that of the settings, or returns nil. An empty flag means none.
func (ps *projects) openBaseline(s settings.Settings) (b *baseline.Baseline, err error) {
	path, writing := s.Baseline, ps.flags.writeBaseline
	if ps.flags.given("baseline") {
		path = ps.flags.baselineFile
	} else if dir := filepath.Dir(s.File); writing && path != "" && contains(dir, path) && leadsOut(dir, path) {
		return nil, fmt.Errorf("%s: a link leads from the baseline out of the project; to write there, name the file with --baseline", s.File)
	}
	if b = ps.baselines[path]; b != nil || path == "" {
		return b, nil
	}
	b, err = baseline.Open(path, writing)
	ps.baselines[path] = b
	return b, err
}

// leadsOut reports whether a write to path, which is spelled as below dir, may land elsewhere. One through a dangling link may.
func leadsOut(dir, path string) bool {
	path = home.Resolve(path)
	_, err := os.Readlink(path)
	return err == nil || !contains(dir, path)
}

// byBaseline sorts findings by the baseline of their project, which may be nil.
func (ps *projects) byBaseline(findings []finding.Finding) map[*baseline.Baseline][]finding.Finding {
	groups := map[*baseline.Baseline][]finding.Finding{}
	for _, f := range findings {
		b := ps.of(f.File).baseline
		groups[b] = append(groups[b], f)
	}
	return groups
}

// accept writes each finding to the baseline of its project.
func (ps *projects) accept(findings []finding.Finding) error {
	if len(ps.baselines) == 0 {
		return errors.New(`--write-baseline needs a file: give --baseline FILE, or set "baseline" in the settings`)
	}
	groups := ps.byBaseline(findings)
	for _, path := range slices.Sorted(maps.Keys(ps.baselines)) {
		b := ps.baselines[path]
		if err := b.Accept(groups[b], ps.args, ps.checked); err != nil {
			return err
		}
	}
	return nil
}
