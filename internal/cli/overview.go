package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/agent/diagnose"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/installed"
	"github.com/hermes-compat/hermes-compat/internal/hermes/pluginreport"
	"github.com/hermes-compat/hermes-compat/internal/hermes/window"
)

// overview words each plugin in one line, in the order of Plugins.
func (in *installation) overview() *pluginreport.Overview {
	o := &pluginreport.Overview{Assumed: in.opts.Host == nil}
	for i, p := range in.Plugins {
		o.Lines = append(o.Lines, in.line(p, in.reports[i]))
	}
	return o
}

func (in *installation) line(p *installed.Plugin, r *report.Report) pluginreport.Line {
	// The plugin is as the first profile that uses it has it.
	use := p.Uses[max(slices.IndexFunc(p.Uses, func(u installed.Use) bool { return u.IsEnabled() }), 0)]
	line := pluginreport.Line{Name: p.Name, Standing: pluginreport.Sound, Idle: !use.IsEnabled()}
	if slices.ContainsFunc(in.Plugins, func(other *installed.Plugin) bool { return other != p && other.Name == p.Name }) && len(in.homes) > 1 {
		line.Name += " (" + use.Home.Profile + ")"
	}
	var parts []string
	if r.Fix != nil && len(r.Fix.Fixed) > 0 && hasErrors(r.Findings) {
		parts = append(parts, "partly fixed")
	} else if r.Fix != nil && len(r.Fix.Fixed) > 0 {
		parts = append(parts, "fixed")
	}
	losses := p.Losses(r.Findings)
	errorsWith := func(keep func(installed.Loss) bool) []finding.Finding {
		return slices.DeleteFunc(slices.Clone(r.Findings), func(f finding.Finding) bool { return f.Severity != finding.Error || !keep(p.Loss(f)) })
	}
	now := errorsWith(installed.Loss.Now)
	later := errorsWith(func(l installed.Loss) bool { return l == installed.OnUpgrade || l == installed.NoBuild })
	switch {
	case use.State == discover.Incompatible:
		line.Standing, line.Idle = pluginreport.Broken, false
		parts = append(parts, "not loaded: it needs another version of Hermes")
	case in.refuses(use, later):
		line.Standing = pluginreport.Broken
		parts = append(parts, "Hermes refuses to load it", remedy(slices.Concat(now, later)))
	case len(now) > 0:
		line.Standing, line.Rank = pluginreport.Broken, slices.Index(installed.Losses(), losses[0])
		if parts = append(parts, string(losses[0]), remedy(now)); len(later) > 0 {
			parts = append(parts, "more breaks later")
		}
	case slices.Contains(losses, installed.Unknown) || p.Unchecked != "":
		line.Standing = pluginreport.Unknown
		parts = append(parts, "not all of it could be checked")
	case len(later) > 0:
		line.Standing = pluginreport.Later
		parts = append(parts, remedy(later))
	case len(losses) > 0:
		parts = append(parts, string(losses[0]))
	}
	if line.Idle && use.State != discover.Invalid && use.State != installed.Unreadable {
		parts = append(parts, string(use.State))
	} else if len(use.MissingEnv) > 0 && line.Standing == pluginreport.Sound {
		parts = append(parts, use.MissingEnv[0]+" is not set")
	}
	line.Text = strings.Join(parts, "; ")
	return line
}

// refuses reports whether a Hermes of the compatibility window skips a plugin for old paths that it still serves.
func (in *installation) refuses(use installed.Use, findings []finding.Finding) bool {
	if in.opts.Host == nil || in.opts.Host.Era != resolve.Window || use.AllowsOldPaths {
		return false
	}
	return slices.ContainsFunc(findings, func(f finding.Finding) bool {
		hit, ok := window.Window{Evidence: in.opts, Today: in.today}.Judge(f)
		return ok && hit.State == window.Closed
	})
}

