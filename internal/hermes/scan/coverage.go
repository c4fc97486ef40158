package scan

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	python "github.com/hermes-compat/hermes-compat/internal/python/analyze"
	"github.com/hermes-compat/hermes-compat/internal/python/site"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A Coverage tells whether the evidence of a check covers any library that the Python code imports.
// It looks at the text of the files only until it meets one, unless the host is an environment, which should have them all.
type Coverage struct {
	enough atomic.Bool
	own    func() map[string]bool

	mu sync.Mutex
	// importers holds the first file that was seen to import each top-level name.
	importers map[string]walk.File
	covered   map[string]bool
}

// NewCoverage returns the Coverage for a check of paths.
func NewCoverage(paths []string) *Coverage {
	return &Coverage{
		own:       sync.OnceValue(func() map[string]bool { return site.Own(paths) }),
		importers: map[string]walk.File{}, covered: map[string]bool{},
	}
}

// Check is [Check], and notes the imports.
func (c *Coverage) Check(opts engine.Options) (*engine.Result, error) {
	opts.Languages = Languages()
	replaceAnalyzers(opts.Languages[0], func(front pythonFrontEnd, scope *engine.Scope) engine.FrontEnd {
		return watching{front, func(file walk.File, src []byte) { c.look(scope, file, src) }}
	})
	return engine.Check(opts)
}

func (c *Coverage) look(scope *engine.Scope, file walk.File, src []byte) {
	for rest := src; !c.enough.Load(); {
		at := bytes.Index(rest, []byte("port ")) // rarer than its first letters
		if at < 0 {
			return
		}
		line := bytes.TrimLeft(rest[bytes.LastIndexByte(rest[:at], '\n')+1:], " \t")
		rest = rest[at:]
		if end := bytes.IndexByte(rest, '\n'); end >= 0 {
			line, rest = line[:len(line)-len(rest)+end], rest[end:]
		} else {
			rest = nil
		}
		eachImported(line, func(root []byte) { c.note(scope, file, root) })
	}
}

// eachImported gives the top-level names of a line that reads as an import, and not as prose.
func eachImported(line []byte, give func(root []byte)) {
	take := func(path []byte) {
		if root, _, _ := bytes.Cut(path, []byte(".")); len(root) > 0 && !bytes.Contains(path, []byte(" ")) {
			give(root)
		}
	}
	if rest, ok := bytes.CutPrefix(line, []byte("from ")); ok {
		path, _, _ := bytes.Cut(rest, []byte(" import "))
		take(path)
	} else if rest, ok := bytes.CutPrefix(line, []byte("import ")); ok {
		if end := bytes.IndexAny(rest, "#;"); end >= 0 {
			rest = rest[:end]
		}
		for one := range bytes.SplitSeq(rest, []byte(",")) {
			path, _, _ := bytes.Cut(one, []byte(" as "))
			take(bytes.TrimSpace(path))
		}
	}
}

func (c *Coverage) note(scope *engine.Scope, file walk.File, name []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, seen := c.importers[string(name)]; seen {
		return
	}
	root := string(name)
	c.importers[root] = file
	host, listed := scope.Host, moveset.For(scope.Moves, manifest.Python).Owns(root)
	// Any project may have a utils or tools of its own, as Hermes has.
	if listed && (root == core || !AboutHermes(scope.Moves) || !c.isOwn(root)) ||
		host != nil && !listed && !syntax.IsStandard(root) && slices.Contains(host.Tree.Roots(), root) {
		c.covered[root] = true
		c.enough.Store(!isEnvironment(host))
	}
}

func (c *Coverage) isOwn(root string) bool { return c.own()[root] || isBeside(c.importers[root], root) }

// isBeside reports whether a top-level name is a module or folder that a script finds next to it or further up.
func isBeside(file walk.File, root string) bool {
	for dir := filepath.Dir(file.Path); walk.Within(file.Root, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		path := filepath.Join(dir, root)
		if !disk.IsFile(dir, "__init__.py") && (disk.IsDir(path) || disk.IsFile(path+".py") && path+".py" != file.Path) {
			return true
		}
	}
	return false
}

// Uncovered returns the libraries that the code imports and the evidence does not cover, sorted, and whether those are all.
func (c *Coverage) Uncovered() (roots []string, all bool) {
	if c.enough.Load() {
		return nil, false
	}
	roots = slices.DeleteFunc(slices.Sorted(maps.Keys(c.importers)), func(root string) bool {
		return c.covered[root] || !syntax.IsDottedName(root) || root[0] == '_' || syntax.IsStandard(root) || c.isOwn(root)
	})
	return roots, len(roots) > 0 && len(c.covered) == 0
}

// pythonFrontEnd is all that the engine asks of Python's front end.
type pythonFrontEnd interface {
	engine.FrontEnd
	engine.Unpacker
	engine.Learner
}

func replaceAnalyzers(lang *engine.Language, wrap func(pythonFrontEnd, *engine.Scope) engine.FrontEnd) {
	open := lang.Open
	lang.Open = func(opts engine.Options, scope *engine.Scope) engine.FrontEnd {
		if front := open(opts, scope); front != nil {
			return wrap(front.(pythonFrontEnd), scope)
		}
		return nil
	}
}

// watching is Python's front end, and shows each file to look.
type watching struct {
	pythonFrontEnd
	look func(walk.File, []byte)
}

func (w watching) NewAnalyzer() engine.Analyzer {
	return watcher{w.pythonFrontEnd.NewAnalyzer().(*python.Analyzer), w.look}
}

type watcher struct {
	*python.Analyzer
	look func(walk.File, []byte)
}

func (w watcher) Analyze(file walk.File, src []byte) finding.Report {
	w.look(file, src)
	return w.Analyzer.Analyze(file, src)
}
