package refs

import (
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// LiteralSpan returns the span of a string's content, if n is one literal that
// spells its value plainly. Otherwise it returns all of n, and computed is true.
func LiteralSpan(n syntax.Node) (span syntax.Span, computed bool) {
	value, ok := n.StringValue()
	raw := n.Text()
	if ok && value != "" && len(raw) == len(value)+2 && raw[1:len(raw)-1] == value {
		return syntax.Span{Start: n.Start() + 1, End: n.End() - 1}, false
	} else if content := strings.Trim(strings.TrimLeft(raw, "rRuU"), `"'`); ok && value != "" && content == value {
		start := n.Start() + strings.LastIndex(raw, value)
		return syntax.Span{Start: start, End: start + len(value)}, false
	}
	return n.Span(), true
}

// unquoted is the text of a String, with the place in the file of each of its bytes.
type unquoted struct {
	text    []byte
	offsets []int32
}

func (u *unquoted) add(b byte, offset int) {
	u.text, u.offsets = append(u.text, b), append(u.offsets, int32(offset)) //nolint:gosec // No file is that large.
}

// span maps a span of the text back to the file.
func (u *unquoted) span(s syntax.Span) syntax.Span {
	return syntax.Span{Start: int(u.offsets[s.Start]), End: int(u.offsets[s.End-1]) + 1}
}

// unquote strips the quotes of adjacent literals and decodes the escapes that
// matter to the shape of code. The fields of an f-string stay as they are written.
func unquote(n syntax.Node) *unquoted {
	raw := n.Text()
	u := &unquoted{make([]byte, 0, len(raw)), make([]int32, 0, len(raw))}
	for i := 0; i < len(raw); {
		switch raw[i] {
		case '#':
			for i < len(raw) && raw[i] != '\n' && raw[i] != '\r' {
				i++
			}
		case '"', '\'':
			i = u.piece(raw, i, n.Start())
		default:
			i++
		}
	}
	return u
}

// piece adds the literal whose opening quote is at raw[i], and returns where it ends.
func (u *unquoted) piece(raw string, i, base int) int {
	quote := raw[i : i+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(raw[i:], triple) {
		quote = triple
	}
	verbatim := strings.ContainsAny(raw[max(i-2, 0):i], "rR")
	for i += len(quote); i < len(raw) && !strings.HasPrefix(raw[i:], quote); i++ {
		if raw[i] == '\r' && !strings.HasPrefix(raw[i:], "\r\n") {
			u.add('\n', base+i)
			continue
		}
		if raw[i] != '\\' || i+1 == len(raw) {
			u.add(raw[i], base+i)
			continue
		}
		i++
		switch escaped := raw[i]; {
		case verbatim:
			u.add('\\', base+i-1)
			u.add(escaped, base+i)
		case escaped == 'n':
			u.add('\n', base+i)
		case escaped == 't':
			u.add('\t', base+i)
		case escaped != '\n' && escaped != '\r':
			u.add(escaped, base+i)
		}
	}
	return i + len(quote)
}
