package engine

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/golang/analyze"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	pymoves "github.com/hermes-compat/hermes-compat/internal/python/analyze"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	python "github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// analyzer checks files of one language, one at a time.
type analyzer interface {
	Analyze(file walk.File, src []byte) finding.Report
}

// tidier is an analyzer whose language has a layout to keep up. That costs time, so it is done only for a rewrite that is kept.
type tidier interface {
	Tidy(before, after []byte) ([]byte, error)
}

// language is all that the engine knows about one.
type language struct {
	id      manifest.Language
	name    string
	maxSize int64
	// fixtures names the folders that the language's own tools never build.
	fixtures    string
	newAnalyzer func() analyzer
	scope       *Scope
	// isHosts reports whether a top-level Python module is the host's.
	isHosts func(root string) bool
}

type languageList []*language

// languages returns those that the manifests have moves for.
func languages(opts Options, scope *Scope) (langs languageList) {
	if resolver := resolve.New(scope.Moves, manifest.Python); !resolver.Empty() || scope.Host != nil {
		if scope.Host != nil {
			resolver.UseHost(scope.Host)
		}
		project := flow.NewProject(resolver.Owns)
		project.Self = opts.Self
		langs = append(langs, &language{
			scope: scope, id: manifest.Python, name: "Python", maxSize: python.MaxFileSize, isHosts: resolver.Owns,
			newAnalyzer: func() analyzer { return pymoves.New(resolver, project, opts.Mode) },
		})
	}
	if resolver := resolve.New(scope.Moves, manifest.Go); !resolver.Empty() {
		shared := analyze.New(resolver)
		langs = append(langs, &language{
			scope: scope, id: manifest.Go, name: "Go", maxSize: syntax.MaxFileSize, fixtures: "testdata",
			newAnalyzer: func() analyzer { return shared },
		})
	}
	return langs
}

// of returns the language with an id, or nil.
func (l languageList) of(id manifest.Language) *language {
	if i := slices.IndexFunc(l, func(lang *language) bool { return lang.id == id }); i >= 0 {
		return l[i]
	}
	return nil
}

// languageByName returns the language that a file's name tells, or "".
func languageByName(name string) manifest.Language {
	switch {
	case pymoves.IsSource(name):
		return manifest.Python
	case syntax.IsSource(name):
		return manifest.Go
	}
	return ""
}

// languageByText returns the language that the "#!" line of a script tells, or "".
func languageByText(start []byte) manifest.Language {
	line, _, _ := bytes.Cut(start, []byte("\n"))
	if command, ok := bytes.CutPrefix(line, []byte("#!")); ok {
		for word := range strings.FieldsSeq(string(command)) {
			if name := strings.TrimRight(path.Base(word), "0123456789.t"); name == "python" || name == "pypy" || name == "uv" {
				return manifest.Python
			}
		}
	}
	return ""
}

// languageOf returns the language of a file, or "". A walk finds files by name, so only a given one is ever opened.
func languageOf(file walk.File) manifest.Language {
	if id := languageByName(file.Name); id != "" {
		return id
	}
	if slices.Contains([]string{".wsgi", ".tac", ".pyt"}, path.Ext(file.Name)) { // Python that a server or tool loads by its path
		return manifest.Python
	}
	f, err := os.Open(file.Path)
	if err != nil {
		return manifest.Python // it may be, and reading it again will report the cause
	}
	defer f.Close()
	start := make([]byte, 256)
	n, _ := f.Read(start)
	return languageByText(start[:n])
}

func (l languageList) String() string {
	names := make([]string, len(l))
	for i, lang := range l {
		names[i] = lang.name
	}
	return strings.Join(names, " or ")
}
