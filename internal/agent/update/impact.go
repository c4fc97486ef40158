package update

import (
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/installed"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// An Impact is what a release means for one installed plugin.
type Impact struct {
	*installed.Plugin
	// Breaks are the errors that the release brings, and Broken those that are there already.
	Breaks, Broken []finding.Finding
	// Unparsed are the files that could not be read or parsed.
	Unparsed []finding.Finding
}

// Assess checks the plugins of some homes against the next release's moves, and runs none
// of them. The checkout, which may be nil, is the one whose environment holds more plugins.
// The warnings name faults of the homes, which may hide a plugin.
func Assess(homes []home.Home, c *checkout.Checkout, next *manifest.Set) (impacts []Impact, warnings []string, err error) {
	current, err := manifest.Chain(ownManifests()...)
	if err != nil {
		return nil, nil, err
	}
	before, err := installed.Check(homes, c, engine.Options{Moves: current})
	if err != nil {
		return nil, nil, err
	}
	after, err := installed.Check(homes, c, engine.Options{Moves: next})
	if err != nil {
		return nil, nil, err
	}
	// A name that has moved on again is still the same break.
	type use struct {
		file, old string
		line      int
	}
	known := map[use]bool{}
	for _, p := range before.Plugins {
		for _, f := range p.Findings {
			if f.Severity == finding.Error {
				known[use{f.File, f.Old, f.Line}] = true
			}
		}
	}
	for _, p := range after.Plugins {
		impact := Impact{Plugin: p}
		for _, f := range p.Findings {
			switch {
			case f.Severity != finding.Error || f.Effect == finding.Types: // nothing fails at run time
			case f.Rule == finding.Unparsed:
				impact.Unparsed = append(impact.Unparsed, f)
			case known[use{f.File, f.Old, f.Line}]:
				impact.Broken = append(impact.Broken, f)
			default:
				impact.Breaks = append(impact.Breaks, f)
			}
		}
		impacts = append(impacts, impact)
	}
	return impacts, after.Warnings, nil
}
