package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/baseline"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/check/settings"
)

// A project is the files under one file of settings, with what holds for them.
// A flag beats the environment, which beats the settings.
type project struct {
	engine.Scope
	// file is that of the settings, or "".
	file     string
	strict   bool
	baseline *baseline.Baseline
}

// projects finds the project of each file of a run, as [engine.Scopes].
type projects struct {
	flags *checkFlags
	args  []string
	// folders are the real paths of those among args.
	folders []string

	// all holds them in the order found, so the first is that of the first path.
	all       []*project
	byPath    map[string]*project
	baselines map[string]*baseline.Baseline
	// scopeOf is the run's [engine.Result.ScopeOf], and checked names its files if a baseline is to be written.
	scopeOf map[string]*engine.Scope
	checked []string
}

func newProjects(flags *checkFlags, args []string) *projects {
	ps := &projects{flags: flags, args: args, byPath: map[string]*project{}, baselines: map[string]*baseline.Baseline{}}
	for _, path := range args {
		if abs, err := disk.RealPath(path); err == nil && disk.IsDir(abs) {
			ps.folders = append(ps.folders, abs)
		}
	}
	return ps
}

// Marks implements [engine.Scopes].
func (ps *projects) Marks(name string) bool { return !ps.flags.noSettings && settings.MayHold(name) }

// Of implements [engine.Scopes].
func (ps *projects) Of(f walk.File) (*engine.Scope, error) {
	p, err := ps.at(cmp.Or(f.Project, f.Root))
	if err == nil && p.file == "" { // a link may have led away from the settings
		p, err = ps.at(f.Root)
	}
	if err != nil {
		return nil, err
	}
	return &p.Scope, nil
}

// at returns the project of a file or folder.
func (ps *projects) at(path string) (p *project, err error) {
	if p = ps.byPath[path]; p != nil {
		return p, nil
	}
	var found settings.Settings
	if !ps.flags.noSettings {
		if found, err = settings.FindInRun(path, ps.folders); err != nil {
			return nil, err
		}
	}
	if i := slices.IndexFunc(ps.all, func(p *project) bool { return p.file == found.File }); i >= 0 {
		p = ps.all[i]
	} else if p, err = ps.open(found); err != nil {
		return nil, err
	} else {
		ps.all = append(ps.all, p)
	}
	ps.byPath[path] = p
	return p, nil
}

func (ps *projects) open(s settings.Settings) (p *project, err error) {
	f := ps.flags
	p = &project{file: s.File, strict: s.Strict}
	if f.given("strict") {
		p.strict = f.strict
	}
	if s.Excludes != nil {
		p.Omit = func(path string) bool { return s.Excludes(path, false) }
	}
	if p.baseline, err = ps.openBaseline(s); err != nil {
		return nil, err
	}
	if f.upgrade != nil {
		p.Moves, p.Host, err = f.upgrade.evidence(f.manifests, s.Manifests)
		return p, err
	}
	if p.Moves, err = moveset.Choose(f.manifests, s.Manifests, moveset.Load); err != nil {
		return nil, err
	}
	if s.Host == "" || f.given("host") {
		p.Host, err = f.host.open(ps.args, p.Moves)
	} else if p.Host, err = hostFlag(s.Host).open(ps.args, p.Moves); err != nil {
		err = fmt.Errorf("%s: %s", s.File, strings.TrimPrefix(err.Error(), "--"))
	}
	return p, err
}

// of returns the project of a file with findings. What the walk could not read counts as the first path's.
func (ps *projects) of(file string) *project {
	scope := ps.scopeOf[file]
	return ps.all[max(slices.IndexFunc(ps.all, func(p *project) bool { return &p.Scope == scope }), 0)]
}

// apply takes the baselines' findings out of a report, and names the settings in it.
func (ps *projects) apply(r *report.Report) {
	for _, p := range ps.all {
		if p.file != "" {
			r.Settings = append(r.Settings, disk.DisplayPath(p.file))
		}
	}
	if len(ps.baselines) == 0 {
		return
	}
	var left []finding.Finding
	for b, findings := range ps.byBaseline(r.Findings) {
		if b != nil {
			findings = b.Filter(findings)
		}
		left = append(left, findings...)
	}
	finding.Sort(left)
	r.Findings, r.Baselined = left, len(r.Findings)-len(left)
}
