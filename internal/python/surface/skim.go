package surface

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/hermes-compat/hermes-compat/manifest"
)

// A skimmer adds what one source mentions to the index.
type skimmer struct {
	*mentions
	here mention
}

// skim visits the places that may start a mention.
func (s skimmer) skim(src []byte) {
	size := len(src)
	src = append(src, make([]byte, 2*blockSize)...)
	s.topLevel(src[:size])
	for i := 0; i < size; i += blockSize {
		for marks := markStarts((*[2 * blockSize]byte)(src[i:])); marks != 0; marks &= marks - 1 {
			at := i + bits.TrailingZeros64(marks)
			switch before, after := src[:at], src[at+1:max(size, at+1)]; src[at] {
			case '.':
				s.attribute(before, after)
			case ':':
				s.annotation(after)
			case '\n':
				s.topLevel(after)
			case 'r':
				s.byName(before, after)
			}
		}
	}
}

const blockSize = 64

// markStarts sets a bit for each byte of a block that starts ".a", "\na", "r(" or ": ". It errs only towards too many.
// It takes eight bytes at a time and has no branch to mispredict, as it reads the whole library.
func markStarts(block *[2 * blockSize]byte) (marks uint64) {
	const ones, highs, gather = 0x0101010101010101, 0x8080808080808080, 0x0002040810204081
	zero := func(word uint64) uint64 { return (word - ones) &^ word }
	for i := 0; i < blockSize; i += 8 {
		word, next := binary.LittleEndian.Uint64(block[i:]), binary.LittleEndian.Uint64(block[i+1:])
		letterNext := next<<1 | next // letters and underscores have the bit 0x40, or are not ASCII
		found := (zero(word^ones*'.')|zero(word^ones*'\n'))&letterNext | zero((word^ones*'r')|(next^ones*'(')) | zero((word^ones*':')|(next^ones*' '))
		marks |= found & highs * gather >> 56 << i
	}
	return marks
}

// attribute is given the text on both sides of a dot.
func (s skimmer) attribute(before, after []byte) {
	if bytes.HasSuffix(before, []byte("self")) && len(lastWord(before)) == len("self") {
		return
	}
	name := firstWord(after)
	switch rest := after[len(name):]; {
	case len(name) == 0 || len(rest) == 0:
	case rest[0] == '(':
		if s.call(before, name); string(name) == "__setattr__" {
			s.setByName(rest[1:])
		}
	case assigns(rest):
		owner := bytes.TrimLeft(lastWord(before), "_")
		onClass := len(owner) == 0 || owner[0] < 'a' || bytes.Contains(owner, []byte("cls")) || bytes.Contains(owner, []byte("lass"))
		s.stored[string(name)] = s.stored[string(name)] || onClass
		s.stored[string(lastWord(before))+"."+string(name)] = false
	}
}

func (s skimmer) call(receiver, method []byte) {
	s.callers.add(method, mention{s.here.source, wordHash(receiver)})
}

// wordHash returns a hash of the letters and digits that a text ends in.
func wordHash(text []byte) (hash uint32) {
	for i := len(text) - 1; i >= 0 && text[i] != '_' && inWord(text[i]); i-- {
		hash = hash*31 + uint32(text[i])
	}
	return hash
}

// byName is given the text on both sides of an r, which may be the last letter of getattr, hasattr or setattr.
func (s skimmer) byName(before, after []byte) {
	function, args := lastWord(before), bytes.TrimPrefix(after, []byte("("))
	if !bytes.HasSuffix(function, []byte("att")) {
		return
	}
	for text := range bytes.FieldsFuncSeq(upTo(args, "\n"), func(r rune) bool { return r == '"' || r == '\'' }) {
		if len(firstWord(text)) == len(text) {
			s.asked.add(text, s.here)
		}
	}
	switch {
	case bytes.HasSuffix(function, []byte("getatt")):
		receiver, name, _ := accessed(args)
		s.call(receiver, name)
	case bytes.HasSuffix(function, []byte("setatt")):
		s.setByName(args)
	}
}

// setByName is given the arguments of a setattr or __setattr__.
func (s skimmer) setByName(args []byte) {
	if receiver, name, literal := accessed(args); string(receiver) != "self" && literal {
		s.stored[string(name)] = true
	}
}

// accessed splits the arguments of a getattr or setattr.
func accessed(args []byte) (receiver, name []byte, literal bool) {
	receiver = upTo(args, ",")
	quoted := bytes.TrimLeft(args[len(receiver):], ", \r\n\t")
	return receiver, firstWord(bytes.TrimLeft(quoted, `"'`)), len(firstWord(quoted)) == 0
}

// annotation is given the text after a colon.
func (s skimmer) annotation(after []byte) {
	if len(after) > 2 && (after[1]-'A' < 26 || after[2]-'A' < 26 || after[2] == '.') {
		words(upTo(after[1:], " ,)\n"), func(word []byte) { s.annotations.add(word, s.here) })
	}
}

// topLevel is given the text from the start of a line that is not indented.
func (s skimmer) topLevel(text []byte) {
	module := s.sources[s.here.source].Module
	if rest, ok := bytes.CutPrefix(text, []byte("class ")); ok {
		name := firstWord(rest)
		words(upTo(rest[len(name):], ":"), func(base []byte) {
			s.heirs[string(base)] = append(s.heirs[string(base)], manifest.Symbol{Module: module, Name: string(name)})
		})
	} else if rest, ok := bytes.CutPrefix(text[len(firstWord(text)):], []byte(": ")); ok {
		if class, value, ok := bytes.Cut(upTo(rest, "\n"), []byte(" = ")); ok {
			name := string(lastWord(bytes.Trim(class, `"'`)))
			s.proxies[name] = append(s.proxies[name], manifest.Symbol{Module: module, Name: string(firstWord(value))})
		}
	}
}

var wordBytes = func() (table [256]bool) {
	for b := range table {
		table[b] = b|0x20 >= 'a' && b|0x20 <= 'z' || b == '_' || b >= '0' && b <= '9' || b >= 0x80
	}
	return table
}()

func inWord(b byte) bool { return wordBytes[b] }

func firstWord(text []byte) []byte {
	end := 0
	for end < len(text) && inWord(text[end]) {
		end++
	}
	return text[:end]
}

func lastWord(text []byte) []byte {
	start := len(text)
	for start > 0 && inWord(text[start-1]) {
		start--
	}
	return text[start:]
}

// upTo returns the start of a text: at most a line's worth, and none of the bytes in stops.
func upTo(text []byte, stops string) []byte {
	text = text[:min(len(text), 200)]
	if end := bytes.IndexAny(text, stops); end >= 0 {
		return text[:end]
	}
	return text
}

func words(text []byte, visit func([]byte)) {
	for len(text) > 0 {
		word := firstWord(text)
		if len(word) > 0 {
			visit(word)
		}
		text = text[min(len(word)+1, len(text)):]
	}
}

// assigns reports whether the text after a name makes it the target of an assignment, alone or in a tuple.
func assigns(text []byte) bool {
	i := 0
	for i < len(text) && text[i] == ' ' {
		i++
	}
	if i < len(text) && (text[i] == ',' || text[i] == ':') {
		for i < len(text) && i < 200 && (inWord(text[i]) || strings.IndexByte(",.: []", text[i]) >= 0) {
			i++
		}
		return bytes.HasPrefix(text[i-1:], []byte(" = "))
	}
	return i+1 < len(text) && text[i] == '=' && text[i+1] != '='
}
