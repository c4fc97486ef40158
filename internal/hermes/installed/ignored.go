package installed

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/ignore"
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// checkSource is engine.Check, but keeps the errors that ignore comments cover: a comment
// quiets its author's linter, and the import fails on the host all the same. Those lines
// are still not rewritten.
func (p *Plugin) checkSource(opts engine.Options) (*engine.Result, error) {
	var paths []string
	opts.Omit = func(path string) bool {
		paths = append(paths, path)
		return false
	}
	result, err := scan.Check(opts)
	if err != nil || result.Ignored == 0 {
		return result, err
	}
	opts.Omit, opts.Rewrites = nil, false
	for _, path := range paths {
		src, err := walk.Read(path, nil, syntax.MaxFileSize)
		if err != nil {
			continue // the check has reported a file that cannot be read
		}
		covered, err := coveredErrors(opts, p.name(path), src)
		if err != nil {
			return nil, err
		}
		result.Findings, result.Ignored = append(result.Findings, covered...), max(result.Ignored-len(covered), 0)
	}
	for i := range result.Rewrites {
		rw := &result.Rewrites[i]
		covered, err := coveredErrors(opts, rw.File, rw.After)
		if err != nil {
			return nil, err
		}
		rw.Remaining = append(rw.Remaining, covered...)
		finding.Sort(rw.Remaining)
	}
	return result, nil
}

// coveredErrors returns the errors that a file has only once its ignore comments are disarmed.
func coveredErrors(opts engine.Options, name string, src []byte) ([]finding.Finding, error) {
	if !ignore.MayHold(src) {
		return nil, nil
	}
	opts.Input = &engine.Input{Name: name, Text: src}
	with, err := scan.Check(opts)
	if err != nil {
		return nil, err
	}
	opts.Input = &engine.Input{Name: name, Text: ignore.Disarm(src)}
	without, err := scan.Check(opts)
	if err != nil {
		return nil, err
	}
	covered := slices.DeleteFunc(without.Findings, func(f finding.Finding) bool {
		return f.Severity != finding.Error || slices.ContainsFunc(with.Findings, func(g finding.Finding) bool {
			return g.Line == f.Line && g.Column == f.Column && g.Rule == f.Rule
		})
	})
	for i := range covered {
		f := &covered[i]
		f.Source = ignore.Rearm(f.Source)
		if f.Fixable {
			f.Refuse(ignore.Reason(), "remove the comment, then run fix")
		}
	}
	return covered, nil
}
