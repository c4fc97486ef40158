package window

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/installed"
	"github.com/hermes-compat/hermes-compat/internal/hermes/pluginreport"
)

// reportFile is the file in a home from which Hermes's desktop application makes a dialog.
const reportFile = ".plugin-compat-report.json"

// Report says which enabled plugins of a home use old paths.
type Report struct {
	Window
	// Plugins holds those that were checked, clean ones too, by key.
	Plugins []Plugin
}

// Plugin is one plugin's part of a report. Files are relative to the plugin.
type Plugin struct {
	Key  string
	Hits Hits
	// Misfits are the errors about methods and calls. They never keep a plugin from being loaded.
	Misfits []finding.Finding
	// Unread has a finding for each file that may hide a hit.
	Unread []finding.Finding
	// Notes say what else keeps it from being called clean.
	Notes []string
}

// Scan reads the plugins that a home would load, except those that come with Hermes. The checkout may be nil.
func (w Window) Scan(h home.Home, c *checkout.Checkout, found *discover.Inventory) *Report {
	r := &Report{Window: w}
	for _, p := range found.Plugins {
		if p.Source != discover.Bundled && p.State == discover.Enabled {
			r.Plugins = append(r.Plugins, w.scanOne(h, c, p))
		}
	}
	slices.SortStableFunc(r.Plugins, func(a, b Plugin) int { return cmp.Compare(a.Key, b.Key) })
	return r
}

func (w Window) scanOne(h home.Home, c *checkout.Checkout, found *discover.Plugin) Plugin {
	p := Plugin{Key: found.Key}
	checked, err := installed.CheckOne(found, h, c, w.Evidence)
	if err != nil {
		p.Unread = []finding.Finding{{File: ".", Line: 1, Rule: finding.Unparsed, Severity: finding.Error, Message: err.Error()}}
		return p
	}
	later := 0
	for _, f := range checked.Findings {
		f.File = checked.Within(f.File)
		switch hit, ok := w.Judge(f); {
		case ok:
			p.Hits = append(p.Hits, hit)
		case f.Rule == finding.Unparsed:
			p.Unread = append(p.Unread, f)
		case f.Severity != finding.Error || f.Effect == finding.Types:
		case f.Rule.AboutMembers() && !f.Upcoming:
			p.Misfits = append(p.Misfits, f)
		default:
			later++
		}
	}
	if later > 0 {
		p.Notes = append(p.Notes, report.Count(later, "use")+" of moved code that an upgrade may break; see 'hermes plugins compat'")
	}
	if checked.Unchecked != "" {
		p.Notes = append(p.Notes, checked.Unchecked)
	}
	return p
}

// Of returns the hits of the plugin with a key.
func (r *Report) Of(key string) Hits {
	if i := slices.IndexFunc(r.Plugins, func(p Plugin) bool { return p.Key == key }); i >= 0 {
		return r.Plugins[i].Hits
	}
	return nil
}

