package report

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableColor asks the console to obey ANSI sequences, and reports whether it will.
func enableColor(file *os.File) bool {
	console := windows.Handle(file.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
