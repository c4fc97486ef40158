package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/agent/diagnose"
	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/agent/launch"
	"github.com/hermes-compat/hermes-compat/internal/base/suggest"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/pluginreport"
	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/manifest"
)

const (
	trialHelp = `A trial load runs the import and register of a copy of the plugin, in a
throw-away home, against your Hermes or else a stand-in for it. Only an
enabled plugin gets your secrets. The trial blocks the network, child processes
and writes elsewhere; where it cannot do that for Go, the plugin is not tried.
That guards against accidents and is no sandbox: a plugin can read your files.`
	fixLead = "to rewrite what is certain, run:"
)

// A pluginSet holds the plugins of one home, and the means to diagnose them.
type pluginSet struct {
	*discover.Inventory
	*diagnose.Examiner
}

func (app *app) openPluginSet(flags *scanFlags, profile string) (*pluginSet, error) {
	h, err := home.Select(profile)
	if err != nil {
		return nil, err
	}
	moves, err := pluginMoves(flags.manifests)
	if err != nil {
		return nil, err
	}
	app.mentionWarnings(moves.Manifests()...)
	inventory := discover.Find(h, installedCheckout(flags.host))
	examiner, err := newExaminer(flags.host, moves)
	if err != nil {
		return nil, err
	}
	examiner.Host.Home, examiner.Host.Config = h, inventory.Config
	examiner.Check = engine.Options{Moves: moves}
	examiner.Check.Host, err = flags.host.open(nil, moves)
	return &pluginSet{inventory, examiner}, err
}

// newExaminer returns an examiner that launches against the Hermes of the flag, and has no home yet.
func newExaminer(flag hostFlag, moves *manifest.Set) (*diagnose.Examiner, error) {
	c, err := flag.checkout(nil, moves)
	if err != nil {
		return nil, err
	}
	today, err := shim.Today()
	return &diagnose.Examiner{Host: host.Options{Launch: launch.New(c, moves)}, Checkout: c, Today: today}, err
}

// mentionFaults warns of what is wrong with a home as a whole.
func (app *app) mentionFaults(inventory *discover.Inventory) {
	warnings := slices.Clone(inventory.Warnings)
	for _, u := range inventory.Unreadable {
		warnings = append(warnings, fmt.Sprintf("%s may hold plugins and cannot be read: %v", u.Path, u.Err))
	}
	for _, warning := range warnings {
		app.warn(warning)
	}
}

// status returns one of the three states that Hermes's list knows.
func (c *pluginSet) status(p *discover.Plugin) discover.State {
	listedIn := func(list []string) bool { return slices.Contains(list, p.Key) || slices.Contains(list, p.Name) }
	switch {
	case p.State == discover.Disabled || listedIn(c.Config.Disabled):
		return discover.Disabled
	case p.IsEnabled() || p.State == discover.Incompatible,
		p.State == discover.Invalid && listedIn(c.Config.Enabled):
		return discover.Enabled
	}
	return discover.NotEnabled
}

// row words a diagnosis. Its arrays are never nil.
func (c *pluginSet) row(d *diagnose.Diagnosis) *pluginreport.Plugin {
	p, failure := d.Plugin, d.Trial.Failure
	row := &pluginreport.Plugin{
		Name: p.Name, Status: string(c.status(p)), Version: p.Version, Description: p.Description, Source: string(p.Source),
		Key: p.Key, Kind: string(p.Kind), Path: p.Dir, Emits: append([]string{}, p.Emits...), Listens: append([]string{}, p.Listens...),
		Load: string(d.Verdict), Against: d.Trial.Against, Reason: d.Reason,
		Tools: d.ToolNames(), Hooks: d.HookNames(), Others: d.Others(),
		Findings: append([]finding.Finding{}, d.Findings...), Notes: append([]string{}, d.Notes()...),
		Tried: d.Verdict != diagnose.NotTried,
	}
	if p.State == discover.NotSelected && (slices.Contains(c.Config.Enabled, p.Key) || slices.Contains(c.Config.Enabled, p.Name)) {
		if row.Reason == "" {
			row.Reason = p.Reason
		} else {
			row.Notes = append(row.Notes, p.Reason)
		}
	}
	row.Registered = row.Tried && d.Verdict != diagnose.Failed && failure == nil
	if _, err := os.Stat(filepath.Join(p.Dir, ".git")); err == nil && p.Source == discover.User {
		row.Source = "git"
	}
	for _, warning := range p.Warnings {
		row.Notes = append(row.Notes, filepath.Base(p.File)+": "+warning)
	}
	row.File, row.Line = d.Place()
	if d.Cause != nil {
		row.Old, row.New = d.Cause.Old, d.Cause.New
	}
	if failure != nil {
		row.Exception, row.Detail = failure.Class, failure.Detail
	}
	return row
}

// nextFor suggests the fix of one plugin, if there is one.
func nextFor(flags *scanFlags, d *diagnose.Diagnosis) report.Step {
	switch {
	case !d.Fixable():
		return report.Step{}
	case d.Plugin.Package != nil:
		return report.Step{Lead: fixLead, Command: flags.fixCommand(nil, "--installed")}
	}
	// Unlike the plugins commands, a fix of a path uses just the manifests of its flags.
	explicit := *flags
	if len(explicit.manifests) == 0 && filepath.Ext(d.Findings[0].File) == ".go" {
		explicit.manifests = moveset.FromEnvironment()
	}
	return report.Step{Lead: fixLead, Command: explicit.command("fix", []string{d.Plugin.Dir})}
}

// pluginNamed returns the plugin with a key, or else a name, or else a folder of that name; or nil.
func pluginNamed(inventory *discover.Inventory, name string) (*discover.Plugin, error) {
	for _, id := range []func(*discover.Plugin) string{
		func(p *discover.Plugin) string { return p.Key },
		func(p *discover.Plugin) string { return p.Name },
		func(p *discover.Plugin) string { return filepath.Base(p.Dir) },
	} {
		var found *discover.Plugin
		var keys []string
		for _, p := range inventory.Plugins {
			if p.State != discover.Replaced && id(p) == name {
				found, keys = p, append(keys, p.Key)
			}
		}
		if keys = slices.Compact(keys); len(keys) > 1 {
			return nil, fmt.Errorf("%q means several plugins; name one by its key: %s", name, strings.Join(keys, ", "))
		} else if found != nil {
			return found, nil
		}
	}
	return nil, nil
}

// notFound prints Hermes's line for an unknown name, and ends the command as Hermes does.
func notFound(w io.Writer, inventory *discover.Inventory, name string) error {
	text := "Plugin '" + report.Escape(name) + "' not found.\n"
	var keys []string
	for _, p := range inventory.Plugins {
		keys = append(keys, p.Key)
	}
	if near, ok := suggest.Nearest(name, keys); ok {
		text += "Did you mean '" + report.Escape(near) + "'?\n"
	}
	if _, err := io.WriteString(w, text); err != nil {
		return written(err)
	}
	return ErrProblems
}
