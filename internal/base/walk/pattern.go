package walk

import (
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/charmap"
)

// A pattern is one line of gitignore syntax. The matcher is our own because
// go-git's disagrees with git on 152 paths of the test that compares with git.
type pattern struct {
	// Every match starts with head and ends with tail. Nearly all names fail
	// there, which is what keeps a long .gitignore cheap.
	head, tail string
	inner      string // what follows the leading stars, up to the next special character
	glob       string // in doublestar's syntax; empty if head is the whole pattern
	last       byte   // that every match ends in, or 0
	anchored   bool   // matched against the path, not the base name
	dirOnly    bool
	negated    bool
}

// parsePattern reports false for a blank or malformed line.
func parsePattern(line string) (pattern, bool) {
	var p pattern
	line, p.negated = strings.CutPrefix(trimSpaces(line), "!")
	line, p.dirOnly = strings.CutSuffix(line, "/")
	p.anchored = strings.Contains(line, "/")
	line = strings.TrimPrefix(line, "/")

	const special = `*?[]\`
	first := strings.IndexAny(line, special)
	if first < 0 {
		p.head, p.last = line, lastByte(line)
		return p, line != ""
	}
	p.head = line[:first]
	// The slash of "**/" is not there when that stands for no folder.
	p.tail = strings.TrimPrefix(line[strings.LastIndexAny(line, special)+1:], "/")
	p.last = lastByte(p.tail)
	if rest := strings.TrimLeft(line, "*/"); strings.ContainsAny(rest, special) {
		p.inner = rest[:strings.IndexAny(rest, special)]
	}
	p.glob = toDoublestar(bytewise(line))
	return p, doublestar.ValidatePattern(p.glob)
}

func lastByte(text string) byte {
	if text == "" {
		return 0
	}
	return text[len(text)-1]
}

// matches reports whether p names the entry at rel, whose last element is base.
func (p *pattern) matches(rel, base string, isDir bool) bool {
	name := base
	if p.anchored {
		name = rel
	}
	switch {
	case p.dirOnly && !isDir:
		return false
	case p.glob == "":
		return name == p.head
	}
	return strings.HasPrefix(name, p.head) && strings.HasSuffix(name, p.tail) && strings.Contains(name, p.inner) &&
		doublestar.MatchUnvalidated(p.glob, bytewise(name))
}

// bytewise makes a character of each byte, since git matches bytes: its "?" is not an "é".
func bytewise(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII }) {
		return s
	}
	chars, _ := charmap.ISO8859_1.NewDecoder().String(s) // every byte is one
	return chars
}

// trimSpaces drops trailing spaces, but not one that a backslash protects.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && len(trimmed) < len(line) {
		return trimmed + " "
	}
	return trimmed
}

// toDoublestar bridges the differences between the two syntaxes. For git,
// braces are plain text, more than two stars are two, a final "/**" does not
// match the folder itself, and brackets follow POSIX.
func toDoublestar(glob string) string {
	var out []byte
	for i := 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '\\' && i+1 < len(glob):
			i++
			out = append(out, c, glob[i])
		case c == '{' || c == '}':
			out = append(out, '\\', c)
		case c == '*':
			start := i
			for i+1 < len(glob) && glob[i+1] == '*' {
				i++
			}
			atEnd := i+1 == len(glob)
			if i > start && (start == 0 || glob[start-1] == '/') && (atEnd || glob[i+1] == '/') {
				out = append(out, '*')
				if atEnd {
					out = append(out, "*/"...)
				}
			}
			out = append(out, '*')
		case c == '[':
			set, n := toDoublestarSet(glob[i:])
			out = append(out, set...)
			i += n - 1
		default:
			out = append(out, c)
		}
	}
	return string(out)
}

// toDoublestarSet translates the bracket expression that starts glob, and
// returns how long it was. One that is never closed stays open, and so invalid.
func toDoublestarSet(glob string) (set string, n int) {
	out, i := []byte{'['}, 1
	if i < len(glob) && (glob[i] == '!' || glob[i] == '^') {
		out = append(out, "!/"...) // no set matches a slash
		i++
	}
	for first := i; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == ']' && i > first:
			return string(out) + "]", i + 1
		case c == ']', c == '-' && i == first:
			out = append(out, '\\', c)
		case c == '\\' && i+1 < len(glob):
			i++
			out = append(out, c, glob[i])
		case strings.HasPrefix(glob[i:], "[:"):
			name, _, _ := strings.Cut(glob[i+2:], ":]")
			if ranges := posixClass(name); ranges != "" {
				out = append(out, ranges...)
				i += len(name) + len("[::]") - 1
			} else {
				out = append(out, c)
			}
		default:
			out = append(out, c)
		}
	}
	return string(out), len(glob)
}

// posixClass returns the ranges of a class such as [:digit:], without the slash.
func posixClass(name string) string {
	switch name {
	case "alnum":
		return "0-9A-Za-z"
	case "alpha":
		return "A-Za-z"
	case "blank":
		return " \t"
	case "cntrl":
		return "\x00-\x1f\x7f"
	case "digit":
		return "0-9"
	case "graph":
		return `\!-.0-~`
	case "lower":
		return "a-z"
	case "print":
		return " -.0-~"
	case "punct":
		return "\\!-.:-@[-`{-~"
	case "space":
		return " \t\n\r"
	case "upper":
		return "A-Z"
	case "xdigit":
		return "0-9A-Fa-f"
	}
	return ""
}
