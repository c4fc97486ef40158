package pull

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/linediff"
)

// Rules are what the caller knows of the files. Paths are absolute.
type Rules struct {
	// Strip returns a changed file's text without the changes that are not to be carried over.
	Strip func(path string, text, committed []byte) []byte
	// Sound reports whether a text is well-formed. A merge of two sound texts must be sound.
	Sound func(path string, text []byte) bool
}

// A file is one that an update touches.
type file struct {
	// Name is bytes, as JSON would mangle a string that is not UTF-8.
	Name []byte
	// Old and New are its entries in the two commits, Staged and Restaged those in the index before and after.
	Old, New, Staged, Restaged entry
	Before                     *content
	// Edited says that Before is not as committed. Then the file holds Clean while git works, and After in the end.
	Edited       bool
	Clean, After *content
}

// Plan works out the update between two commits, and changes no file.
func (r *Repo) Plan(from, to string, rules Rules) (*Update, error) {
	var trees [3]map[string]entry
	for i, commit := range []string{from, to, ""} {
		var err error
		if trees[i], err = r.entries(commit); err != nil {
			return nil, err
		}
	}
	old, next, index := trees[0], trees[1], trees[2]
	status, err := r.list("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules")
	if err != nil {
		return nil, err
	}
	edited := map[string]bool{}
	for _, record := range status {
		edited[record[len("XY "):]] = true
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(next))
	slices.Sort(names)

	u := &Update{repo: r, From: from, To: to}
	var clashes []string
	for _, name := range slices.Compact(names) {
		f := &file{Name: []byte(name), Old: old[name], New: next[name], Staged: index[name], Restaged: next[name]}
		if f.Old == f.New && !edited[name] {
			continue
		}
		if f.Before, err = read(r.path(name)); err != nil {
			return nil, err
		}
		if f.Edited = edited[name] || f.Old == (entry{}) && f.Before != nil; f.Edited {
			if ok, err := r.carry(f, rules); err != nil {
				return nil, err
			} else if !ok {
				clashes = append(clashes, name)
			}
		}
		if f.Old != f.New || !same(f.Before, f.After) {
			u.Files = append(u.Files, f)
		}
	}
	if clashes != nil {
		return nil, r.refuse("the new version clashes with changes made here to "+strings.Join(clashes, ", ")+
			". This sets them aside, where \"git stash pop\" finds them; then try again:",
			append([]string{"--literal-pathspecs", "stash", "push", "--all", "--"}, clashes...)...)
	}
	return u, nil
}

// carry plans how the changes to a file, staged or not, come to the new version. It reports false if they cannot.
func (r *Repo) carry(f *file, rules Rules) (ok bool, err error) {
	name := string(f.Name)
	base, err := r.checkout(name, f.Old)
	if err != nil {
		return false, err
	}
	if f.Old == f.New { // git will not look at it
		f.Clean, f.Restaged = f.Before, f.Staged
		f.After, ok = rules.merge(r.path(name), base, f.Before, base)
		return ok, nil
	}
	theirs, err := r.checkout(name, f.New)
	if err != nil {
		return false, err
	}
	f.Clean = base
	if f.After, ok = rules.merge(r.path(name), base, f.Before, theirs); !ok {
		return false, nil
	}
	if f.After.regular() && f.Before.regular() {
		f.After = &content{f.Before.Mode, f.After.Data}
		if f.Old.Mode != f.New.Mode && theirs.regular() {
			f.After.Mode = f.After.Mode&^0o111 | theirs.Mode&(f.After.Mode>>2)&0o111 // who may read it may run it
		}
	}
	if f.Staged == f.Old {
		return true, nil
	}
	staged, err := r.checkout(name, f.Staged)
	if err != nil {
		return false, err
	}
	if staged, ok = rules.merge(r.path(name), base, staged, theirs); !ok || !staged.regular() || !theirs.regular() {
		return ok && same(staged, theirs), nil
	}
	id, err := r.git(context.Background(), staged.Data, "hash-object", "-w", "--stdin", "--path="+name)
	if f.Restaged.ID = strings.TrimSpace(string(id)); f.Staged.Mode != f.Old.Mode {
		f.Restaged.Mode = f.Staged.Mode
	}
	return true, err
}

// merge returns theirs with the changes that lead from base to mine, less those that are stripped.
func (rules Rules) merge(path string, base, mine, theirs *content) (*content, bool) {
	if base.regular() && mine.regular() {
		mine = &content{mine.Mode, rules.Strip(path, mine.Data, base.Data)}
	}
	binary := func(c *content) bool { return !c.regular() || bytes.IndexByte(c.Data, 0) >= 0 }
	switch {
	case same(base, theirs), same(mine, theirs):
		return mine, true
	case same(base, mine):
		return theirs, true
	case binary(base), binary(mine), binary(theirs):
		return nil, false
	}
	text, ok := linediff.Merge(base.Data, mine.Data, theirs.Data, true)
	return &content{mine.Mode, text}, ok && (rules.Sound(path, text) || !rules.Sound(path, mine.Data) || !rules.Sound(path, theirs.Data))
}
