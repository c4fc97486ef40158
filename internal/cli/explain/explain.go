// Package explain tells a person what the manifests know about one name.
package explain

import (
	"errors"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/suggest"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// maxDetailed is how many rows are explained in full; more are only listed.
const maxDetailed = 3

var errNoName = errors.New("found no name to explain; give a path such as tools.approval.set_current_session_key, " +
	"an import statement, or the line with the ImportError, ModuleNotFoundError, AttributeError or TypeError")

// Answer returns the text that answers a question, safe to print on a terminal,
// and whether the manifests know every name in it. A question is a dotted path,
// "module:name", a bare name, an import statement or a pasted Python error;
// the error is for a question that is none of these.
func Answer(set *manifest.Set, question string) (text string, known bool, err error) {
	paths, errs := subjects(question), lastSymptoms(question)
	if errs != nil {
		paths = nil
	}
	for _, y := range errs {
		paths = append(paths, y.String())
	}
	if len(paths) == 0 {
		return "", false, errNoName
	}
	var searches []*search
	out := &page{}
	for _, m := range set.Manifests() {
		i := slices.IndexFunc(searches, func(s *search) bool { return s.lang == m.Language })
		if i < 0 {
			i, searches = len(searches), append(searches, &search{page: out, lang: m.Language, index: moveset.For(set, m.Language)})
		}
		searches[i].written = append(searches[i].written, m.Changes...)
	}
	answered := map[manifest.Language]bool{}
	known = true
	for i, path := range paths {
		found := false
		for _, s := range searches {
			if errs == nil && s.answer(path) || errs != nil && s.diagnose(errs[i]) {
				found, answered[s.lang] = true, true
			}
		}
		if known = known && found; !found && errs != nil {
			out.heading("No listed change of %s explains this error", path)
		} else if !found {
			out.unknown(dotted(path), nearMisses(searches, dotted(path)))
		}
	}
	var names []string
	for _, m := range set.Manifests() {
		if !known || answered[m.Language] {
			names = append(names, m.Name)
		}
	}
	basis := "manifest " + strings.Join(names, ", ")
	if known {
		out.heading("This rests on %s, not on the code that you have installed.", basis)
	} else {
		out.heading("This rests on %s. A manifest's silence is no proof that a name still works:", basis)
		out.line("private names and later moves are often missing from it.")
	}
	return out.String(), known, nil
}

func dotted(path string) string { return strings.Replace(path, ":", ".", 1) }

// search answers from the moves of one language.
type search struct {
	*page
	lang  manifest.Language
	index moveset.Index
	// written holds the changes as the manifests have them.
	written []manifest.Change
}

// answer writes what is known of path, and reports whether anything is.
func (s *search) answer(path string) bool {
	moved := s.moved(path)
	return s.changed(path) || moved
}

// moved is answer for the moves alone.
func (s *search) moved(path string) bool {
	readings := s.readings(path)
	path = dotted(path)
	// A word such as "cli" or "registry" can be both a module and a name.
	found := s.listed(readings)
	if !strings.ContainsAny(path, "./") {
		return s.bySuffix(path) || found || s.newHome(path) || s.supportedOnly(path)
	}
	return found || s.covered(readings) || s.newHome(path) || s.bySuffix(path) || s.supportedOnly(path)
}

// readings returns the symbols that a path can mean, longest module first. What
// follows a name is its attribute, which moves with it.
func (s *search) readings(path string) []manifest.Symbol {
	var readings []manifest.Symbol
	if module, name, ok := strings.Cut(path, ":"); ok {
		name, _, _ = strings.Cut(name, ".")
		readings = append(readings, manifest.Symbol{Module: module, Name: name})
		if s.lang == manifest.Python {
			readings = append(readings, manifest.Symbol{Module: module + "." + name})
		}
	} else {
		readings = append(readings, manifest.Symbol{Module: path})
		for dot := strings.LastIndexByte(path, '.'); dot > 0; dot = strings.LastIndexByte(path, '.') {
			readings = append(readings, manifest.Symbol{Module: path[:dot], Name: path[dot+1:]})
			path = path[:dot]
		}
	}
	// Only a valid symbol may appear in an import that we tell the user to write.
	return slices.DeleteFunc(readings, func(sym manifest.Symbol) bool {
		_, err := manifest.ParseSymbol(s.lang, sym.Spec())
		return err != nil
	})
}

// listed explains the first reading that a manifest names.
func (s *search) listed(readings []manifest.Symbol) bool {
	for _, sym := range readings {
		names := s.index.Names(sym.String())
		_, moved := s.index.Lookup(manifest.Symbol{Module: sym.String()})
		switch {
		case s.index.Listed(sym):
			s.move(sym)
			if sym.Name == "" && len(names) > 0 {
				s.heading("These names of %s have rows of their own:", sym)
				s.list(names)
			}
		case len(names) > 0 && !moved && sym == readings[0]:
			s.heading("%s has no row as a module, but lost %s:", sym, report.Count(len(names), "name"))
			s.list(names)
		case s.index.Kept(sym) && sym.String() == readings[0].String():
			s.heading("%s is listed as still working at this path", sym)
			s.supported(sym.String())
		default:
			continue
		}
		return true
	}
	return false
}

// covered explains a path inside a module that moved whole.
func (s *search) covered(readings []manifest.Symbol) bool {
	// The last part is taken for a name where it can be one: in Python the
	// import to write is the same for a submodule.
	if len(readings) > 1 && readings[0].Name == "" {
		readings = []manifest.Symbol{readings[1], readings[0]}
	}
	for _, sym := range readings {
		if _, ok := s.index.Lookup(sym); ok {
			s.move(sym)
			return true
		}
	}
	return false
}

// bySuffix explains the rows that end in path, as "connect" and
// "kanban_db.connect" both end "hermes_cli.kanban_db.connect".
func (s *search) bySuffix(path string) bool {
	rows := s.rows(func(m manifest.Move) bool {
		head, ok := strings.CutSuffix(m.From.String(), path)
		return ok && (strings.HasSuffix(head, ".") || strings.HasSuffix(head, "/"))
	})
	if len(rows) > maxDetailed {
		s.heading("%d old paths end in %s; explain one of them for its details:", len(rows), path)
		s.list(rows)
		return true
	}
	for _, row := range rows {
		s.move(row.From)
	}
	return len(rows) > 0
}

// newHome explains a path that names moved to.
func (s *search) newHome(path string) bool {
	rows := s.rows(func(m manifest.Move) bool { return !m.Removed() && (m.To.Module == path || m.To.String() == path) })
	if len(rows) == 0 {
		return false
	}
	s.heading("%s is a new path; if it fails, the code that you run is older than the move, or moved it again:", path)
	s.list(rows)
	s.supported(path)
	return true
}

func (s *search) supportedOnly(path string) bool {
	if _, ok := s.index.Supported(path); !ok {
		return false
	}
	s.heading("%s is not listed as moved, but it is an internal with a supported replacement", path)
	s.supported(path)
	return true
}

func (s *search) rows(match func(manifest.Move) bool) []manifest.Move {
	var rows []manifest.Move
	for _, row := range s.index.Rows() {
		if match(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// nearMisses returns the old paths that an unknown path may have meant: the
// same name elsewhere, a name spelt nearly so, or a module spelt nearly so.
func nearMisses(searches []*search, path string) []string {
	var names, modules []string
	byName := map[string][]string{}
	for _, s := range searches {
		for _, row := range s.index.Rows() {
			modules = append(modules, row.From.Module)
			if name := row.From.Name; name != "" {
				names = append(names, name)
				byName[name] = append(byName[name], row.From.String())
			}
		}
	}
	var misses []string
	if module, ok := suggest.Nearest(path, slices.Compact(modules)); ok {
		misses = append(misses, module)
	}
	if name, ok := suggest.Nearest(path[strings.LastIndexByte(path, '.')+1:], names); ok {
		if whole, ok := suggest.Nearest(path, byName[name]); ok {
			return append(misses, whole)
		}
		misses = append(misses, byName[name][:min(len(byName[name]), maxDetailed)]...)
	}
	return misses
}
