package engine

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/walk"
)

// A selection decides which of the files that a walk finds are checked, and accounts for the others.
type selection struct {
	langs languageList
	omit  func(path string) bool

	count             int
	present           []manifest.Language
	fixtures, omitted []walk.Skipped
}

// admit reports whether f is to be checked.
func (s *selection) admit(f walk.File) bool {
	i := s.langs.of(f.Name)
	if i < 0 {
		return false
	}
	lang := s.langs[i]
	if folder, ok := lang.fixturesAround(f); ok {
		skipped := walk.Skipped{Name: folder, Reason: lang.name + " test data"}
		if len(s.fixtures) == 0 || s.fixtures[len(s.fixtures)-1] != skipped {
			s.fixtures = append(s.fixtures, skipped)
		}
		return false
	}
	if s.omit != nil && s.omit(f.Path) {
		s.omitted = append(s.omitted, walk.Skipped{Name: f.Name, Reason: "excluded by the settings"})
		return false
	}
	s.count++
	if !slices.Contains(s.present, lang.id) {
		s.present = append(s.present, lang.id)
	}
	return true
}

// fixturesAround returns the name of the folder of fixtures that f is in, if that lies below the given path.
func (l language) fixturesAround(f walk.File) (folder string, ok bool) {
	if l.fixtures == "" {
		return "", false
	}
	below := filepath.ToSlash(strings.TrimPrefix(f.Path, f.Root))
	_, within, ok := strings.Cut(below, "/"+l.fixtures+"/")
	return strings.TrimSuffix(f.Name, "/"+within), ok
}

// languages returns those of the admitted files, in the order of s.langs.
func (s *selection) languages() (ids []manifest.Language) {
	for _, lang := range s.langs {
		if slices.Contains(s.present, lang.id) {
			ids = append(ids, lang.id)
		}
	}
	return ids
}

// skipped returns the folders of fixtures and then the omitted files, each by name.
func (s *selection) skipped() []walk.Skipped {
	byName := func(a, b walk.Skipped) int { return strings.Compare(a.Name, b.Name) }
	slices.SortFunc(s.fixtures, byName)
	slices.SortFunc(s.omitted, byName)
	return slices.Compact(slices.Concat(s.fixtures, s.omitted))
}
