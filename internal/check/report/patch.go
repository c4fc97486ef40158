package report

import (
	"io"
	"strings"
)

// Patch prints the unified diff of one file. A file or pipe gets its exact
// bytes. A terminal gets it escaped and coloured, as it is there to be read.
func Patch(w io.Writer, diff []byte, t Terminal) error {
	if !t.Interactive() {
		_, err := w.Write(diff)
		return err
	}
	var b strings.Builder
	inHeader := true
	for line := range strings.Lines(string(diff)) {
		text := visibleLine(line)
		switch {
		case line[0] == '@':
			inHeader = false
			text = t.Paint(Cyan, text)
		case inHeader:
			text = t.Paint(Bold, text)
		case line[0] == '-':
			text = t.Paint(Red, text)
		case line[0] == '+':
			text = t.Paint(Green, text)
		}
		b.WriteString(text + "\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// Source prints the content of a file. As with [Patch], only a terminal gets it escaped.
func Source(w io.Writer, src []byte, t Terminal) error {
	if t.Interactive() {
		var escaped []byte
		for line := range strings.Lines(string(src)) {
			escaped = append(escaped, visibleLine(line)+"\n"...)
		}
		src = escaped
	}
	_, err := w.Write(src)
	return err
}

func visibleLine(line string) string {
	return visible(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
}
