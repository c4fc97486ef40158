package analyze

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/notebook"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Library is what is known of the checked code's host beyond its manifests. Every field may be zero.
type Library struct {
	// Name returns what to call the library that a move is of, or "".
	Name func(*resolve.Resolver, manifest.Move) string
	// Folder is the usual name of the library's checkout, and Namespace the package under which it loads plugins.
	Folder, Namespace string
	// CheckoutModules is how many of the library's top-level modules make a folder a checkout of it.
	CheckoutModules int
	// LiveCopy returns the path under which the library runs what a dotted path would load again, and how to get there.
	LiveCopy func(r *resolve.Resolver, path string) (live, advice string)
	// Refuses reports whether a release that refuses old paths would see a reference in a file, given by its path within the plugin.
	Refuses func(file string, ref refs.Ref) bool
}

// Language returns Python, for code that runs against a library.
func Language(library Library) *engine.Language {
	return &engine.Language{
		ID: manifest.Python, Name: "Python", MaxSize: syntax.MaxFileSize,
		IsScript: isScript, IsTestFolder: IsTestFolder,
		IsSource: func(name string) bool { return IsSource(name) || notebook.Is(name) },
		// A host loads neither stubs nor notebooks.
		IsTest: func(name string) bool {
			return IsTestFile(name) || strings.HasSuffix(name, ".pyi") || notebook.Is(name)
		},
		Open: func(opts engine.Options, scope *engine.Scope) engine.FrontEnd {
			resolver := resolve.New(scope.Moves, manifest.Python)
			if scope.Host != nil {
				resolver.UseHost(scope.Host)
			} else if resolver.Empty() {
				return nil
			}
			project := flow.NewProject(resolver.Owns)
			project.Self, project.Folder, project.CheckoutModules = opts.Self, library.Folder, library.CheckoutModules
			e := &frontEnd{opts: opts, library: library, resolver: resolver, project: project}
			e.oldModules = sync.OnceValue(e.indexOldModules)
			return withNotebooks{e}
		},
	}
}

// frontEnd is Python in one scope.
type frontEnd struct {
	opts     engine.Options
	library  Library
	resolver *resolve.Resolver
	project  *flow.Project
	recall   *recall
	// described holds what is known of each function, class and member: manifest.Symbol -> eval.Description.
	described sync.Map

	oldModules func() map[string][]*oldModule
}

// NewAnalyzer implements [engine.FrontEnd].
func (e *frontEnd) NewAnalyzer() engine.Analyzer { return &Analyzer{frontEnd: e, mayAssume: true} }

// Learn implements [engine.Learner].
func (e *frontEnd) Learn(folder *walk.Folder) { e.project.Learn(folder) }

// isScript goes by the "#!" line, or by a suffix that a server or tool loads by its path.
func isScript(name string, start []byte) bool {
	line, _, _ := bytes.Cut(start, []byte("\n"))
	if command, ok := bytes.CutPrefix(line, []byte("#!")); ok {
		for word := range strings.FieldsSeq(string(command)) {
			if name := strings.TrimRight(path.Base(word), "0123456789.t"); name == "python" || name == "pypy" || name == "uv" {
				return true
			}
		}
	}
	return slices.Contains([]string{".wsgi", ".tac", ".pyt"}, path.Ext(name))
}

// IsSource reports whether a file name is that of Python source.
func IsSource(name string) bool {
	ext := strings.ToLower(filepath.Ext(name))
	return ext == ".py" || ext == ".pyi" || ext == ".pyw"
}

// IsTestFile reports whether a file name is that of a test, which a host never loads.
func IsTestFile(name string) bool {
	return name == "conftest.py" || strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test.py")
}

// IsTestFolder reports whether a folder of that name holds tests.
func IsTestFolder(name string) bool { return name == "test" || name == "tests" }
