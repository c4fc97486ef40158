package requirement

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A Line is a requirement where a file states it.
type Line struct {
	Requirement
	// Number counts from 1.
	Number int
	// Text is the requirement as it is written.
	Text string
	// head and tail stand around the clauses in Text.
	head, tail string
	// pin, if set, is how the file's dialect spells "==".
	pin string
}

// For returns the text to write so that the line admits a version. With older, it still admits those that it did.
func (l Line) For(version string, older bool) string {
	clauses := l.clausesFor(version, older)
	if rest, ok := strings.CutPrefix(clauses, "=="); ok && l.pin != "" {
		clauses = l.pin + rest
	}
	return l.head + clauses + l.tail
}

// standardLine reads a requirement in the form of PEP 508.
func standardLine(text string) (Line, bool) {
	text = strings.TrimSpace(text)
	r, err := Parse(text)
	l := Line{Requirement: r, Text: text, head: text}
	if end := strings.IndexAny(text, "<>=!~(;@"); end >= 0 {
		l.head = strings.TrimSpace(text[:end])
	}
	if r.Marker != "" {
		l.tail = "; " + r.Marker
	}
	return l, err == nil
}

var condaSpec = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((?:\S+::)?([\w.-]+))\s*(?:(==?)?\s*(\d[\w.!+]*?)(\.?\*)?(?:[= ]\S+)?|([<>!~].*))?$`)
})

// condaLine reads "channel::name=1.2=build", in which one "=" means every 1.2.*.
func condaLine(text string) (Line, bool) {
	m := condaSpec().FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return Line{}, false
	}
	clauses := m[6]
	if m[4] != "" {
		clauses = "==" + m[4]
	}
	l, ok := standardLine(m[2] + clauses)
	if ok && m[4] != "" && (m[3] == "=" || m[5] != "") {
		l.clauses[0].version += ".*"
	}
	l.Text, l.head, l.pin = m[0], m[1], m[3]
	return l, ok
}

// poetryLine reads key = "^1.2", where key is the name, or "version" in its table.
// Of alternatives, joined by "||", the last is taken for the newest.
func poetryLine(name, key, constraint string) (Line, bool) {
	var clauses []string
	for part := range strings.SplitSeq(constraint[strings.LastIndexByte(constraint, '|')+1:], ",") {
		part = strings.TrimSpace(part)
		bare := strings.TrimLeft(part, "^~ ")
		switch v, ok := parseRelease(bare); {
		case part == "*" || part == "":
		case ok && bare != part:
			fixed := min(1, len(v.parts)-1) // the last part that may not change
			if part[0] == '^' {
				for fixed = 0; fixed < len(v.parts)-1 && v.parts[fixed] == 0; {
					fixed++
				}
			}
			series := "=="
			for _, n := range v.parts[:fixed+1] {
				series += strconv.Itoa(n) + "."
			}
			clauses = append(clauses, ">="+bare, series+"*")
		case part[0] >= '0' && part[0] <= '9':
			clauses = append(clauses, "=="+part)
		default:
			clauses = append(clauses, part)
		}
	}
	l, ok := standardLine(name + strings.Join(clauses, ","))
	l.Text, l.head, l.tail = key+` = "`+constraint+`"`, key+` = "`, `"`
	return l, ok
}
