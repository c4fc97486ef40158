package diagnose

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// ToolNames returns the names of the tools that the plugin registered.
func (d *Diagnosis) ToolNames() []string {
	names := []string{}
	for _, tool := range d.Trial.Tools {
		names = append(names, tool.Name)
	}
	return names
}

// HookNames returns the hook of each callback that the plugin registered.
func (d *Diagnosis) HookNames() []string {
	names := []string{}
	for _, hook := range d.Trial.Hooks {
		names = append(names, hook.Name)
	}
	return names
}

// Others returns the plugin's other registrations, each as its kind and name.
func (d *Diagnosis) Others() []string {
	others, t := []string{}, d.Trial
	for kind, callbacks := range map[string][]protocol.Callback{
		"middleware": t.Middleware, "command": t.Commands, "cli_command": t.CLICommands,
		"subscription": t.Subscriptions, "prompt_section": t.PromptSections,
	} {
		for _, c := range callbacks {
			others = append(others, kind+" "+c.Name)
		}
	}
	for _, skill := range t.Skills {
		others = append(others, "skill "+skill.Name)
	}
	if t.Memory != nil {
		others = append(others, "memory_provider "+t.Memory.Name)
	}
	for _, x := range t.Extensions {
		others = append(others, x.Point+" "+x.Name)
	}
	slices.Sort(others)
	return others
}

// Notes returns what else may keep the plugin from working, and what was not checked.
func (d *Diagnosis) Notes() []string {
	notes := slices.Concat(d.Trial.Warnings, d.Plugin.Notes)
	for _, blocked := range d.Trial.Blocked {
		notes = append(notes, "the trial blocked: "+blocked)
	}
	if missing := d.Plugin.MissingEnv; len(missing) > 0 {
		notes = append(notes, "it needs "+strings.Join(missing, ", ")+", which neither the environment nor .env sets")
	}
	if d.Unchecked != "" {
		notes = append(notes, d.Unchecked)
	}
	return notes
}

// Fixable reports whether "fix" would rewrite any of the findings.
func (d *Diagnosis) Fixable() bool {
	return slices.ContainsFunc(d.Findings, func(f finding.Finding) bool { return f.Fixable })
}
