package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/installed"
	"github.com/hermes-compat/hermes-compat/internal/hermes/pluginreport"
)

// describe words an installation plugin by plugin.
func (in *installation) describe(total *report.Report, steps []report.Step) *pluginreport.Installed {
	summary := *total
	summary.Skipped = nil // named below by plugin, not from the working directory
	out := &pluginreport.Installed{Total: &summary, Warnings: in.Warnings, Steps: steps, Overview: in.overview()}
	if out.Overview.Next = in.nextStep(); total.Fix != nil && len(total.Fix.Fixed) > 0 {
		out.Overview.Note = restartStep
	} else if total.Fix != nil && total.Fix.Tests != nil && total.Fix.Tests.TakenBack {
		out.Overview.Next = report.Step{Lead: "The fix made your tests fail, so it was taken back."}
	}
	for i, p := range in.Plugins {
		if repo := installed.Repository(p.Plugin, p.Uses[0].Home); repo != nil && repo.CutShort() {
			flags := *in.flags
			flags.profile = in.profileFlag(p.Uses[0].Home)
			out.Overview.Lines[i] = pluginreport.Line{Name: p.Name, Text: "its update was cut short", Standing: pluginreport.Broken, Rank: -1}
			out.Overview.Next = report.Step{Lead: "To finish the update and bring your own edits back:", Command: flags.pluginsCommand("update", p.Key)}
		}
	}
	if in.opts.Host == nil && hasErrors(total.Findings) {
		out.Caveat = "No Hermes was read, so these verdicts are for one that has dropped the old paths. With an older one, the plugins may work today."
	}
	for _, h := range in.homes {
		out.Homes = append(out.Homes, h.Dir)
	}
	for i, p := range in.Plugins {
		r := in.reports[i]
		block := pluginreport.InstalledPlugin{
			Name: p.Name, Place: p.Dir, About: in.about(p), Notes: notesOn(p),
			Line: out.Overview.Lines[i], Findings: withinPlugin(p, r.Findings),
		}
		for _, loss := range p.Losses(r.Findings) {
			block.Losses = append(block.Losses, string(loss))
		}
		for i := range block.Findings {
			f := &block.Findings[i]
			f.Message, f.Reason = p.Shorten(f.Message), p.Shorten(f.Reason)
		}
		if p.Package != nil {
			block.Place = cmp.Or(p.Dir, p.Package.Site)
		}
		for _, s := range r.Skipped {
			summary.Skipped = append(summary.Skipped, report.Skipped{Path: p.Name + "/" + p.Within(s.Path), Reason: s.Reason})
		}
		if r.Fix != nil {
			block.Fixed = withinPlugin(p, r.Fix.Fixed)
		}
		if host := in.opts.Host; host != nil && host.Era == resolve.Window && slices.Contains(block.Losses, string(installed.OnUpgrade)) {
			block.Notes = append(block.Notes, "this Hermes already refuses a plugin in which it sees an old path, unless plugins.allow_deprecated_imports is true")
		}
		out.Plugins = append(out.Plugins, block)
	}
	return out
}

// byName returns the findings by manifest name, as Hermes's JSON has them. A
// plugin whose name is taken goes by its folder.
func (in *installation) byName() map[string][]finding.Finding {
	plugins := map[string][]finding.Finding{}
	for _, p := range in.Plugins {
		name := p.Name
		if _, taken := plugins[name]; taken {
			name += " (" + filepath.ToSlash(p.Dir) + ")"
		}
		if hasErrors(p.Findings) {
			plugins[name] = withinPlugin(p, p.Findings)
		}
	}
	return plugins
}

func withinPlugin(p *installed.Plugin, findings []finding.Finding) []finding.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		findings[i].File = p.Within(findings[i].File)
	}
	return findings
}

// about says what a plugin is, and its state in each profile.
func (in *installation) about(p *installed.Plugin) string {
	var parts []string
	switch {
	case p.Kind == discover.Exclusive && p.MemoryName != "":
		parts = append(parts, "memory provider")
	case p.Kind == discover.ModelProvider:
		parts = append(parts, "model provider")
	}
	if p.Package != nil {
		parts = append(parts, "from the package "+p.Package.Distribution)
	} else if p.Source == discover.Project {
		parts = append(parts, "from this project")
	}
	for _, use := range p.Uses {
		state := string(use.State)
		if len(in.homes) > 1 {
			state += " in profile " + use.Home.Profile
		}
		parts = append(parts, state)
	}
	return strings.Join(parts, ", ")
}

// notesOn returns the reasons other than imports for which a plugin may not work.
func notesOn(p *installed.Plugin) []string {
	var notes []string
	add := func(note string) {
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	if p.Unchecked != "" {
		add(p.Unchecked)
	}
	for _, warning := range p.Warnings {
		add(filepath.Base(p.File) + ": " + warning)
	}
	for _, use := range p.Uses {
		switch use.State {
		case discover.Incompatible, discover.Replaced:
			add("not loaded: " + use.Reason)
		case discover.Enabled:
			if len(use.MissingEnv) > 0 {
				add(fmt.Sprintf("it needs %s, not set in %s", strings.Join(use.MissingEnv, ", "), filepath.Join(use.Home.Dir, ".env")))
			}
			for _, note := range use.Notes {
				add(note)
			}
		}
	}
	return notes
}

const restartStep = "Restart the gateway, and any open Hermes session: a running one keeps the old code."

// stepsAfterCheck suggests what else to do about errors that are still on disk.
func (in *installation) stepsAfterCheck() []report.Step {
	var steps []report.Step
	for i, p := range in.Plugins {
		if findings := in.reports[i].Findings; slices.ContainsFunc(findings, repairable) {
			flags, paths := in.flags.repairing(findings), []string{p.Dir}
			if p.Package != nil {
				paths = p.Package.Paths
			}
			step := report.Step{Lead: "For " + p.Name + ":", Command: flags.fixCommand(paths, "--diff")}
			if steps == nil {
				step.Lead = "Before you fix, you can print the repair as a patch for the plugin's author. " + step.Lead
			}
			steps = append(steps, step)
		}
	}
	if others, _ := home.Profiles(in.homes[0].Root); len(in.homes) == 1 && len(others) > 1 { // a hint only
		var names []string
		for _, h := range others {
			if h.Dir != in.homes[0].Dir {
				names = append(names, h.Profile)
			}
		}
		steps = append(steps, report.Step{Lead: "Other profiles were not checked: " + strings.Join(names, ", ") + ". To check all:",
			Command: slices.Insert(in.flags.command("check", nil), 2, "--installed")})
	}
	return steps
}

func (in *installation) stepsAfterFix(total *report.Report, failed bool) []report.Step {
	var steps []report.Step
	if failed {
		steps = append(steps, report.Step{Lead: "Clear the failure named below, then try again:", Command: in.flags.fixCommand(nil, "--installed")})
	}
	if tests := total.Fix.Tests; tests != nil && tests.TakenBack {
		step := afterTakingBack(in.flags.fixCommand(nil, "--installed"))
		steps = append(steps, report.Step{Lead: "Next, " + step.Lead, Command: append(step.Command, "--diff")})
	}
	if len(total.Fix.Fixed) > 0 {
		steps = append(steps,
			report.Step{Lead: "Reinstalling a plugin removes the fix. To update those that came from git, and keep it:", Command: in.flags.pluginsCommand("update")},
			report.Step{Lead: "To take the fix back:", Command: undoCommand([]string{in.homes[0].Root})})
	}
	return steps
}
