// Package diagnose says whether a plugin loads, and if not why. It joins a trial
// load, which shows what happens on import and in register, with the static
// findings, which know the new paths and see what a guard hides.
//
// That a plugin loads does not show that it works: none of its tools or hooks is run.
// At the depth Use, its adapters and providers get the calls that Hermes makes.
package diagnose

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/agent/standin"
	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/suggest"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/installed"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
	"github.com/hermes-compat/hermes-compat/internal/hermes/window"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Verdict is the outcome of a diagnosis. The values are a public contract.
type Verdict string

// The verdicts.
const (
	Loaded       Verdict = "loaded"
	Degraded     Verdict = "degraded" // it loads, and holds a broken reference
	Failed       Verdict = "failed"
	Inconclusive Verdict = "inconclusive" // the trial itself may be the cause of what it saw
	NotTried     Verdict = "not tried"
)

// Depth says how far a diagnosis goes.
type Depth int

// The depths.
const (
	Skip Depth = iota // nothing is looked at
	Read              // the source is checked
	Load              // and a copy is loaded
	Use               // and its adapters and providers are called
)

// Examiner diagnoses plugins of one home.
type Examiner struct {
	// Host says how to run a trial.
	Host host.Options
	// Checkout is the one that Host launches against, or nil for the stand-in.
	Checkout *checkout.Checkout
	// Check says what to check the source against.
	Check engine.Options
	// Today is the day that decides whether a compatibility window is open, as YYYY-MM-DD.
	Today string
}

// Diagnosis is what is known about one plugin. Files are relative to the plugin.
type Diagnosis struct {
	Plugin  *discover.Plugin
	Verdict Verdict
	// Reason explains a verdict other than Loaded. That of NotTried is its gravest finding, if it has one.
	Reason string
	// Cause is the finding behind the reason, or nil.
	Cause *finding.Finding
	// Findings are the errors in its source, and Unchecked says what was not looked at.
	Findings  []finding.Finding
	Unchecked string
	// Trial is what the trial load answered, and zero without one.
	Trial protocol.Loaded
	// Extensions are the adapters and providers that were called.
	Extensions []report.Extension

	// hits are the findings that a compatibility window is about.
	hits window.Hits
	// stoppedAtUnknown says that the trial's failure is not held against the plugin.
	stoppedAtUnknown bool
}

// All diagnoses plugins side by side, each to its depth, and keeps their order.
func (e *Examiner) All(ctx context.Context, plugins []*discover.Plugin, depth func(*discover.Plugin) Depth) ([]*Diagnosis, error) {
	all := make([]*Diagnosis, len(plugins))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0) + 2) // many more would starve each other into their timeouts
	for i, p := range plugins {
		group.Go(func() (err error) {
			all[i], err = e.One(ctx, p, depth(p))
			return err
		})
	}
	return all, group.Wait()
}

// One diagnoses a plugin. A fault of the plugin is a verdict, not an error.
func (e *Examiner) One(ctx context.Context, p *discover.Plugin, depth Depth) (*Diagnosis, error) {
	d := &Diagnosis{Plugin: p, Verdict: NotTried}
	if depth == Skip {
		d.Unchecked = "its source was not checked"
		return d, nil
	}
	loss := e.read(d)
	switch {
	case p.State == discover.Invalid || p.State == discover.Incompatible:
		d.Verdict, d.Reason, d.Cause = Failed, p.Reason, nil
	case d.hits.Skip() != "" && (depth >= Load || p.State == discover.Enabled):
		closed := slices.IndexFunc(d.hits, func(h window.Hit) bool { return h.State == window.Closed })
		d.Verdict, d.Reason, d.Cause = Failed, d.hits.Skip(), &d.hits[closed].Finding
	case depth >= Load:
		d.Trial = e.trial(ctx, d, depth, nil)
		d.Trial.Warnings = append(d.Trial.Warnings, e.window().Remarks(d.hits)...)
		d.judge(loss, Unknown(d.Trial, p.Dir, e.Check.Moves))
	}
	return d, context.Cause(ctx)
}

