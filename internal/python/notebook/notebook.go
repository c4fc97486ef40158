// Package notebook shows the code cells of a Jupyter notebook as one Python text, and takes
// findings and rewrites of that text back to the file.
//
// The text has the cells in order, each below a line that marks its start. What Python cannot
// parse, a magic or a broken statement, is behind a mask: a piece of Python with a number in it.
// A rewrite is taken back by putting the hidden text in the place of each mask. It counts only if
// the notebook that results gives exactly the rewritten text.
package notebook

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// stem starts every name that this package writes into the text.
const stem = "_nb5f3c_"

// Is reports whether a file name is that of a notebook.
func Is(name string) bool { return strings.EqualFold(filepath.Ext(name), ".ipynb") }

// A Notebook is a file's code cells. It implements [engine.Document], for one goroutine.
type Notebook struct {
	// Harmless says that a cell which does not parse can hide no error, and is only worth a warning.
	Harmless bool

	raw   []byte
	cells []*cell
	text  []byte
	// lines holds the offset of each line of text, once that is asked.
	lines []int
}

// A cell is one that holds code.
type cell struct {
	// number counts cells of every kind, from 1.
	number int
	source string
	// strings are the JSON strings of its source in the file, without their quotes, and list is where the list of them opens, or 0.
	strings []syntax.Span
	list    int
	view
	// start is where the notebook's text has the cell, below its mark.
	start int
	// offsets and lines are built on first use: see [Notebook.locate] and [cell.position].
	offsets []syntax.Span
	lines   []int
}

// Open reads a notebook, which keeps raw. The error is an [*engine.Malformed].
func Open(raw []byte) (*Notebook, error) {
	file, err := decode(raw)
	if err != nil {
		return nil, err
	}
	n := &Notebook{raw: raw, cells: file.cells}
	var parser syntax.Parser
	for i, c := range n.cells {
		if strings.Contains(c.source, stem) {
			return nil, &engine.Malformed{Line: 1, Cause: "cell " + strconv.Itoa(c.number) + " has the reserved name " + stem, Advice: "rename that"}
		}
		c.view = show(&parser, c.source)
		n.text = append(n.text, mark(i)...)
		c.start = len(n.text)
		n.text = append(append(n.text, c.text...), c.newline()...)
	}
	return n, nil
}

// OtherLanguage returns the language of a notebook's kernel, if it names one that is not Python.
func OtherLanguage(raw []byte) string {
	file, err := decode(raw)
	if err != nil || strings.Contains(strings.ToLower(file.language), "python") {
		return ""
	}
	return file.language
}

// mark returns the line above a cell. As a statement it ends the reach of an ignore comment and disarms a
// coding line. As an assignment it ends the file's leading imports, among which a fallback may move.
func mark(index int) string {
	if index == 0 {
		return stem + "cell\n"
	}
	return stem + "cell = 0\n"
}

// newline returns what ends the cell's last line in the text.
func (c *cell) newline() string {
	if strings.Contains(c.source, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// Text returns the Python text. The caller must not change it.
func (n *Notebook) Text() []byte { return n.text }

// Unparsed returns the code that is not in the text because it does not parse.
func (n *Notebook) Unparsed() string {
	var code strings.Builder
	for _, c := range n.cells {
		for _, m := range c.masks {
			if m.form == broken {
				code.WriteString(c.source[m.Start:m.End] + "\n")
			}
		}
	}
	return code.String()
}
