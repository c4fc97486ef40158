package notebook

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// Partial reports whether some cell does not parse.
func (n *Notebook) Partial() bool {
	return slices.ContainsFunc(n.cells, func(c *cell) bool { return c.fault != nil })
}

// Place returns findings about the text as findings about the named file, with one more for each cell that does not parse.
func (n *Notebook) Place(name string, findings []finding.Finding) []finding.Finding {
	for i := range findings {
		f := &findings[i]
		if c, offset := n.cellAt(f.Offset); c != nil {
			f.Message, f.Reason, f.Advice = n.nameCells(f.Message), n.nameCells(f.Reason), n.nameCells(f.Advice)
			n.point(f, c, offset, max(offset, c.sourceOffset(f.Offset+len(f.Covered))))
		}
	}
	for _, c := range n.cells {
		if c.fault == nil {
			continue
		}
		f := finding.Finding{
			File: name, Rule: finding.Unparsed, Severity: finding.Error, Effect: finding.Load,
			Message: "syntax error: " + c.fault.Message + "; the cell was checked only in part",
			Advice:  "correct the syntax, or make it a raw cell",
		}
		if n.Harmless {
			f.Severity = finding.Warning
		}
		n.point(&f, c, c.fault.Offset, c.fault.Offset)
		findings = append(findings, f)
	}

	// In this order the file is read once, even if it is a single line.
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return a.Offset - b.Offset })
	line, column, at := 1, 1, len(n.raw)-len(bytes.TrimPrefix(n.raw, []byte(textfile.Mark)))
	for i := range findings {
		if f := &findings[i]; f.Cell > 0 {
			passed := n.raw[at:f.Offset]
			if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
				line, column, passed = line+bytes.Count(passed, []byte("\n")), 1, passed[last+1:]
			}
			column, at = column+utf8.RuneCount(passed), f.Offset
			f.Line, f.Column = line, column
		}
	}
	return findings
}

// point makes a finding cover a span of a cell's source. It leaves the line and column in the file to the caller.
func (n *Notebook) point(f *finding.Finding, c *cell, start, end int) {
	line, span := c.position(start)
	f.Cell, f.CellLine, f.Covered, f.Source = c.number, line, c.source[start:end], ""
	if span.End-span.Start <= finding.LongestSource {
		f.Source, f.CellColumn = strings.TrimRight(c.source[span.Start:span.End], "\r\n"), 1+utf8.RuneCountInString(c.source[span.Start:start])
	}
	f.Offset = n.locate(c, start).Start
	if end > start {
		if written := n.raw[f.Offset:n.locate(c, end-1).End]; bytes.IndexByte(written, '\n') < 0 {
			f.Escapes = utf8.RuneCount(written) - utf8.RuneCountInString(f.Covered)
		}
	}
}

// cellAt returns the cell that holds an offset of the text, if any does, and the offset in its source.
func (n *Notebook) cellAt(offset int) (*cell, int) {
	i := sort.Search(len(n.cells), func(i int) bool { return n.cells[i].start > offset }) - 1
	if i < 0 {
		return nil, 0
	}
	return n.cells[i], n.cells[i].sourceOffset(offset)
}

func (c *cell) sourceOffset(inText int) int { return min(c.toSource(inText-c.start), len(c.source)) }

// position returns the number and the span of the line that holds an offset of the source.
func (c *cell) position(offset int) (int, syntax.Span) {
	if c.lines == nil {
		c.lines = lineStarts(c.source)
	}
	line := sort.SearchInts(c.lines, offset+1)
	if line == len(c.lines) {
		return line, syntax.Span{Start: c.lines[line-1], End: len(c.source)}
	}
	return line, syntax.Span{Start: c.lines[line-1], End: c.lines[line]}
}

// lineStarts returns where each line starts, as Python counts them.
func lineStarts(text string) []int {
	starts := []int{0}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			starts = append(starts, i+1)
		}
	}
	return starts
}

// locate returns where the file spells the character at an offset of a cell's source. At its end, that is an empty span.
func (n *Notebook) locate(c *cell, offset int) syntax.Span {
	if c.offsets == nil {
		end := c.list
		for _, s := range c.strings {
			for at := s.Start; at < s.End; at = end {
				r, size := utf8.DecodeRuneInString(c.source[len(c.offsets):])
				switch {
				case n.raw[at] != '\\':
					end = at + size
				case n.raw[at+1] != 'u':
					end = at + len(`\n`)
				default:
					end = at + utf16.RuneLen(r)*len(`\u0000`)
				}
				for range size {
					c.offsets = append(c.offsets, syntax.Span{Start: at, End: end})
				}
			}
		}
		c.offsets = append(c.offsets, syntax.Span{Start: end, End: end})
	}
	return c.offsets[offset]
}

// Where names a line of the text by its cell, or returns "" if it is in none.
func (n *Notebook) Where(line int) string {
	if cell, line := n.cellLine(line); cell > 0 {
		return fmt.Sprintf("line %d of cell %d", line, cell)
	}
	return ""
}

// cellLine returns the cell and the line in it for a line of the text, or zeros.
func (n *Notebook) cellLine(line int) (int, int) {
	if n.lines == nil {
		n.lines = lineStarts(string(n.text))
	}
	if line < 1 || line > len(n.lines) {
		return 0, 0
	}
	c, offset := n.cellAt(n.lines[line-1])
	if c == nil {
		return 0, 0
	}
	line, _ = c.position(offset)
	return c.number, line
}

var lineNumbers = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bline (\d+)|\blines (\d+)-(\d+)`) })

// nameCells rewords the lines of the text that a sentence names.
func (n *Notebook) nameCells(sentence string) string {
	return lineNumbers().ReplaceAllStringFunc(sentence, func(words string) string {
		found := lineNumbers().FindStringSubmatch(words)
		first, _ := strconv.Atoi(found[1] + found[2])
		last, _ := strconv.Atoi(found[3])
		cell, from := n.cellLine(first)
		switch _, to := n.cellLine(last); {
		case cell == 0:
			return words
		case to > 0:
			return fmt.Sprintf("lines %d-%d of cell %d", from, to, cell)
		}
		return n.Where(first)
	})
}
