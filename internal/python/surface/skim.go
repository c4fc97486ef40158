package surface

import (
	"bytes"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A skimmer adds what one source after another mentions to the index.
type skimmer struct {
	*mentions
	source Source
	// src is the source, and after size bytes a lookahead of NULs.
	src     []byte
	size    int
	offsets marking
}

// skim visits the places that may start a mention.
func (s *skimmer) skim(source Source, src []byte) {
	s.source = source
	s.words.nextSource()
	s.size, s.src = len(src), append(src, make([]byte, lookahead)...)
	src = s.src[:s.size]
	s.topLevel(len(src) - len(bytes.TrimPrefix(src, []byte(textfile.Mark))))
	for page := 0; page < s.size; page += pageSize {
		for _, offset := range s.offsets[:markPage(s.src[page:], min(pageSize, s.size-page), &s.offsets)] {
			switch at := page + int(offset); src[at] {
			case '.':
				s.attribute(at)
			case ':':
				s.annotation(at + 1)
			case '\n':
				s.topLevel(at + 1)
			default:
				s.byName(src[:at+len("tr")], src[at+len("tr("):])
			}
		}
	}
}

// attribute is given the offset of a dot.
func (s *skimmer) attribute(dot int) {
	before := s.src[:dot]
	end, hash := scanWord(s.src, dot+1)
	switch name, rest := s.src[dot+1:end], s.src[end:s.size]; {
	case len(name) == 0 || len(rest) == 0:
	case dot >= 4 && string(before[dot-4:]) == "self" && (dot == 4 || !inWord(before[dot-5])):
		if rest[0] == '(' {
			s.words.add(calledOnSelf, hash, 0)
		}
	case rest[0] == '(':
		if s.words.add(called, hash, tailHash(before)); string(name) == "__setattr__" {
			s.setByName(rest[1:])
		}
	case assigns(rest):
		owner := lastWord(before)
		s.words.add(stored, hash, wordHash(owner)&withBits)
		if owner = bytes.TrimLeft(owner, "_"); len(owner) == 0 || owner[0] < 'a' || bytes.Contains(owner, []byte("cls")) || bytes.Contains(owner, []byte("lass")) {
			s.words.add(storedOnClass, hash, 0)
		}
	}
}

// add records a word, if there is one.
func (s *skimmer) add(how use, word []byte, with uint64) {
	if len(word) > 0 {
		s.words.add(how, wordHash(word), with)
	}
}

// byName is given the text on both sides of a bracket, which may be that of getattr, hasattr or setattr.
func (s *skimmer) byName(before, args []byte) {
	if !bytes.HasSuffix(before, []byte("attr")) {
		return
	}
	line := upTo(args, '\n')
	for _, quote := range [...]string{`"`, "'"} {
		for at := range indexes(line, quote) {
			if word := firstWord(line[at+1:]); bytes.HasPrefix(line[at+1+len(word):], []byte(quote)) {
				s.add(tested, word, 0)
			}
		}
	}
	switch {
	case bytes.HasSuffix(before, []byte("getattr")):
		receiver, name, _ := accessed(args)
		s.add(called, name, tailHash(receiver))
	case bytes.HasSuffix(before, []byte("setattr")):
		s.setByName(args)
	}
}

// setByName is given the arguments of a setattr or __setattr__.
func (s *skimmer) setByName(args []byte) {
	if receiver, name, literal := accessed(args); string(receiver) != "self" && literal {
		s.add(storedOnClass, name, 0)
	}
}

// accessed splits the arguments of a getattr or setattr.
func accessed(args []byte) (receiver, name []byte, literal bool) {
	receiver = upTo(args, ',')
	quoted := bytes.TrimLeft(args[len(receiver):], ", \r\n\t")
	return receiver, firstWord(bytes.TrimLeft(quoted, `"'`)), len(firstWord(quoted)) == 0
}

// annotation is given the offset of the space after a colon.
func (s *skimmer) annotation(i int) {
	if first, second := s.src[i+1], s.src[i+2]; first-'A' >= 26 && second-'A' >= 26 && second != '.' {
		return
	}
	for limit := min(i+200, s.size); i < limit; {
		start := i + 1
		end, hash := scanWord(s.src, start)
		if end > start {
			s.words.add(annotated, hash, 0)
		}
		if i = end; s.src[i] == ' ' || s.src[i] == ',' || s.src[i] == ')' || s.src[i] == '\n' {
			return
		}
	}
}

// topLevel is given the offset of a line that is not indented.
func (s *skimmer) topLevel(at int) {
	switch word, name, rest := s.definition(at); string(word) {
	case "class":
		bases := upTo(rest, ':')
		words(bases, func(base []byte) {
			s.heirs[string(base)] = append(s.heirs[string(base)], heir{Source: s.source, name: string(name), mixed: bytes.Contains(bases, []byte(","))})
		})
	case "if", "elif", "else", "try", "except":
		for line := range bytes.Lines(s.src[at:s.size]) {
			if at += len(line); at == s.size || inWord(s.src[at]) {
				break
			}
			s.definition(s.size - len(bytes.TrimLeft(s.src[at:s.size], " \t")))
		}
	default:
		if !bytes.HasPrefix(rest, []byte(": ")) {
			return
		}
		if class, value, ok := bytes.Cut(upTo(rest[len(": "):], '\n'), []byte(" = ")); ok {
			name := string(lastWord(bytes.Trim(class, `"'`)))
			s.proxies[name] = append(s.proxies[name], manifest.Symbol{Module: s.source.Module, Name: string(firstWord(value))})
		}
	}
}

// definition records the name that a statement seems to define. It returns the word that starts the statement, that name and what follows.
func (s *skimmer) definition(at int) (word, name, rest []byte) {
	end, hash := scanWord(s.src, at)
	first := s.src[at:end]
	for _, keyword := range [...]string{"async", "def", "class"} {
		if string(s.src[at:end]) == keyword {
			at = end + 1
			end, hash = scanWord(s.src, at)
		}
	}
	if end > at && (strings.IndexByte("(:=[", s.src[end]) >= 0 || s.src[end] == ' ' && strings.IndexByte("(:=[", s.src[end+1]) >= 0) {
		s.words.add(defined, hash, 0)
	}
	return first, s.src[at:end], s.src[min(end, s.size):s.size]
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

// upTo returns the start of a text: at most a line's worth, and not the byte stop.
func upTo(text []byte, stop byte) []byte {
	text = text[:min(len(text), 200)]
	if end := bytes.IndexByte(text, stop); end >= 0 {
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
