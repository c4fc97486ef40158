// Package textfile reads text as editors and shells save it. It is for files
// that are only read: it keeps neither the encoding nor the line ends.
package textfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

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

// Decode returns UTF-8, or UTF-16 with a byte order mark, as UTF-8 with no mark and LF line ends.
// The error is an [*Error]. If that has a line, the text is returned too, with its other bytes as they were.
func Decode(data []byte) (string, error) {
	text := strings.TrimPrefix(string(data), "\ufeff")
	if order := utf16Order(data); order != nil {
		if len(data)%2 != 0 {
			return "", &Error{Cause: "is UTF-16 but ends in the middle of a character; the file is cut short"}
		}
		units := make([]uint16, 0, len(data)/2)
		for i := 2; i < len(data); i += 2 {
			units = append(units, order.Uint16(data[i:]))
		}
		text = string(utf16.Decode(units))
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

// utf16Order returns the byte order that a UTF-16 mark announces, or nil.
// Windows PowerShell writes such files when output is redirected.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return binary.BigEndian
	}
	return nil
}
