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
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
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
	fixes, err := j.fixes(store)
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
		if fixes, err = j.fixes(store); err != nil {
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
	unfixer := installed.Unfixer{Fixes: map[string][]backup.Fix{}}
	for _, fix := range fixes {
		if runs[fix.Path] && j.repeatable(fix) {
			unfixer.Fixes[fix.Path] = append(unfixer.Fixes[fix.Path], fix)
		}
	}
	update, err := j.repo.Plan(from, to, unfixer.Rules())
	if err != nil {
		return err
	}
	if err = update.Apply(ctx); err == nil {
		err = j.fixAgain(ctx, update, fixes, before)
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
	if err := j.fixAgain(ctx, update, fixes, nil); err != nil {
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

// fixes returns the checkout's fixes, but not those by a manifest that is not in use now: they count as the user's edits.
func (j *pluginUpdate) fixes(store *backup.Store) ([]backup.Fix, error) {
	unused := func(name string) bool {
		return !slices.ContainsFunc(j.in.opts.Moves.Manifests(), func(m *manifest.Manifest) bool { return m.Name == name })
	}
	fixes, err := store.Fixes(j.repo.Top)
	return slices.DeleteFunc(fixes, func(f backup.Fix) bool { return f.Method != nil && slices.ContainsFunc(f.Method.Manifests, unused) }), err
}

// repeatable reports whether a fix can be made again. Where its backup does not say how it was made, the old file must show that.
func (j *pluginUpdate) repeatable(fix backup.Fix) bool {
	if fix.Method != nil {
		return true
	}
	before, _, _ := fix.Texts(nil)
	result, err := scan.Check(engine.Options{Moves: j.in.opts.Moves, Host: j.in.opts.Host, Input: &engine.Input{Name: fix.Path, Text: before}})
	return err == nil && slices.ContainsFunc(result.Findings, repairable)
}

// modeOf returns the mode of the latest fix that was given one. Without any fix, it is the mode that suits every Hermes.
func modeOf(fixes []backup.Fix) engine.Mode {
	for _, fix := range fixes {
		if fix.Method == nil {
			if text, _ := disk.ReadRegular(fix.Path); bytes.Contains(text, []byte(edit.MarkerStart)) {
				return engine.KeepOld
			}
			continue
		}
		for _, mode := range []engine.Mode{engine.KeepOld, engine.DropOld} {
			if fix.Method.Mode == modeFlags[mode] {
				return mode
			}
		}
	}
	if len(fixes) == 0 {
		return engine.KeepOld
	}
	return engine.Plain
}

// fixAgain fixes the updated plugins if they were fixed, or if they now fail in a way that they did not before.
// It refuses a version that is dead on load even so, unless the one before was too.
func (j *pluginUpdate) fixAgain(ctx context.Context, update *pull.Update, fixes []backup.Fix, before []*installed.Plugin) error {
	mode, wanted := modeOf(fixes), len(fixes) > 0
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
		wanted = wanted || slices.ContainsFunc(p.Losses(p.Findings), func(l installed.Loss) bool { return l.Now() && !slices.Contains(lost, l) })
		if f, dead := deadAfterFix(p); dead && !slices.Contains(lost, installed.Dead) {
			return fmt.Errorf("the new version would be dead on load, even with the fix (%s:%d: %s). Update Hermes first, or send this to the plugin's author", p.Within(f.File), f.Line, f.Message)
		}
	}
	if wanted {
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

// deadAfterFix returns an error that would stop a plugin's load even after its rewrites.
func deadAfterFix(p *installed.Plugin) (finding.Finding, bool) {
	for _, f := range p.Findings {
		if f.Severity == finding.Error && !f.Fixable && p.Loss(f) == installed.Dead {
			return f, true
		}
	}
	return finding.Finding{}, false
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
