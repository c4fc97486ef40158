package home

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// Env returns the variables of the home's .env file, if it has one. Quotes and escapes are those
// of python-dotenv, which Hermes uses. References to other variables are not expanded.
func (h Home) Env() (map[string]string, error) {
	file := filepath.Join(h.Dir, ".env")
	data, err := walk.Read(file, nil, maxFileSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		if text == "" {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		// Hermes reads what is not UTF-8 as Latin-1.
		runes := make([]rune, len(text))
		for i := range runes {
			runes[i] = rune(text[i])
		}
		text = string(runes)
	}
	return parseEnv(text), nil
}

func parseEnv(text string) map[string]string {
	env := map[string]string{}
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		name, _, ok := strings.Cut(line, "=")
		words := strings.Fields(name)
		if len(words) == 2 && words[0] == "export" {
			words = words[1:]
		}
		if ok && len(words) == 1 && words[0][0] != '#' {
			env[words[0]], rest = envValue(text[len(name)+1:])
		}
		text = rest
	}
	return env
}

// envValue returns the value that text starts with, and the lines after it.
func envValue(text string) (value, rest string) {
	line, rest, _ := strings.Cut(text, "\n")
	trimmed := strings.TrimSpace(line)
	if trimmed == "" || trimmed[0] != '\'' && trimmed[0] != '"' {
		value, _, _ = strings.Cut(line, " #")
		value, _, _ = strings.Cut(value, "\t#")
		return strings.TrimSpace(value), rest
	}
	if value, after, closed := unquote(text[strings.IndexByte(text, trimmed[0]):]); closed {
		end, rest, _ := strings.Cut(after, "\n")
		if end = strings.TrimSpace(end); end == "" || end[0] == '#' {
			return value, rest
		}
	}
	// A quote that was left open by mistake must not swallow the variables below it.
	value, _, closed := unquote(trimmed)
	if !closed { // its last quote may follow a backslash, as in 'C:\dir\'
		value, _, _ = strings.Cut(trimmed[1:], trimmed[:1])
	}
	return value, rest
}

// unquote reads from the quote that text starts with to the one that closes it, or else to the end.
func unquote(text string) (value, after string, closed bool) {
	escapes, meanings := `\'`, `\'`
	if text[0] == '"' {
		escapes, meanings = `\'"abfnrtv`, "\\'\"\a\b\f\n\r\t\v"
	}
	var out strings.Builder
	for i := 1; i < len(text); i++ {
		c := text[i]
		if c == text[0] {
			return out.String(), text[i+1:], true
		}
		if c == '\\' && i+1 < len(text) {
			if n := strings.IndexByte(escapes, text[i+1]); n >= 0 {
				c, i = meanings[n], i+1
			}
		}
		out.WriteByte(c)
	}
	return out.String(), "", false
}
