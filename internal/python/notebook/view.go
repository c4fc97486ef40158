package notebook

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// A form is the Python that a mask shows, with "@" for its name.
type form string

const (
	// opaque stands for a statement or a value of which nothing is known, and broken for statements that do not parse.
	opaque form = "@()"
	broken form = "@(0)"
	// These stand for a magic that runs the simple statement, compound statement or expression after it.
	beforeSimple     form = "@(); "
	beforeCompound   form = "if @():\n"
	beforeExpression form = "@() or "
	// indented opens a cell that starts with an indented line, as IPython allows.
	indented form = "if not not '@':\n"
	// pylab stands for the magic of that name, which imports.
	pylab form = "@(); import numpy, matplotlib, numpy as np, matplotlib.pyplot as plt"
)

// A mask hides a span of a cell's source.
type mask struct {
	syntax.Span
	form form
	// shown is the span of the cell's text that stands for it.
	shown syntax.Span
}

// A reach says how a cell shares names with the others.
type reach uint8

const (
	shared   reach = iota
	local          // it sees theirs, and keeps its own
	separate       // it runs in another process
)

// A view is a cell as Python that parses.
type view struct {
	text  string
	masks []mask
	reach reach
	// cellMagics counts those at its top, the only place where they work.
	cellMagics int
	// spills counts the line magics whose Python goes on in brackets on the next line, which IPython may refuse.
	spills int
	// fault is the cell's first syntax error, at its offset in the source.
	fault *syntax.Error
}

// show masks the magics in a cell's source, and then the statements that do not parse.
func show(parser *syntax.Parser, source string) view {
	parse := func(text string) *syntax.File { return parser.Parse([]byte("pass\n" + text + "\n")) }
	v := findMagics(source)
	v.render(source)
	file := parse(v.text)
	if len(file.Errors) == 0 {
		return v
	}
	all := syntax.Span{End: len(source)}
	if isAutomagic(source) {
		v.masks = []mask{{Span: all, form: opaque}}
		v.render(source)
		return v
	}
	v.fault = &syntax.Error{Offset: min(v.toSource(max(file.Errors[0].Offset-len("pass\n"), 0)), len(source)), Message: strings.Clone(file.Errors[0].Message)}

	var statements []syntax.Span
	if !file.Unreadable {
		for n := range file.Root().Children() {
			start, end := file.LineStart(n.Start())-len("pass\n"), min(file.LineEnd(n.End())-len("pass\n"), len(v.text))
			if last := len(statements) - 1; last >= 0 && start < statements[last].End {
				statements[last].End = max(end, statements[last].End)
			} else if start >= 0 && start < end {
				statements = append(statements, syntax.Span{Start: start, End: end})
			}
		}
	}
	var hidden []mask
	for _, s := range statements {
		if text := v.text[s.Start:s.End]; len(parse(text).Errors) > 0 {
			hidden = append(hidden, mask{Span: syntax.Span{Start: v.toSource(s.Start), End: v.toSource(s.End)}, form: broken})
			if (strings.Count(text, `"""`)+strings.Count(text, "'''"))%2 == 1 { // the rest may be prose
				hidden[len(hidden)-1].End = len(source)
				break
			}
		}
	}
	v.hide(hidden)
	if v.render(source); len(parse(v.text).Errors) > 0 {
		v.masks = []mask{{Span: all, form: broken}}
		v.render(source)
	}
	return v
}

// hide adds masks, in the place of those that they cover.
func (v *view) hide(masks []mask) {
	all := slices.Concat(masks, v.masks)
	slices.SortStableFunc(all, func(a, b mask) int { return a.Start - b.Start })
	v.masks = nil
	for _, m := range all {
		if last := len(v.masks) - 1; last >= 0 && m.Start < v.masks[last].End {
			v.masks[last].End = max(m.End, v.masks[last].End)
		} else {
			v.masks = append(v.masks, m)
		}
	}
}

// render makes the text from the source and the masks.
func (v *view) render(source string) {
	var text strings.Builder
	from := 0
	for i := range v.masks {
		m := &v.masks[i]
		text.WriteString(source[from:m.Start])
		m.shown.Start, from = text.Len(), m.End
		text.WriteString(strings.Replace(string(m.form), "@", stem+strconv.Itoa(i), 1))
		if m.form == beforeCompound {
			text.WriteString(source[strings.LastIndexAny(source[:m.Start], "\r\n")+1:m.Start] + " ")
		}
		m.shown.End = text.Len()
	}
	v.text = text.String() + source[from:]
}

// toSource returns the offset in the source for one in the text. Within a mask, that is the start of what it hides.
func (v *view) toSource(offset int) int {
	i := sort.Search(len(v.masks), func(i int) bool { return v.masks[i].shown.Start > offset }) - 1
	if i < 0 {
		return offset
	} else if offset < v.masks[i].shown.End {
		return v.masks[i].Start
	}
	return v.masks[i].End + offset - v.masks[i].shown.End
}

// unmask returns the source for a rewritten text, and whether that still has every mask.
func (c *cell) unmask(text string) (string, bool) {
	var source strings.Builder
	for _, m := range c.masks {
		before, after, ok := strings.Cut(text, c.text[m.shown.Start:m.shown.End])
		if !ok {
			return "", false
		}
		source.WriteString(before + c.source[m.Start:m.End])
		text = after
	}
	return source.String() + text, true
}