// read adds the static findings, with the gravest as the cause, and returns what that one costs.
func (e *Examiner) read(d *Diagnosis) installed.Loss {
	checked, err := installed.CheckOne(d.Plugin, e.Host.Home, e.Checkout, e.Check)
	if err != nil {
		d.Unchecked = "its source was not checked: " + err.Error()
		return installed.Unknown
	}
	d.Unchecked = checked.Unchecked
	var losses []installed.Loss
	for _, f := range checked.Findings {
		if f.Severity == finding.Error {
			hit, isHit := e.window().Judge(f)
			f.Upcoming = f.Upcoming || isHit && hit.State != window.Gone // the stand-in may have a layer too
			losses = append(losses, checked.Loss(f))
			f.File = checked.Within(f.File)
			if hit.Finding = f; isHit && d.Plugin.Source != discover.Bundled {
				d.hits = append(d.hits, hit)
			}
			d.Findings = append(d.Findings, f)
		}
	}
	for _, loss := range installed.Losses() {
		if i := slices.Index(losses, loss); i >= 0 {
			d.Cause, d.Reason = &d.Findings[i], string(loss)
			return loss
		}
	}
	return installed.Nothing
}

func (e *Examiner) window() window.Window {
	return window.Window{Evidence: e.Check, Today: e.Today, Allow: e.Host.Config != nil && e.Host.Config.AllowDeprecatedImports}
}

func (e *Examiner) trial(ctx context.Context, d *Diagnosis, depth Depth, overlay host.Overlay) protocol.Loaded {
	p := d.Plugin
	if e.Checkout == nil && (p.Package != nil || p.Source == discover.Bundled) {
		return protocol.Loaded{Failure: &protocol.Failure{Stage: "start", Message: "only the Hermes that it is installed in can load it; use --host auto"}}
	}
	var use func(*host.Plugin)
	if depth == Use {
		use = func(running *host.Plugin) { d.exercise(ctx, running, e.Host.Config.LoadTimeout) }
	}
	return host.TrialWith(ctx, e.Host, p, overlay, use).Loaded
}

// Unknown says why a trial that stopped shows nothing against the plugin in dir, or returns "". It stopped at a
// module or a part of ctx that this host does not know, and that is neither known to be gone nor a known one mistyped.
func Unknown(trial protocol.Loaded, dir string, all *manifest.Set) string {
	f := trial.Failure
	if f != nil && f.Unknown {
		return exception(f) + "; " + trial.Lacked()
	}
	if f == nil || trial.Against != "stand-in" || f.Class != "ModuleNotFoundError" || all == nil {
		return ""
	}
	root, moves := dotted.Root(f.Missing), moveset.For(all, manifest.Python)
	_, gone := moves.Lookup(manifest.Symbol{Module: f.Missing})
	meansOwn := disk.IsFile(dir, root+".py") || disk.IsDir(dir, root)
	if !moves.Private(root) || gone || meansOwn || suggest.IsSlip(f.Missing, standin.Modules()) {
		return ""
	}
	return exception(f) + "; a later Hermes may have it"
}

// Advice says how to settle a trial that is inconclusive.
func Advice(trial protocol.Loaded) string {
	if trial.Against == "checkout" {
		return "try it in Hermes"
	}
	return "try it with --host and a Hermes checkout"
}

