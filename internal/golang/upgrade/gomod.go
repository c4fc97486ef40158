package upgrade

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/version"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/hermes-compat/hermes-compat/internal/base/backup"
	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// requireAll stages go.mod and go.sum of each module that moves, or builds with one that does, and go.work.
func (j *job) requireAll(ctx context.Context) error {
	seen, updated := map[*mod]bool{}, map[*mod]bool{}
	var visit func(m *mod) error
	visit = func(m *mod) error {
		if seen[m] {
			return nil
		}
		seen[m], updated[m] = true, j.moving[m]
		for _, used := range j.uses(m) {
			if err := visit(used); err != nil {
				return err
			}
			updated[m] = updated[m] || updated[used] && required(m.parsed, used.path) != nil
		}
		if !updated[m] {
			return nil
		}
		return j.require(ctx, m)
	}
	for _, m := range j.modules {
		if err := visit(m); err != nil {
			return err
		}
	}
	return nil
}

// require runs "go get" and "go mod tidy" on a copy of a module's go.mod, and stages the result.
func (j *job) require(ctx context.Context, m *mod) error {
	draft, err := modfile.Parse(m.goMod(), m.text, nil)
	if err != nil {
		return err
	}
	for _, tool := range m.parsed.Tool {
		if moved := j.newPath(m.unit, tool.Path); moved != "" && moved != tool.Path {
			err = errors.Join(err, draft.DropTool(tool.Path), draft.AddTool(moved))
		}
	}
	lent := lentTo(m)
	for path, to := range lent {
		err = errors.Join(err, draft.AddReplace(path, "", to.Path, to.Version))
	}
	sumPath := filepath.Join(m.dir, "go.sum")
	oldSums := j.onDisk.read(sumPath)
	dir, writeErr := j.staged.write(map[string][]byte{"go.mod": formatMod(draft), "go.sum": oldSums})
	overlay, overlayErr := j.staged.overlay(j.keeper(m))
	if err = errors.Join(err, writeErr, overlayErr); err != nil {
		return err
	}
	copied, env := filepath.Join(dir, "go.mod"), []string{"GOWORK=off"}
	reread := func() (*modfile.File, error) { return modfile.Parse(m.goMod(), j.onDisk.read(copied), nil) }
	if j.moving[m] {
		if _, _, err := runGo(ctx, m.dir, env, "get", "-modfile="+copied, overlay, j.target.String()); err != nil {
			return err
		}
		if draft, err = reread(); err != nil {
			return err
		}
		got := required(draft, j.target.Path)
		if got == nil {
			return fmt.Errorf("%s is not a module; give the path that its go.mod has", j.target.Path)
		}
		j.target = got.Mod // a query such as "latest" is asked once
	}
	// A package that the new version lacks is for the report, so it must not stop tidy.
	_, log, err := runGo(ctx, m.dir, env, "mod", "tidy", "-e", "-modfile="+copied, overlay)
	if err != nil {
		return err
	}
	if draft, err = reread(); err != nil {
		return err
	}
	if got := required(draft, j.target.Path); j.moving[m] && got == nil {
		draft.AddNewRequire(j.target.Path, j.target.Version, false) // it has none of the packages in use
	} else if j.moving[m] && got.Mod != j.target {
		return fmt.Errorf("%s cannot have exactly %s, since what it imports needs %s; upgrade to that", disk.DisplayPath(m.goMod()), j.target, got.Mod.Version)
	}
	for _, imported := range j.stagedImports(m) {
		if owner := m.unit.owner(imported, j.target.Path); required(m.parsed, owner) != nil && required(draft, owner) == nil && log != "" && strings.Contains(log, owner+"@") {
			return fmt.Errorf("in %s: %s", disk.DisplayPath(m.dir), log)
		}
	}
	sums := j.onDisk.read(filepath.Join(dir, "go.sum"))
	for path := range lent {
		err = errors.Join(err, draft.DropReplace(path, ""))
		if required(m.parsed, path) == nil && slices.ContainsFunc(m.unit.modules, func(other *mod) bool { return other.path == path }) {
			err = errors.Join(err, draft.DropRequire(path))
		}
		sums = keepSums(sums, oldSums, path)
	}
	j.staged.content[m.goMod()], j.staged.content[sumPath] = formatMod(draft), sums
	return errors.Join(err, j.raiseWorkspace(m.unit, draft))
}

// lentTo returns the replacements that stand for a module's workspace, which "go get" and "go mod tidy" do not see.
func lentTo(m *mod) map[string]module.Version {
	lent := map[string]module.Version{}
	if m.unit.work == nil {
		return lent
	}
	for _, r := range m.unit.work.Replace {
		if lent[r.Old.Path] = r.New; r.New.Version == "" {
			lent[r.Old.Path] = module.Version{Path: folder(m.unit.dir, r.New.Path)}
		}
	}
	for _, other := range m.unit.modules {
		lent[other.path] = module.Version{Path: other.dir}
	}
	delete(lent, m.path)
	for _, r := range m.parsed.Replace {
		delete(lent, r.Old.Path)
	}
	return lent
}

// keepSums adds to sums the lines that old has for a module.
func keepSums(sums, old []byte, path string) []byte {
	lines := slices.Collect(bytes.Lines(sums))
	for line := range bytes.Lines(old) {
		if bytes.HasPrefix(line, []byte(path+" ")) && !bytes.Contains(sums, bytes.TrimSpace(line)) {
			at, _ := slices.BinarySearchFunc(lines, line, bytes.Compare)
			lines = slices.Insert(lines, at, fmt.Appendln(nil, string(bytes.TrimSpace(line))))
		}
	}
	return bytes.Join(lines, nil)
}

