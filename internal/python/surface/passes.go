package surface

import (
	"bytes"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Passes implements [resolve.API].
func (t *Python) Passes(of manifest.Symbol, method string, wanted func(signature.Call) bool) []resolve.Passed {
	c := t.Class(of)
	if c == nil || c.Members[method] == nil && strings.HasPrefix(method, "_") {
		return nil
	}
	passed, handedOn := t.passes(c, method, wanted)
	for _, inner := range handedOn {
		outers, _ := t.passes(c, inner.forwards, nil)
		for _, outer := range outers {
			s := inner
			s.Open, s.Keywords = outer.Open, slices.Clone(inner.Keywords)
			for _, keyword := range outer.Keywords {
				if c.Members[inner.forwards].Written.Named(keyword) < 0 {
					s.Keywords = append(s.Keywords, keyword)
				}
			}
			slices.Sort(s.Keywords)
			if isNew(passed, s.Call, wanted) && t.fits(s, c, method) {
				passed = append(passed, resolve.Passed{Call: s.Call, Where: outer.Where, Through: inner.forwards})
			}
		}
	}
	return passed
}

func isNew(passed []resolve.Passed, call signature.Call, wanted func(signature.Call) bool) bool {
	return (wanted == nil || wanted(call)) && !slices.ContainsFunc(passed, func(p resolve.Passed) bool { return p.String() == call.String() })
}

// passes returns the calls as they are written, and those among all that hand on the keywords of another of the class's methods.
func (t *Python) passes(c *Class, method string, wanted func(signature.Call) bool) (passed []resolve.Passed, handedOn []site) {
	index := t.mentionsNear(c)
	for _, m := range t.callersOf(c, method) {
		mayLack := c.Members[method] == nil && !index.asks(m, method)
		if declares := c.declaredIn(m); mayLack && !declares || declares && !index.mayCall(m, method) {
			continue
		}
		for _, s := range t.sites(m, c)[method] {
			if mayLack && s.receiver != "self" || s.forwards == "" && !isNew(passed, s.Call, wanted) || !t.reaches(s, m, c) {
				continue
			}
			if d := c.Members[s.forwards]; d != nil && d.Written != nil && d == t.Class(s.class).member(s.forwards) {
				handedOn = append(handedOn, s)
			}
			if isNew(passed, s.Call, wanted) && t.fits(s, c, method) {
				file, _ := filepath.Rel(t.Dir, m.File)
				passed = append(passed, resolve.Passed{Call: s.Call, Where: filepath.ToSlash(file) + ":" + strconv.Itoa(s.line)})
			}
		}
	}
	return passed, handedOn
}

func (c *Class) member(name string) *Declaration {
	if c == nil {
		return nil
	}
	return c.Members[name]
}

// declaredIn reports whether a source has the class or one of its bases.
func (c *Class) declaredIn(m Source) bool {
	return slices.ContainsFunc(c.order, func(b *class) bool { return b.name.Module == m.Module })
}

// callersOf returns the sources that may call a method on an object of a class.
// One that defines a subclass is left out, as its calls are meant for that.
func (t *Python) callersOf(c *Class, method string) (sources []Source) {
	seen := map[string]bool{}
	add := func(m Source) {
		if !seen[m.Module] {
			sources, seen[m.Module] = append(sources, m), true
		}
	}
	for _, b := range c.order {
		if m := t.Module(b.name.Module); m != nil {
			add(Source{m.Path, m.File})
		}
	}
	index := t.mentionsNear(c)
	if c.Members[method] == nil && !index.words.has(tested, method, anywhere) {
		return sources
	}
	var receivers []uint64
	for _, word := range c.words {
		receivers = append(receivers, tailHash([]byte(word)))
	}
	for _, heir := range index.heirs[c.Name.Name] {
		seen[heir.Module] = true
	}
	annotates := map[int]bool{}
	for _, b := range c.order {
		for _, at := range index.words.of(annotated, b.name.Name) {
			annotates[at.source] = true
		}
	}
	for _, at := range index.words.of(called, method) {
		if slices.Contains(receivers, at.with) || annotates[at.source] {
			add(index.sources[at.source])
		}
	}
	return sources
}

// nameWords returns the words in the name of a class, as a variable would spell them.
func nameWords(name string) (words []string) {
	for i := range len(name) {
		end := i + 1
		for end < len(name) && name[end] >= 'a' {
			end++
		}
		if word := strings.ToLower(name[i:end]); name[i]-'A' < 26 && len(word) >= 3 && word != "base" {
			words = append(words, word)
		}
	}
	return words
}

// namedLike reports whether the last word of a variable's name is a word of the class's.
func namedLike(variable string, c *Class) bool {
	return slices.Contains(c.words, variable[strings.LastIndexByte(variable, '_')+1:])
}

// reaches reports whether the receiver of a call may be any object of the class.
func (t *Python) reaches(s site, m Source, c *Class) bool {
	if s.receiver == "self" {
		return slices.ContainsFunc(c.order, func(b *class) bool { return b.name == s.class })
	}
	if !namedLike(s.receiver, c) && !slices.ContainsFunc(c.order, func(b *class) bool { return strings.HasSuffix(s.class.Name, b.name.Name) }) {
		return false
	}
	if known := t.Class(s.class); known != nil {
		return slices.Contains(c.order, known.order[0])
	}
	return namedLike(s.receiver, c) && t.speaksOf(m, c)
}

// fits reports whether a call suits the class's method. If it has none, the call must suit those of
// two of the tree's subclasses, or of one if the caller asks for the method first.
func (t *Python) fits(s site, c *Class, method string) bool {
	takes := func(written *signature.Signature) bool {
		return written != nil && written.Refuses(s.Call) == "" && (written.Async || !s.Awaited)
	}
	d := c.Members[method]
	if d != nil && !takes(d.Written) {
		return false
	} else if d != nil && !slices.ContainsFunc(s.Keywords, func(keyword string) bool { return d.Written.Named(keyword) < 0 }) {
		return true
	}
	takers := 0
	for sub := range t.heirsUnlike(c, method, takes) {
		switch {
		case takes(sub.written(method)):
			takers++
		case d != nil:
			// A keyword that the class only lets pass, and that one of the tree's own subclasses refuses, is meant for some other.
			return false
		}
		if d == nil && (takers > 1 || takers == 1 && s.probed) {
			return true
		}
	}
	return d != nil || s.receiver == "self"
}

// speaksOf reports whether a module has the start of a class's name in it. Its "provider" may else be of any kind.
func (t *Python) speaksOf(m Source, c *Class) bool {
	const enough = 5
	name := strings.TrimPrefix(c.Name.Name, "Base")
	word := name[:min(len(name), enough)]
	return t.spoken.get(manifest.Symbol{Module: m.Module, Name: word}, func() (speaks bool) {
		load(m.File, func(_ *reader, src []byte) {
			speaks = bytes.Contains(src, []byte(strings.ToLower(word))) || bytes.Contains(src, []byte(word))
		})
		return speaks
	})
}

// A callsKey is a source, and the class whose calls are wanted there, or nil for those of all.
type callsKey struct {
	Source
	of *Class
}

// sites returns, by method, the calls in a source that may be made on a class, whatever the receiver accepts.
// Where all classes are compared, one reading serves them all.
func (t *Python) sites(m Source, c *Class) map[string][]site {
	index, key := t.mentionsNear(c), callsKey{m, c}
	if t.Bodies {
		key.of = nil
	}
	return t.calls.get(key, func() (sites map[string][]site) {
		asked := map[string]bool{}
		wanted := func(receiver, method string) bool {
			switch {
			case key.of == nil:
				return true
			case receiver == "self":
				return c.declaredIn(m)
			}
			if _, ok := asked[method]; !ok {
				asked[method] = c.Members[method] != nil || index.asks(m, method)
			}
			return asked[method]
		}
		r := t.declarerOf(&Module{Path: m.Module, IsPackage: filepath.Base(m.File) == "__init__.py"})
		parse(m.File, func(f *syntax.File) { sites = r.sites(f, wanted) })
		return sites
	})
}
