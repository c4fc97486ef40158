package template

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Call holds the texts of an old call.
type Call struct {
	// Callee is the function at its new place; for a method it includes the receiver. Receiver is "" for a function.
	Callee, Receiver string
	Args             []Arg
	// Package returns the name by which the file knows a Go import path, or "." for a dot import. Python needs none.
	Package func(path string) string
}

// An Arg is one argument.
type Arg struct {
	// Text is all of it: "x", "key=x", "*xs", "**options" or "xs...".
	Text string
	// Keyword is the name before "=", if any.
	Keyword string
	// Spread says that it stands for any number of values.
	Spread bool
}

func (a Arg) byName() bool { return a.Keyword != "" || strings.HasPrefix(a.Text, "**") }

// A Result is a new call.
type Result struct {
	Text string
	// InOrder says that the receiver and all arguments are still evaluated, and in their old order.
	// Without it the rewrite is safe only if they have no effects.
	InOrder bool
}

// Expand writes a call anew. The error says why the template does not fit it.
func (t *Template) Expand(c Call) (Result, error) {
	if err := t.fits(c); err != nil {
		return Result{}, err
	}
	var b strings.Builder
	var order []int // 0 is the receiver
	rest := c.Args[t.highest:]
	empty := -2 // the place of a $* that stands for nothing
	if len(rest) == 0 && t.uses("$*") {
		empty = slices.IndexFunc(t.tokens, func(tok token) bool { return tok.text == "$*" })
	}
	first := t.at(empty-1).text == "("
	for i, tok := range t.tokens {
		text := tok.text
		switch {
		case i == empty, text == "," && (i == empty-1 || first && i == empty+1):
			continue
		case tok.kind == pkg:
			text = strings.TrimPrefix(c.Package(tok.path())+".", "..")
		case text == "$*":
			if err := t.takesRest(i, rest); err != nil {
				return Result{}, err
			}
			var texts []string
			for j, arg := range rest {
				texts, order = append(texts, arg.Text), append(order, t.highest+1+j)
			}
			text = strings.Join(texts, ", ")
		case text == "$f":
			if text = c.Callee; c.Receiver != "" {
				order = append(order, 0)
			}
		case tok.kind == hole:
			n, _ := strconv.Atoi(text[1:]) // the scanner took only digits
			if text, order = c.Receiver, append(order, n); n > 0 {
				text = c.Args[n-1].Text
			}
			if !t.standsAlone(i) || !t.isGo && needsBrackets().MatchString(text) {
				text = operand(text)
			}
		}
		if !first || i != empty+2 {
			b.WriteString(tok.space)
		}
		b.WriteString(text)
	}
	text := b.String()
	if t.hasOperator() {
		text = "(" + text + ")"
	}
	if t.isGo {
		if _, err := parseGo(text); err != nil {
			return Result{}, fmt.Errorf("the new call would not parse: %w", err)
		}
	}
	values := len(c.Args)
	if c.Receiver != "" {
		values++
	}
	return Result{text, len(order) == values && slices.IsSorted(order)}, nil
}

func (t *Template) fits(c Call) error {
	switch {
	case c.Receiver == "" && t.UsesReceiver():
		return errors.New("the call has no receiver")
	case len(c.Args) < t.highest, len(c.Args) > t.highest && !t.uses("$*"):
		return fmt.Errorf("the new form is for calls with %d arguments, and this one has %d", t.highest, len(c.Args))
	case c.Package == nil && slices.ContainsFunc(t.tokens, func(tok token) bool { return tok.kind == pkg }):
		return errors.New("the new form needs an import")
	}
	for i, arg := range c.Args[:t.highest] {
		if arg.Spread || arg.byName() {
			return fmt.Errorf("argument %d is not one value given by position", i+1)
		}
	}
	return nil
}

// takesRest checks that the arguments for the $* at i go with those that the template puts around them.
func (t *Template) takesRest(i int, rest []Arg) error {
	var before, all []string
	valueFollows := false
	note := func(j int) {
		if t.at(j+1).text == "=" {
			all = append(all, t.at(j).text)
		} else if j > i && t.at(j-1).text == "," && t.at(j).text != ")" {
			valueFollows = true
		}
	}
	t.siblings(i, -1, note)
	before = all
	t.siblings(i, 1, note)
	for _, arg := range rest {
		switch {
		case slices.Contains(all, arg.Keyword):
			return fmt.Errorf("the call already has the keyword %s", arg.Keyword)
		case len(all) > 0 && strings.HasPrefix(arg.Text, "**"):
			return fmt.Errorf("%s may already hold the keyword %s", arg.Text, all[0])
		case len(before) > 0 && !arg.byName(), valueFollows && arg.byName():
			return errors.New("an argument by position would follow a keyword")
		}
	}
	return nil
}

// standsAlone reports whether no operator touches the token at i.
func (t *Template) standsAlone(i int) bool {
	return oneOf(t.at(i-1), "(", "[", "{", ",", "=", ":") && oneOf(t.at(i+1), ")", "]", "}", ",")
}

// hasOperator reports whether the template binds less tightly than the call that it replaces.
func (t *Template) hasOperator() bool {
	found := false
	t.siblings(-1, 1, func(i int) {
		found = found || oneOf(t.tokens[i], pythonOperators...) || oneOf(t.tokens[i], "not", "!")
	})
	return found
}

var (
	// needsBrackets matches Python that is valid only in some places among arguments.
	needsBrackets = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bfor\b|:=`) })
	// tight matches names, attributes, and calls and subscripts that are plainly such.
	tight = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[\pL_][\pL\d_]*(\.[\pL_][\pL\d_]*|\([^()"'#/` + "`" + `]*\)|\[[^\[\]"'#/` + "`" + `]*\])*$|^"[^"\\]*"$`)
	})
)

// operand returns text in a form that any operator may touch.
func operand(text string) string {
	if tight().MatchString(text) {
		return text
	}
	return "(" + text + ")"
}
