package edit

import (
	"bytes"
	"fmt"
	"go/format"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
)

// Tidy keeps a file gofmt-clean if it was: a name of another length can shift
// the alignment of comments and fields. Any other file is returned as it is.
// It fails if the rewritten text does not parse.
func Tidy(before, after []byte) ([]byte, error) {
	text, restore := plainText(after)
	formatted, err := format.Source(text)
	if err != nil {
		return nil, fmt.Errorf("it would not parse: %w", err)
	}
	if bytes.Equal(formatted, text) {
		return after, nil
	}
	original, _ := plainText(before)
	if clean, err := format.Source(original); err == nil && bytes.Equal(clean, original) {
		return restore(formatted), nil
	}
	return after, nil
}

// plainText strips a byte order mark and uniform CRLF line ends, which gofmt would drop, and returns how to put them back.
func plainText(src []byte) (text []byte, restore func([]byte) []byte) {
	text, marked := bytes.CutPrefix(src, []byte(textfile.Mark))
	lines := bytes.Count(text, []byte("\r\n"))
	crlf := lines > 0 && lines == bytes.Count(text, []byte("\n"))
	if crlf {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	return text, func(text []byte) []byte {
		if crlf {
			text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
		}
		if marked {
			text = append([]byte(textfile.Mark), text...)
		}
		return text
	}
}
