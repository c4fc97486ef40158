package engine

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A selection decides which of the files that a walk finds are checked, and accounts for the others.
type selection struct {
	opts Options
	// first is the scope that opts spells out, and langs holds the languages of each scope that was met.
	first *Scope
	langs map[*Scope]languageList

	count   int
	present languageList
	// fixtures are what a language skips, omitted is what a scope leaves out, and foreign the given files that nothing can check.
	fixtures, omitted, foreign []walk.Skipped
	// err is the first failure to find a scope. No file is admitted after it.
	err error
}

func newSelection(opts Options) *selection {
	return &selection{opts: opts, first: &Scope{Moves: opts.Moves, Host: opts.Host, Omit: opts.Omit}, langs: map[*Scope]languageList{}}
}

func (s *selection) languagesOf(scope *Scope) languageList {
	langs, ok := s.langs[scope]
	if !ok {
		langs = open(s.opts, scope)
		s.langs[scope] = langs
	}
	return langs
}

// admit returns the language in which f, a file of language id, is to be checked, or nil if it is not.
func (s *selection) admit(f walk.File, id manifest.Language) *language {
	scope := s.first
	if s.opts.Scopes != nil && s.err == nil {
		scope, s.err = s.opts.Scopes.Of(f)
	}
	if s.err != nil {
		return nil
	}
	lang := s.languagesOf(scope).of(id)
	if lang == nil {
		if f.Given && id == "" {
			s.foreign = append(s.foreign, walk.Skipped{Name: f.Name, Reason: "not named as " + s.opts.Languages.String() + " source"})
		} else if f.Given {
			s.foreign = append(s.foreign, walk.Skipped{Name: f.Name, Reason: "no manifest for its language"})
		}
		return nil
	}
	if skipped := lang.skips(f, s.opts.Input); skipped.Reason != "" {
		if len(s.fixtures) == 0 || s.fixtures[len(s.fixtures)-1] != skipped {
			s.fixtures = append(s.fixtures, skipped)
		}
		return nil
	}
	if scope.Omit != nil && scope.Omit(f.Path) {
		s.omitted = append(s.omitted, walk.Skipped{Name: f.Name, Reason: "excluded by the settings"})
		return nil
	}
	s.count++
	if !slices.Contains(s.present, lang) {
		s.present = append(s.present, lang)
	}
	if s.opts.Checking != nil {
		s.opts.Checking(f.Name)
	}
	return lang
}

// concerns reports whether something that the walk passed over matters: it is no file of a language that no manifest has.
func (s *selection) concerns(name string) bool {
	id := s.opts.Languages.ByName(name)
	for _, langs := range s.langs {
		if langs.of(id) != nil {
			return true
		}
	}
	return id == "" || s.languagesOf(s.first).of(id) != nil || disk.IsDir(name)
}

// skips returns what the language's own tools leave out of f and the folders around it.
func (l *language) skips(f walk.File, input *Input) walk.Skipped {
	if file := (File{File: f, lang: l, input: input}); file.isDocument() {
		return file.foreign()
	}
	if s, ok := l.FrontEnd.(Skipper); ok {
		return s.Skips(f)
	}
	return walk.Skipped{}
}

// result returns what is known without a look into the files. It lists as skipped those of the walk, and then its own.
func (s *selection) result(skipped []walk.Skipped) *Result {
	r := &Result{Files: s.count, ScopeOf: map[string]*Scope{}}
	r.Skipped = slices.DeleteFunc(skipped, func(e walk.Skipped) bool { return !s.concerns(e.Name) })
	for _, list := range [][]walk.Skipped{s.fixtures, s.omitted, s.foreign} {
		slices.SortFunc(list, func(a, b walk.Skipped) int { return strings.Compare(a.Name, b.Name) })
		r.Skipped = append(r.Skipped, slices.Compact(list)...)
	}
	for _, lang := range s.opts.Languages {
		if s.present.of(lang.ID) != nil {
			r.Languages = append(r.Languages, lang.ID)
		}
	}
	for _, lang := range s.present {
		if !slices.Contains(r.Scopes, lang.scope) {
			r.Scopes = append(r.Scopes, lang.scope)
		}
	}
	return r
}
