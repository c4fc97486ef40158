package protocol

import "fmt"

// Summary returns the failure in one line, with its place if it has one.
func (f *Failure) Summary() string {
	text := f.Message
	if f.Class != "" {
		text = f.Class + ": " + text
	}
	if f.File != "" {
		text = fmt.Sprintf("%s:%d: %s", f.File, f.Line, text)
	}
	return text
}
