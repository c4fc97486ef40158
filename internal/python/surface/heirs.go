package surface

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Subclasses returns the top-level classes of the tree that inherit from c.
func (t *Python) Subclasses(c *Class) []*Class {
	found, seen := []*Class{c}, map[*Class]bool{c: true}
	for i := 0; i < len(found); i++ {
		for _, heir := range t.heirsOf(found[i]) {
			if !seen[heir] {
				found, seen[heir] = append(found, heir), true
			}
		}
	}
	return found[1:]
}

// heirsOf returns those of the Subclasses that name c as a base.
func (t *Python) heirsOf(c *Class) []*Class {
	index, name := t.mentionsNear(c), c.Name.Name
	return t.heirs.get(baseName{index, name}, func() map[*class][]*Class {
		heirs := map[*class][]*Class{}
		for _, h := range index.heirs[name] {
			if heir := t.Class(manifest.Symbol{Module: h.Module, Name: h.name}); heir != nil {
				for _, base := range heir.order {
					if base.name.Name == name {
						heirs[base] = append(heirs[base], heir)
					}
				}
			}
		}
		return heirs
	})[c.order[0]]
}

// A baseName stands for all the classes of one name in a project, whose heirs are sorted out together.
type baseName struct {
	project *mentions
	name    string
}

// heirsUnlike yields heirsOf, but for those whose text shows that their method answers a test as that of c does.
// Their modules tend to be the largest, and need then not be parsed.
func (t *Python) heirsUnlike(c *Class, method string, test func(*signature.Signature) bool) iter.Seq[*Class] {
	heirs := t.mentionsNear(c).heirs[c.Name.Name]
	// With Bodies all are parsed anyway. If one has its base's name, text does not tell which of the two the others inherit from.
	if t.Bodies || slices.ContainsFunc(heirs, func(h heir) bool { return h.name == c.Name.Name }) {
		return slices.Values(t.heirsOf(c))
	}
	own := test(c.written(method))
	differs := func(s *signature.Signature) bool { return s == nil || test(s) != own }
	return func(yield func(*Class) bool) {
		unlike := false
		for i, h := range heirs {
			if i == 0 || h.Source != heirs[i-1].Source {
				unlike = slices.ContainsFunc(t.headers(h.Source, method), differs)
			}
			if !unlike && !h.mixed {
				continue
			}
			if heir := t.Class(manifest.Symbol{Module: h.Module, Name: h.name}); heir != nil && slices.Contains(heir.order, c.order[0]) && !yield(heir) {
				return
			}
		}
	}
}

// headers returns the signature of each plain def of a method in a source, whatever its class, and nil for each line that seems to set it otherwise.
func (t *Python) headers(m Source, method string) []*signature.Signature {
	return t.headed.get(manifest.Symbol{Module: m.Module, Name: method}, func() (found []*signature.Signature) {
		load(m.File, func(r *reader, src []byte) {
			for at := range indexes(src, method) {
				if end := at + len(method); at > 0 && inWord(src[at-1]) || end < len(src) && inWord(src[end]) {
					continue
				}
				start, lead := lineBefore(src, at)
				next := bytes.TrimLeft(src[at+len(method):], " \t")
				switch _, above := lineBefore(src, len(bytes.TrimRight(src[:start], " \t\r\n"))); {
				case string(lastWord([]byte(lead))) == "def" && !strings.HasPrefix(above, "@"):
					found = append(found, r.header(src[start:]))
				case strings.HasSuffix(lead, "def"), strings.HasPrefix(lead, "from "), strings.Contains(lead, "setattr("),
					(lead == "" || strings.HasSuffix(lead, "self.")) && !bytes.HasPrefix(next, []byte("(")) && len(firstWord(next)) == 0:
					found = append(found, nil)
				}
			}
		})
		return found
	})
}

// lineBefore returns the start of the line that holds an offset, 200 bytes back at most, and what stands between the two.
func lineBefore(src []byte, at int) (start int, text string) {
	start = max(at-200, 0)
	start += bytes.LastIndexAny(src[start:at], "\r\n") + 1
	return start, string(bytes.TrimSpace(src[start:at]))
}

// header returns the signature of the method that a text starts with, or nil.
func (r *reader) header(text []byte) *signature.Signature {
	const longest = 2000 // bytes
	text = bytes.ToValidUTF8(bytes.TrimSpace(text[:min(longest, len(text))]), nil)
	if def := r.parser.Parse(text).Root().First(); def.Kind() == syntax.FunctionDef {
		return new(SignatureOf(def, true))
	}
	return nil
}

// indexes yields the offsets at which a text has some words.
func indexes(text []byte, words string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(words) {
			n := bytes.Index(text[at:], []byte(words))
			if at += n; n < 0 || !yield(at) {
				return
			}
		}
	}
}