// Lines returns the summary: a line for each state and date, then the advice. A clean report has none.
func (r *Report) Lines() (lines []string) {
	type fate struct {
		state State
		date  string
	}
	groups := map[fate][]string{}
	var misfits, unread, advice []string
	for _, p := range r.Plugins {
		counts := map[fate]int{}
		skipped := p.Hits.Skip() != ""
		for _, h := range p.Hits {
			if h.State == Gone {
				counts[fate{state: Gone}]++
			} else if h.State == Closed || !skipped {
				counts[fate{h.State, h.Date}]++
			}
		}
		for f, n := range counts {
			groups[f] = append(groups[f], fmt.Sprintf("%s (%d)", p.Key, n))
		}
		if len(p.Misfits) > 0 {
			misfits = append(misfits, fmt.Sprintf("%s (%d)", p.Key, len(p.Misfits)))
		}
		if len(p.Unread) > 0 {
			unread = append(unread, p.Key)
		}
	}
	gravest := func(a, b fate) int { return cmp.Or(cmp.Compare(a.state, b.state), cmp.Compare(a.date, b.date)) }
	for _, f := range slices.SortedFunc(maps.Keys(groups), gravest) {
		names := groups[f]
		lines = append(lines, fmt.Sprintf("%s %s: %s", report.Count(len(names), "plugin"), r.phrase(f.state, f.date, len(names)), strings.Join(names, ", ")))
		switch f.state {
		case Closed:
			advice = append(advice, "Set "+setting+" to true to load a disabled plugin while the layer lasts.")
		case Gone:
			advice = append(advice, noEffect+".")
		}
	}
	if len(misfits) > 0 {
		lines = append(lines, report.Count(len(misfits), "plugin")+" with methods or calls that do not fit this Hermes: "+strings.Join(misfits, ", "))
	}
	if len(lines) > 0 {
		advice = slices.Insert(advice, 0, "Update the plugins, or run 'hermes-compat fix --installed'.")
	}
	if len(unread) > 0 {
		lines = append(lines, report.Count(len(unread), "plugin")+" could not be fully checked for old import paths: "+strings.Join(unread, ", "))
	}
	if len(lines) == 0 {
		return nil
	}
	return append(lines, strings.Join(append(slices.Compact(advice), "Details: hermes plugins compat"), " "))
}

// phrase is the middle of a summary line, in Hermes's words where it had some.
func (r *Report) phrase(state State, date string, plugins int) string {
	use := "use"
	if plugins == 1 {
		use = "uses"
	}
	switch state {
	case Closed:
		return "DISABLED: they import paths removed on " + date
	case Forced:
		return "force-loaded via " + setting + ": they import paths removed on " + date
	case Gone:
		return use + " import paths that are gone, and will fail on them"
	}
	text := use + " import paths that stop working " + when(date)
	if end, err := time.Parse(time.DateOnly, date); err == nil {
		today, _ := time.Parse(time.DateOnly, r.Today) // a date, by the field's contract
		const day = 24 * 60 * 60
		text += " (" + report.Count(int((end.Unix()-today.Unix())/day), "day") + ")"
	}
	return text
}

// Save writes the report to its file in a home, atomically. A clean report deletes the file.
func (r *Report) Save(h home.Home, now time.Time) error {
	path, lines := filepath.Join(h.Dir, reportFile), r.Lines()
	if len(lines) == 0 {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	var compat bytes.Buffer
	if err := pluginreport.CompatJSON(&compat, r.compat()); err != nil {
		return err
	}
	// The object of "plugins compat --json" with two more keys, in Hermes's order.
	object := struct {
		RemovalDate *string         `json:"removal_date"`
		InEffect    bool            `json:"in_effect"`
		WrittenAt   string          `json:"written_at"`
		Plugins     json.RawMessage `json:"plugins"`
		Lines       []string        `json:"lines"`
	}{WrittenAt: now.UTC().Format("2006-01-02T15:04:05-07:00"), Lines: lines}
	if err := json.Unmarshal(compat.Bytes(), &object); err != nil {
		return err
	}
	text, err := json.MarshalIndent(object, "", " ")
	if err != nil {
		return err
	}
	return disk.WritePrivate(path, append(text, '\n'))
}

// compat has the earliest date of any hit, so it has none for paths that no date was about.
func (r *Report) compat() *pluginreport.Compat {
	c := &pluginreport.Compat{Plugins: map[string][]finding.Finding{}}
	for _, p := range r.Plugins {
		c.Plugins[p.Key] = slices.Concat(p.Unread, p.Misfits)
		for _, h := range p.Hits {
			c.Plugins[p.Key] = append(c.Plugins[p.Key], h.Finding)
			c.InEffect = c.InEffect || h.State != Open
			if h.Date != "" && (c.RemovalDate == "" || h.Date < c.RemovalDate) {
				c.RemovalDate = h.Date
			}
		}
	}
	return c
}
