// Package textfile reads text as editors and shells save it. It is for files
// that are only read: it keeps neither the encoding nor the line ends.
package textfile

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Mark is the byte order mark of UTF-8. It is for code that edits a file in
// place or points into it, and so must count every byte. Other code calls [Decode].
const Mark = "\ufeff"

// Error says why a file is not text. Cause reads on from the name of the file.
type Error struct {
	// Line is that of the first byte which is not UTF-8, or 0 if the fault is in the whole file.
	Line  int
	Cause string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return "it " + e.Cause
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Cause)
}

// ToUTF8 takes off a byte order mark, and converts the UTF-16 that it may announce. Other bytes stay as they are.
func ToUTF8(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot convert
	return text
}

// Decode returns UTF-8, or UTF-16 with a byte order mark, as UTF-8 with no mark and LF line ends.
// The error is an [*Error]. If that has a line, the text is returned too, with its other bytes as they were.
func Decode(data []byte) (string, error) {
	text := string(ToUTF8(data))
	if strings.HasSuffix(text, "\ufffd") {
		return "", &Error{Cause: "ends in the middle of a character; the file is cut short"}
	}
	if strings.Contains(text, "\x00") {
		return "", &Error{Cause: "holds NUL bytes, so it is binary, UTF-32, or UTF-16 without a byte order mark; save it as UTF-8"}
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	for i, c := range text {
		if c == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			return text, &Error{1 + strings.Count(text[:i], "\n"), fmt.Sprintf("byte 0x%02X is not UTF-8; save the file as UTF-8", text[i])}
		}
	}
	return text, nil
}

// RequireUTF8 is [ToUTF8] for a file that another program reads too, which takes nothing but UTF-8.
func RequireUTF8(data []byte) ([]byte, error) {
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, &Error{Cause: "is not UTF-8 text; save it as UTF-8"}
	}
	return ToUTF8(data), nil
}
