// Package upgrade plans the move of Go modules to another version of a dependency.
//
// It writes none of the user's files. The go command works on copies of go.mod and go.sum, and sees the
// rewritten source as an overlay. The type checker then says what the change breaks.
package upgrade

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/packages"

	"github.com/hermes-compat/hermes-compat/internal/base/backup"
	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/golang/mend"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// Options say what to upgrade.
type Options struct {
	// Target is the new module, with a version or a query that "go get" takes.
	Target module.Version
	// From is the old module, where its path differs by more than the major version.
	From  string
	Paths []string
	// Moves may be nil.
	Moves *manifest.Set
	// Progress is told each long step as it begins.
	Progress func(step string)
}

// Result is a planned upgrade.
type Result struct {
	// Old names the versions that are left, and New the one that is reached.
	Old []string
	New string
	// Changes are those of source and module files, and Vendor those in vendor folders.
	Changes, Vendor []backup.Change
	// Fixed is what the changes rewrite, at its old place, and Left what they leave, at its new place.
	Fixed, Left []finding.Finding
	// Earlier counts the compile errors that "./..." had before and still has.
	Earlier int
	// Files counts the Go files that were type-checked.
	Files int
}

type job struct {
	*tree
	target module.Version
	// olds are the versions to leave, and moving the modules that do.
	olds           []module.Version
	moving         map[*mod]bool
	onDisk, staged *stage
	progress       func(string)
}

