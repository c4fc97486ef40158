package engine

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// tied is an analyzer whose rewrites heed what other files do.
type tied interface {
	// Heed sets the ties for the files that are analyzed from now on.
	Heed([]finding.Tie)
}

// honourTies checks again each file that has something to rewrite and that other files have tied. Such files are few.
func honourTies(outcomes []outcome, rewrites bool) {
	byPath, known := map[string][]finding.Tie{}, map[[2]string][]finding.Tie{}
	for _, o := range outcomes {
		for _, tie := range o.ties {
			switch key := [2]string{tie.Path, tie.Name}; {
			case tie.Kind == finding.GoesThrough, tie.Kind == finding.Asks:
			case tie.Kind != finding.Knows:
				byPath[tie.Path] = append(byPath[tie.Path], tie)
			case known[key] == nil:
				known[key] = []finding.Tie{tie}
			}
		}
	}
	w := newWorker(rewrites)
	for i, o := range outcomes {
		if !slices.ContainsFunc(o.findings, func(f finding.Finding) bool { return f.Fixable }) {
			continue
		}
		w.ties = slices.Concat(byPath[o.source.Path], byPath[""])
		for _, tie := range o.ties {
			switch tie.Kind {
			case finding.GoesThrough:
				w.ties = append(w.ties, byPath[tie.Path]...)
			case finding.Asks:
				w.ties = append(w.ties, known[[2]string{tie.Path, tie.Name}]...)
			}
		}
		if len(w.ties) > 0 {
			outcomes[i] = w.check(o.job)
		}
	}
}
