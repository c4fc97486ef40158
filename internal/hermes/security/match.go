package security

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// matcher is a rule, ready for use.
type matcher struct {
	rule
	find, remove *regexp.Regexp
	// cues are lower-case texts of which every match has one. Looking for them first is many times faster.
	cues []string
}

var matchers = sync.OnceValue(func() (all []matcher) {
	for _, r := range rules() {
		m := matcher{rule: r, find: regexp.MustCompile("(?i)" + r.pattern)}
		if r.harmless != "" {
			m.remove = regexp.MustCompile("(?i)" + r.harmless)
		}
		tree, _ := syntax.Parse(r.pattern, syntax.Perl) // it has compiled
		m.cues = cuesOf(tree)
		all = append(all, m)
	}
	return all
})

func (m *matcher) mayMatch(lower string) bool {
	return slices.ContainsFunc(m.cues, func(cue string) bool { return strings.Contains(lower, cue) })
}

func (m *matcher) matches(line string) bool {
	if m.remove != nil {
		line = m.remove.ReplaceAllString(line, " ${end}")
	}
	return m.find.MatchString(line)
}

// cuesOf returns texts of which every match has one. At worst that is the empty text.
func cuesOf(re *syntax.Regexp) (cues []string) {
	switch re.Op {
	case syntax.OpLiteral:
		return []string{strings.ToLower(string(re.Rune))}
	case syntax.OpCharClass:
		const most = 20
		for pair := range slices.Chunk(re.Rune, 2) {
			for c := pair[0]; c <= pair[1] && len(cues) <= most; c++ {
				cues = append(cues, strings.ToLower(string(c)))
			}
		}
		if len(cues) <= most {
			return cues
		}
	case syntax.OpCapture, syntax.OpPlus:
		return cuesOf(re.Sub[0])
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			cues = append(cues, cuesOf(sub)...)
		}
		return cues
	case syntax.OpConcat:
		cues = []string{""}
		for _, sub := range re.Sub {
			if next := cuesOf(sub); shortest(next) > shortest(cues) {
				cues = next
			}
		}
		return cues
	}
	return []string{""}
}

func shortest(texts []string) int {
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}