// Plan works out an upgrade and what it leaves to do.
func Plan(ctx context.Context, opts Options) (*Result, error) {
	t, err := readTree(ctx, opts.Paths)
	if err != nil {
		return nil, err
	}
	onDisk, err := newStage(t)
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(onDisk.temp) }()
	j := &job{tree: t, target: opts.Target, progress: opts.Progress, onDisk: onDisk, staged: &stage{onDisk.temp, map[string][]byte{}, onDisk.sources}}
	if err := j.findOld(opts.From); err != nil {
		return nil, err
	}
	reached := t.reaching(j.importsOld)
	wanted := func(f *file) bool { return reached[f] && (j.importsOld(f) || !t.standsApart(f)) }
	units := slices.DeleteFunc(slices.Clone(t.units), func(u *unit) bool {
		return !slices.ContainsFunc(u.modules, func(m *mod) bool { return j.concerns(m, map[*mod]bool{}) })
	})

	j.progress("Getting " + j.target.String() + ", and type-checking with both versions")
	var before, after []build
	var unbuilt []*file
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		before, _, err = j.onDisk.loadAll(groupCtx, units, wanted)
		return err
	})
	group.Go(func() (err error) {
		if err = j.moveAll(groupCtx); err == nil {
			after, unbuilt, err = j.staged.loadAll(groupCtx, units, wanted)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	result, library, loaded := &Result{New: j.target.String()}, j.libraryIn(after), maps.Clone(j.staged.content)
	if result.Fixed, result.Left, err = j.rewriteAll(ctx, before, library, opts.Moves); err != nil {
		return nil, err
	}
	if !maps.EqualFunc(loaded, j.staged.content, bytes.Equal) {
		j.progress("Type-checking the mended code")
		// A mend of what one platform declares may be missing in the file of another.
		if after, unbuilt, err = j.staged.loadAll(ctx, units, func(f *file) bool { return reached[f] }); err != nil {
			return nil, err
		}
	}
	if result.Vendor, err = j.vendorAll(ctx); err != nil {
		return nil, err
	}
	fresh, earlier := j.sortOut(t.problems(before), t.problems(after))
	for _, p := range earlier {
		if p.build.files == nil {
			result.Earlier++
		}
	}
	result.Left = slices.Concat(result.Left, j.explain(fresh, before, library), j.leftBehind(after, len(earlier)), j.goLines(), notBuilt(j.staged, unbuilt))
	finding.Sort(result.Left)
	result.Files, result.Changes = t.count(after), j.changes()
	for _, old := range j.olds {
		result.Old = append(result.Old, old.String())
	}
	return result, nil
}

// Check returns every compile error of the modules at the paths, and the number of files that were type-checked.
func Check(ctx context.Context, paths []string) (found []finding.Finding, files int, err error) {
	t, err := readTree(ctx, paths)
	if err != nil {
		return nil, 0, err
	}
	onDisk, err := newStage(t)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = os.RemoveAll(onDisk.temp) }()
	builds, unbuilt, err := onDisk.loadAll(ctx, t.units, func(*file) bool { return true })
	if err != nil {
		return nil, 0, err
	}
	found, text := notBuilt(onDisk, unbuilt), newLines(onDisk)
	for _, p := range t.problems(builds) {
		f := text.finding(p.place)
		f.Message, f.Advice = f.Message+p.build.condition(), p.advice
		found = append(found, f)
	}
	finding.Sort(found)
	return found, t.count(builds), nil
}

// findOld finds the versions to leave and the modules that use them.
func (j *job) findOld(from string) error {
	family := func(path string) string {
		prefix, _, _ := module.SplitPathVersion(path)
		return prefix
	}
	for _, m := range j.modules {
		for _, r := range m.parsed.Require {
			if (r.Mod.Path == from || family(r.Mod.Path) == family(j.target.Path)) && !slices.Contains(j.olds, r.Mod) {
				j.olds = append(j.olds, r.Mod)
			}
		}
	}
	switch {
	case from != "" && !slices.Contains(j.oldPaths(), from):
		return fmt.Errorf("no go.mod requires %s; give --from the path that go.mod has", from)
	case len(j.olds) == 0:
		return fmt.Errorf("no go.mod requires a version of %s; if the module had another path, name that with --from", family(j.target.Path))
	}
	j.moving = map[*mod]bool{}
	inUse := map[string]bool{}
	for _, m := range j.modules {
		var used []string
		for _, f := range m.files {
			if f.broken != nil && slices.ContainsFunc(j.olds, func(old module.Version) bool { return bytes.Contains(f.text, []byte(old.Path)) }) {
				return fmt.Errorf("%w; its imports cannot be moved until that is corrected", f.broken)
			}
			used = append(used, f.imports...)
		}
		for _, tool := range m.parsed.Tool {
			used = append(used, tool.Path)
		}
		for _, path := range used {
			if owner := j.oldModule(m.unit, path); owner != "" {
				j.moving[m], inUse[owner] = true, true
			}
		}
		for _, r := range m.parsed.Replace {
			if j.moving[m] && r.Old.Path == j.target.Path && r.Old.Version == "" && required(m.parsed, r.Old.Path) != nil {
				return fmt.Errorf("%s replaces %s with %s, so another version would have no effect; remove that line first", disk.DisplayPath(m.goMod()), r.Old.Path, r.New)
			}
		}
	}
	if len(inUse) == 0 {
		return fmt.Errorf("none of your files imports %s, so only a dependency needs it; \"go mod why -m %[1]s\" names that", j.olds[0].Path)
	}
	j.olds = slices.DeleteFunc(j.olds, func(old module.Version) bool { return !inUse[old.Path] })
	_, suffix, _ := module.SplitPathVersion(j.target.Path)
	for _, old := range j.olds {
		if len(inUse) > 1 && family(old.Path) == family(j.target.Path) && semver.Compare(semver.Major(old.Version), cmp.Or(module.PathMajorPrefix(suffix), "v1")) > 0 {
			return fmt.Errorf("your files also import %s, which is newer; upgrade to that", old)
		}
	}
	return nil
}

func (j *job) oldPaths() (paths []string) {
	for _, old := range j.olds {
		paths = append(paths, old.Path)
	}
	return paths
}

// oldModule returns the old module that an import path belongs to, or "". A module of the user's own is never one.
func (j *job) oldModule(u *unit, importPath string) string {
	if !slices.ContainsFunc(j.olds, func(old module.Version) bool { return syntax.Within(importPath, old.Path) }) {
		return ""
	}
	owner := u.owner(importPath, j.target.Path)
	if !slices.Contains(j.oldPaths(), owner) || slices.ContainsFunc(u.modules, func(m *mod) bool { return m.path == owner }) {
		return ""
	}
	return owner
}

// newPath returns what an import path of an old module becomes, and "" for any other.
func (j *job) newPath(u *unit, importPath string) string {
	if old := j.oldModule(u, importPath); old != "" {
		return j.target.Path + importPath[len(old):]
	}
	return ""
}

func (j *job) importsOld(f *file) bool {
	return slices.ContainsFunc(f.imports, func(path string) bool { return j.newPath(f.mod.unit, path) != "" })
}

// concerns reports whether m moves, or builds with a module that does.
func (j *job) concerns(m *mod, seen map[*mod]bool) bool {
	seen[m] = true
	return j.moving[m] || slices.ContainsFunc(j.uses(m), func(used *mod) bool { return !seen[used] && j.concerns(used, seen) })
}

// moveAll stages the moved imports and the module files.
func (j *job) moveAll(ctx context.Context) error {
	for _, f := range j.files {
		if j.importsOld(f) {
			text, err := j.moveImports(f, f.text, func(string) string { return "" })
			if err != nil {
				return err
			}
			j.staged.content[f.path] = text
		}
	}
	return j.requireAll(ctx)
}

// libraryIn returns the new version's packages by their old paths.
func (j *job) libraryIn(builds []build) map[string]*packages.Package {
	library := map[string]*packages.Package{}
	for _, b := range builds {
		for pkg := range packages.Postorder(b.pkgs) {
			if pkg.Module == nil || pkg.Module.Path != j.target.Path || pkg.Types == nil || len(pkg.GoFiles) == 0 {
				continue
			}
			for _, old := range j.olds {
				if path := old.Path + pkg.PkgPath[len(j.target.Path):]; library[path] == nil || !library[path].Types.Complete() {
					library[path] = pkg
				}
			}
		}
	}
	return library
}

// rewriteAll stages each file with its mends and its imports moved, and returns what it rewrote and what it is in doubt of.
func (j *job) rewriteAll(ctx context.Context, before []build, library map[string]*packages.Package, moves *manifest.Set) (fixed, left []finding.Finding, err error) {
	after := func(oldPath string) *packages.Package { return library[oldPath] }
	doubts := map[string][]mend.Doubt{}
	edits, oldNames := map[string][]rewrite.Edit{}, map[string]string{}
	for _, b := range slices.Backward(before) { // so that the usual build has the last word on a file
		planned, doubted := mend.Plan(b.pkgs, after, moves)
		for path := range filesOf(b) {
			edits[path], doubts[path] = planned[path], nil
		}
		for _, d := range doubted {
			doubts[d.Position.Filename] = append(doubts[d.Position.Filename], d)
		}
		for pkg := range packages.Postorder(b.pkgs) {
			oldNames[pkg.PkgPath] = cmp.Or(pkg.Name, oldNames[pkg.PkgPath])
		}
	}
	alias := func(oldPath string) string {
		if pkg := library[oldPath]; pkg != nil && pkg.Name != oldNames[oldPath] {
			return oldNames[oldPath]
		}
		return ""
	}
	importsChanged := false
	for _, m := range j.modules {
		imported := j.stagedImports(m)
		for _, f := range m.files {
			if len(edits[f.path]) == 0 && !j.importsOld(f) {
				continue
			}
			text, err := rewrite.Apply(f.text, edits[f.path])
			if err == nil {
				text, err = j.moveImports(f, text, alias)
			}
			if err != nil {
				return nil, nil, fmt.Errorf("%s could not be rewritten: %w", disk.DisplayPath(f.path), err)
			}
			j.staged.content[f.path] = text
			fixed = append(fixed, j.rewritten(f, edits[f.path])...)
		}
		outside := func(paths []string) []string { return slices.DeleteFunc(paths, syntax.IsStandard) }
		importsChanged = importsChanged || !slices.Equal(outside(imported), outside(j.stagedImports(m)))
	}
	for path, inFile := range doubts {
		if f := j.files[path]; f != nil && len(inFile) > 0 {
			left = append(left, j.doubted(f, inFile)...)
		}
	}
	finding.Sort(fixed)
	if importsChanged {
		err = j.requireAll(ctx)
	}
	return fixed, left, err
}

// changes returns how the staged files differ from the disk, by path.
func (j *job) changes() (changes []backup.Change) {
	seen := map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(j.staged.content)) {
		c := backup.Change{Path: disk.Resolved(path), Via: path, After: j.staged.content[path]}
		if f := j.files[path]; f != nil {
			c.Before = f.text
		} else if m := j.moduleIn(filepath.Dir(path)); m != nil && path == m.goMod() {
			c.Before = m.text
		} else {
			var err error
			c.Before, err = os.ReadFile(path)
			c.Create = errors.Is(err, os.ErrNotExist)
		}
		if j.files[path] == nil && bytes.Contains(c.Before, []byte("\r\n")) {
			c.After = []byte(strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(string(c.After)))
		}
		if !bytes.Equal(c.Before, c.After) && !seen[c.Path] {
			seen[c.Path], changes = true, append(changes, c)
		}
	}
	return changes
}

// count returns how many of the tree's files the builds have.
func (t *tree) count(builds []build) int {
	has := filesOf(builds...)
	maps.DeleteFunc(has, func(path string, _ bool) bool { return t.files[path] == nil })
	return len(has)
}
