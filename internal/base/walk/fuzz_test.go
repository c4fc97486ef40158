package walk

import (
	"path"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

// FuzzPattern tests that the head and tail of a pattern never turn away a name that its glob matches,
// and that any name, once escaped, is a pattern for itself.
func FuzzPattern(f *testing.F) {
	for _, line := range []string{"*.py", "!/a/**/b.py", "**/a/", "a/**", "[!a-c].py", "[[:alpha:]]*", `\#{a,b}\ `, "[]-]?"} {
		f.Add(line, "a/b.py")
	}
	f.Fuzz(func(t *testing.T, line, rel string) {
		if len(line) > 60 || len(rel) > 60 || path.Clean("/"+rel) != "/"+rel || rel == "" {
			return
		}
		base := path.Base(rel)
		p, ok := parsePattern(line)
		matched := ok && p.matches(rel, base, true)
		if !utf8.ValidString(line) || !utf8.ValidString(rel) {
			return // doublestar takes all bytes that are not UTF-8 for one character
		}
		name := base
		if p.anchored {
			name = rel
		}
		if ok && p.glob != "" && matched != doublestar.MatchUnvalidated(p.glob, name) {
			t.Fatalf("%q on %q gives %v, unlike its glob %q", line, rel, matched, p.glob)
		}
		escaped := "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `).Replace(rel)
		if p, ok := parsePattern(escaped); !ok || !p.matches(rel, base, false) {
			t.Fatalf("%q does not match %q", escaped, rel)
		}
	})
}
