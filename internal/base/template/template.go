// Package template reads and expands the "call" of a manifest row: an expression that says how to write an old call now.
//
// In it $f is the callee at its new place, $0 the receiver, $1 to $99 the old arguments, and $* those after the highest
// number. Go names a package by its import path in braces: "$f({context}.TODO(), $*)".
package template

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// maxLength bounds a template, and with it the depth of its parse.
const maxLength = 1000

// A Template is a checked template.
type Template struct {
	isGo   bool
	tokens []token
	// highest is the highest number of an argument.
	highest int
}

type kind int

const (
	mark kind = iota // an operator or a bracket
	name
	literal
	hole
	pkg
)

type token struct {
	kind        kind
	space, text string
}

// tokenPattern has one group for the leading space, and then one for each kind, last kind first.
var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^( *)(?:(\{[\w.~/-]+\}\.)|(\$(?:[1-9]\d?|[0f])\b|\$\*)|` +
		`("(?:[^"\\]|\\[\\"nrt])*"|'(?:[^'\\]|\\[\\'nrt])*'|(?:0|[1-9]\d*)(?:\.\d+)?\b)|([A-Za-z_]\w*)|([=!<>]=|[-+*/%&|!<>=.,:()\[\]{}]))`)
})

// Parse checks a template of the language "go" or "python".
func Parse(language, text string) (*Template, error) {
	if len(text) > maxLength || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return nil, fmt.Errorf("a template is one line of at most %d printable characters", maxLength)
	}
	t := &Template{isGo: language == "go"}
	if err := t.scan(strings.TrimSpace(text)); err != nil {
		return nil, err
	}
	if err := t.checkHoles(); err != nil {
		return nil, err
	}
	check := t.checkPython
	if t.isGo {
		check = t.checkGo
	}
	if err := check(); err != nil {
		return nil, fmt.Errorf("%q is not one expression that a template may hold: %w", text, err)
	}
	return t, nil
}

func (t *Template) scan(text string) error {
	for text != "" {
		groups := tokenPattern().FindStringSubmatch(text)
		if groups == nil {
			return fmt.Errorf("cannot read %q; a template has $f, $0, $1 to $99, $*, names, plain literals and operators", text)
		}
		i := slices.IndexFunc(groups[2:], func(group string) bool { return group != "" })
		next := token{pkg - kind(i), groups[1], groups[2+i]}
		if last := t.at(len(t.tokens) - 1); next.kind == pkg && (!t.isGo || last.kind == name || last.text == "}") {
			next.kind, next.text = mark, "{" // the brace of a literal
		}
		t.tokens, text = append(t.tokens, next), text[len(next.space)+len(next.text):]
	}
	return nil
}

// at returns a token, or an empty one beyond either end.
func (t *Template) at(i int) token {
	if i < 0 || i >= len(t.tokens) {
		return token{}
	}
	return t.tokens[i]
}

func (t *Template) uses(text string) bool {
	return slices.ContainsFunc(t.tokens, func(tok token) bool { return tok.text == text })
}

// UsesReceiver reports whether the template has $0.
func (t *Template) UsesReceiver() bool { return t.uses("$0") }

// UsesRest reports whether the template has $*.
func (t *Template) UsesRest() bool { return t.uses("$*") }

// UsesCallee reports whether the template has $f.
func (t *Template) UsesCallee() bool { return t.uses("$f") }

// String returns the template's text, which is "" for nil.
func (t *Template) String() string {
	if t == nil {
		return ""
	}
	var b strings.Builder
	for _, tok := range t.tokens {
		b.WriteString(tok.space + tok.text)
	}
	return b.String()
}

func (t *Template) checkHoles() error {
	seen := map[string]bool{}
	for i, tok := range t.tokens {
		if tok.kind != hole {
			continue
		}
		before := t.at(i - 1)
		switch {
		case seen[tok.text]:
			return fmt.Errorf("%s is used twice, so it would be evaluated twice", tok.text)
		case before.text == "." || before.kind == pkg:
			return fmt.Errorf("%s is a value, and cannot follow a dot", tok.text)
		case tok.text == "$*" && (!oneOf(before, "(", ",") || !oneOf(t.at(i+1), ",", ")") || !t.inCall(i)):
			return errors.New("$* must stand alone among the arguments of a call")
		}
		seen[tok.text] = true
		if n, err := strconv.Atoi(tok.text[1:]); err == nil {
			t.highest = max(t.highest, n)
		}
	}
	if seen["$0"] && seen["$f"] {
		return errors.New("$f holds the receiver, so with $0 it would be evaluated twice")
	}
	return nil
}

func oneOf(tok token, texts ...string) bool { return slices.Contains(texts, tok.text) }

// siblings calls visit for the tokens from i on, in the direction step, that share its brackets.
// It returns the index of the bracket.
func (t *Template) siblings(i, step int, visit func(int)) int {
	depth := 0
	for i += step; i >= 0 && i < len(t.tokens); i += step {
		if depth == 0 {
			visit(i)
		}
		if oneOf(t.tokens[i], "(", "[", "{") {
			depth += step
		} else if oneOf(t.tokens[i], ")", "]", "}") {
			depth -= step
		}
		if depth < 0 {
			break
		}
	}
	return i
}

func (t *Template) inCall(i int) bool {
	open := t.siblings(i, -1, func(int) {})
	callee := t.at(open - 1)
	return t.at(open).text == "(" && (callee.kind == hole || oneOf(callee, ")", "]") || callee.kind == name && !oneOf(callee, pythonOperators...))
}
