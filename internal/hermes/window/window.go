// Package window runs a compatibility window on the host. It says whether an old import path
// still works today, and makes the one [Report] that every notice about such paths comes from.
//
// A checkout shows whether it has a compatibility layer; without one, the manifest says so.
// The date always comes from the manifest. Plugins are read, never run.
package window

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// setting is the key of config.yaml that turns the skip off.
const setting = "plugins.allow_deprecated_imports"

// State says what becomes of a plugin that uses an old path.
type State int

// The states, the gravest first.
const (
	Closed State = iota // the date has come, so the plugin is skipped
	Gone                // there is no layer, so the use fails
	Forced              // the date has come, and the user has turned the skip off
	Open                // the path works, with a warning
)

// Window is what decides the state of an old path.
type Window struct {
	// Evidence holds the manifests in use and the host's tree, if there is one.
	Evidence engine.Options
	// Today is the day, as YYYY-MM-DD.
	Today string
	// Allow is the value of plugins.allow_deprecated_imports.
	Allow bool
}

// Layer returns the removal date that the manifests give for an old symbol, or "", and whether
// by their word a layer still serves it. A manifest without a date announces no layer.
func Layer(moves *manifest.Set, language manifest.Language, old manifest.Symbol) (date string, exists bool) {
	hops := moveset.For(moves, language).Hops(old)
	if len(hops) == 0 || neverInLayer(hops[0]) {
		return "", false
	}
	all := moves.Manifests()
	i := slices.IndexFunc(all, func(m *manifest.Manifest) bool { return m.Language == language && m.Name == hops[0].Source })
	if i < 0 {
		return "", false
	}
	return all[i].Removal, all[i].Removal != "" && !all[i].LayerRemoved
}

// neverInLayer recognises the rows that Hermes's date was not about: the moves
// between its earlier releases, and private names.
func neverInLayer(row manifest.Move) bool {
	return row.Source == "hermes" && (strings.HasPrefix(row.Evidence, "v0.") || strings.HasPrefix(row.Evidence, "private"))
}

// Hit is one use of an old path.
type Hit struct {
	finding.Finding
	State State
	// Date is the path's removal date, or "" if none was announced.
	Date string
}

// Judge returns the hit that a finding is. It is none if it is not about a path, if it breaks nothing at
// run time, or if the path works without a layer, as on a host from before the move.
func (w Window) Judge(f finding.Finding) (Hit, bool) {
	if f.Severity != finding.Error || f.Old == "" || f.Effect == finding.Types || f.Rule.AboutMembers() {
		return Hit{}, false
	}
	language, host := manifest.Python, w.Evidence.Host
	if filepath.Ext(f.File) == ".go" {
		language, host = manifest.Go, nil
	}
	old := symbolOf(moveset.For(w.Evidence.Moves, language), f.Old)
	date, layered := Layer(w.Evidence.Moves, language, old)
	if host != nil && slices.Contains(host.Tree.Roots(), strings.Split(f.Old, ".")[0]) {
		layered = f.Upcoming && (host.Era == resolve.Window || host.Tree.Lookup(old).Presence == resolve.Leaving)
	}
	hit := Hit{Finding: f, Date: date}
	switch {
	case !layered && (f.Upcoming || language == manifest.Go && date == ""): // only the compiler can tell for Go
		return Hit{}, false
	case !layered:
		hit.State = Gone
	case date == "" || w.Today < date:
		hit.State = Open
	case w.Allow:
		hit.State = Forced
	default:
		hit.State = Closed
	}
	return hit, true
}

// symbolOf reads a dotted path as a module if a row moves that, and otherwise as a name in one.
func symbolOf(index moveset.Index, path string) manifest.Symbol {
	dot := strings.LastIndexByte(path, '.')
	if whole := (manifest.Symbol{Module: path}); dot < 0 || dot < strings.LastIndexByte(path, '/') || index.Listed(whole) {
		return whole
	}
	return manifest.Symbol{Module: path[:dot], Name: path[dot+1:]}
}

// String returns the hit's place and what happened to its path.
func (h Hit) String() string {
	return fmt.Sprintf("%s:%d: %s", h.File, h.Line, finding.Happened(h.Old, h.New))
}

// Hits are those of one plugin, in the order of its source.
type Hits []Hit

// Skip returns why the plugin must not be imported, or "".
func (hits Hits) Skip() string {
	i := slices.IndexFunc(hits, func(h Hit) bool { return h.State == Closed })
	if i < 0 {
		return ""
	}
	return fmt.Sprintf("skipped before import, as it uses a path removed on %s (%s); fix the plugin, or set %s to true", hits[i].Date, hits[i], setting)
}

// Remarks returns what to tell the user on loading a plugin that is not skipped: one warning
// for each old name that a layer serves, and that the setting is no help if a path is gone.
func (w Window) Remarks(hits Hits) (lines []string) {
	if hits.Skip() != "" {
		return nil
	}
	seen := map[string]bool{}
	for _, h := range hits {
		if h.State == Gone || seen[h.Old] {
			continue
		}
		seen[h.Old] = true
		end := "the old path stops working " + when(h.Date)
		if h.State == Forced {
			end = fmt.Sprintf("the old path was due for removal on %s, and works only by %s", h.Date, setting)
		}
		lines = append(lines, fmt.Sprintf("%s; %s", h, end))
	}
	if w.Allow && slices.ContainsFunc(hits, func(h Hit) bool { return h.State == Gone }) {
		lines = append(lines, noEffect)
	}
	return lines
}

func when(date string) string {
	if date == "" {
		return "in a later release"
	}
	return "on " + date
}

const noEffect = setting + " has no effect on paths that are gone: no compatibility layer serves them"
