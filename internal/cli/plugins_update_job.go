package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/backup"
	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/pull"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/installed"
	"github.com/hermes-compat/hermes-compat/internal/python/edit"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// modeFlags are the flags that choose the modes of a fix.
var modeFlags = []string{engine.Plain: "", engine.KeepOld: "--keep-old", engine.DropOld: "--drop-old"}

// noteMethod has the backups of rewrites say how they were made, so that an update can make them again.
func noteMethod(rewrites []engine.Rewrite, mode engine.Mode, movesFor func(file string) *manifest.Set) {
	for i := range rewrites {
		rw := &rewrites[i]
		rw.Method = &backup.Method{Mode: modeFlags[mode]}
		for _, m := range movesFor(rw.File).Manifests() {
			if (m.Language == manifest.Go) == (filepath.Ext(rw.Path) == ".go") && m.Name != "go-std" {
				rw.Method.Manifests = append(rw.Method.Manifests, m.Name)
			}
		}
	}
}

// A pluginUpdate is the update of one git checkout, which may hold several plugins.
type pluginUpdate struct {
	in   *installation
	repo *pull.Repo
	// dir is the folder of one of them.
	dir string

	// outcome words a success, and changed says that it has changed files.
	outcome string
	changed bool
	// copies are those of [pull.Update.Revert].
	copies []string
}

func (j *pluginUpdate) run(ctx context.Context) error {
	unlock, err := j.repo.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	store, err := backup.OpenStore()
	if err != nil {
		return err
	}
	fixes, err := store.Fixes(j.repo.Top)
	if err != nil {
		return err
	}
	if err := j.recover(ctx, fixes); err != nil {
		return err
	}
	from, to, err := j.repo.Fetch(ctx, j.dir)
	if ctx.Err() != nil {
		return errInterrupted
	} else if err != nil || from == to {
		j.outcome = cmp.Or(j.outcome, "already up to date")
		return err
	}
	if j.changed { // and so has new backups
		if fixes, err = store.Fixes(j.repo.Top); err != nil {
			return err
		}
	}

	// Only the files that Hermes runs are fixed again, so only they lose their fix.
	runs := map[string]bool{}
	before, err := j.check(engine.Options{Checking: func(name string) {
		if path, err := disk.RealPath(name); err == nil {
			runs[path] = true
		}
	}})
	if err != nil {
		return err
	}
	mode, err := j.modeOf(fixes)
	if err != nil {
		return err
	}
	unfixer := installed.Unfixer{Fixes: map[string][]backup.Fix{}}
	for _, fix := range fixes {
		if runs[fix.Path] {
			unfixer.Fixes[fix.Path] = append(unfixer.Fixes[fix.Path], fix)
		}
	}
	update, err := j.repo.Plan(from, to, unfixer.Rules())
	if err != nil {
		return err
	}
	if err = update.Apply(ctx); err == nil {
		err = j.fixAgain(ctx, update, mode, len(fixes) > 0, before)
	}
	if err != nil {
		if ctx.Err() != nil {
			err = errInterrupted
		}
		return errors.Join(err, j.revert(update))
	}
	_ = store.Forget(unfixer.Taken) // an undo leaves alone a file that a stale backup does not fit
	return update.Done()
}

// recover ends an update that was cut short: one that lacks only the fix is finished, and any other taken back.
func (j *pluginUpdate) recover(ctx context.Context, fixes []backup.Fix) error {
	update, err := j.repo.Unfinished()
	if err != nil || update == nil {
		return err
	} else if !update.Applied {
		return j.revert(update)
	}
	mode, err := j.modeOf(fixes)
	if err != nil {
		return err
	}
	if err := j.fixAgain(ctx, update, mode, len(fixes) > 0, nil); err != nil {
		return err
	}
	return update.Done()
}

func (j *pluginUpdate) revert(update *pull.Update) error {
	copies, err := update.Revert()
	j.copies = append(j.copies, copies...)
	forgetBytecode(update)
	return err
}

func forgetBytecode(update *pull.Update) {
	var files []engine.Rewrite
	for _, path := range update.Paths() {
		files = append(files, engine.Rewrite{Change: backup.Change{Path: path}})
	}
	dropBytecode(files)
}

// modeOf returns the mode of the latest fix that was given one. Without any fix, it is the mode that suits every Hermes.
func (j *pluginUpdate) modeOf(fixes []backup.Fix) (engine.Mode, error) {
	if len(fixes) == 0 {
		return engine.KeepOld, nil
	}
	mode := engine.Plain
	for _, fix := range fixes {
		if fix.Method == nil {
			if text, _ := disk.ReadRegular(fix.Path); bytes.Contains(text, []byte(edit.MarkerStart)) {
				mode = cmp.Or(mode, engine.KeepOld)
			}
			continue
		}
		mode = cmp.Or(mode, engine.Mode(max(slices.Index(modeFlags, fix.Method.Mode), 0))) //nolint:gosec // there are three
		for _, name := range fix.Method.Manifests {
			if !slices.ContainsFunc(j.in.opts.Moves.Manifests(), func(m *manifest.Manifest) bool { return m.Name == name }) {
				return mode, fmt.Errorf("it was fixed by the manifest %q; name that with --manifest, so that it can be fixed again", name)
			}
		}
	}
	return mode, nil
}

