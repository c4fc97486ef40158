package surface

import (
	"bytes"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// mentions says which files are worth parsing. It is made from their bytes, so comments and strings count too.
type mentions struct {
	// callers maps the name of a method to where it is called, or named in a getattr, on something other than self.
	callers map[string]*[]caller
	// asked holds the names that some file tests for.
	asked map[string]bool
	// annotations holds the capitalised words that follow a colon, each with its module as a Symbol.
	annotations map[manifest.Symbol]bool
	// stored holds the attributes that are set on something other than self: true if that may be a class.
	// It holds each as "owner.name" too.
	stored map[string]bool
	// heirs maps the name of a class to those that list it as a base.
	heirs map[string][]manifest.Symbol
	// extended holds the names of those bases, each with the module of the heir as a Symbol.
	extended map[manifest.Symbol]bool
	// proxies maps the name of a class to what the top-level variables that are annotated with it are made from.
	proxies map[string][]manifest.Symbol
}

// A caller is a module, and the last name of a receiver in it.
type caller struct{ module, receiver string }

// mentionsNear indexes the project that a class belongs to.
func (t *Python) mentionsNear(c *Class) *mentions { return t.mentionsIn(c.Name.Module) }

func (t *Python) mentionsIn(module string) *mentions {
	key, roots := t.projectOf(module)
	return t.mentions.get(key, func() *mentions {
		x := &mentions{
			callers: map[string]*[]caller{}, asked: map[string]bool{}, annotations: map[manifest.Symbol]bool{}, stored: map[string]bool{},
			heirs: map[string][]manifest.Symbol{}, extended: map[manifest.Symbol]bool{}, proxies: map[string][]manifest.Symbol{},
		}
		var buf []byte
		for _, source := range t.SourcesBelow(roots) {
			if src, err := walk.Read(source.File, buf, syntax.MaxFileSize); err == nil {
				buf = src
				x.add(source.Module, src)
			}
		}
		return x
	})
}

// SetFromOutside reports whether the project of a class sets an attribute of this name on anything but self.
// onClass says that it may set it on a class, as it would a method.
func (t *Python) SetFromOutside(c *Class, name string) (set, onClass bool) {
	onClass, set = t.mentionsNear(c).stored[name]
	return set, onClass
}

// SetElsewhere reports whether a project assigns to a top-level name through its module, as in "mail.outbox = []".
func (t *Python) SetElsewhere(sym manifest.Symbol) bool {
	_, set := t.mentionsIn(sym.Module).stored[dotted.Last(sym.Module)+"."+sym.Name]
	return set
}

func inWord(b byte) bool {
	return b|0x20 >= 'a' && b|0x20 <= 'z' || b == '_' || b >= '0' && b <= '9' || b >= 0x80
}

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

// each calls visit with the text on both sides of each mark.
func each(src []byte, mark string, visit func(before, after []byte)) {
	for at, sep := 0, []byte(mark); ; {
		i := bytes.Index(src[at:], sep)
		if i < 0 {
			return
		}
		at += i + len(mark)
		visit(src[:at-len(mark)], src[at:])
	}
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

func (x *mentions) add(module string, src []byte) {
	addAsked(x.asked, src)
	call := func(receiver, name []byte) {
		list := x.callers[string(name)]
		if list == nil {
			list = new([]caller)
			x.callers[string(name)] = list
		}
		if n := len(*list); n == 0 || (*list)[n-1].module != module || (*list)[n-1].receiver != string(receiver) {
			*list = append(*list, caller{module, string(receiver)})
		}
	}
	each(src, ".", func(before, after []byte) {
		name := firstWord(after)
		switch rest := after[len(name):]; {
		case len(name) == 0 || len(rest) == 0 || string(lastWord(before)) == "self":
		case rest[0] == '(':
			call(lastWord(before), name)
		case assigns(rest):
			owner := bytes.TrimLeft(lastWord(before), "_")
			onClass := len(owner) == 0 || owner[0] < 'a' || bytes.Contains(owner, []byte("cls")) || bytes.Contains(owner, []byte("lass"))
			x.stored[string(name)] = x.stored[string(name)] || onClass
			x.stored[string(lastWord(before))+"."+string(name)] = false
		}
	})
	each(src, "etattr", func(before, after []byte) {
		get := bytes.HasSuffix(before, []byte("g"))
		after, called := bytes.CutPrefix(bytes.TrimPrefix(after, []byte("__")), []byte("("))
		if !called {
			return
		}
		receiver := upTo(after, ",")
		quoted := bytes.TrimLeft(after[len(receiver):], ", \r\n\t")
		if name := firstWord(bytes.TrimLeft(quoted, `"'`)); get {
			call(lastWord(receiver), name)
		} else if string(receiver) != "self" && len(firstWord(quoted)) == 0 {
			x.stored[string(name)] = true
		}
	})
	each(src, ": ", func(before, after []byte) {
		if variable := lastWord(before); len(variable) > 0 && bytes.HasSuffix(before[:len(before)-len(variable)], []byte("\n")) {
			if class, value, ok := bytes.Cut(upTo(after, "\n"), []byte(" = ")); ok {
				name := string(lastWord(bytes.Trim(class, `"'`)))
				x.proxies[name] = append(x.proxies[name], manifest.Symbol{Module: module, Name: string(firstWord(value))})
			}
		}
		if len(after) > 1 && (after[0] >= 'A' && after[0] <= 'Z' || after[1] >= 'A' && after[1] <= 'Z' || after[1] == '.') {
			words(upTo(after, " ,)\n"), func(word []byte) { x.annotations[manifest.Symbol{Module: module, Name: string(word)}] = true })
		}
	})
	each(src, "class ", func(before, after []byte) {
		if name := firstWord(after); len(before) == 0 || before[len(before)-1] == '\n' {
			words(upTo(after[len(name):], ":"), func(base []byte) {
				x.extended[manifest.Symbol{Module: module, Name: string(base)}] = true
				x.heirs[string(base)] = append(x.heirs[string(base)], manifest.Symbol{Module: module, Name: string(name)})
			})
		}
	})
}
