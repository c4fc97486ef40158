package analyze

import (
	"path/filepath"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// A recall brings back the files that the walk skipped by default and that checked code imports.
// Where it cannot tell which file an import means, it takes each that it may.
type recall struct {
	*frontEnd
	held *walk.Held
	// absolute has the modules that are looked up on sys.path.
	absolute map[string]bool
	// named has the real path of each folder that the code spells out. They count as on sys.path
	// once extended says that some file changes that.
	named    map[string]string
	extended bool
	// tried has each folder and module that were looked up.
	tried map[[2]string]bool
}

// Recall implements [engine.FrontEnd].
func (e *frontEnd) Recall(held *walk.Held, files []walk.File) {
	r := e.recall
	if r == nil {
		r = &recall{frontEnd: e, held: held, absolute: map[string]bool{}, named: map[string]string{}, tried: map[[2]string]bool{}}
		e.recall = r
	}
	imports := make([]importList, len(files))
	type reader struct {
		syntax.Parser
		buf []byte
	}
	walk.Each(len(files), func() *reader { return new(reader) }, func(w *reader, i int) {
		w.buf, _ = walk.Read(files[i].Path, w.buf, syntax.MaxFileSize) // the check reports a failure
		imports[i] = importsOf(w.Parse(w.buf))
	})
	for i, file := range files {
		r.follow(file, imports[i])
	}
	if r.extended {
		for dir := range r.named {
			for module := range r.absolute {
				r.load(dir, module)
			}
		}
	}
}

// follow releases what one Python file imports.
func (r *recall) follow(file walk.File, list importList) {
	dir := filepath.Dir(file.Way())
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
		if within, ok := strings.CutPrefix(module, r.library.Namespace+"."); ok { // followed by the plugin's name
			_, module, _ = strings.Cut(within, ".")
		}
		for _, base := range bases {
			r.load(base, module)
		}
		if !r.resolver.Owns(dotted.Root(module)) { // a copy of the host that tests put on sys.path is not the user's code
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
func (r *recall) descend(dir string, list importList, seen map[string]bool) {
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
