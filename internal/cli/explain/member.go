package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A symptom is what an error says about a member or a call.
type symptom struct {
	// owner is the class that the error names, which may be the user's own, or "". name is the member or function.
	owner, name string
	// explains reports whether a change can cause the error.
	explains func(manifest.Change) bool
}

func (y symptom) String() string { return strings.TrimPrefix(y.owner+"."+y.name, ".") }

// symptoms reads the TypeError, or the AttributeError of an object or class, that starts at words[i].
func symptoms(words []string, i int) []symptom {
	if rest, ok := cutWords(words[i:], "instantiate abstract class"); ok {
		var found []symptom
		names := rest[slices.IndexFunc(rest, func(word string) bool { return word == "method" || word == "methods" })+1:]
		for j, word := range names {
			if name := bare(word); name != "" {
				found = append(found, symptom{rest[0], name, func(c manifest.Change) bool { return c.Abstract }})
			}
			if !strings.HasSuffix(word, ",") && (j+1 == len(names) || names[j+1] != ",") {
				break
			}
		}
		return found
	}
	if i == 0 {
		return nil
	}
	subject := words[i-1]
	rest, ok := cutWords(words[i:], "object has no attribute")
	if !ok && i > 2 && words[i-3] == "type" && words[i-2] == "object" {
		rest, ok = cutWords(words[i:], "has no attribute")
	}
	if ok {
		// Python's own classes inherit from nothing that a manifest describes.
		builtin := slices.Contains(strings.Fields("NoneType bool bytes coroutine dict float function int list set str tuple"), subject)
		return []symptom{{subject, bare(rest[0]), func(c manifest.Change) bool { return c.Removed && !builtin }}}
	}
	explains := callFault(words[i:])
	if explains == nil {
		return nil
	}
	parts := strings.Split("."+strings.TrimSuffix(strings.TrimSuffix(subject, ".__init__"), ".__new__"), ".")
	return []symptom{{parts[len(parts)-2], parts[len(parts)-1], explains}}
}

var wrongArguments = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(missing \d+ required|takes (from )?\d+ .*positional|takes no arguments|got multiple values|got some positional-only)`)
})

// callFault returns a test for the changes that can cause the TypeError whose words follow the callee, or nil.
func callFault(words []string) func(manifest.Change) bool {
	if rest, ok := cutWords(words, "got an unexpected keyword argument"); ok {
		return func(c manifest.Change) bool { return concerns(c, bare(rest[0])) }
	}
	text := strings.Join(words[:min(len(words), 8)], " ")
	if !wrongArguments().MatchString(text) {
		return nil
	}
	return func(c manifest.Change) bool {
		return c.Params != "" && c.Was != c.Params || c.Call != "" || len(c.Passes) > 0
	}
}

// concerns reports whether a keyword is one that an override now gets, or that a function no longer takes.
func concerns(c manifest.Change, keyword string) bool {
	for _, text := range c.Passes {
		if call, _ := signature.ParseCall(text); slices.Contains(call.Keywords, keyword) { // checked when it was loaded
			return true
		}
	}
	takes := func(params string) bool {
		s, err := signature.Parse(params)
		return err != nil || len(s.Unknown(signature.Call{Keywords: []string{keyword}})) == 0
	}
	return c.Keywords[keyword] != "" || (c.Was != "" || len(c.Passes) == 0) && takes(c.Was) != takes(c.Params)
}

// changes returns the rows that match, each as the whole chain leaves it.
func (s *search) changes(match func(manifest.Change) bool) []manifest.Change {
	var found []manifest.Change
	seen := map[[2]manifest.Symbol]bool{}
	for _, row := range s.written {
		if c, ok := s.index.Change(moveset.Subject(row)); ok && !seen[[2]manifest.Symbol{c.From, c.Of}] && match(c) {
			seen[[2]manifest.Symbol{c.From, c.Of}], found = true, append(found, c)
		}
	}
	return found
}

// diagnose explains the changes that can cause an error.
func (s *search) diagnose(y symptom) bool {
	if s.lang != manifest.Python {
		return false
	}
	rows := s.changes(func(c manifest.Change) bool {
		class, member, _ := strings.Cut(c.Of.Name, ".")
		return (member == y.name || member == "" && y.owner == "" && class == y.name) && y.explains(c)
	})
	own := slices.DeleteFunc(slices.Clone(rows), func(c manifest.Change) bool { return c.Of.Name != y.String() })
	if len(own) > 0 {
		rows = own
	} else if len(rows) > 0 && y.owner != "" {
		s.heading("%s has no row for this. If it inherits from a class below, that is the likely cause.", y.owner)
	}
	return s.describe(rows)
}

// changed explains the changes of the member, function or class that a path names or ends.
func (s *search) changed(path string) bool {
	path = dotted(path)
	for dot := range len(path) {
		if path[dot] != '.' {
			continue
		}
		sym := manifest.Symbol{Module: path[:dot], Name: path[dot+1:]}
		c, ok := s.index.Change(sym)
		if all := s.index.Changes(sym); len(all) > 0 && c.From != sym {
			// Those that came with a move are about calls of the old name.
			return s.describe(slices.DeleteFunc(slices.Clone(all), func(c manifest.Change) bool { return c.Call != "" && !c.From.IsZero() }))
		} else if ok {
			return s.describe([]manifest.Change{c})
		}
	}
	return s.describe(s.changes(func(c manifest.Change) bool {
		whole := "." + strings.ReplaceAll(moveset.Subject(c).String(), "/", ".")
		class, _, _ := strings.Cut(c.Of.Name, ".")
		return strings.HasSuffix(whole, "."+strings.ReplaceAll(path, "/", ".")) || class == path
	}))
}

func (s *search) describe(rows []manifest.Change) bool {
	if len(rows) > maxDetailed {
		s.heading("%d rows match; explain one of them for its details:", len(rows))
	}
	for _, c := range rows {
		summary := moveset.Subject(c).String() + " " + strings.Join(moveset.Facts(c), "; ")
		if len(rows) > maxDetailed {
			s.line("  %s", summary)
			continue
		}
		s.heading("%s", summary)
		if len(c.Passes) > 0 && !c.Removed {
			s.field("override", "must accept "+cmp.Or(c.Params, "these arguments"))
		}
		if c.Call != "" {
			s.field("where", "$f is "+c.Of.String()+", $1 the first old argument, and $* the rest")
		}
		s.field("note", c.Note)
		s.field("row", fmt.Sprintf("manifest %s, line %d", c.Source, c.Line))
		s.field("evidence", c.Evidence)
	}
	return len(rows) > 0
}
