package surface

import (
	"bytes"
	"iter"
	"slices"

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

// heirsUnlike yields those of heirsOf whose method may answer a test otherwise than that of c, and perhaps some more.
// Their modules tend to be the largest, so it parses none whose text shows that it agrees.
func (t *Python) heirsUnlike(c *Class, method string, test func(*signature.Signature) bool) iter.Seq[*Class] {
	if t.Bodies { // all are parsed anyway
		return slices.Values(t.heirsOf(c))
	}
	differs := func(s *signature.Signature) bool { return s == nil || test(s) != test(c.written(method)) }
	return func(yield func(*Class) bool) {
		for _, h := range t.mentionsNear(c).heirs[c.Name.Name] {
			if !h.mixed && !slices.ContainsFunc(t.headers(h.Source, method), differs) {
				continue
			}
			if heir := t.Class(manifest.Symbol{Module: h.Module, Name: h.name}); heir != nil && slices.Contains(heir.order, c.order[0]) && !yield(heir) {
				return
			}
		}
	}
}

// headers returns the signature of each def of a method in a source, whatever its class, and nil for each other way in which it may be set.
func (t *Python) headers(m Source, method string) []*signature.Signature {
	return t.headed.get(manifest.Symbol{Module: m.Module, Name: method}, func() (found []*signature.Signature) {
		load(m.File, func(r *reader, src []byte) {
			for at := range indexes(src, method) {
				before, after := bytes.TrimRight(src[:at], " \t"), src[at+len(method):]
				switch {
				case len(lastWord(src[:at]))+len(firstWord(after)) > 0:
				case string(lastWord(before)) == "def":
					found = append(found, r.header(src[bytes.LastIndexAny(before, "\r\n")+1:]))
				case assigns(after):
					found = append(found, nil)
				}
			}
		})
		return found
	})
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