// fixAgain fixes the updated plugins if they were fixed, or if they now fail in a way that they did not before.
// It refuses a version that is dead on load even so, unless the one before was too.
func (j *pluginUpdate) fixAgain(ctx context.Context, update *pull.Update, mode engine.Mode, wasFixed bool, before []*installed.Plugin) error {
	forgetBytecode(update)
	plugins, err := j.check(engine.Options{Mode: mode, Rewrites: true})
	if err != nil {
		return err
	}
	var rewrites []engine.Rewrite
	for _, old := range before {
		i := slices.IndexFunc(plugins, func(p *installed.Plugin) bool { return p.Dir == old.Dir })
		if i < 0 {
			return fmt.Errorf("the new version has no plugin in %s; see its author's instructions on how to install it", old.Dir)
		}
		p, lost := plugins[i], old.Losses(old.Findings)
		wasFixed = wasFixed || slices.ContainsFunc(p.Losses(p.Findings), func(l installed.Loss) bool { return l.Now() && !slices.Contains(lost, l) })
		left := &report.Report{Findings: p.Findings, Fix: &report.Fix{}}
		var all backup.Outcome
		for _, rw := range p.Rewrites {
			all.Done = append(all.Done, rw.Path)
		}
		settle(left, p.Rewrites, all)
		// A fix moves lines, so it is a whole file that is taken to be dead on load.
		dead := slices.IndexFunc(left.Findings, func(f finding.Finding) bool {
			return f.Severity == finding.Error && (f.Effect == finding.Load || slices.Contains(p.Findings, f)) && p.Loss(f) == installed.Dead
		})
		if dead >= 0 && !slices.Contains(lost, installed.Dead) {
			f := left.Findings[dead]
			return fmt.Errorf("the new version would be dead on load, even with the fix (%s:%d: %s). Update Hermes first, or send this to the plugin's author", p.Within(f.File), f.Line, f.Message)
		}
	}
	if wasFixed {
		rewrites = (&installation{Survey: &installed.Survey{Plugins: plugins}}).rewrites()
	}
	noteMethod(rewrites, mode, func(string) *manifest.Set { return j.in.opts.Moves })
	if _, err := writeWhole(ctx, changesOf(rewrites)); err != nil {
		return err
	}
	dropBytecode(rewrites)
	j.changed, j.outcome = true, fmt.Sprintf("updated from %.7s to %.7s", update.From, update.To)
	if len(rewrites) > 0 {
		j.outcome += ", and fixed in " + report.Count(len(rewrites), "file")
		if mode != engine.Plain {
			j.outcome += " with " + modeFlags[mode]
		}
	}
	return nil
}

// members returns the plugins that the checkout holds now.
func (j *pluginUpdate) members() []*discover.Plugin {
	h := j.in.homes[0]
	return slices.DeleteFunc(discover.Find(h, j.in.checkout).Plugins, func(p *discover.Plugin) bool {
		repo := installed.Repository(p, h)
		return repo == nil || repo.Top != j.repo.Top
	})
}

// names returns the names of the members, or else that of p.
func (j *pluginUpdate) names(p *discover.Plugin) (names []string) {
	for _, member := range j.members() {
		names = append(names, member.Name)
	}
	if names == nil {
		return []string{p.Name}
	}
	return names
}

// check checks the members. It completes opts with the installation's evidence.
func (j *pluginUpdate) check(opts engine.Options) (plugins []*installed.Plugin, err error) {
	opts.Moves, opts.Host = j.in.opts.Moves, j.in.opts.Host
	for _, member := range j.members() {
		p, err := installed.CheckOne(member, j.in.homes[0], j.in.checkout, opts)
		if err != nil {
			return nil, err
		}
		plugins = append(plugins, p)
	}
	return plugins, nil
}

// lostInUpdate returns a plugin for each folder that an update, cut short, has left without its manifest.
func lostInUpdate(h home.Home, inventory *discover.Inventory) (lost []*discover.Plugin) {
	entries, _ := os.ReadDir(filepath.Join(h.Dir, "plugins")) // discovery has named a failure
	for _, entry := range entries {
		p := &discover.Plugin{Manifest: discover.Manifest{Name: entry.Name()}, Key: entry.Name(), Source: discover.User, Dir: filepath.Join(h.Dir, "plugins", entry.Name())}
		found := slices.ContainsFunc(inventory.Plugins, func(other *discover.Plugin) bool { return contains(p.Dir, other.Dir) })
		if repo := installed.Repository(p, h); !found && repo != nil && repo.CutShort() {
			lost = append(lost, p)
		}
	}
	return lost
}
