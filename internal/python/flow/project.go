package flow

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// A path into another file is a list of steps: attributes, calls and indexes,
// as in "api.bridge._kb.()" or ".compat.load.().[0]".
const callStep = "()"

func indexStep(i int) string { return "[" + strconv.Itoa(i) + "]" }

// A trail is what one value has been followed through, so that a cycle of imports ends.
type trail struct {
	// open holds each file and name on the way here, and done each file and path that was followed to its end.
	open, done map[[2]string]bool
}

// Place says where a file is. The zero Place is that of text which is in no file.
type Place struct {
	Path string // the file, absolute
	Root string // the folder that the user asked to check
}

// folder returns the Place of the file's folder.
func (p Place) folder() Place {
	if dir, _ := filepath.Split(p.Path); len(dir) > len(p.Root) { // it is clean already
		return Place{dir[:len(dir)-1], p.Root}
	}
	return Place{filepath.Dir(p.Path), p.Root}
}

// Project reads the files around the checked ones, only
// when a value leads there. It is safe for concurrent use.
type Project struct {
	// Self, if set before first use, says that the project is the host, with this absolute
	// folder on sys.path. A relative import of a host module then counts as the absolute one.
	Self string
	// Folder is the usual name of the host's
	// checkout, and CheckoutModules how many of its top-level modules make a folder one. Set them before first use.
	Folder          string
	CheckoutModules int

	host       func(root string) bool
	reader     reader
	folders    cache[string, func() listing]
	summaries  cache[string, func() *summary]
	defined    cache[string, func() map[string]string]
	remembered cache[string, remembered]
	starred    cache[string, bool]
	hosts      cache[string, bool]
	files      cache[[2]string, string]
	paths      cache[Place, *searchPath]
}

// NewProject returns a Project in which an absolute import is the host's, and
// never the project's own, if host accepts its first component.
func NewProject(host func(root string) bool) *Project {
	return &Project{host: host}
}

// follow resolves a path that may lead into another file of the project.
func (p *Project) follow(v Value, from Place, seen *trail) Values {
	if v.Kind != Path || p.host(dotted.Root(v.Text)) {
		return Values{v}
	}
	file, steps := p.Locate(v.Text, from)
	if steps == nil && !strings.HasPrefix(v.Text, ".") && !strings.Contains(v.Text, callStep) {
		return Values{v} // a library
	}
	if file == "" || len(steps) == 0 {
		return unknown()
	}
	if seen.open == nil {
		seen.open, seen.done = map[[2]string]bool{}, map[[2]string]bool{}
	}
	name, path := [2]string{file, steps[0]}, [2]string{file, strings.Join(steps, ".")}
	if seen.open[name] {
		return unknown()
	} else if seen.done[path] {
		return nil // its values are in the result already
	}
	seen.open[name], seen.done[path] = true, true
	defer delete(seen.open, name)
	there := Place{Path: file, Root: from.Root}
	values, steps := p.summary(there).lookup(steps)
	return values.flatMap(func(next Value) Values {
		if next.Kind == Path {
			for _, step := range steps {
				next.Text = join(next.Text, step)
			}
			if p.host(dotted.Root(next.Text)) && strings.ContainsAny(next.Text, "([") {
				return unknown()
			}
		} else if len(steps) > 0 && next.Kind != None {
			return unknown()
		}
		return p.follow(next, there, seen)
	})
}

// Locate returns the project's file that a path leads into, and the steps that follow.
// Those are nil if the path is not the project's at all.
func (p *Project) Locate(path string, from Place) (file string, steps []string) {
	rest := strings.TrimLeft(path, ".")
	base, ok := p.Base(from, len(path)-len(rest), dotted.Root(rest))
	if !ok {
		return "", nil
	}
	return p.descend(base, strings.Split(rest, "."))
}

// Base returns the folder in which an import with that many dots, starting with first, is looked up.
func (p *Project) Base(from Place, level int, first string) (string, bool) {
	if from.Path == "" {
		return "", false
	}
	if dir := from.folder().Path; level > 0 {
		for range level - 1 {
			dir = filepath.Dir(dir)
		}
		return dir, true
	}
	return p.searchPath(from).find(first)
}

// Top returns the project's outermost folder, so that checking one file or
// sub-folder sees the same siblings as checking the whole project.
func (p *Project) Top(root string) string {
	for dir := root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if p.entries(dir).hasFile(projectMark) {
			return dir
		}
	}
	for p.isPackage(root) && root != filepath.Dir(root) {
		root = filepath.Dir(root)
	}
	return root
}

// ModuleFile returns the file of the module at a path without ".py", and whether there is such a module. A plain folder has no file.
func (p *Project) ModuleFile(path string) (string, bool) {
	entries, name := p.entries(filepath.Dir(path)), filepath.Base(path)
	switch {
	case entries.hasFolder(name) && p.isPackage(path):
		return filepath.Join(path, "__init__.py"), true
	case entries.hasFile(name):
		return path + ".py", true
	}
	return "", entries.hasFolder(name)
}

