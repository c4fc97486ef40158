package engine

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/finding"
	"github.com/hermes-compat/hermes-compat/internal/gomoves"
	"github.com/hermes-compat/hermes-compat/internal/gosource"
	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/pymoves"
	"github.com/hermes-compat/hermes-compat/internal/python"
	"github.com/hermes-compat/hermes-compat/internal/resolve"
	"github.com/hermes-compat/hermes-compat/internal/walk"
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
	id       manifest.Language
	name     string
	isSource func(name string) bool
	maxSize  int64
	// fixtures names the folders that the language's own tools never build.
	fixtures    string
	newAnalyzer func() analyzer
}

type languageList []language

// languages returns those that the manifests have moves for.
func languages(opts Options) (langs languageList) {
	if resolver := resolve.New(opts.Moves, manifest.Python); !resolver.Empty() || opts.Host != nil {
		if opts.Host != nil {
			resolver.UseHost(opts.Host)
		}
		project := pyflow.NewProject(resolver.Owns)
		project.Self = opts.Self
		langs = append(langs, language{
			id: manifest.Python, name: "Python", isSource: pymoves.IsSource, maxSize: python.MaxFileSize,
			newAnalyzer: func() analyzer { return pymoves.New(resolver, project, opts.Mode) },
		})
	}
	if resolver := resolve.New(opts.Moves, manifest.Go); !resolver.Empty() {
		shared := gomoves.New(resolver)
		langs = append(langs, language{
			id: manifest.Go, name: "Go", isSource: gosource.IsSource, maxSize: gosource.MaxFileSize, fixtures: "testdata",
			newAnalyzer: func() analyzer { return shared },
		})
	}
	return langs
}

// of returns the index of the language of a file, or -1.
func (l languageList) of(name string) int {
	return slices.IndexFunc(l, func(lang language) bool { return lang.isSource(name) })
}

func (l languageList) String() string {
	names := make([]string, len(l))
	for i, lang := range l {
		names[i] = lang.name
	}
	return strings.Join(names, " or ")
}
