package report

import (
	"io"
	"os"

	"golang.org/x/term"
)

// Terminal describes where output goes. The zero value is a file or a pipe.
type Terminal struct {
	// Width is the number of columns, and 0 for what is no terminal.
	Width int
	Color bool
}

// defaultWidth stands in for a terminal that does not know its size.
const defaultWidth = 80

// DetectTerminal describes w. NO_COLOR and TERM=dumb turn colour off.
func DetectTerminal(w io.Writer) Terminal {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return Terminal{}
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width <= 0 {
		width = defaultWidth
	}
	color := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableColor(file)
	return Terminal{Width: width, Color: color}
}

// Interactive reports whether the output is a terminal.
func (t Terminal) Interactive() bool { return t.Width > 0 }

// A Color is the parameter of an ANSI "select graphic rendition" sequence.
type Color string

// The colours.
const (
	Bold   Color = "1"
	Dim    Color = "2"
	Red    Color = "31"
	Green  Color = "32"
	Yellow Color = "33"
	Cyan   Color = "36"
)

// Paint colours text, which must be escaped already.
func (t Terminal) Paint(c Color, text string) string {
	if !t.Color {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}