// descend follows steps through folders to a source file, and returns it with the steps left over.
func (p *Project) descend(dir string, steps []string) (file string, rest []string) {
	for ; len(steps) > 0; steps = steps[1:] {
		kind, sub := p.entries(dir)[steps[0]], strings.TrimSuffix(dir, string(filepath.Separator))+string(filepath.Separator)+steps[0]
		if kind == asFile || kind&asFile != 0 && !p.isPackage(sub) {
			return sub + ".py", steps[1:]
		} else if kind == 0 {
			break
		}
		dir = sub
	}
	if p.isPackage(dir) {
		return filepath.Join(dir, "__init__.py"), steps
	}
	return "", steps
}

// A listing says what each name in a folder can be to an import. Python files go without their suffix.
type listing map[string]entry

type entry uint8

const (
	asFolder entry = 1 << iota
	asFile
)

// projectMark is the key of a listing that has the files of a project's top folder.
const projectMark = "."

func (l listing) hasFolder(name string) bool { return l[name]&asFolder != 0 }
func (l listing) hasFile(name string) bool   { return l[name]&asFile != 0 }

// entries returns the listing of a folder, which is empty if it cannot be read.
func (p *Project) entries(dir string) listing {
	get, ok := p.folders.load(dir)
	if !ok {
		get = p.folders.store(dir, sync.OnceValue(func() listing {
			all, _ := os.ReadDir(dir) // the walk reports unreadable folders
			return list(all)
		}))
	}
	return get()
}

// Learn takes the listings of a folder and those above it from the walk.
func (p *Project) Learn(folder *walk.Folder) {
	for ; folder != nil; folder = folder.Parent {
		if _, known := p.folders.load(folder.Path); known {
			return
		}
		all := folder.Entries
		p.folders.store(folder.Path, sync.OnceValue(func() listing { return list(all) }))
	}
}

func list(all []os.DirEntry) listing {
	names := make(listing, len(all))
	for _, one := range all {
		name := one.Name()
		if name == ".git" || name == "pyproject.toml" || name == "setup.py" {
			names[projectMark] = asFile
		}
		if module, isSource := strings.CutSuffix(name, ".py"); isSource {
			names[module] |= asFile
		} else if !one.Type().IsRegular() {
			names[name] |= asFolder
		}
	}
	return names
}

func (p *Project) isPackage(dir string) bool { return p.entries(dir).hasFile("__init__") }

// HasSubmodule reports whether the file is a package's __init__.py with a module or folder of that name beside it.
// Importing that one, from anywhere, sets the package's global of the same name.
func (f *Flow) HasSubmodule(name string) bool {
	if filepath.Base(f.place.Path) != "__init__.py" {
		return false
	}
	return f.project.entries(filepath.Dir(f.place.Path))[name] != 0
}

// Own returns the file in which the checked folder itself has a module, as seen from a file in it.
// Given a name, the module must bind it, other than by importing it from the host's module of the same path.
func (p *Project) Own(from Place, module, name string) (string, bool) {
	return p.OwnIf(from, module, func(_, file string) bool { return name == "" || p.Defines(file, module, name) })
}

// OwnIf is like [Project.Own], and returns the first of the module's files that passes a test, which is also told the folder on the search path.
func (p *Project) OwnIf(from Place, module string, test func(base, file string) bool) (string, bool) {
	path, root := p.searchPath(from), dotted.Root(module)
	for i, base := range path.bases[:path.own] {
		if path.listings[i][root] == 0 {
			continue
		}
		file := p.fileOf(base, module)
		if file != "" && (file != from.Path || p.IsHost(base)) && test(base, file) {
			return file, true
		}
	}
	return "", false
}

// fileOf returns the file of a module below a folder, or "".
func (p *Project) fileOf(base, module string) string {
	file, ok := p.files.load([2]string{base, module})
	if !ok {
		var rest []string
		if file, rest = p.descend(base, strings.Split(module, ".")); len(rest) > 0 {
			file = ""
		}
		p.files.store([2]string{base, strings.Clone(module)}, file)
	}
	return file
}

// InHost reports whether the file is part of a checkout of the host itself.
func (f *Flow) InHost() bool { return f.searchPath().inHost }

// IsHost reports whether a folder has more of the host's top-level modules than a plugin would by chance.
func (p *Project) IsHost(dir string) bool {
	if p.CheckoutModules == 0 {
		return false
	}
	if cached, ok := p.hosts.load(dir); ok {
		return cached
	}
	count := 0
	for name, kind := range p.entries(dir) {
		if p.host(name) && (kind&asFile != 0 || p.isPackage(filepath.Join(dir, name))) {
			count++
		}
	}
	p.hosts.store(dir, count >= p.CheckoutModules)
	return count >= p.CheckoutModules
}

// HostFolder returns the usual name of the host's checkout, or "".
func (f *Flow) HostFolder() string { return f.project.Folder }
