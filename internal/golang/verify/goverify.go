// Package verify type-checks rewritten Go files before they are written.
//
// It loads each module twice through the go command, with the old and with the
// new content laid over the disk, and compares the errors: code that did not
// compile before is the usual case. It covers the changed packages, their tests
// and their importers in the same module. A file that the current platform
// leaves out is checked under a platform and tags that select it.
package verify

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/backup"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
)

// Result is the verdict on a set of changes. They pass if New and Unchecked are empty.
type Result struct {
	// New are the errors that only the new content has, at their positions in it.
	New []Error
	// Old counts the errors that remain from before.
	Old int
	// Unchecked says, by path, why a changed file could not be checked.
	Unchecked map[string]string
}

// Error is a complaint of the go command or the type checker.
type Error struct {
	// Path is absolute. It is the module's go.mod, with no Line, for an error without a place.
	Path         string
	Line, Column int
	Message      string
}

// Verify checks changes to Go files, and writes none of them.
func Verify(changes []backup.Change) Result {
	v := verifier{
		before: overlay{}, after: overlay{},
		fresh: map[Error]bool{}, old: map[Error]bool{}, unchecked: map[string]string{},
	}
	var project syntax.Project
	modules := map[string][]string{}
	for _, c := range changes {
		v.before[c.Path], v.after[c.Path] = c.Before, c.After
		if root := project.Module(c.Path).Dir; root != "" {
			modules[root] = append(modules[root], c.Path)
		} else {
			v.unchecked[c.Path] = "it is in no Go module"
		}
	}
	for root, files := range modules {
		v.module(root, files)
	}
	return Result{New: slices.SortedFunc(maps.Keys(v.fresh), compareErrors), Old: len(v.old), Unchecked: v.unchecked}
}

// overlay holds the content of files by absolute path.
type overlay map[string][]byte

type verifier struct {
	before, after overlay
	// fresh and old are sets, because each platform and test variant repeats an error.
	fresh, old map[Error]bool
	unchecked  map[string]string
}

// module checks the changed files of one module, in as many builds as they need.
func (v *verifier) module(root string, files []string) {
	others := map[Variant][]string{}
	for _, file := range v.check(loader{root: root}, files) {
		if selecting, ok := VariantFor(file, v.after[file]); ok {
			others[selecting] = append(others[selecting], file)
		} else {
			v.unchecked[file] = "no platform and build tags were found that select it"
		}
	}
	for selecting, group := range others {
		for _, file := range v.check(loader{root: root, variant: selecting}, group) {
			v.unchecked[file] = "the go command leaves it out even with " + selecting.String() + "; if it uses cgo, it needs a C compiler for that platform"
		}
	}
}

// check compares one build before and after, and returns the files that are not part of it.
func (v *verifier) check(l loader, files []string) (excluded []string) {
	included, err := l.plan(files, v.before)
	var before *loaded
	if err == nil && len(included) > 0 {
		before, err = l.load(v.before)
	}
	if err != nil {
		for _, file := range files {
			v.unchecked[file] = "its module does not load: " + Complaint(err)
		}
		return nil
	}
	if len(included) == 0 {
		return files
	}
	after, err := l.load(v.after)
	if err != nil {
		v.fresh[Error{Path: filepath.Join(l.root, "go.mod"), Message: Complaint(err)}] = true
		return nil
	}
	v.compare(before.errors, after.errors)
	for _, file := range included {
		if why := after.blind[file]; why != "" {
			v.unchecked[file] = why
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return slices.Contains(included, file) })
}

func compareErrors(a, b Error) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Message, b.Message))
}
