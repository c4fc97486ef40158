package diagnose

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

// Comparison is what rewrites do to the load of a plugin, and to the calls on its adapters and providers.
type Comparison struct {
	// Before and After rest on the trials alone, so neither is Degraded.
	Before, After *Diagnosis
	// Worse says what the rewrites break, or is "". Path and Line say where.
	Worse string
	Path  string
	Line  int
	// Lines counts the lines of code that the rewrites write, and Ran those that the second trial ran without an exception.
	Lines, Ran int
}

// Compare loads two copies of a plugin, the second with the rewrites applied.
// An error says why the trials show nothing about them.
func (e *Examiner) Compare(ctx context.Context, p *discover.Plugin, rewrites []engine.Rewrite) (*Comparison, error) {
	before, err := e.tryWith(ctx, p, nil)
	if err != nil {
		return nil, err
	}
	after, err := e.tryWith(ctx, p, rewrites)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Before: before, After: after, Path: rewrites[0].Path, Line: 1}
	for _, rw := range rewrites {
		for _, line := range writtenLines(rw) {
			c.Lines++
			if _, ran := slices.BinarySearch(after.Trial.Ran[rw.Path], line); ran {
				c.Ran++
			}
		}
	}
	failure := after.Trial.Failure
	if failure == nil {
		if lost := lostRegistrations(before, after); len(lost) > 0 {
			c.Worse = "the plugin no longer registers " + strings.Join(lost, ", ")
		} else if broken, ok := newlyBroken(before, after); ok {
			c.Worse = broken.String()
			if broken.File != "" {
				c.Path, c.Line = home.Resolve(filepath.Join(p.Dir, broken.File)), broken.Line
			}
		}
		return c, nil
	}
	if failure.File != "" {
		c.Path, c.Line = home.Resolve(filepath.Join(p.Dir, failure.File)), failure.Line
	}
	switch old := before.Trial.Failure; {
	case old == nil && after.Verdict == Inconclusive:
		return nil, fmt.Errorf("the rewritten plugin's load is inconclusive: %s", after.Reason)
	case old == nil:
		c.Worse = "the plugin no longer loads: " + after.Reason
	case old.Class == failure.Class && old.Missing == failure.Missing && old.File == failure.File:
		// The same fault as before.
	case after.Verdict == Failed && c.onRewrittenLine(rewrites):
		c.Worse = "the rewritten line fails: " + after.Reason
	}
	return c, nil
}

// writtenLines returns the numbers of the lines that a rewrite adds or changes, but for comments and empty ones.
func writtenLines(rw engine.Rewrite) (numbers []int) {
	newlines := strings.NewReplacer("\r\n", "\n", "\r", "\n")
	before := newlines.Replace(string(rw.Before))
	number, done := 1, 0
	for _, edit := range udiff.Lines(before, newlines.Replace(string(rw.After))) {
		number, done = number+strings.Count(before[done:edit.Start], "\n"), edit.End
		for line := range strings.Lines(edit.New) {
			if code := strings.TrimSpace(line); code != "" && code[0] != '#' {
				numbers = append(numbers, number)
			}
			number++
		}
	}
	return numbers
}

// onRewrittenLine reports whether the place is new text with no error left that is known to be there.
func (c *Comparison) onRewrittenLine(rewrites []engine.Rewrite) bool {
	i := slices.IndexFunc(rewrites, func(rw engine.Rewrite) bool { return rw.Path == c.Path })
	if i < 0 || c.After.Trial.Failure.File == "" {
		return false
	}
	known := func(f finding.Finding) bool {
		return f.Severity == finding.Error && (f.Line == c.Line || f.Old != "" && f.Old == c.After.Trial.Failure.Missing)
	}
	lines := slices.Collect(bytes.Lines(rewrites[i].After))
	return 0 < c.Line && c.Line <= len(lines) && !slices.ContainsFunc(rewrites[i].Remaining, known) &&
		!slices.ContainsFunc(slices.Collect(bytes.Lines(rewrites[i].Before)), func(old []byte) bool { return bytes.Equal(old, lines[c.Line-1]) })
}

// newlyBroken returns a call that breaks the contract or fails, where it worked before. One that did not may have hidden the break.
func newlyBroken(before, after *Diagnosis) (callOn, bool) {
	worked := before.calls(report.Works)
	for _, broken := range after.calls(report.Breaks, report.Fails) {
		if slices.ContainsFunc(worked, func(c callOn) bool { return c.on == broken.on && c.Method() == broken.Method() }) {
			return broken, true
		}
	}
	return callOn{}, false
}

func lostRegistrations(before, after *Diagnosis) []string {
	all := func(d *Diagnosis) []string {
		names := d.Others()
		for _, name := range d.ToolNames() {
			names = append(names, "tool "+name)
		}
		for _, name := range d.HookNames() {
			names = append(names, "hook "+name)
		}
		return names
	}
	lost := all(before)
	for _, name := range all(after) {
		if i := slices.Index(lost, name); i >= 0 {
			lost = slices.Delete(lost, i, i+1)
		}
	}
	return lost
}

// tryWith gives a trial load to a copy of p that has the rewrites.
func (e *Examiner) tryWith(ctx context.Context, p *discover.Plugin, rewrites []engine.Rewrite) (*Diagnosis, error) {
	overlay := host.Overlay{} // never nil, so that both sides of a comparison are copies
	for _, rw := range rewrites {
		overlay[rw.Path] = rw.After
	}
	d := &Diagnosis{Plugin: p}
	d.Trial = e.trial(ctx, d, Use, overlay)
	d.judge("", "")
	if failure := d.Trial.Failure; failure != nil && neverRan(failure) {
		return nil, fmt.Errorf("the plugin could not be tried: %s", failure.Message)
	}
	return d, context.Cause(ctx)
}
