package engine

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	python "github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A recall brings back the files that the walk skipped by default and that checked code imports.
// Where it cannot tell which file an import means, it takes each that it may.
type recall struct {
	held *walk.Held
	// unread are the checked files whose imports are still to be followed. Releasing a file adds to them.
	unread []job

	// absolute has the modules that are looked up on sys.path.
	absolute map[string]bool
	// named has the real path of each folder that the code spells out. They count as on sys.path
	// once extended says that some file changes that.
	named    map[string]string
	extended bool
	// tried has each folder and module that were looked up.
	tried map[[2]string]bool
}

func (r *recall) run(held *walk.Held, opts Options) {
	r.held, r.absolute, r.named, r.tried = held, map[string]bool{}, map[string]string{}, map[[2]string]bool{}
	if opts.RuntimeOnly { // the host imports these
		for _, path := range opts.Paths {
			if dir, err := filepath.Abs(path); err == nil {
				held.Release(disk.FolderResolved(filepath.Join(dir, "__init__.py")))
			}
		}
	}
	if !held.MayHave(func(name string) bool { return languageByName(name) != "" }) {
		return
	}
	var goProject syntax.Project
	for len(r.unread) > 0 {
		jobs := r.unread
		r.unread = nil
		modules, packages := make([]pyImports, len(jobs)), make([][]string, len(jobs))
		type reader struct {
			python.Parser
			buf []byte
		}
		walk.Each(len(jobs), func() *reader { return new(reader) }, func(w *reader, i int) {
			j := jobs[i]
			w.buf, _ = walk.Read(j.source.Path, w.buf, j.lang.maxSize) // the check reports a failure
			if j.lang.id == manifest.Python {
				modules[i] = importsOf(w.Parse(w.buf))
			} else {
				packages[i] = append(goProject.ImportedFolders(j.source.Way(), w.buf), filepath.Dir(j.source.Way()))
			}
		})
		for i, j := range jobs {
			if j.lang.id == manifest.Python {
				r.follow(j, modules[i])
			}
			for _, dir := range packages[i] {
				r.loadGo(dir)
			}
		}
		if r.extended {
			for dir := range r.named {
				for module := range r.absolute {
					r.load(dir, module)
				}
			}
		}
	}
}

// follow releases what one Python file imports.
func (r *recall) follow(j job, list pyImports) {
	dir := filepath.Dir(j.source.Way())
	r.load(dir, "__init__")
	// Any folder above the file may be on sys.path.
	var bases []string
	for base, below := dir, ""; base != below; base, below = filepath.Dir(base), base {
		for _, base := range []string{base, filepath.Join(base, "src")} {
			if r.held.Leads(base) {
				bases = append(bases, base)
			}
		}
	}
	for _, module := range list.modules {
		rest := strings.TrimLeft(module, ".")
		if level := len(module) - len(rest); level > 0 {
			r.load(filepath.Join(dir, strings.Repeat("../", level-1)), rest)
			continue
		}
		if within, ok := strings.CutPrefix(module, "hermes_plugins."); ok { // followed by the plugin's name
			_, module, _ = strings.Cut(within, ".")
		}
		for _, base := range bases {
			r.load(base, module)
		}
		if !j.lang.isHosts(dotted.Root(module)) { // a copy of the host that tests put on sys.path is not the user's code
			r.absolute[module] = true
		}
	}
	r.extended = r.extended || list.extendsPath
	if len(list.names) > 0 || list.extendsPath {
		seen := map[string]bool{}
		for _, base := range bases {
			r.descend(base, list, seen)
		}
	}
}

// descend notes dir and the folders that the names in a file's strings lead to from there, and releases the files that it loads so.
func (r *recall) descend(dir string, list pyImports, seen map[string]bool) {
	resolved, known := r.named[dir]
	if !known {
		resolved, _ = filepath.EvalSymlinks(dir) // one that is not there leads nowhere
		r.named[dir] = resolved
	}
	if seen[resolved] { // links may form a loop
		return
	}
	seen[resolved] = true
	for name := range list.names {
		if !r.held.MayLead(dir, name) {
			continue
		}
		switch path := filepath.Join(dir, name); {
		case !r.held.Leads(path):
		case strings.HasSuffix(name, ".py") && list.loadsFiles:
			r.held.Release(path)
		case disk.IsDir(path):
			r.descend(path, list, seen)
		}
	}
}

// load releases a module below dir, and the packages on the way to it.
func (r *recall) load(dir, module string) {
	key := [2]string{dir, module}
	if first := dotted.Root(module); first != "" && !r.held.MayLead(dir, first) && !r.held.MayLead(dir, first+".py") || r.tried[key] {
		return
	}
	r.tried[key] = true
	for part := range strings.SplitSeq(module, ".") {
		dir = filepath.Join(dir, part)
		r.held.Release(dir + ".py")
		if !r.held.Leads(dir) {
			return
		}
		r.held.Release(filepath.Join(dir, "__init__.py"))
	}
}

// loadGo releases the files of the Go package in dir, without its tests.
func (r *recall) loadGo(dir string) {
	key := [2]string{dir}
	if r.tried[key] || !r.held.Leads(dir) {
		return
	}
	r.tried[key] = true
	list, _ := os.ReadDir(dir) // the package may be elsewhere
	for _, entry := range list {
		if name := entry.Name(); syntax.IsSource(name) && !syntax.IsHidden(name) && !isTestFile(name) {
			r.held.Release(filepath.Join(dir, name))
		}
	}
}
