package syntax

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
)

// lineTable is built when a position is first asked for.
type lineTable struct {
	// starts holds the offset of each line. The first begins after any byte order mark.
	starts []int
	// cursor is the offset that was last given a column, and runes the count of characters before it on its line.
	cursor, runes int
}

// Position returns the line and column of an offset, counted from 1 and in characters.
// Lines are the file's own, whatever a //line directive says.
func (f *File) Position(offset int) (line, column int) {
	line = f.lineOf(offset)
	t, start := &f.lines, f.lines.starts[line-1]
	offset = max(offset, start)
	// Counting on from the previous position keeps many on one long line at linear time.
	if t.cursor <= start || t.cursor > offset {
		t.cursor, t.runes = start, 0
	}
	t.runes += utf8.RuneCount(f.Src[t.cursor:offset])
	t.cursor = offset
	return line, t.runes + 1
}

// Line returns the line that holds an offset, with its line end.
func (f *File) Line(offset int) []byte {
	line, end := f.lineOf(offset), len(f.Src)
	if line < len(f.lines.starts) {
		end = f.lines.starts[line]
	}
	return f.Src[f.lines.starts[line-1]:end]
}

func (f *File) lineOf(offset int) int {
	if f.lines.starts == nil {
		f.lines.starts = []int{len(f.Src) - len(bytes.TrimPrefix(f.Src, []byte(textfile.Mark)))}
		start := f.lines.starts[0]
		for line := range bytes.Lines(f.Src[start:]) {
			if start += len(line); start < len(f.Src) {
				f.lines.starts = append(f.lines.starts, start)
			}
		}
	}
	after, _ := slices.BinarySearch(f.lines.starts, offset+1)
	return max(after, 1)
}
