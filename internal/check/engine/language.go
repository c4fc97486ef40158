package engine

import (
	"os"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Language is all that the engine knows about one.
type Language struct {
	ID   manifest.Language
	Name string
	// MaxSize is that of the largest file that is read.
	MaxSize int64
	// IsSource and IsTest judge a file by its name, and IsTestFolder, if set, a folder.
	IsSource, IsTest, IsTestFolder func(name string) bool
	// IsScript, if set, judges a file that the user has named by how it starts.
	IsScript func(name string, start []byte) bool
	// Open returns the front end for the files of one scope, or nil if the scope says nothing about the language.
	Open func(Options, *Scope) FrontEnd
}

// A FrontEnd checks the files of one language in one scope: first each by itself, then all together.
type FrontEnd interface {
	// NewAnalyzer returns an Analyzer for one goroutine.
	NewAnalyzer() Analyzer
	// Recall releases the held files that the given ones import.
	Recall(held *walk.Held, files []walk.File)
	// Project corrects the files' outcomes by what they do to each other. It gets every file that was checked, in order.
	Project(files []*File)
}

// An Analyzer checks files one at a time. Its report shares no memory with src.
type Analyzer interface {
	Analyze(file walk.File, src []byte) finding.Report
}

// A Tidier is an Analyzer whose language has a layout to keep up. That costs time, so it is done only for a rewrite that is kept.
type Tidier interface {
	Tidy(before, after []byte) ([]byte, error)
}

// A Revealer is an Analyzer with rules that apply only once code names the new version. Their errors do not stop a rewrite.
type Revealer interface {
	Reveals(finding.Rule) bool
}

// A Skipper is a FrontEnd whose language's own tools pass over some files.
type Skipper interface {
	// Skips returns the file, or the folder around it, that is left out; it is zero if the file is checked.
	Skips(walk.File) walk.Skipped
}

// A Learner is a FrontEnd that looks into the folders around its files, and need not list again what the walk has.
type Learner interface {
	Learn(*walk.Folder)
}

// language is a Language that is open for one scope.
type language struct {
	*Language
	FrontEnd
	scope *Scope
}

type languageList []*language

func open(opts Options, scope *Scope) (langs languageList) {
	for _, lang := range opts.Languages {
		if front := lang.Open(opts, scope); front != nil {
			langs = append(langs, &language{lang, front, scope})
		}
	}
	return langs
}

// of returns the language with an id, or nil.
func (l languageList) of(id manifest.Language) *language {
	if i := slices.IndexFunc(l, func(lang *language) bool { return lang.ID == id }); i >= 0 {
		return l[i]
	}
	return nil
}

func (l languageList) String() string {
	var plain Languages
	for _, lang := range l {
		plain = append(plain, lang.Language)
	}
	return plain.String()
}

// Languages lists those that a check knows.
type Languages []*Language

// ByName returns the language that a file's name tells, or "".
func (l Languages) ByName(name string) manifest.Language {
	for _, lang := range l {
		if lang.IsSource(name) {
			return lang.ID
		}
	}
	return ""
}

// byStart returns the language of a script, or "".
func (l Languages) byStart(name string, start []byte) manifest.Language {
	for _, lang := range l {
		if lang.IsScript != nil && lang.IsScript(name, start) {
			return lang.ID
		}
	}
	return ""
}

// ofFile returns the language of a file, or "". A walk finds files by name, so only a given one is ever opened.
func (l Languages) ofFile(file walk.File) manifest.Language {
	if id := l.ByName(file.Name); id != "" {
		return id
	}
	f, err := os.Open(file.Path)
	if err != nil {
		return l[0].ID // it may be, and reading it again will report the cause
	}
	defer f.Close()
	start := make([]byte, 256)
	n, _ := f.Read(start)
	return l.byStart(file.Name, start[:n])
}

func (l Languages) isTest(name string) bool {
	return slices.ContainsFunc(l, func(lang *Language) bool { return lang.IsTest(name) })
}

func (l Languages) isTestFolder(name string) bool {
	return slices.ContainsFunc(l, func(lang *Language) bool { return lang.IsTestFolder != nil && lang.IsTestFolder(name) })
}

func (l Languages) String() string {
	names := make([]string, len(l))
	for i, lang := range l {
		names[i] = lang.Name
	}
	return strings.Join(names, " or ")
}
