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
	// SkipFile, if set, leaves out wanted files by base name, without a mention.
	SkipFile func(name string) bool
	// Recall, if set, is called at the end of the walk, to release the skipped files that are in use.
	Recall func(*Held)
	// Marker, if set, picks by base name the files that may start a project. See File.Project.
	Marker func(name string) bool
	// Stop, if set, is asked at each entry of a folder. Its first error ends the walk, and is returned.
	Stop func() error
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
	// Project is the innermost folder on the way here from a given one that holds a marker, or "".
	Project string
	// Given says that the file is itself one of the paths.
	Given bool
	// Outside marks a file behind a link that leaves every given path. It is
	// to be checked and never written.
	Outside bool
	// Folder is the one that [Stream] found it in, or nil. Whoever keeps many files should drop it.
	Folder *Folder

	rel string
}

// A Folder is one that the walk has listed whole.
type Folder struct {
	Path    string
	Entries []fs.DirEntry
	// Parent is the nearest such folder on the way here, or nil.
	Parent *Folder
}

// Way returns the absolute path by which the file was reached: links below Root are not resolved.
func (f File) Way() string {
	if f.rel == "" {
		return f.Path
	}
	return filepath.Join(f.Root, f.rel)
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

// Find walks paths. It fails only for a path that cannot be found, a bad
// pattern, or the error of [Options.Stop].
//
// It honours each .gitignore at or below a given folder as git does, so not for
// tracked files, except that a link to a folder counts as a folder. Links are followed last, so a
// file that can be reached without one goes by its own name.
func Find(paths []string, opts Options) (*Tree, error) {
	var files []File
	tree, err := Stream(paths, opts, func(f File) {
		f.Folder = nil
		files = append(files, f)
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	tree.Files = files
	return tree, nil
}

// Stream is like [Find], but hands each file to take as the walk comes to it,
// folder by folder, and keeps no list of them. If it fails and was not stopped, it has handed over none.
func Stream(paths []string, opts Options, take func(File)) (*Tree, error) {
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
		opts: opts, exclude: exclude, cwd: cwd, take: take,
		given:    map[string]bool{},
		entered:  map[string]bool{},
		singles:  map[string]bool{},
		skipped:  map[string]Skipped{},
		problems: map[string]Problem{},
		indexes:  map[string]*index{},
	}
	w.held = Held{w: w, entries: map[string]heldEntry{}, above: map[string]bool{}, names: map[string]bool{}, listings: map[string]map[string]bool{}}
	for _, r := range roots {
		w.given[r.path] = true
	}
	for _, r := range roots {
		if w.stopped() {
			break
		}
		if r.info.IsDir() {
			w.folder(entry{path: r.path, name: r.name, root: r.path})
		} else if !w.taken(r.path) {
			w.single(entry{path: r.path, name: r.name, root: filepath.Dir(r.path)}, r.info.Mode())
		}
	}
	w.followLinks()
	if opts.Recall != nil && len(w.held.entries) > 0 && !w.stopped() {
		opts.Recall(&w.held)
	}
	if w.stopErr != nil {
		return nil, w.stopErr
	}
	return w.tree(), nil
}

// stopped reports whether the walk is to end early.
func (w *walker) stopped() bool {
	if w.stopErr == nil && w.opts.Stop != nil {
		w.stopErr = w.opts.Stop()
	}
	return w.stopErr != nil
}

// followLinks empties the queue. Following one link can queue more.
func (w *walker) followLinks() {
	for len(w.links) > 0 && !w.stopped() {
		next := w.links[0]
		w.links = w.links[1:]
		w.follow(next)
	}
}

// An entry is a file or folder that the walk has come to.
type entry struct {
	path    string // absolute and resolved, but for the last element of a queued link
	name    string // as in File.Name
	rel     string // as reached from root, with forward slashes; empty for a given path
	root    string
	project string
	ignore  *ignoreFile // the innermost .gitignore above it
	folder  *Folder     // the innermost above it
	linked  bool        // the way here crossed a link
	link    string      // where it is listed, if it is a link that was followed
	ignored bool        // a .gitignore matches it or a folder above it
	heldAs  string      // the reason for which the folder that it is in was skipped
}

func (e entry) base() string { return e.rel[strings.LastIndexByte(e.rel, '/')+1:] }

// A walker is the state of one walk. Its maps are keyed by resolved path.
type walker struct {
	opts    Options
	exclude []pattern
	cwd     workDir
	take    func(File)
	given   map[string]bool
	links   []entry
	stopErr error

	// A file that is taken from its folder's first listing leaves no record, so
	// that memory does not grow with the files. See taken.
	entered map[string]bool // the folders entered: true for one that was listed whole
	singles map[string]bool // the files taken in any other way

	skipped  map[string]Skipped
	problems map[string]Problem
	held     Held
	indexes  map[string]*index // by folder
}

// readDir is a variable so that a test can list what only Windows has.
var readDir = os.ReadDir

// folder walks dir and what is below it, and queues the links there.
func (w *walker) folder(dir entry) {
	// Without a link there is no loop, and a folder that is given is walked
	// again because the rules of the folders above it no longer hold.
	_, again := w.entered[dir.path]
	if dir.linked && again {
		return
	}
	list, err := readDir(dir.path)
	switch reason := markedAs(list); {
	case reason == "" || dir.rel == "":
	case reason == reasonEnvironment:
		w.skip(dir, reason)
		return
	case dir.heldAs == "":
		w.hold(dir, true, reason)
		return
	}
	first := !again && err == nil
	if !again {
		w.entered[dir.path] = first
	}
	if err != nil {
		w.problem(dir, err) // and go on with the part that was listed
	} else {
		dir.folder = &Folder{dir.path, list, dir.folder}
	}
	if lookup(list, ".git") != nil { // a repository of its own
		dir.ignore, dir.ignored = nil, false
	}
	dir.ignore = rulesOf(dir, list)
	if w.opts.Marker != nil && slices.ContainsFunc(list, func(d fs.DirEntry) bool { return w.opts.Marker(d.Name()) }) {
		dir.project = dir.path
	}
	for _, d := range list {
		if w.stopped() {
			return
		}
		switch mode := d.Type(); {
		case mode&fs.ModeSymlink != 0, mode&fs.ModeIrregular != 0 && isJunction(w.child(dir, d.Name()).path):
			w.links = append(w.links, w.child(dir, d.Name()))
		case mode.IsDir():
			if sub := w.child(dir, d.Name()); w.admitFolder(&sub) {
				w.folder(sub)
			}
		case w.wants(d.Name()):
			switch file := w.child(dir, d.Name()); {
			case first && !w.singles[file.path] && w.admitFile(file):
				w.file(file, mode)
			case !first && !w.taken(file.path) && w.admitFile(file):
				w.single(file, mode)
			}
		}
	}
}

func (w *walker) child(dir entry, base string) entry {
	e := dir
	e.path = strings.TrimSuffix(dir.path, separator) + separator + base
	e.name = w.cwd.childName(dir.name, base)
	e.rel, e.link = base, ""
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
		if matters && w.admitFile(link) {
			w.problem(link, linkError(err))
		}
		return
	}
	e := link
	e.path, e.link, e.linked = target, link.path, true
	switch _, entered := w.entered[target]; {
	case !info.IsDir():
		if w.wants(e.base()) && !w.taken(target) && w.admitFile(e) {
			w.single(e, info.Mode())
		}
	case entered || !w.admitFolder(&e):
	case Within(target, link.path) || Within(target, link.root):
		// Going up would bring in every neighbour, or the whole disk.
		w.skip(e, "link to a folder above it")
	default:
		w.folder(e)
	}
}

// taken reports whether the file at path has had its turn. It is not to be asked during the first listing of that file's folder.
func (w *walker) taken(path string) bool {
	_, skipped := w.skipped[path]
	return w.singles[path] || !skipped && w.entered[filepath.Dir(path)] && w.wants(filepath.Base(path))
}

// single takes a file that its folder's first listing has not.
func (w *walker) single(e entry, mode fs.FileMode) {
	w.singles[e.path] = true
	w.file(e, mode)
}

func (w *walker) file(e entry, mode fs.FileMode) {
	delete(w.skipped, e.path) // if another way to it was refused
	if isSpecial(mode) {
		w.problem(e, ErrNotRegular)
		return
	}
	w.take(File{Path: e.path, Name: e.name, Root: e.root, Project: e.project, Given: e.rel == "", Outside: e.linked && !w.inside(e.path), Folder: e.folder, rel: e.rel})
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
	t := &Tree{}
	for path, s := range w.skipped {
		if _, entered := w.entered[path]; !entered && s.Reason != reasonUnlisted { // else another way led there after all
			t.Skipped = append(t.Skipped, s)
		}
	}
	for _, p := range w.problems {
		t.Problems = append(t.Problems, p)
	}
	slices.SortFunc(t.Skipped, func(a, b Skipped) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(t.Problems, func(a, b Problem) int { return strings.Compare(a.Name, b.Name) })
	return t
}
