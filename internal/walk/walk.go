// Package walk finds the source files below the paths that a user gave, reads
// them, and spreads work on them over the processors.
//
// Nothing is left out in silence: what may hold source and was passed over on
// purpose is in [Tree.Skipped], and what could not be looked at is in
// [Tree.Problems]. No call blocks on a pipe or loops on a link.
package walk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Options selects what [Find] returns. None of it applies to a given path
// itself, which is always taken.
type Options struct {
	// Exclude holds gitignore-style patterns. One with a slash is tried from
	// each given folder and from the working directory.
	Exclude []string
	// Want picks files by base name. Nil wants every file.
	Want func(name string) bool
	// SkipDir, if set, leaves out further folders by base name.
	SkipDir func(name string) bool
}

// File is a file to check.
type File struct {
	// Path is absolute, with links resolved.
	Path string
	// Name is the file as it was reached, relative to the working directory,
	// with forward slashes.
	Name string
	// Root is the given folder that led here (the outermost, if several did) or
	// a given file's folder; absolute, with links resolved.
	Root string
	// Size is 0 if it was not known without a further system call.
	Size int64
	// Outside marks a file behind a link that leaves every given path. It is
	// to be checked and never written.
	Outside bool
}

// Skipped is a file or folder that was left out on purpose.
type Skipped struct{ Name, Reason string }

// Problem is something that may hold source and could not be looked at.
// Err is the cause alone, without the name.
type Problem struct {
	Name string
	Err  error
}

// Tree is the result of a walk. Each list is sorted by name, and holds a file
// once however many ways lead to it.
type Tree struct {
	Files    []File
	Skipped  []Skipped
	Problems []Problem
}

// Find walks paths. It fails only for a path that cannot be found or a bad
// pattern.
//
// It honours each .gitignore at or below a given folder as git does, except
// that a link to a folder counts as a folder. Links are followed last, so a
// file that can be reached without one goes by its own name.
func Find(paths []string, opts Options) (*Tree, error) {
	exclude, err := parseExcludes(opts.Exclude)
	if err != nil {
		return nil, err
	}
	cwd, err := findWorkDir()
	if err != nil {
		return nil, err
	}
	roots, err := cwd.roots(paths)
	if err != nil {
		return nil, err
	}
	w := &walker{
		opts: opts, exclude: exclude, cwd: cwd,
		given:    map[string]bool{},
		seen:     map[string]bool{},
		skipped:  map[string]Skipped{},
		problems: map[string]Problem{},
	}
	for _, r := range roots {
		w.given[r.path] = true
	}
	for _, r := range roots {
		if r.info.IsDir() {
			w.folder(entry{path: r.path, name: r.name, root: r.path})
		} else {
			w.file(entry{path: r.path, name: r.name, root: filepath.Dir(r.path)}, r.info.Mode(), r.info.Size())
		}
	}
	// Following one link can queue more.
	for len(w.links) > 0 {
		next := w.links[0]
		w.links = w.links[1:]
		w.follow(next)
	}
	return w.tree(), nil
}

// An entry is a file or folder that the walk has come to.
type entry struct {
	path   string // absolute and resolved, but for the last element of a queued link
	name   string // as in File.Name
	rel    string // as reached from root, with forward slashes; empty for a given path
	root   string
	ignore *ignoreFile // the innermost .gitignore above it
	linked bool        // the way here crossed a link
}

func (e entry) base() string { return e.rel[strings.LastIndexByte(e.rel, '/')+1:] }

// A walker is the state of one Find. Its maps are keyed by resolved path.
type walker struct {
	opts    Options
	exclude []pattern
	cwd     workDir
	given   map[string]bool
	seen    map[string]bool // files taken and folders entered
	links   []entry

	files    []File
	skipped  map[string]Skipped
	problems map[string]Problem
}

