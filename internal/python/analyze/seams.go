package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// nameSeams adds to each rewrite the stubs and patches that it disconnects.
func nameSeams(files []*engine.File, seams []seam) {
	byPath := map[string][]seam{}
	for _, seam := range seams {
		byPath[seam.Old] = append(byPath[seam.Old], seam)
	}
	notes := map[string]string{}
	var findings []*finding.Finding
	for _, file := range files {
		for i := range file.Findings {
			findings = append(findings, &file.Findings[i])
		}
	}
	for _, f := range findings {
		if !f.Fixable {
			continue
		}
		note, ok := notes[f.Old]
		if !ok {
			note = seamNote(byPath[f.Old], byPath[dotted.Parent(f.Old)])
			notes[f.Old] = note
		}
		if f.Advice != "" && note != "" {
			f.Advice += "; "
		}
		f.Advice += note
	}
}

// seamNote lists the seams on a name, and those on its whole module in files that have none on the name.
func seamNote(onName, onModule []seam) string {
	const mostNamed = 8
	var places []string
	files := map[string]bool{}
	for i, seam := range slices.Concat(onName, onModule) {
		if i < len(onName) || !files[seam.File] {
			places = append(places, fmt.Sprintf("%s:%d", seam.File, seam.Line))
			files[seam.File] = true
		}
	}
	if len(places) == 0 {
		return ""
	}
	if more := len(places) - mostNamed; more > 0 {
		places = append(places[:mostNamed], fmt.Sprintf("and %d more", more))
	}
	return "the rewrite disconnects the stubs and patches of the old path at " + strings.Join(places, ", ")
}