// judge gives the verdict on a trial. loss is the cost of the gravest finding, and unknown what [Unknown] says.
func (d *Diagnosis) judge(loss installed.Loss, unknown string) {
	failure := d.Trial.Failure
	switch {
	case failure == nil && (loss == installed.Silent || loss == installed.WhenUsed):
		d.Verdict = Degraded
	case failure == nil && loss == installed.Dead:
		// Reading took the line for one that stops the load, and something caught it.
		d.Verdict, d.Reason = Degraded, "it loads, but holds a broken reference"
	case failure == nil && len(d.Trial.Inconclusive) > 0:
		d.Verdict, d.Reason, d.Cause = Inconclusive, "it loaded, but "+doubt(d.Trial), nil
	case failure == nil:
		d.Verdict, d.Reason, d.Cause = Loaded, "", nil
	case failure.Message == host.Unguarded:
		d.Verdict, d.Reason, d.Cause = NotTried, "it compiles, and was not run: "+failure.Message, nil
	case neverRan(failure):
		d.Verdict, d.Reason = Inconclusive, "it could not be tried: "+failure.Message
	case d.Trial.Against == "stand-in" && failure.Class == "ModuleNotFoundError" && standin.ComesWithHermes(failure.Missing) && loss != installed.Dead:
		d.Verdict, d.Cause = Inconclusive, nil
		d.Reason = exception(failure) + "; Hermes comes with it, and this Python lacks it; " + Advice(d.Trial)
	case unknown != "" && loss != installed.Dead && causeOf(failure, d.Findings) == nil:
		d.Verdict, d.Reason, d.Cause, d.stoppedAtUnknown = Inconclusive, unknown+"; "+Advice(d.Trial), nil, true
	default:
		d.Verdict, d.Reason, d.Cause = Failed, exception(failure), causeOf(failure, d.Findings)
		if d.Cause != nil && failure.Stage == "build" && !d.Cause.Rule.AboutMembers() {
			d.Reason = finding.Happened(d.Cause.Old, d.Cause.New) + ", so it no longer compiles: " + d.Reason
		} else if d.Cause == nil && inDoubt(d.Trial) {
			d.Verdict, d.Reason = Inconclusive, d.Reason+"; before that "+doubt(d.Trial)
		}
	}
}

// neverRan reports whether a failure is this machine's: there is no Python, say, or no compiler to give a verdict.
func neverRan(f *protocol.Failure) bool {
	return f.Stage == "start" || f.Stage == "build" && f.Detail == "" && f.File == ""
}

// inDoubt reports whether a trial may have caused its failure. It cannot cause a missing package or bad syntax.
func inDoubt(trial protocol.Loaded) bool {
	class := trial.Failure.Class
	return len(trial.Inconclusive)+len(trial.Blocked) > 0 && class != "ModuleNotFoundError" && class != "SyntaxError"
}

func doubt(trial protocol.Loaded) string {
	var parts []string
	if len(trial.Inconclusive) > 0 {
		parts = append(parts, trial.Lacked())
	}
	if len(trial.Blocked) > 0 {
		parts = append(parts, "the trial blocked: "+strings.Join(trial.Blocked, ", "))
	}
	return finding.Join(parts...)
}

func exception(f *protocol.Failure) string {
	if f.Class == "" {
		return f.Message
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %s", f.Class, f.Message), ": ")
}

// causeOf returns the finding that explains a failure, or nil. Python names the first line
// of an import, so a finding for the missing name may lie further down.
func causeOf(failure *protocol.Failure, findings []finding.Finding) *finding.Finding {
	named := func(f finding.Finding) bool { return failure.Missing != "" && dotted.Within(f.Old, failure.Missing) }
	onLine := func(f finding.Finding) bool { return f.File == failure.File && f.Line == failure.Line && !f.Upcoming }
	for _, matches := range []func(finding.Finding) bool{
		func(f finding.Finding) bool { return named(f) && f.File == failure.File && f.Line >= failure.Line },
		func(f finding.Finding) bool {
			return onLine(f) && f.Old != "" && (failure.Stage == "build" || failure.Class == "ImportError" || failure.Class == "AttributeError" ||
				failure.Class == "TypeError" && f.Rule.AboutMembers())
		},
		named,
	} {
		if i := slices.IndexFunc(findings, matches); i >= 0 {
			return &findings[i]
		}
	}
	return nil
}

// Place returns the file and line that the reason is about, or "" and 0.
func (d *Diagnosis) Place() (file string, line int) {
	if d.Cause != nil {
		return d.Cause.File, d.Cause.Line
	}
	if f := d.Trial.Failure; f != nil {
		return f.File, f.Line
	}
	return "", 0
}