// folder walks dir and what is below it, and queues the links there.
func (w *walker) folder(dir entry) {
	// Without a link there is no loop, and a folder that is given is walked
	// again because the rules of the folders above it no longer hold.
	if dir.linked && w.seen[dir.path] {
		return
	}
	list, err := os.ReadDir(dir.path)
	if reason := markedAs(list); reason != "" && dir.rel != "" {
		w.skip(dir, reason)
		return
	}
	w.seen[dir.path] = true
	if err != nil {
		w.problem(dir, err) // and go on with the part that was listed
	}
	dir.ignore = rulesOf(dir, list)
	for _, d := range list {
		switch mode := d.Type(); {
		case mode&(fs.ModeSymlink|fs.ModeIrregular) != 0: // Windows reports a junction as irregular
			w.links = append(w.links, w.child(dir, d.Name()))
		case mode.IsDir():
			if sub := w.child(dir, d.Name()); w.admitFolder(sub) {
				w.folder(sub)
			}
		case w.wants(d.Name()):
			if file := w.child(dir, d.Name()); w.admit(file, false) {
				w.file(file, mode, 0)
			}
		}
	}
}

func (w *walker) child(dir entry, base string) entry {
	e := dir
	e.path = strings.TrimSuffix(dir.path, separator) + separator + base
	e.name = w.cwd.childName(dir.name, base)
	e.rel = base
	if dir.rel != "" {
		e.rel = dir.rel + "/" + base
	}
	return e
}

// follow takes whatever link leads to.
func (w *walker) follow(link entry) {
	target, info, err := resolveLink(link.path)
	if err != nil {
		// A dangling link hides nothing, unless its name promises source. One
		// that may not be followed can hide a whole folder.
		matters := w.wants(link.base()) || errors.Is(err, fs.ErrPermission)
		if matters && w.admit(link, false) {
			w.problem(link, linkError(err))
		}
		return
	}
	e := link
	e.path, e.linked = target, true
	switch {
	case w.seen[target]:
	case !info.IsDir():
		if w.wants(e.base()) && w.admit(e, false) {
			w.file(e, info.Mode(), info.Size())
		}
	case !w.admitFolder(e):
	case Within(target, link.path) || Within(target, link.root):
		// Going up would bring in every neighbour, or the whole disk.
		w.skip(e, "link to a folder above it")
	default:
		w.folder(e)
	}
}

func (w *walker) file(e entry, mode fs.FileMode, size int64) {
	switch {
	case w.seen[e.path]:
	case isSpecial(mode):
		w.problem(e, ErrNotRegular)
	default:
		w.seen[e.path] = true
		w.files = append(w.files, File{
			Path: e.path, Name: e.name, Root: e.root, Size: size,
			Outside: e.linked && !w.inside(e.path),
		})
	}
}

func (w *walker) wants(base string) bool { return w.opts.Want == nil || w.opts.Want(base) }

// inside reports whether path is at or below a given path.
func (w *walker) inside(path string) bool {
	for !w.given[path] {
		parent := filepath.Dir(path)
		if parent == path {
			return false
		}
		path = parent
	}
	return true
}

func (w *walker) skip(e entry, reason string) {
	if _, ok := w.skipped[e.path]; !ok {
		w.skipped[e.path] = Skipped{e.name, reason}
	}
}

func (w *walker) problem(e entry, err error) {
	if _, ok := w.problems[e.path]; !ok {
		w.problems[e.path] = Problem{e.name, cause(err)}
	}
}

func (w *walker) tree() *Tree {
	t := &Tree{Files: w.files}
	for path, s := range w.skipped {
		if !w.seen[path] { // else another way led there after all
			t.Skipped = append(t.Skipped, s)
		}
	}
	for _, p := range w.problems {
		t.Problems = append(t.Problems, p)
	}
	slices.SortFunc(t.Files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(t.Skipped, func(a, b Skipped) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(t.Problems, func(a, b Problem) int { return strings.Compare(a.Name, b.Name) })
	return t
}
