package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/agent/diagnose"
	"github.com/hermes-compat/hermes-compat/internal/base/backup"
	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/golang/verify"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/installed"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// verifyRewrites tries rewrites without touching the user's files: Go by the type checker, Python by trial
// loads. A Python file belongs to the installed plugins that hold it, or else to the folder around it.
// movesFor returns the manifests that a file was rewritten by, and paths are those that the user typed.
func verifyRewrites(flags *scanFlags, paths []string, rewrites []engine.Rewrite, movesFor func(file string) *manifest.Set, plugins []*installed.Plugin) (*report.Verification, error) {
	verdict := &report.Verification{}
	var inGo, inPython []engine.Rewrite
	for _, rw := range rewrites {
		if filepath.Ext(rw.File) == ".go" {
			inGo = append(inGo, rw)
		} else {
			inPython = append(inPython, rw)
		}
	}
	verifyGo(inGo, verdict)
	targets := byPlugin(inPython, plugins, verdict)
	if err := findInHome(flags.host, paths, targets); err != nil {
		return nil, err
	}
	if err := verifyPython(flags.host, targets, movesFor, verdict); err != nil {
		return nil, err
	}
	slices.SortFunc(verdict.Unverified, func(a, b report.Skipped) int { return strings.Compare(a.Path, b.Path) })
	verdict.Unverified = slices.CompactFunc(verdict.Unverified, func(a, b report.Skipped) bool { return a.Path == b.Path })
	verdict.Files = len(rewrites) - len(verdict.Unverified)
	return verdict, nil
}

// A verifyTarget is a plugin with its rewrites, and the home whose settings it is loaded with, if it has one.
type verifyTarget struct {
	*discover.Plugin
	home     home.Home
	rewrites []engine.Rewrite
	// named says that the user has asked for this very plugin, so that it is tried even if it is not enabled.
	named bool
}

// byPlugin groups rewrites by the plugins that hold their files. Those in none are unverified.
func byPlugin(rewrites []engine.Rewrite, plugins []*installed.Plugin, verdict *report.Verification) []*verifyTarget {
	var targets []*verifyTarget
	for _, p := range plugins {
		use := p.Uses[max(slices.IndexFunc(p.Uses, installed.Use.IsEnabled), 0)]
		targets = append(targets, &verifyTarget{Plugin: use.Plugin, home: use.Home})
	}
	for _, rw := range rewrites {
		held := false
		for _, p := range targets[:len(plugins)] {
			if diagnose.Holds(p.Plugin, rw.Path) { // the entry points of one package share their files
				held, p.rewrites = true, append(p.rewrites, rw)
			}
		}
		if held {
			continue
		}
		around := diagnose.Enclosing(rw.Path)
		if around == nil {
			verdict.Unverified = append(verdict.Unverified, report.Skipped{
				Path: rw.File, Reason: "it is in no plugin that could be loaded: no folder around it has a plugin.yaml and an __init__.py",
			})
		} else if i := slices.IndexFunc(targets, func(p *verifyTarget) bool { return p.Dir == around.Dir }); i >= 0 {
			targets[i].rewrites = append(targets[i].rewrites, rw)
		} else {
			targets = append(targets, &verifyTarget{Plugin: around, rewrites: []engine.Rewrite{rw}, named: true})
		}
	}
	return slices.DeleteFunc(targets, func(p *verifyTarget) bool { return len(p.rewrites) == 0 })
}

// findInHome gives the current home to the plugins that were reached by a path, and their state to those that it has.
// One of those is named only by its own folder or a path in it, not by a folder above.
func findInHome(flag hostFlag, paths []string, targets []*verifyTarget) error {
	if !slices.ContainsFunc(targets, func(p *verifyTarget) bool { return p.named }) {
		return nil
	}
	h, err := home.Select("")
	if err != nil {
		return err
	}
	known := discover.Find(h, installedCheckout(flag)).Plugins
	for _, p := range targets {
		if !p.named {
			continue
		}
		p.home = h
		if i := slices.IndexFunc(known, func(k *discover.Plugin) bool {
			return k.Package == nil && k.Source != discover.Bundled && home.Resolve(k.Dir) == p.Dir
		}); i >= 0 {
			p.named = slices.ContainsFunc(paths, func(path string) bool {
				resolved, err := disk.RealPath(path)
				return err == nil && contains(p.Dir, resolved)
			})
			p.Plugin = known[i]
		}
	}
	return nil
}

