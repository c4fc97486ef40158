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
		text := visible(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		switch {
		case line[0] == '@':
			inHeader = false
			text = t.paint(cyan, text)
		case inHeader:
			text = t.paint(bold, text)
		case line[0] == '-':
			text = t.paint(red, text)
		case line[0] == '+':
			text = t.paint(green, text)
		}
		b.WriteString(text + "\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}
