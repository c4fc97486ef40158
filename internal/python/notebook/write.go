package notebook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/base/linediff"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// Raw returns the content of the file.
func (n *Notebook) Raw() []byte { return n.raw }

// With returns the notebook that has another text. Only the JSON strings of the lines that change differ.
func (n *Notebook) With(text []byte) (engine.Document, error) {
	parts := strings.Split(strings.TrimPrefix(string(text), mark(0)), mark(1))
	if bytes.Equal(text, n.text) {
		return n, nil
	} else if len(parts) != len(n.cells) {
		return nil, errors.New("the rewrite would cross the end of a cell")
	}
	var edits []rewrite.Edit
	style := n.style()
	for i, c := range n.cells {
		source, ok := c.unmask(strings.TrimSuffix(parts[i], c.newline()))
		if !ok {
			return nil, c.misfit()
		} else if source != c.source {
			edits = append(edits, n.edits(c, source, style)...)
		}
	}
	raw, err := rewrite.Apply(n.raw, edits)
	if err != nil {
		return nil, err
	}
	next, err := Open(raw)
	if err != nil {
		return nil, err
	} else if len(next.cells) != len(n.cells) {
		return nil, errors.New("a cell would no longer be Python")
	}
	for i, c := range next.cells {
		if c.text != strings.TrimSuffix(parts[i], n.cells[i].newline()) || c.cellMagics != n.cells[i].cellMagics || c.spills > n.cells[i].spills {
			return nil, c.misfit()
		}
	}
	next.Harmless = n.Harmless
	return next, n.keepsNames(next)
}

func (c *cell) misfit() error {
	return fmt.Errorf("the new code does not fit around a magic, an indented start or a syntax error in cell %d", c.number)
}

// A style is how a file writes its JSON.
type style struct {
	// ascii says that other characters are escaped, and comma is what parts the items of a list on one line.
	ascii bool
	comma string
}

func (n *Notebook) style() style {
	s := style{comma: ","}
	s.ascii = bytes.Contains(n.raw, []byte(`\u`)) && utf8.RuneCount(bytes.TrimLeft(n.raw, "\ufeff")) == len(bytes.TrimLeft(n.raw, "\ufeff"))
	if bytes.Contains(n.raw, []byte(`"cells": `)) {
		s.comma = ", "
	}
	return s
}

// glue returns what the file has between two lines of a cell.
func (n *Notebook) glue(c *cell, s style) string {
	if c.list == 0 {
		return ""
	} else if len(c.strings) > 1 {
		return string(n.raw[c.strings[0].End:c.strings[1].Start])
	} else if lead := n.raw[c.list:c.strings[0].Start]; bytes.IndexByte(lead, '\n') >= 0 {
		return `",` + string(lead)
	}
	return `"` + s.comma + `"`
}

// edits returns the changes to the file that give a cell another source.
func (n *Notebook) edits(c *cell, source string, s style) (edits []rewrite.Edit) {
	if len(c.strings) == 0 {
		return nil
	}
	glue := n.glue(c, s)
	for _, e := range linediff.Edits([]byte(c.source), []byte(source)) {
		start, end, text := n.locate(c, e.Start).Start, n.locate(c, e.End).Start, n.spell(c, e, glue, s)
		switch atEnd := e.End == len(c.source); {
		case e.Start == e.End && atEnd:
			text = glue + text
		case e.Start == e.End:
			text += glue
		case text != "":
			end = n.locate(c, e.End-1).End
		case atEnd && e.Start > 0:
			start = n.locate(c, e.Start-1).End
		}
		edits = append(edits, rewrite.Edit{Start: start, End: end, Text: text})
	}
	return edits
}

// spell writes the new lines of an edit as JSON. Each character is spelled as it was in the old lines, in their order.
func (n *Notebook) spell(c *cell, e linediff.Edit, glue string, s style) string {
	spellings := map[rune][][]byte{}
	for i, r := range c.source[e.Start:e.End] {
		at := n.locate(c, e.Start+i)
		spellings[r] = append(spellings[r], n.raw[at.Start:at.End])
	}
	var out strings.Builder
	for i, r := range e.Text {
		if len(spellings[r]) == 0 {
			spellings[r] = [][]byte{s.spell(r)}
		}
		out.Write(spellings[r][0])
		if len(spellings[r]) > 1 {
			spellings[r] = spellings[r][1:]
		}
		if r == '\n' && i+1 < len(e.Text) {
			out.WriteString(glue)
		}
	}
	return out.String()
}

func (s style) spell(r rune) (spelling []byte) {
	switch {
	case r < ' ', r == '"', r == '\\':
		quoted, _ := json.Marshal(string(r)) // a string always encodes
		return quoted[1 : len(quoted)-1]
	case r < utf8.RuneSelf || !s.ascii:
		return []byte(string(r))
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		spelling = fmt.Appendf(spelling, `\u%04x`, unit)
	}
	return spelling
}
