// Package requirement parses Python dependency specifications (PEP 508) with their
// version clauses (PEP 440), and finds them in a project's files. It does not evaluate markers.
package requirement

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	blanks       = " \t"
	alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
)

// Requirement is one dependency, without its extras.
type Requirement struct {
	// Name is spelled as written, and starts with a letter or digit.
	Name string
	// URL is set for "name @ URL", which has no clauses.
	URL     string
	clauses []clause
	// Marker is the condition after the ";", or "".
	Marker string
}

// A clause is one comparison with a version.
type clause struct{ operator, version string }

// Bounded reports whether a clause rules out all releases above some version.
func (r Requirement) Bounded() bool {
	return slices.ContainsFunc(r.clauses, func(c clause) bool { return c.operator[0] != '>' && c.operator != "!=" })
}

// Parse reads one requirement. The options and paths of a requirements file are errors.
func Parse(text string) (r Requirement, err error) {
	if strings.ContainsFunc(text, func(c rune) bool { return c < ' ' && c != '\t' }) {
		return r, errors.New("it holds a line break or control character")
	}
	s := &scanner{text}
	if r.Name = s.name(); r.Name == "" {
		return r, s.expected("a package name")
	}
	if err := s.extras(); err != nil {
		return r, err
	}
	if s.take("@") {
		if r.URL = s.until(blanks); r.URL == "" {
			return r, s.expected("a URL")
		}
	} else if r.clauses, err = s.clauses(); err != nil {
		return r, err
	}
	if s.take(";") {
		r.Marker = strings.Trim(s.rest, blanks)
		if err := s.marker(); err != nil {
			return r, err
		}
	}
	if s.skip(); s.rest != "" {
		return r, s.expected("the end")
	}
	return r, nil
}

// A scanner holds the text that is left. Each of its methods skips leading blanks.
type scanner struct{ rest string }

func (s *scanner) skip() { s.rest = strings.TrimLeft(s.rest, blanks) }

func (s *scanner) take(token string) (found bool) {
	s.skip()
	s.rest, found = strings.CutPrefix(s.rest, token)
	return found
}

// until takes what comes before any of the characters stops.
func (s *scanner) until(stops string) (text string) {
	s.skip()
	end := strings.IndexAny(s.rest, stops)
	if end < 0 {
		end = len(s.rest)
	}
	text, s.rest = s.rest[:end], s.rest[end:]
	return text
}

func (s *scanner) expected(what string) error {
	if s.skip(); s.rest == "" {
		return fmt.Errorf("expected %s at the end", what)
	}
	return fmt.Errorf("expected %s at %.20q", what, s.rest)
}

// name takes an identifier, which starts and ends with a letter or digit, or returns "".
func (s *scanner) name() string {
	s.skip()
	name := strings.TrimRight(strings.TrimSuffix(s.rest, strings.TrimLeft(s.rest, alphanumeric+"-_.")), "-_.")
	if strings.IndexAny(name, alphanumeric) != 0 {
		return ""
	}
	s.rest = s.rest[len(name):]
	return name
}

func (s *scanner) extras() error {
	if !s.take("[") || s.take("]") {
		return nil
	}
	for {
		switch {
		case s.name() == "":
			return s.expected("the name of an extra")
		case s.take("]"):
			return nil
		case !s.take(","):
			return s.expected(`"," or "]"`)
		}
	}
}

func (s *scanner) operator() string {
	for _, operator := range []string{"===", "==", "~=", "!=", "<=", ">=", "<", ">"} {
		if s.take(operator) {
			return operator
		}
	}
	return ""
}

func (s *scanner) clauses() (clauses []clause, err error) {
	enclosed := s.take("(")
	for operator := s.operator(); operator != ""; operator = s.operator() {
		c := clause{operator, s.until(blanks + ",;)")}
		if !c.valid() {
			return nil, fmt.Errorf("%q is not a version that can follow %s", c.version, operator)
		}
		if clauses = append(clauses, c); !s.take(",") {
			break
		}
	}
	if enclosed && !s.take(")") {
		return nil, s.expected(`")"`)
	}
	return clauses, nil
}

// version has the groups: further parts of the release, wildcard, local label.
var version = sync.OnceValue(func() *regexp.Regexp {
	const label = `(?:[-_.]?(?:%s)[-_.]?\d*)?`
	suffixes := fmt.Sprintf(label+`(?:-\d+|`+label+`)`+label, "a|b|c|rc|alpha|beta|pre|preview", "post|rev|r", "dev")
	return regexp.MustCompile(`(?i)^v?(?:\d+!)?\d+((?:\.\d+)*)(?:(\.\*)|` + suffixes + `(\+[a-z\d]+(?:[-_.][a-z\d]+)*)?)$`)
})

func (c clause) valid() bool {
	if c.operator == "===" { // compares as text
		return c.version != ""
	}
	m := version().FindStringSubmatch(c.version)
	if m == nil || c.operator == "==" || c.operator == "!=" {
		return m != nil
	}
	return m[2] == "" && m[3] == "" && (c.operator != "~=" || m[1] != "")
}
