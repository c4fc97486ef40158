package home

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/charmap"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// Env returns the variables of the home's .env file and, over them, the administrator's. Quotes, escapes and
// references to other variables are those of python-dotenv, which Hermes uses.
//
// joho/godotenv reads another dialect: it cuts the password pa$SWORD down to "pa", knows
// neither ${NAME:-default} nor the environment, and refuses a whole file for one bad line.
func (h Home) Env() (map[string]string, error) {
	env, err := readEnv(filepath.Join(h.Dir, ".env"))
	if dir := managedDir(); dir != "" && err == nil {
		managed, _ := readEnv(filepath.Join(dir, ".env")) // Hermes too goes on without it
		maps.Copy(env, managed)
	}
	return env, err
}

func readEnv(file string) (map[string]string, error) {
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
		text, _ = charmap.ISO8859_1.NewDecoder().String(text) // every byte is a character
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
			var value string
			value, rest = envValue(text[len(name)+1:])
			env[words[0]] = expand(value, env)
		}
		text = rest
	}
	return env
}

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{([^}:]*)(?::-([^}]*))?\}`) })

// expand replaces ${NAME} and ${NAME:-default}, however the value was quoted, by
// the value from an earlier line, else that of the environment, else the default.
func expand(value string, earlier map[string]string) string {
	room := maxFileSize // lines that each double a value must not fill the memory
	return reference().ReplaceAllStringFunc(value, func(text string) string {
		parts := reference().FindStringSubmatch(text)
		found, ok := earlier[parts[1]]
		if !ok {
			found, ok = os.LookupEnv(parts[1])
		}
		if !ok {
			return parts[2]
		}
		if room -= len(found); room < 0 {
			return text
		}
		return found
	})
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