// keeper returns a file that imports what the module's files do. Without it tidy would drop
// a requirement that is used only where it does not look, such as under the tag "ignore".
func (j *job) keeper(m *mod) map[string][]byte {
	text := []byte("package keep\n")
	for _, imported := range j.stagedImports(m) {
		if owner := m.unit.owner(imported, j.target.Path); owner == j.target.Path || required(m.parsed, owner) != nil {
			text = fmt.Appendf(text, "import _ %q\n", imported)
		}
	}
	return map[string][]byte{filepath.Join(m.dir, "hermes-compat-keep", "keep.go"): text}
}

// stagedImports returns what a module's files import once the staged ones are written, sorted.
func (j *job) stagedImports(m *mod) (all []string) {
	for _, f := range m.files {
		imports := f.imports
		if text, ok := j.staged.content[f.path]; ok {
			imports, _ = importsOf(f.path, text) // the type check reports what does not parse
		}
		all = append(all, imports...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// raiseWorkspace keeps the Go version of go.work at or above that of one of its modules.
func (j *job) raiseWorkspace(u *unit, member *modfile.File) error {
	if u.work == nil || member.Go == nil {
		return nil
	}
	work, err := modfile.ParseWork(u.workPath, j.staged.read(u.workPath), nil)
	if err != nil || work.Go != nil && version.Compare("go"+work.Go.Version, "go"+member.Go.Version) >= 0 {
		return err
	}
	err = work.AddGoStmt(member.Go.Version)
	j.staged.content[u.workPath] = modfile.Format(work.Syntax)
	return err
}

func required(f *modfile.File, path string) *modfile.Require {
	if i := slices.IndexFunc(f.Require, func(r *modfile.Require) bool { return r.Mod.Path == path }); i >= 0 {
		return f.Require[i]
	}
	return nil
}

func formatMod(f *modfile.File) []byte {
	f.Cleanup()
	return modfile.Format(f.Syntax)
}

// checkUnedited returns an error if a vendored file that is to change or go is not what the go command put there.
func (j *job) checkUnedited(ctx context.Context, dir string, command []string, before, after map[string][]byte) error {
	out, err := os.MkdirTemp(j.staged.temp, "")
	if err != nil {
		return err
	}
	if _, _, err := runGo(ctx, dir, []string{"GOWORK=" + command[0]}, command[1], "vendor", "-e", "-o", out); err != nil {
		return err
	}
	vendor := disk.Resolved(filepath.Join(dir, "vendor"))
	pristine, err := readFolder(out, vendor)
	if err != nil {
		return err
	}
	same := func(files map[string][]byte, path string) bool {
		text, there := files[path]
		return there && bytes.Equal(bytes.ReplaceAll(text, []byte("\r"), nil), bytes.ReplaceAll(before[path], []byte("\r"), nil))
	}
	for _, path := range slices.Sorted(maps.Keys(before)) {
		if path != filepath.Join(vendor, "modules.txt") && !same(pristine, path) && !same(after, path) {
			return fmt.Errorf("%s is not what \"go %s vendor\" writes, and would be lost; keep your change elsewhere, run that command, and try again",
				disk.DisplayPath(path), command[1])
		}
	}
	return nil
}

func vendored(dir string) bool { return disk.IsFile(dir, "vendor", "modules.txt") }

// vendorAll returns the changes that bring each vendor folder in line with the staged go.mod files.
func (j *job) vendorAll(ctx context.Context) (changes []backup.Change, err error) {
	commands := map[string][]string{} // by folder: the value of GOWORK, and the go command's verb
	for _, m := range j.modules {
		if _, ok := j.staged.content[m.goMod()]; !ok {
			continue
		}
		commands[m.dir] = []string{"off", "mod"}
		if u := m.unit; u.work != nil && bytes.HasPrefix(j.onDisk.read(filepath.Join(u.dir, "vendor", "modules.txt")), []byte("## workspace")) {
			commands[u.dir] = []string{u.workPath, "work"}
		}
	}
	for dir, command := range commands {
		if !vendored(dir) {
			continue
		}
		j.progress("Copying the dependencies for " + disk.DisplayPath(filepath.Join(dir, "vendor")))
		out, err := os.MkdirTemp(j.staged.temp, "")
		if err != nil {
			return nil, err
		}
		overlay, err := j.staged.overlay(nil)
		if err != nil {
			return nil, err
		}
		if _, _, err := runGo(ctx, dir, []string{"GOWORK=" + command[0]}, command[1], "vendor", "-e", "-o", out, overlay); err != nil {
			return nil, err
		}
		vendor := disk.Resolved(filepath.Join(dir, "vendor"))
		before, beforeErr := readFolder(vendor, vendor)
		after, afterErr := readFolder(out, vendor)
		if err := errors.Join(beforeErr, afterErr); err != nil {
			return nil, err
		}
		if err := j.checkUnedited(ctx, dir, command, before, after); err != nil {
			return nil, err
		}
		for path, text := range after {
			if old, there := before[path]; !there || !bytes.Equal(old, text) {
				changes = append(changes, backup.Change{Path: path, Before: old, After: text, Create: !there})
			}
			delete(before, path)
		}
		for path, text := range before {
			changes = append(changes, backup.Change{Path: path, Before: text, Remove: true})
		}
	}
	return changes, nil
}
