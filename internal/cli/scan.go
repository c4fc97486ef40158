package cli

import (
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
	"github.com/hermes-compat/hermes-compat/manifest"
)

func hasErrors(findings []finding.Finding) bool { return finding.Count(findings, finding.Error) > 0 }

func isFixable(f finding.Finding) bool { return f.Fixable }

// scan runs the engine, with a progress line if someone is watching.
func (app *app) scan(opts engine.Options) (*engine.Result, error) {
	return app.scanWith(scan.Check, opts)
}

func (app *app) scanWith(check func(engine.Options) (*engine.Result, error), opts engine.Options) (*engine.Result, error) {
	app.mentionWarnings(opts.Moves.Manifests()...)
	if report.DetectTerminal(app.stderr).Interactive() {
		progress := report.NewProgress(app.stderr)
		defer progress.Clear()
		opts.Progress = progress.Update
	}
	return check(opts)
}

// newReport describes a result as the engine left it, with nothing written.
func newReport(opts engine.Options, result *engine.Result) *report.Report {
	r := &report.Report{Findings: result.Findings, Files: result.Files, Ignored: result.Ignored}
	hostMatters := !slices.Equal(result.Languages, []manifest.Language{manifest.Go})
	scopes := result.Scopes
	if len(scopes) == 0 {
		scopes = []*engine.Scope{{Moves: opts.Moves, Host: opts.Host}}
	}
	isHermes := slices.ContainsFunc(scopes, func(s *engine.Scope) bool { return scan.AboutHermes(s.Moves) })
	r.Notes = summaryNotes(isHermes, hostMatters, opts.RuntimeOnly)
	for _, scope := range scopes {
		for _, m := range scope.Moves.Manifests() {
			if (len(result.Languages) == 0 || slices.Contains(result.Languages, m.Language)) && !slices.Contains(r.Manifests, m.Name) {
				r.Manifests = append(r.Manifests, m.Name)
			}
		}
	}
	// A host is named as evidence only if it holds for every project.
	host := scopes[0].Host
	differs := func(s *engine.Scope) bool { return s.Host == nil || s.Host.Dir != host.Dir }
	if host != nil && hostMatters && !slices.ContainsFunc(scopes, differs) {
		r.Host = &report.Host{Name: host.Name, Version: host.Version, Path: filepath.ToSlash(host.Dir), Unnamed: !host.Known}
	}
	r.Rewrites = make(map[string]report.Rewrite, len(result.Rewrites))
	for _, rw := range result.Rewrites {
		r.Rewrites[rw.File] = report.Rewrite{Before: rw.Before, After: rw.After}
	}
	r.Skipped, r.InRepository = scan.WorthNaming(result.Skipped), inRepository
	return r
}
