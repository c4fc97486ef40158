package surface

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// mentions says which files of a project are worth parsing. It is made from their bytes, so comments and strings count too.
type mentions struct {
	sources []Source
	indexOf map[string]int // by file
	words   *wordIndex
	// heirs maps the name of a class to those that list it as a base.
	heirs map[string][]heir
	// proxies maps the name of a class to what the top-level variables that are annotated with it are made from.
	proxies map[string][]manifest.Symbol
}

// An heir is a top-level class. mixed says that it may have several bases.
type heir struct {
	Source
	name  string
	mixed bool
}

// uses reports whether a source of the project mentions a word in one of some ways.
func (x *mentions) uses(m Source, word string, ways ...use) bool {
	source, ok := x.indexOf[m.File]
	return ok && slices.ContainsFunc(ways, func(how use) bool {
		return x.words.has(how, word, func(at mention) bool { return at.source == source })
	})
}

// asks reports whether a source tests for a method by its name, as it must if only some subclasses have it.
func (x *mentions) asks(m Source, method string) bool { return x.uses(m, method, tested) }

// mayCall is false only for a source of the project that has no call of a method.
func (x *mentions) mayCall(m Source, method string) bool {
	_, indexed := x.indexOf[m.File]
	return !indexed || x.uses(m, method, calledOnSelf, called, tested)
}

// mentionsNear indexes the project that a class belongs to.
func (t *Python) mentionsNear(c *Class) *mentions { return t.mentionsIn(c.Name.Module) }

func (t *Python) mentionsIn(module string) *mentions {
	key, _ := t.projectOf(module)
	return t.mentions.get(key, func() *mentions {
		x := &mentions{
			sources: t.sourcesNear(module),
			indexOf: map[string]int{}, heirs: map[string][]heir{}, proxies: map[string][]manifest.Symbol{},
		}
		x.words = newWordIndex(len(x.sources))
		r := readers.Get().(*reader)
		defer readers.Put(r)
		s := skimmer{mentions: x}
		for i, source := range x.sources {
			r.buf, _ = walk.Read(source.File, r.buf, syntax.MaxFileSize) // what cannot be read mentions nothing
			s.skim(source, r.buf)
			x.indexOf[source.File] = i
		}
		x.words.close()
		return x
	})
}

// SetFromOutside reports whether the project of a class sets an attribute of this name on anything but self.
// onClass says that it may set it on a class, as it would a method.
func (t *Python) SetFromOutside(c *Class, name string) (set, onClass bool) {
	words := t.mentionsNear(c).words
	onClass = words.has(storedOnClass, name, anywhere)
	return onClass || words.has(stored, name, anywhere), onClass
}

// SetElsewhere reports whether a project assigns to a top-level name through its module, as in "mail.outbox = []".
func (t *Python) SetElsewhere(sym manifest.Symbol) bool {
	owner := wordHash([]byte(dotted.Last(sym.Module))) & withBits
	return t.mentionsIn(sym.Module).words.has(stored, sym.Name, func(m mention) bool { return m.with == owner })
}
