package diagnose

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// runnerGrace is what the runner gets beyond the calls' own limit, to import Hermes's side of them.
const runnerGrace = 20 * time.Second

// madeCall is the runner's account of a call. Class and Missing are as in a [protocol.Failure].
type madeCall struct {
	report.Call
	Class   string `json:"class"`
	Missing string `json:"missing"`
}

// exercise makes Hermes's calls on each adapter and provider of a Python plugin, whose trial is running.
// The calls on each have as long as a load has.
func (d *Diagnosis) exercise(ctx context.Context, p *host.Plugin, limit time.Duration) {
	if p.Against == "" {
		return
	}
	limit = cmp.Or(limit, time.Minute)
	registered := slices.Clone(p.Extensions)
	if p.Memory != nil {
		registered = append(registered, protocol.Extension{Point: "memory_provider", Name: p.Memory.Name})
	}
	seen := map[string]int{}
	for _, x := range registered {
		var made []madeCall
		which := map[string]any{"point": x.Point, "index": seen[x.Point], "seconds": limit.Seconds()}
		seen[x.Point]++
		if err := p.CallRunner(ctx, limit+runnerGrace, "exercise.run", which, &made); err != nil {
			made = []madeCall{{Call: report.Call{Call: "its calls", Outcome: report.Inconclusive, Reason: err.Error()}}}
		}
		var calls []report.Call
		for _, c := range made {
			if slices.ContainsFunc(d.Findings, c.provedBy) {
				c.Outcome = report.Breaks
			}
			c.Reason = p.Mask(c.Reason)
			calls = append(calls, c.Call)
		}
		if len(calls) > 0 {
			d.Extensions = append(d.Extensions, report.NewExtension(x.Point, x.Name, calls))
		}
	}
	if len(d.Extensions) > 0 && len(p.Ran) > 0 {
		_ = p.CallRunner(ctx, runnerGrace, "exercise.lines_run", nil, &p.Ran) // if the process has ended, the load's lines stand
	}
}

// provedBy reports whether the call raised over the very name that a finding knows to be gone or changed.
func (c madeCall) provedBy(f finding.Finding) bool {
	if f.Upcoming || f.Old == "" || f.File != c.File {
		return false
	}
	if c.Missing != "" {
		return causeOf(&protocol.Failure{Missing: c.Missing}, []finding.Finding{f}) != nil
	}
	name := f.Old[strings.LastIndexAny(f.Old, ".:")+1:]
	return f.Line == c.Line && (c.Class == "AttributeError" && strings.Contains(c.Reason, "attribute '"+name+"'") ||
		c.Class == "TypeError" && strings.Contains(c.Reason, name+"() "))
}

// callOn is a call, and what it was made on.
type callOn struct {
	report.Call
	on string
}

func (c callOn) String() string { return c.on + " " + c.Outcome + ": " + c.Call.String() }

// calls returns the calls that had one of the outcomes.
func (d *Diagnosis) calls(outcomes ...string) (found []callOn) {
	for _, x := range d.Extensions {
		for _, c := range x.Calls {
			if slices.Contains(outcomes, c.Outcome) {
				found = append(found, callOn{c, x.Point + " " + x.Name})
			}
		}
	}
	return found
}
