// Package secret keeps keys and passwords out of text that is shown or stored.
// It guards against accidents: code that encodes a secret on purpose gets past it.
package secret

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

const (
	// shortest is the length below which a value would be found in any text.
	shortest = 4
	// distinct is the length from which a value is hidden inside a longer word too, and whatever its name.
	distinct = 8
	// piece is the length from which a part of a key is hidden, as when a message cuts the key off.
	piece = 16
)

// Named reports whether the name of a variable, setting or parameter says that it holds a secret.
func Named(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		switch word {
		case "pass", "pw", "pat", "pin", "sig", "auth", "jwt", "dsn", "bearer", "cookie", "webhook", "keys":
			return true
		case "pwd": // alone, it is the working folder
			return name != "PWD"
		}
		return slices.ContainsFunc(
			[]string{"key", "token", "secret", "secrets", "password", "passwd", "passphrase", "credential", "credentials", "signature", "authorization"},
			func(end string) bool { return strings.HasSuffix(word, end) })
	})
}

// Masker hides the values that it was given, and the keys in any address. The zero value knows no values.
// Once they are added, it is safe for concurrent use.
type Masker struct {
	// whole and pieces map a spelling of a value, or of a part of one, to what is shown in its place.
	whole, pieces map[string]string
}

// Add hides a value that is known to be a secret. It is shown as "[value of NAME]", or without a name as [Hidden].
func (m *Masker) Add(name, value string) { m.add(name, value, true) }

// AddVariable hides a variable's value if its name says that it is a secret, and otherwise the keys of an address in it.
func (m *Masker) AddVariable(name, value string) {
	if Named(name) && !harmless(value) {
		m.Add(name, value)
	}
	for _, s := range inAddresses(value) {
		key := value[s.start:s.end]
		if _, password, ok := strings.Cut(key, ":"); ok {
			key = password
		}
		m.Add("", key)
		if plain, err := url.PathUnescape(key); err == nil {
			m.Add("", plain)
		}
	}
}

// AddPrivate is AddVariable for a file of secrets, such as .env. There any name may hold one,
// so only a value that is too short for it, such as a switch or a port, stays readable.
func (m *Masker) AddPrivate(name, value string) {
	m.AddVariable(name, value)
	if len(value) >= distinct && !harmless(value) {
		m.add(name, value, len(value) > piece && !strings.ContainsAny(value, "/ "))
	}
}

// harmless reports whether a value is a switch, or the path of something that exists.
func harmless(value string) bool {
	if filepath.IsAbs(value) {
		_, err := os.Lstat(value)
		return err == nil
	}
	return slices.Contains([]string{"true", "false", "none", "null", "auto", "enabled", "disabled"}, strings.ToLower(value))
}

func (m *Masker) add(name, value string, inPieces bool) {
	if value = strings.TrimSpace(value); len(value) < shortest {
		return
	}
	if m.whole == nil {
		m.whole, m.pieces = map[string]string{}, map[string]string{}
	}
	shown := Hidden
	if name != "" {
		shown = "[value of " + name + "]"
	}
	for _, spelling := range spellings(value) {
		m.whole[spelling] = cmp.Or(m.whole[spelling], shown)
		// The start of an address is that of many others.
		for i := 0; inPieces && !strings.Contains(value, "://") && i+piece <= len(spelling); i++ {
			m.pieces[spelling[i:i+piece]] = cmp.Or(m.pieces[spelling[i:i+piece]], shown)
		}
	}
}

// spellings returns a value as it is, and as addresses, JSON, Go and Python's repr write it.
func spellings(value string) []string {
	inJSON, _ := json.Marshal(value) // a string always can be
	query := url.QueryEscape(value)
	quoted := strings.ReplaceAll(query, "+", "%20")
	all := []string{value, string(inJSON[1 : len(inJSON)-1]), query, quoted, strings.ReplaceAll(quoted, "%2F", "/"), url.PathEscape(value)}
	for _, quote := range []string{`'`, `"`} {
		escaped := strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`, quote, `\`+quote).Replace(value)
		var asBytes, asUnits []byte
		for _, c := range []byte(escaped) {
			asBytes = appendASCII(asBytes, `\x%02x`, uint16(c))
		}
		for _, c := range utf16.Encode([]rune(escaped)) {
			asUnits = appendASCII(asUnits, `\u%04x`, c)
		}
		all = append(all, escaped, string(asBytes), string(asUnits))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func appendASCII(text []byte, escape string, c uint16) []byte {
	if ' ' <= c && c <= '~' {
		return append(text, byte(c))
	}
	return fmt.Appendf(text, escape, c)
}

// Mask returns text without the secrets.
func (m *Masker) Mask(text string) string {
	var found []span
	for value, shown := range m.whole {
		for end := 0; ; {
			i := strings.Index(text[end:], value)
			if i < 0 {
				break
			}
			start := end + i
			if end = start + len(value); len(value) >= distinct || !inWord(text, start-1) && !inWord(text, end) {
				found = append(found, span{start, end, shown})
			}
		}
	}
	for i := 0; len(m.pieces) > 0 && i+piece <= len(text); i++ {
		if shown, ok := m.pieces[text[i:i+piece]]; ok {
			found = append(found, span{i, i + piece, shown})
		}
	}
	return hide(text, append(found, inAddresses(text)...))
}

func inWord(text string, i int) bool {
	return 0 <= i && i < len(text) && text[i] <= unicode.MaxASCII && (unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
}

// span is a secret's place in a text, and what is shown there instead.
type span struct {
	start, end int
	shown      string
}

// hide replaces the spans. Those that overlap become one.
func hide(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done {
			out.WriteString(text[done:s.start])
			out.WriteString(s.shown)
		}
		done = max(done, s.end)
	}
	return out.String() + text[done:]
}

// AddSetting is [Masker.AddVariable] for each text in a value from YAML or JSON, under the name of its key.
func (m *Masker) AddSetting(name string, value any) {
	switch value := value.(type) {
	case string:
		m.AddVariable(name, value)
	case []any:
		for _, item := range value {
			m.AddSetting(name, item)
		}
	case map[string]any:
		for name, item := range value {
			m.AddSetting(name, item)
		}
	}
}