func verifyPython(flag hostFlag, targets []*verifyTarget, movesFor func(string) *manifest.Set, verdict *report.Verification) error {
	if len(targets) == 0 {
		return nil
	}
	ctx, stop := interruptible()
	defer stop()
	examiners := map[*manifest.Set]*diagnose.Examiner{}
	for _, p := range targets {
		if !p.named && !p.IsEnabled() {
			verdict.Loads = append(verdict.Loads, report.Load{
				Plugin: p.Name, Before: string(diagnose.NotTried), After: string(diagnose.NotTried),
				Reason: "it is not enabled, so it is run only if you name its own folder",
			})
			continue
		}
		var err error
		moves := movesFor(p.rewrites[0].File)
		examiner := examiners[moves]
		if examiner == nil {
			if examiner, err = newExaminer(flag, moves); err != nil {
				return err
			}
			examiners[moves] = examiner
		}
		examiner.Host.Home = p.home
		examiner.Host.Config, _ = p.home.Config() // Hermes too goes on with the defaults
		c, err := examiner.Compare(ctx, p.Plugin, p.rewrites)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			for _, rw := range p.rewrites {
				verdict.Unverified = append(verdict.Unverified, report.Skipped{Path: rw.File, Reason: err.Error()})
			}
			continue
		}
		verdict.Loads = append(verdict.Loads, report.Load{
			Plugin: p.Name, Before: string(c.Before.Verdict), After: string(c.After.Verdict), Against: c.After.Trial.Against, Reason: c.After.Reason,
			Lines: c.Lines, LinesRan: c.Ran, Extensions: c.After.Extensions,
		})
		if c.Worse != "" {
			verdict.Errors = append(verdict.Errors, report.NewError{File: disk.DisplayPath(c.Path), Line: max(c.Line, 1), Column: 1, Message: c.Worse})
		} else if c.After.Trial.Failure != nil {
			verdict.OldErrors++
		}
	}
	return nil
}

func verifyGo(rewrites []engine.Rewrite, verdict *report.Verification) {
	result := verify.Verify(changesOf(rewrites))
	verdict.OldErrors += result.Old
	for _, e := range result.New {
		verdict.Errors = append(verdict.Errors, report.NewError{
			File: disk.DisplayPath(e.Path), Line: max(e.Line, 1), Column: max(e.Column, 1), Message: e.Message,
		})
	}
	for _, rw := range rewrites {
		if why, ok := result.Unchecked[rw.Path]; ok {
			verdict.Unverified = append(verdict.Unverified, report.Skipped{Path: rw.File, Reason: why})
		}
	}
}

func changesOf(rewrites []engine.Rewrite) []backup.Change {
	changes := make([]backup.Change, len(rewrites))
	for i := range rewrites {
		changes[i] = rewrites[i].Change
	}
	return changes
}

// refuseFix reports rewrites that did not pass. None is written, since a
// migration that is half done may not compile.
func (app *app) refuseFix(flags *checkFlags, again []string, r *report.Report) error {
	verdict := r.Fix.Verification
	r.Next = report.Step{
		Lead:    "mend the cause, leave those files out with --exclude, or rewrite without --verify:",
		Command: again,
	}
	out := app.stdout
	if r.Fix.Preview {
		// No patch is printed, and stdout is still reserved for one.
		out, r.Fix.Preview = app.stderr, false
	}
	if err := flags.finish(out, r, nil); err != nil && !errors.Is(err, ErrProblems) {
		return err
	}
	if len(verdict.Errors) == 0 {
		return fmt.Errorf("%s could not be verified, so nothing was written", report.Count(len(verdict.Unverified), "file"))
	}
	return ErrProblems
}
