package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
	"github.com/hermes-compat/hermes-compat/internal/hermes/window"
	"github.com/hermes-compat/hermes-compat/internal/shim"
)

// This file is what check and fix do when --host is repeated.

// hostRun is a check against one of several hosts.
type hostRun struct {
	report.HostReport
	flag   hostFlag
	opts   engine.Options
	result *engine.Result
}

// scanHosts checks the arguments against each host. The rewrites are those of --keep-old, as they must serve all.
func (app *app) scanHosts(flags *checkFlags, args []string, rewrites bool) (runs []hostRun, err error) {
	if slices.Contains(args, stdinPath) {
		return nil, errors.New("standard input is checked against one --host; name the file, or run once for each")
	}
	today, err := shim.Today()
	if err != nil {
		return nil, err
	}
	quiet := *app
	quiet.stderr = io.Discard // the first scan has mentioned the manifests' warnings
	for _, flag := range flags.hosts {
		one, run := *flags, hostRun{flag: flag}
		one.host, one.settingsFlags = flag, nil
		if run.opts, run.result, err = app.scanPaths(&one, args, engine.KeepOld, rewrites); err != nil {
			return nil, err
		}
		app, flags.projects, flags.settingsFlags = &quiet, one.projects, one.settingsFlags
		host := run.opts.Host
		if host == nil {
			return nil, fmt.Errorf("--host %s stands for no tree to compare with the others; name a folder, or leave it out", flag)
		}
		if slices.ContainsFunc(runs, func(other hostRun) bool { return other.opts.Host.Dir == host.Dir }) {
			continue
		}
		run.Report = newReport(run.opts, run.result)
		run.Verdict.Host = report.Host{Name: host.Name, Version: host.Version, Path: filepath.ToSlash(host.Dir), Unnamed: !host.Known}
		one.projects.apply(run.Report)
		for i, f := range run.Findings {
			if hit, ok := (window.Window{Evidence: run.opts, Today: today}).Judge(f); ok && hit.State == window.Closed && host.Known {
				run.Findings[i].Upcoming, run.Refuses = false, true
			}
		}
		runs = append(runs, run)
	}
	named := map[string]int{}
	for _, run := range runs {
		named[run.Name]++
	}
	for i := range runs {
		if run := &runs[i]; named[run.Name] > 1 {
			run.Name += " (" + disk.DisplayPath(run.opts.Host.Dir) + ")"
		}
	}
	return runs, nil
}

// combine makes r describe all the runs.
func combine(r *report.Report, runs []hostRun) {
	var each []report.HostReport
	for _, run := range runs {
		each = append(each, run.HostReport)
	}
	r.Settings = runs[0].Settings
	r.Combine(each)
}

// checkHosts is "check" with several hosts.
func (app *app) checkHosts(flags *checkFlags, args []string) error {
	if flags.writeBaseline {
		return errors.New("--write-baseline takes one --host; name the newest")
	}
	runs, err := app.scanHosts(flags, args, false)
	if err != nil {
		return err
	}
	flags.settleHosts = func(r *report.Report) error { combine(r, runs); return nil }
	opts := runs[0].opts
	return flags.finish(app.stdout, newReport(opts, runs[0].result), func(left []finding.Finding) report.Step {
		return flags.nextAfterCheck(left, opts.Paths)
	})
}

// planForHosts returns the rewrites of --keep-old for the host on which they mend the most.
// It fails if they would give another host a new error.
func (app *app) planForHosts(flags *checkFlags, args []string) (engine.Options, *engine.Result, error) {
	runs, err := app.scanHosts(flags, args, true)
	if err != nil {
		return engine.Options{}, nil, err
	}
	chosen := slices.MaxFunc(runs, func(a, b hostRun) int { return mended(a.result.Findings) - mended(b.result.Findings) })
	for _, run := range runs {
		if run.flag == chosen.flag {
			continue
		}
		for _, rw := range chosen.result.Rewrites {
			if err := run.accepts(rw); err != nil {
				return engine.Options{}, nil, fmt.Errorf("nothing was changed: the fix for %s %w; mend that by hand, or name one --host", chosen.Name, err)
			}
		}
	}
	flags.host = chosen.flag
	flags.settleHosts = func(r *report.Report) (err error) {
		if len(r.Fix.Fixed) > 0 {
			if runs, err = app.scanHosts(flags, args, false); err != nil {
				return err
			}
		} else if r.Fix.Preview {
			markPatched(runs, chosen.result.Findings)
		}
		combine(r, runs)
		return nil
	}
	return chosen.opts, chosen.result, nil
}

// markPatched leaves only those findings fixable that the plan, which was made for one host, rewrites.
func markPatched(runs []hostRun, planned []finding.Finding) {
	placeOf := func(f finding.Finding) finding.Finding {
		return finding.Finding{File: f.File, Line: f.Line, Column: f.Column, Old: f.Old}
	}
	patched := map[finding.Finding]bool{}
	for _, f := range planned {
		patched[placeOf(f)] = patched[placeOf(f)] || f.Fixable
	}
	for _, run := range runs {
		for i, f := range run.Findings {
			run.Findings[i].Fixable = patched[placeOf(f)]
		}
	}
}

func failsNow(f finding.Finding) bool { return f.Severity == finding.Error && !f.Upcoming }

// mended counts the present errors that a fix would rewrite.
func mended(findings []finding.Finding) (n int) {
	for _, f := range findings {
		if f.Fixable && failsNow(f) {
			n++
		}
	}
	return n
}

// accepts returns the first error that a rewrite would add on the run's host.
func (run *hostRun) accepts(rw engine.Rewrite) error {
	had := map[string]int{}
	for _, f := range run.result.Findings {
		if f.File == rw.File && failsNow(f) {
			had[f.Old]++
		}
	}
	opts := run.opts
	opts.Input, opts.Rewrites = &engine.Input{Name: rw.File, Text: rw.After}, false
	after, err := scan.Check(opts)
	if err != nil {
		return fmt.Errorf("could not be checked on %s: %w", run.Name, err)
	}
	for _, f := range after.Findings {
		if !failsNow(f) {
			continue
		}
		if had[f.Old]--; had[f.Old] < 0 {
			return fmt.Errorf("would break %s on %s: %s", report.Escape(rw.File), run.Name, report.Escape(f.Message))
		}
	}
	return nil
}
