package engine

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/finding"
)

// tied is an analyzer whose rewrites heed what other files do.
type tied interface {
	// Heed sets the ties for the files that are analyzed from now on.
	Heed([]finding.Tie)
}

// honourTies checks again each file that has something to rewrite and that other files have tied. Such files are few.
func honourTies(outcomes []outcome, rewrites bool) {
	byPath := map[string][]finding.Tie{}
	for _, o := range outcomes {
		for _, tie := range o.ties {
			if tie.Kind != finding.GoesThrough {
				byPath[tie.Path] = append(byPath[tie.Path], tie)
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
			if tie.Kind == finding.GoesThrough {
				w.ties = append(w.ties, byPath[tie.Path]...)
			}
		}
		if len(w.ties) > 0 {
			outcomes[i] = w.check(o.job)
		}
	}
}
