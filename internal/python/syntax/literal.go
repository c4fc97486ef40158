package syntax

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"
)

// StringValue returns the value of a String node, in UTF-8. It reports false for
// other nodes, bytes, t-strings and f-strings with fields, and for a literal with
// a \N{name} escape, since the names of characters are not known here. A lone
// surrogate becomes U+FFFD.
func (n Node) StringValue() (string, bool) {
	if n.Kind() != String || n.Has(FlagBytes) || !n.First().IsNil() {
		return "", false
	}
	if n.Has(FlagWord) {
		return view(n.file.Src[n.Start()+1 : n.End()-1]), true
	}
	f, buf := n.file, n.file.buf
	var value []byte
	for i := n.Start(); i < n.End(); {
		start := i
		for isLetter(buf[i]) {
			i++
		}
		q, _ := parsePrefix(buf[start:i])
		if q&qTemplate != 0 {
			return "", false
		}
		q |= quotesAt(buf, i)
		body := i + q.width()
		end, escapes := findClose(buf, body, q)
		i = end + q.width()
		text := view(f.Src[body:end])
		if f.coding != nil {
			text = f.Decode(f.Src[body:end])
		}
		plain := (!escapes || q&qRaw != 0) && strings.IndexByte(text, '\r') < 0 &&
			(q&qFormat == 0 || !strings.ContainsAny(text, "{}"))
		if plain && start == n.Start() && i == n.End() {
			return text, true
		}
		var ok bool
		if value, ok = appendUnescaped(value, text, q); !ok {
			return "", false
		}
		for ; i < n.End() && !isLetter(buf[i]) && byteClass[buf[i]] != bQuote; i++ {
			if buf[i] == '#' {
				i += bytes.IndexByte(buf[i:], '\n')
			}
		}
	}
	return view(value), true
}

// appendUnescaped appends the value of a literal's body, which the lexer has checked.
func appendUnescaped(value []byte, body string, q quoting) ([]byte, bool) {
	body = strings.ReplaceAll(strings.ReplaceAll(body, "\r\n", "\n"), "\r", "\n")
	for i := 0; i < len(body); i++ {
		c := body[i]
		if q&qFormat != 0 && (c == '{' || c == '}') {
			i++
		}
		if c != '\\' || q&qRaw != 0 {
			value = append(value, c)
			continue
		}
		i++
		switch c = body[i]; c {
		case '\n':
		case '\\', '\'', '"':
			value = append(value, c)
		case 'a', 'b', 'f', 'n', 'r', 't', 'v':
			value = append(value, "\a\b\f\n\r\t\v"[strings.IndexByte("abfnrtv", c)])
		case 'x', 'u', 'U':
			count := 2 << strings.IndexByte("xuU", c)
			code, _ := strconv.ParseInt(body[i+1:i+1+count], 16, 32)
			value = utf8.AppendRune(value, rune(code))
			i += count
		case '0', '1', '2', '3', '4', '5', '6', '7':
			code := rune(c - '0')
			for end := min(i+2, len(body)-1); i < end && body[i+1]-'0' < 8; i++ {
				code = code*8 + rune(body[i+1]-'0')
			}
			value = utf8.AppendRune(value, code)
		case 'N':
			return nil, false
		default:
			value = append(value, '\\')
			i--
		}
	}
	return value, true
}
