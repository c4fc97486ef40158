package report

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape returns s with everything that a terminal would obey or hide written
// as a visible Go escape: control characters (line ends too), bidirectional
// overrides and other invisible characters, and bytes that are not UTF-8.
// What a CI runner would take for a workflow command is broken up in the same way.
func Escape(s string) string { return inert(printable(s)) }

// inert keeps a line from being a workflow command. A GitHub runner obeys "::" after
// any leading white space, and "##[" anywhere.
func inert(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, ":", `\x3a`, 1)
	}
	return strings.ReplaceAll(line, "##[", `##\x5b`)
}

// mayCommand is a quick test that [inert] may change a line.
func mayCommand(line []byte) bool {
	return bytes.Contains(line, []byte("::")) || bytes.IndexByte(line, '#') >= 0
}

// printable is Escape for text that never starts a line, or is in no log.
func printable(s string) string {
	if isPrintableASCII(s) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if char := s[:size]; unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			b.WriteString(char)
		} else {
			quoted := strconv.QuoteToASCII(char)
			b.WriteString(quoted[1 : len(quoted)-1])
		}
		s = s[size:]
	}
	return b.String()
}

func isPrintableASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}
