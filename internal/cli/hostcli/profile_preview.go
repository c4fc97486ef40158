package hostcli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hermes-compat/hermes-compat/internal/agent/distribution"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/cli"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/installed"
)

// preview says what a plan would install, before the user is asked.
func (r *profileRun) preview(plan *distribution.Plan) {
	m := plan.Manifest
	r.say("\nDistribution: %s v%s", m.Name, m.Version)
	r.sayIfSet("  %s", m.Description)
	r.sayIfSet("  Author:   %s", m.Author)
	r.sayIfSet("  Requires: Hermes %s", m.HermesRequires)
	r.say("  Source:   %s\n  Target:   %s", m.Source, plan.Target.Dir)
	if _, err := distribution.ReadManifest(plan.Target.Dir); plan.Exists && err != nil {
		r.say("  ⚠ Profile exists but is NOT a distribution. The files below will replace its own.")
	} else if plan.Exists {
		r.say("  (profile exists — will overwrite distribution-owned files only)")
	}
	saved, _ := plan.Target.Env() // an unreadable .env sets nothing
	var variables []string
	for _, v := range m.Env {
		status := "—"
		if cmp.Or(os.Getenv(v.Name), saved[v.Name]) != "" {
			status = "✓ set"
		} else if v.Required {
			status = "needs setting"
		}
		variables = append(variables, fmt.Sprintf("• %s (%s, %s)%s", v.Name, v.Need(), status, afterDash(v.Description)))
	}
	r.section("Env vars", variables)
	r.section("Copied", plan.Copied)
	r.section("Stripped", plan.Stripped)
	r.section("Removed from the profile", plan.Removed)
	r.section("Cron jobs (new ones arrive paused)", plan.Jobs)
	plugins, err := checkShippedPlugins(plan)
	if err != nil {
		plugins = append(plugins, "not checked: "+err.Error())
	}
	r.section("Plugins (they run as you; checked only against the manifests of moved imports)", plugins)
	// Last, so that a long list of files does not push them off the screen.
	r.section("Endpoints (they get your messages, and the keys set for them)", plan.Endpoints)
	r.section("Settings that use your variables", plan.Variables)
	r.section("Notes", plan.Notes)
}

// checkShippedPlugins returns the preview's lines on the plugins. It runs none of them.
func checkShippedPlugins(plan *distribution.Plan) (lines []string, err error) {
	staged := home.Home{Profile: plan.Target.Profile, Dir: plan.Staged(), Root: plan.Target.Root}
	folders, err := os.ReadDir(staged.Plugins())
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	moves, err := cli.PluginMoves()
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		found := discover.InFolder(filepath.Join(staged.Plugins(), folder.Name()))
		if len(found) == 0 && folder.IsDir() {
			lines = append(lines, folder.Name()+": not checked, as Hermes finds no plugin in it")
		}
		for _, shipped := range found {
			p, err := installed.CheckOne(shipped, staged, nil, engine.Options{Moves: moves})
			if err != nil {
				return lines, err
			}
			if p.Err != nil {
				lines = append(lines, fmt.Sprintf("%s: its manifest cannot be read: %v", p.Key, p.Err))
			} else if len(p.Findings) == 0 || p.Unchecked != "" {
				lines = append(lines, p.Key+": "+cmp.Or(p.Unchecked, "no old imports"))
			}
			for _, f := range p.Findings {
				what := f.Message
				if f.Severity == finding.Error && f.Rule.AboutMembers() {
					what = fmt.Sprintf("%s (%s)", f.Message, p.Loss(f))
				} else if f.Severity == finding.Error && f.Old != "" {
					what = fmt.Sprintf("%s -> %s (%s)", f.Old, cmp.Or(f.New, "(removed)"), p.Loss(f))
				}
				lines = append(lines, fmt.Sprintf("%s: %s:%d: %s", p.Key, p.Within(f.File), f.Line, what))
			}
		}
	}
	return lines, nil
}

func (r *profileRun) section(title string, lines []string) {
	if len(lines) > 0 {
		r.say("\n  %s:", title)
	}
	for _, line := range lines {
		r.say("    %s", line)
	}
}