// overviewOf words the plugins of a list that are broken or will be, by their trials where they had one.
func overviewOf(diagnoses []*diagnose.Diagnosis) *pluginreport.Overview {
	o := &pluginreport.Overview{}
	for _, d := range diagnoses {
		now := slices.DeleteFunc(slices.Clone(d.Findings), func(f finding.Finding) bool { return f.Upcoming || f.Effect == finding.Types })
		line := pluginreport.Line{Name: d.Plugin.Name, Idle: !d.Plugin.IsEnabled()}
		switch loss := installed.Loss(d.Reason); {
		case d.Verdict == diagnose.Failed && d.Cause == nil:
			line.Text = "does not load; see why below"
		case d.Verdict == diagnose.Failed:
			line.Text = "does not load; " + remedy([]finding.Finding{*d.Cause})
		case d.Verdict == diagnose.Degraded && len(now) == 0:
			line.Rank, line.Text = 1, "loads, but a part fails; see why below"
		case d.Verdict == diagnose.Degraded:
			line.Rank, line.Text = 1, "loads, but a part fails; "+remedy(now)
		case loss.Now():
			line.Rank, line.Text = slices.Index(installed.Losses(), loss), d.Reason+"; "+remedy(now)
		case d.Verdict == diagnose.Inconclusive, len(now) > 0 && !slices.ContainsFunc(now, inGo):
			line.Standing, line.Text = pluginreport.Unknown, "see why below"
		case slices.ContainsFunc(d.Findings, func(f finding.Finding) bool { return f.Effect != finding.Types }):
			line.Standing, line.Text = pluginreport.Later, remedy(d.Findings)
		default:
			continue
		}
		if line.Idle && d.Verdict != diagnose.Failed {
			line.Text += "; " + string(d.Plugin.State)
		}
		o.Lines = append(o.Lines, line)
	}
	return o
}

func inGo(f finding.Finding) bool { return strings.HasSuffix(f.File, ".go") }

func needsKeepOld(f finding.Finding) bool {
	return f.Severity == finding.Error && f.Decline == finding.NeedsKeepOld
}

func repairable(f finding.Finding) bool { return f.Fixable || needsKeepOld(f) }

// remedy says who can mend errors.
func remedy(errors []finding.Finding) string {
	switch {
	case !slices.ContainsFunc(errors, repairable):
		return "needs its author"
	case slices.ContainsFunc(errors, func(f finding.Finding) bool { return !repairable(f) }):
		return "can be partly repaired"
	}
	return "can be repaired"
}

// repairing returns the flags of the fix that mends the most of findings, and of what is broken now all that it can.
func (f *scanFlags) repairing(findings []finding.Finding) *scanFlags {
	flags := *f
	if slices.ContainsFunc(findings, needsKeepOld) && !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Fixable && f.NoFallback }) {
		flags.modeFlag = "--keep-old"
	}
	return &flags
}

// repairStep suggests that fix for the installation, if it mends anything.
func (f *scanFlags) repairStep(findings []finding.Finding) report.Step {
	if !slices.ContainsFunc(findings, repairable) {
		return report.Step{}
	}
	return report.Step{Lead: "To repair what can be, with a backup, run this and then restart Hermes:", Command: f.repairing(findings).fixCommand(nil, "--installed")}
}

func (in *installation) repair() report.Step { return in.flags.repairStep(in.total(nil).Findings) }

// nextStep returns the one thing to do: a fix, or else an update of the plugins that only their authors can mend.
func (in *installation) nextStep() report.Step {
	if step := in.repair(); step.Command != nil {
		return step
	}
	var keys []string
	flags := *in.flags
	for i, p := range in.Plugins {
		h := p.Uses[0].Home
		if hasErrors(in.reports[i].Findings) && installed.Repository(p.Plugin, h) != nil && (keys == nil || flags.profile == in.profileFlag(h)) {
			keys, flags.profile = append(keys, cmp.Or(p.Key, p.Name)), in.profileFlag(h)
		}
	}
	if keys != nil {
		return report.Step{Lead: "Look for newer versions, which keeps your edits. If errors remain, send this report to the authors:", Command: flags.pluginsCommand("update", keys...)}
	} else if hasErrors(in.total(nil).Findings) {
		return report.Step{Lead: "Install a newer version of each plugin that has errors, or send this report to its author."}
	}
	return report.Step{}
}

// pluginsCommand returns the words of a "plugins" command with the same evidence and profile.
func (f *scanFlags) pluginsCommand(verb string, names ...string) []string {
	evidence := scanFlags{manifests: f.manifests, hostFlags: f.hostFlags}
	words := slices.Insert(evidence.command(verb, nil), 1, "plugins")
	if f.profile != "" {
		words = append(words, "--profile", f.profile)
	}
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "-") }) {
		words = append(words, "--")
	}
	return append(words, names...)
}
